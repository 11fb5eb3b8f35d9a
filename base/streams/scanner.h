/* Streams through JSON of any size, one value at a time. It takes the bad UTF-8 and NaN that profilers write.
 *
 *     Slice key;
 *     for (scanner_object(scanner); scanner_key(scanner, &key);)
 *         if (slice_is(key, "name"))
 *             name = scanner_string(scanner);
 *         else
 *             scanner_skip(scanner);
 *
 * Failure is sticky and goes to the stream's Error: after it, loops end and values are zero. Where a value is asked
 * for, null stands for an empty object, array or string, or for the fallback. */
#ifndef BASE_STREAMS_SCANNER_H
#define BASE_STREAMS_SCANNER_H

#include "base/streams/stream.h"
#include "base/vector.h"

typedef struct {
    Stream *stream;
    Buffer key, text;
    char short_key[32];   /* most keys are kept here instead */
    char short_text[512]; /* and most strings here */
    bool just_opened;     /* no comma is due */
    bool opened_null;     /* the container just asked for was null */
    bool failed;
} Scanner;

void scanner_init(Scanner *scanner, Stream *stream);
void scanner_release(Scanner *scanner);

/* Refuses the file as damaged, adding the place. For a reader's own complaints too. */
PRINTF_LIKE(2, 3) void scanner_fail(Scanner *scanner, const char *format, ...);

/* The first byte of the next value, which tells its type; 0 at the end or after failure. */
char scanner_peek(Scanner *scanner);

void scanner_object(Scanner *scanner);
/* False at the end of the object. The key lasts until the next key is read, at any depth. */
bool scanner_key(Scanner *scanner, Slice *key);
/* Skips to the value of that key. False at the end of the object, so loop on it as on scanner_key. */
bool scanner_find(Scanner *scanner, const char *wanted);
void scanner_array(Scanner *scanner);
/* False at the end of the array. */
bool scanner_item(Scanner *scanner);

/* Lasts until the scanner is next called. */
Slice scanner_string(Scanner *scanner);
/* May be NaN or infinite. */
double scanner_number(Scanner *scanner, double if_null);
/* Exact for 64 bits; values from 2^63 wrap, as ids may. A fraction is refused, unless it is zero. */
int64_t scanner_integer(Scanner *scanner, int64_t if_null);
/* A line or column, counted from 1 where the file counts from `first`. 0 for null and for what is out of range. */
uint32_t scanner_position(Scanner *scanner, int first);
bool scanner_boolean(Scanner *scanner);
void scanner_skip(Scanner *scanner);
/* The next value's JSON text, unparsed. Lasts until the scanner is next called. */
Slice scanner_raw(Scanner *scanner);

/* Append a whole array, much faster than an item at a time. */
void scanner_integers(Scanner *scanner, IntegerVector *values, int64_t if_null);
void scanner_numbers(Scanner *scanner, NumberVector *values, double if_null);
/* Appends the item that is due, and perhaps those after it, which must then be integers too. */
void scanner_some_integers(Scanner *scanner, IntegerVector *values, int64_t if_null);

#endif
