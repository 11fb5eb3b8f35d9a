/* Small JSON documents that people write, through jansson: parsing, and checks whose errors say how to mend them.
 * Strings that these return are borrowed from the document. */
#ifndef BASE_STREAMS_DOCUMENT_H
#define BASE_STREAMS_DOCUMENT_H

#include <jansson.h>

#include "base/error.h"
#include "base/vector.h"

/* An object, which the caller ends with json_decref; or NULL. */
json_t *document_parse(Slice text, Error *error);
/* The same for text of our own that tests have shown to be valid. It takes a quarter of the time, which start-up needs.
 * Members that have one of the keys `left_out`, a list that ends with NULL, are passed over at any depth. It may be
 * NULL. */
json_t *document_parse_trusted(Slice text, const char *const *left_out);

/* Appends the document and a line end. `layout` is jansson's: JSON_INDENT(2), JSON_COMPACT. */
void document_write(const json_t *document, size_t layout, Buffer *out);

/* The object must hold "version": 1 up to `newest`. */
bool document_check_version(const json_t *object, int newest, Error *error);
/* The value must be an object with no other keys than these. */
bool document_check_keys(json_t *value, const char *const *keys, size_t count, Error *error);
/* The index of `word` among the choices, or NONE with an error that names the nearest. `what` is "key", "role"... */
uint32_t document_choose(const char *word, const char *what, const char *const *choices, size_t count, Error *error);

/* Each leaves its result alone when the key is absent, and fails when its value is of another type. */
bool document_string(const json_t *object, const char *key, const char **value, Error *error);
bool document_number(const json_t *object, const char *key, double *value, Error *error);
bool document_boolean(const json_t *object, const char *key, bool *value, Error *error);
bool document_list(const json_t *object, const char *key, json_t **list, Error *error);
/* Appends a string, or a list of them. */
bool document_strings(const json_t *object, const char *key, TextVector *values, Error *error);

#endif
