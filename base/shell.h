/* Words for a POSIX shell command that a person may paste. */
#ifndef BASE_SHELL_H
#define BASE_SHELL_H

#include "base/buffer.h"

/* Appends the word, quoted if need be. The result is printable text on one line, whatever bytes the word holds. */
void shell_add_word(Buffer *command, Slice word);

#endif
