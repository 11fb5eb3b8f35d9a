#include "base/prose.h"

#include "base/utf8.h"

static const char ELLIPSIS[] = "\xe2\x80\xa6";

static bool is_line_break(uint32_t c)
{
    return c == '\t' || c == '\n' || c == '\r' || c == 0x85 || c == 0x2028 || c == 0x2029;
}

/* Controls; direction marks and other invisible characters that can hide or reorder text; and what XML forbids. */
static bool is_unsafe(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x61c || (c >= 0x200b && c <= 0x200f) ||
           (c >= 0x202a && c <= 0x202e) || (c >= 0x2060 && c <= 0x2069) || c == 0xfeff || c == 0xfffe || c == 0xffff ||
           (c >= 0xe0000 && c <= 0xe007f);
}

static void add_all_clean(Buffer *buffer, Slice text)
{
    while (text.size > 0) {
        size_t plain = 0;
        while (plain < text.size && text.data[plain] >= ' ' && text.data[plain] <= '~')
            plain++;
        buffer_add(buffer, slice_head(text, plain));
        text = slice_from(text, plain);
        if (text.size == 0)
            break;
        uint32_t c = utf8_take(&text);
        if (is_line_break(c) || !is_unsafe(c))
            buffer_add_code_point(buffer, is_line_break(c) ? ' ' : c);
    }
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

void text_add_clean(Buffer *buffer, Slice text, size_t most_bytes)
{
    size_t start = buffer->size;
    add_all_clean(buffer, text);
    if (buffer->size - start <= most_bytes)
        return;
    size_t kept = most_bytes - strlen(ELLIPSIS);
    size_t head_end = start + kept - kept / 3, tail_start = buffer->size - kept / 3;
    while (continues_character(buffer->data[head_end]))
        head_end--;
    while (continues_character(buffer->data[tail_start]))
        tail_start++;
    memcpy(buffer->data + head_end, ELLIPSIS, sizeof ELLIPSIS - 1);
    head_end += strlen(ELLIPSIS);
    memmove(buffer->data + head_end, buffer->data + tail_start, buffer->size - tail_start);
    buffer_truncate(buffer, head_end + buffer->size - tail_start);
}

Shown shown(Slice text)
{
    Buffer clean = {0};
    text_add_clean(&clean, text, SHOWN_BYTES);
    Shown result;
    memcpy(result.text, buffer_text(&clean), clean.size + 1);
    buffer_release(&clean);
    return result;
}

void prose_add(Buffer *prose, const char *marked_up)
{
    for (Slice rest = slice_of(marked_up); rest.size > 0;) {
        bool has_mark = slice_find_byte(rest, '`') != NOT_FOUND;
        add_all_clean(prose, slice_take_until(&rest, '`'));
        if (has_mark)
            buffer_add_byte(prose, PROSE_CODE);
    }
}

void prose_add_sentence(Buffer *prose, const char *marked_up)
{
    if (!marked_up)
        return;
    if (prose->size > 0)
        buffer_add_byte(prose, ' ');
    prose_add(prose, marked_up);
}

void prose_printf(Buffer *prose, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Buffer marked = {0};
    prose_add(&marked, format);
    /* The format was checked where it was written; only its backticks have changed. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    buffer_vprintf(prose, buffer_text(&marked), arguments);
#pragma GCC diagnostic pop
    va_end(arguments);
    buffer_release(&marked);
}
