#include "base/shell.h"

#include "base/prose.h"

static bool is_bare(Slice word)
{
    for (size_t i = 0; i < word.size; i++)
        if (!is_letter(word.data[i]) && !is_digit(word.data[i]) &&
            slice_find_byte(slice_of("_-./=:,+@%"), word.data[i]) == NOT_FOUND)
            return false;
    return word.size > 0;
}

/* Whether every output would show the word as it is. */
static bool is_printable(Slice word)
{
    Buffer clean = {0};
    text_add_clean(&clean, word, SIZE_MAX);
    bool same = slice_equal(buffer_slice(&clean), word) && !slice_contains(word, "##[");
    buffer_release(&clean);
    return same;
}

void shell_add_word(Buffer *command, Slice word)
{
    if (is_bare(word)) {
        buffer_add(command, word);
        return;
    }
    bool printable = is_printable(word);
    buffer_add_text(command, printable ? "'" : "\"$(printf '");
    for (size_t i = 0; i < word.size; i++) {
        char c = word.data[i];
        if (!printable && !is_letter(c) && !is_digit(c) && c != '.' && c != '/')
            buffer_printf(command, "\\%03o", (unsigned char)c);
        else if (c == '\'')
            buffer_add_text(command, "'\\''");
        else
            buffer_add_byte(command, c);
    }
    buffer_add_text(command, printable ? "'" : "')\"");
    /* Command substitution drops final line feeds. A shell starts with IFS set to a space, a tab and a line feed. */
    while (slice_cut_suffix(&word, "\n"))
        buffer_add_text(command, "\"${IFS#??}\"");
}
