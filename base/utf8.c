#include "base/utf8.h"

static bool is_scalar_value(uint32_t code_point)
{
    return code_point <= 0x10ffff && (code_point < 0xd800 || code_point > 0xdfff);
}

static size_t encoded_size(uint32_t code_point)
{
    return code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
}

size_t utf8_encode(uint32_t code_point, char bytes[UTF8_LONGEST])
{
    static const unsigned char LEADS[] = {0, 0, 0xc0, 0xe0, 0xf0};
    if (!is_scalar_value(code_point))
        code_point = REPLACEMENT_CHARACTER;
    size_t size = encoded_size(code_point);
    for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
        bytes[i] = (char)(0x80 | (code_point & 0x3f));
    bytes[0] = (char)(LEADS[size] | code_point);
    return size;
}

uint32_t utf8_take(Slice *text)
{
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t size = bytes[0] < 0xc0 ? 1 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code_point = size == 1 ? bytes[0] : bytes[0] & (0x7fU >> size);
    bool valid = size <= text->size && bytes[0] < 0xf8;
    for (size_t i = 1; valid && i < size; i++) {
        valid = (bytes[i] & 0xc0) == 0x80;
        code_point = code_point << 6 | (bytes[i] & 0x3fU);
    }
    valid = valid && is_scalar_value(code_point) && encoded_size(code_point) == size;
    *text = slice_from(*text, valid ? size : 1);
    return valid ? code_point : REPLACEMENT_CHARACTER;
}
