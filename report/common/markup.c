#include "report/common/markup.h"

enum { SHORTEST_BLOCK_FENCE = 3 };

static size_t longest_backtick_run(Slice code)
{
    size_t longest = 0, run = 0;
    for (size_t i = 0; i < code.size; i++) {
        run = code.data[i] == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

static void add_fence(Buffer *out, size_t backticks)
{
    while (backticks-- > 0)
        buffer_add_byte(out, '`');
}

static void add_escaped(Buffer *out, Slice text, bool in_code, bool in_cell)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (text_opens_command(out, (unsigned char)c))
            buffer_add_byte(out, ' ');
        bool opens_tag = c == '<' && i + 1 < text.size && !is_digit(text.data[i + 1]);
        if ((c == '|' && in_cell) || (!in_code && (opens_tag || c == '[' || c == '`' || c == '\\')))
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, c);
    }
}

static void add_code(Buffer *out, Slice code, bool in_cell)
{
    if (code.size == 0)
        return;
    size_t backticks = longest_backtick_run(code) + 1;
    const char *padding = backticks > 1 ? " " : "";
    add_fence(out, backticks);
    buffer_add_text(out, padding);
    add_escaped(out, code, true, in_cell);
    buffer_add_text(out, padding);
    add_fence(out, backticks);
}

static void add_prose(Buffer *out, Slice prose, bool in_cell)
{
    for (bool is_code = true; prose.size > 0;) {
        Slice part = prose_take(&prose, &is_code);
        if (is_code)
            add_code(out, part, in_cell);
        else
            add_escaped(out, part, false, in_cell);
    }
}

void markup_add_prose(Buffer *out, Slice prose)
{
    add_prose(out, prose, false);
}

void markup_add_cell(Buffer *out, Slice prose)
{
    add_prose(out, prose, true);
}

void markup_add_code(Buffer *out, Slice code)
{
    add_code(out, code, false);
}

void markup_add_block(Buffer *out, Slice lines)
{
    size_t backticks = longest_backtick_run(lines) + 1;
    backticks = backticks > SHORTEST_BLOCK_FENCE ? backticks : SHORTEST_BLOCK_FENCE;
    add_fence(out, backticks);
    buffer_add_byte(out, '\n');
    add_escaped(out, lines, true, false);
    add_fence(out, backticks);
    buffer_add_byte(out, '\n');
}

void markup_add_excerpt(Buffer *out, const Excerpt *excerpt, QuoteDepth depth)
{
    static const char *const OPENINGS[] = {[QUOTE_OF_BLAME] = "",
                                           [QUOTE_OF_HELPER] = "Its helper, ",
                                           [QUOTE_OF_CALLER] = "Called from ",
                                           [QUOTE_OF_ONE_CALLER] = "Its busiest caller, "};
    Buffer lines = {0};
    excerpt_number_lines(excerpt, depth, &lines);
    if (lines.size > 0) {
        buffer_printf(out, "\n%s", OPENINGS[excerpt->role]);
        markup_add_code(out, slice_of(shown(buffer_slice(&excerpt->path)).text));
        buffer_add_text(out, ":\n");
        markup_add_block(out, buffer_slice(&lines));
    }
    buffer_release(&lines);
}

void markup_flush(Buffer *out, const char *before, Buffer *prose, const char *after)
{
    if (prose->size == 0)
        return;
    buffer_add_text(out, before);
    markup_add_prose(out, buffer_slice(prose));
    buffer_add_text(out, after);
    buffer_truncate(prose, 0);
}
