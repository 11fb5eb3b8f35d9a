#include "base/streams/document.h"

#include "base/prose.h"
#include "base/streams/scanner.h"

/* As many as a double always keeps, so that 0.1 is written as it was read. */
enum { NUMBER_DIGITS = 15 };

static int append(const char *text, size_t size, void *out)
{
    for (Slice rest = {text, size}; rest.size > 0;) {
        Slice plain = slice_head(rest, slice_find_byte(rest, '['));
        buffer_add(out, plain);
        if (plain.size < rest.size)
            buffer_add_text(out, text_opens_command(out, '[') ? "\\u005b" : "[");
        rest = slice_from(rest, plain.size + 1);
    }
    return 0;
}

void document_write(const json_t *document, size_t layout, Buffer *out)
{
    if (!document || json_dump_callback(document, append, out, layout | JSON_REAL_PRECISION(NUMBER_DIGITS)) != 0)
        memory_exhausted();
    buffer_add_byte(out, '\n');
}

json_t *document_parse(Slice text, Error *error)
{
    json_error_t cause;
    json_t *document = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &cause);
    if (!document)
        error_set(error, "line %d is not valid JSON (%s); correct it", cause.line, cause.text);
    else if (!json_is_object(document))
        error_set(error, "it must be a JSON object, in { and }");
    else
        return document;
    json_decref(document);
    return NULL;
}

/* A container is returned empty, with the scanner inside it. */
static json_t *scan_value(Scanner *scanner)
{
    switch (scanner_peek(scanner)) {
    case '{':
        scanner_object(scanner);
        return json_object();
    case '[':
        scanner_array(scanner);
        return json_array();
    case '"': {
        Slice text = scanner_string(scanner);
        return json_stringn_nocheck(text.data, text.size);
    }
    case 't':
    case 'f':
        return json_boolean(scanner_boolean(scanner));
    default:
        return json_integer(scanner_integer(scanner, 0));
    }
}

static bool is_among(Slice key, const char *const *keys)
{
    while (*keys && !slice_is(key, *keys))
        keys++;
    return *keys != NULL;
}

json_t *document_parse_trusted(Slice text, const char *const *left_out)
{
    Error error = {0};
    Stream stream;
    Scanner scanner;
    stream_init_bytes(&stream, text, (Limits){.max_memory = SIZE_MAX}, &error);
    scanner_init(&scanner, &stream);
    json_t *document = scan_value(&scanner);
    VECTOR(json_t *) open = {0};
    Buffer name = {0};
    for (VECTOR_PUSH(&open, document); open.count > 0;) {
        json_t *container = VECTOR_LAST(&open);
        Slice key = {0};
        if (json_is_object(container) ? !scanner_key(&scanner, &key) : !scanner_item(&scanner)) {
            open.count--;
            continue;
        }
        if (left_out && key.size > 0 && is_among(key, left_out)) {
            scanner_skip(&scanner);
            continue;
        }
        json_t *value = scan_value(&scanner);
        if (json_is_object(value) || json_is_array(value))
            VECTOR_PUSH(&open, value);
        buffer_truncate(&name, 0);
        buffer_add(&name, key);
        if (json_is_object(container) ? json_object_set_new_nocheck(container, buffer_text(&name), value)
                                      : json_array_append_new(container, value))
            memory_exhausted();
    }
    buffer_release(&name);
    VECTOR_RELEASE(&open);
    scanner_release(&scanner);
    stream_release(&stream);
    error_release(&error);
    return document;
}

bool document_check_version(const json_t *object, int newest, Error *error)
{
    const json_t *version = json_object_get(object, "version");
    if (json_number_value(version) > newest)
        return FAIL(error, "its version is %g, and this flamelint reads up to %d; upgrade flamelint",
                    json_number_value(version), newest);
    return json_number_value(version) >= 1 || FAIL(error, "it has no version number; add \"version\": %d", newest);
}

uint32_t document_choose(const char *word, const char *what, const char *const *choices, size_t count, Error *error)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(choices[i], word) == 0)
            return i;
    error_set(error, "unknown %s \"%s\"; the nearest known one is \"%s\"", what, word,
              slice_nearest(slice_of(word), choices, count));
    return NONE;
}

bool document_check_keys(json_t *value, const char *const *keys, size_t count, Error *error)
{
    if (!json_is_object(value))
        return FAIL(error, "it must be an object, in { and }");
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member))
        if (document_choose(json_object_iter_key(member), "key", keys, count, error) == NONE)
            return false;
    return true;
}

bool document_string(const json_t *object, const char *key, const char **value, Error *error)
{
    const json_t *member = json_object_get(object, key);
    if (json_is_string(member))
        *value = json_string_value(member);
    return !member || json_is_string(member) || FAIL(error, "\"%s\" must be a string", key);
}

bool document_number(const json_t *object, const char *key, double *value, Error *error)
{
    const json_t *member = json_object_get(object, key);
    if (json_is_number(member))
        *value = json_number_value(member);
    return !member || json_is_number(member) || FAIL(error, "\"%s\" must be a number, without quotes", key);
}

bool document_boolean(const json_t *object, const char *key, bool *value, Error *error)
{
    const json_t *member = json_object_get(object, key);
    if (json_is_boolean(member))
        *value = json_is_true(member);
    return !member || json_is_boolean(member) || FAIL(error, "\"%s\" must be true or false", key);
}

bool document_list(const json_t *object, const char *key, json_t **list, Error *error)
{
    json_t *member = json_object_get(object, key);
    if (json_is_array(member))
        *list = member;
    return !member || json_is_array(member) || FAIL(error, "\"%s\" must be a list, in [ and ]", key);
}

bool document_strings(const json_t *object, const char *key, TextVector *values, Error *error)
{
    const json_t *member = json_object_get(object, key);
    size_t count = json_is_array(member) ? json_array_size(member) : member != NULL;
    for (size_t i = 0; i < count; i++) {
        const char *text = json_string_value(json_is_array(member) ? json_array_get(member, i) : member);
        if (!text)
            return FAIL(error, "\"%s\" must be a string or a list of strings", key);
        VECTOR_PUSH(values, text);
    }
    return true;
}
