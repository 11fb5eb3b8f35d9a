/* Sentences that quote untrusted text, in a form that any output can render safely.
 *
 * Prose is text in which PROSE_CODE opens and closes a piece of code. Text from a profile enters it only through
 * shown(), which removes that byte with the other control characters, so it can never leave its code span:
 *
 *     prose_printf(&sentence, "`%s` is slow.", shown(name).text); */
#ifndef BASE_PROSE_H
#define BASE_PROSE_H

#include "base/buffer.h"

enum { PROSE_CODE = '\x01', SHOWN_BYTES = 240 };

/* Appends valid UTF-8 on one line, with no control or direction characters. Text over `most_bytes` loses its middle. */
void text_add_clean(Buffer *buffer, Slice text, size_t most_bytes);

/* A CI runner obeys "##[command]" anywhere in a line of its log. Whether writing this character next would open one. */
static inline bool text_opens_command(const Buffer *written, uint32_t next)
{
    return next == '[' && slice_ends(buffer_slice(written), "##");
}

/* Clean text, short enough for a sentence. Returned by value, for use within one expression. */
typedef struct {
    char text[SHOWN_BYTES + 1];
} Shown;

Shown shown(Slice text);

/* Backticks in the format, and in trusted text such as a rule's advice, mark code. Those in arguments do not. */
PRINTF_LIKE(2, 3) void prose_printf(Buffer *prose, const char *format, ...);
void prose_add(Buffer *prose, const char *marked_up);
/* The same, as a further sentence. NULL adds nothing. */
void prose_add_sentence(Buffer *prose, const char *marked_up);

/* Removes and returns the next run of plain text or of code, which may be empty. Start with `is_code` true. */
static inline Slice prose_take(Slice *rest, bool *is_code)
{
    *is_code = !*is_code;
    return slice_take_until(rest, PROSE_CODE);
}

#endif
