#include "base/slice.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/word.h"

enum { LONGEST_NUMBER = 400, LONGEST_COMPARED = 64 };

size_t slice_find_last_byte(Slice slice, char byte)
{
    size_t end = slice.size;
    for (; end >= sizeof(Word); end -= sizeof(Word)) {
        Word marks = word_mark(word_at(slice.data + end - sizeof(Word)), byte);
        if (marks)
            return end - sizeof(Word) + word_last_marked(marks);
    }
    for (size_t i = end; i-- > 0;)
        if (slice.data[i] == byte)
            return i;
    return NOT_FOUND;
}

size_t slice_count_common(Slice a, Slice b)
{
    enum { STRIDE = 16 };
    size_t size = a.size < b.size ? a.size : b.size, at = 0;
    while (at + STRIDE <= size && memcmp(a.data + at, b.data + at, STRIDE) == 0)
        at += STRIDE;
    while (at < size && a.data[at] == b.data[at])
        at++;
    return at;
}

size_t slice_find(Slice slice, Slice needle)
{
    if (needle.size == 0)
        return 0;
    size_t at = slice_find_byte(slice, needle.data[0]), last = needle.size - 1;
    if (at == NOT_FOUND)
        return NOT_FOUND;
    /* Few places have both its first byte and its last. */
    for (; at + last + sizeof(Word) <= slice.size; at += sizeof(Word)) {
        while (at + last + BLOCK_SIZE + sizeof(Word) <= slice.size &&
               !block_has_pair(slice.data + at, needle.data[0], last, needle.data[last]))
            at += BLOCK_SIZE;
        Word marks = word_mark(word_at(slice.data + at), needle.data[0]) &
                     word_mark(word_at(slice.data + at + last), needle.data[last]);
        for (; marks; marks &= marks - 1)
            if (memcmp(slice.data + at + word_first_marked(marks), needle.data, needle.size) == 0)
                return at + word_first_marked(marks);
    }
    for (; at + last < slice.size; at++)
        if (slice.data[at] == needle.data[0] && memcmp(slice.data + at, needle.data, needle.size) == 0)
            return at;
    return NOT_FOUND;
}

size_t slice_find_last(Slice slice, Slice needle)
{
    if (needle.size == 0 || needle.size > slice.size)
        return NOT_FOUND;
    for (size_t at = slice.size - needle.size + 1; at-- > 0;)
        if (slice.data[at] == needle.data[0] && memcmp(slice.data + at, needle.data, needle.size) == 0)
            return at;
    return NOT_FOUND;
}

int slice_compare(Slice a, Slice b)
{
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static Slice trim_start(Slice slice)
{
    size_t start = 0;
    while (start < slice.size && is_blank(slice.data[start]))
        start++;
    return slice_from(slice, start);
}

Slice slice_trim_end(Slice slice)
{
    while (slice.size && is_blank(slice.data[slice.size - 1]))
        slice.size--;
    return slice;
}

Slice slice_trim(Slice slice)
{
    return slice_trim_end(trim_start(slice));
}

Slice slice_base_name(Slice path)
{
    size_t start = path.size;
    for (; start >= sizeof(Word); start -= sizeof(Word)) {
        Word word = word_at(path.data + start - sizeof(Word)), marks = word_mark(word, '/') | word_mark(word, '\\');
        if (marks)
            return slice_from(path, start - sizeof(Word) + word_last_marked(marks) + 1);
    }
    while (start && path.data[start - 1] != '/' && path.data[start - 1] != '\\')
        start--;
    return slice_from(path, start);
}

Slice slice_take_until(Slice *rest, char separator)
{
    Slice taken = slice_head(*rest, slice_find_byte(*rest, separator));
    *rest = slice_from(*rest, taken.size + 1);
    return taken;
}

Slice slice_take_word(Slice *rest)
{
    Slice text = trim_start(*rest);
    size_t size = 0;
    while (size + sizeof(Word) <= text.size && !word_has_byte_below(word_at(text.data + size), ' ' + 1))
        size += sizeof(Word);
    while (size < text.size && !is_blank(text.data[size]))
        size++;
    *rest = slice_from(text, size);
    return slice_head(text, size);
}

bool slice_to_unsigned(Slice slice, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < slice.size; i++) {
        if (!is_digit(slice.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, (uint64_t)(slice.data[i] - '0'), &sum))
            return false;
    }
    *value = sum;
    return slice.size > 0;
}

bool slice_to_hex(Slice slice, uint64_t *value)
{
    slice_cut_prefix(&slice, "0x");
    uint64_t sum = 0;
    for (size_t i = 0; i < slice.size; i++) {
        char c = slice.data[i];
        if (!is_hex_digit(c) || sum >> 60)
            return false;
        sum = sum << 4 | (uint64_t)(is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
    }
    *value = sum;
    return slice.size > 0;
}

bool slice_to_number(Slice slice, double *value)
{
    uint64_t whole;
    if (slice_to_unsigned(slice, &whole)) {
        *value = (double)whole;
        return true;
    }
    char text[LONGEST_NUMBER + 1];
    if (slice.size == 0 || slice.size > LONGEST_NUMBER)
        return false;
    memcpy(text, slice.data, slice.size);
    text[slice.size] = '\0';
    /* strtod would also take hex, "inf" and leading blanks. */
    if (strspn(text, "0123456789+-.eE") != slice.size)
        return false;
    char *end;
    *value = strtod(text, &end);
    return end == text + slice.size && isfinite(*value);
}

size_t slice_distance(Slice a, Slice b)
{
    a = slice_head(a, LONGEST_COMPARED);
    b = slice_head(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= LONGEST_COMPARED; j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size; j++) {
            size_t replace = diagonal + (tolower((unsigned char)a.data[i]) != tolower((unsigned char)b.data[j]));
            size_t insert_or_delete = (row[j] < row[j + 1] ? row[j] : row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = replace < insert_or_delete ? replace : insert_or_delete;
        }
    }
    return row[b.size];
}

const char *slice_nearest(Slice word, const char *const *candidates, size_t count)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t distance = slice_distance(word, slice_of(candidates[i]));
        if (distance < least) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}
