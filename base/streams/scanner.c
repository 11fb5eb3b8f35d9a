#include "base/streams/scanner.h"

#include <inttypes.h>
#include <math.h>

#include "base/utf8.h"
#include "base/word.h"

/* The scanner leans on the zero bytes after a stream's buffer: a scan stops there, and only then asks for more. */

enum {
    LONGEST_ATOM = 400, /* a number, or true, false, null, NaN, Infinity */
    EXACT_DIGITS = 15,  /* a double holds this many decimal digits exactly */
    SAFE_DIGITS = 18    /* and an int64_t this many */
};

void scanner_init(Scanner *scanner, Stream *stream)
{
    *scanner = (Scanner){.stream = stream};
}

void scanner_release(Scanner *scanner)
{
    buffer_release(&scanner->key);
    buffer_release(&scanner->text);
}

void scanner_fail(Scanner *scanner, const char *format, ...)
{
    const Stream *stream = scanner->stream;
    Buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    error_set(stream->error, "its JSON is damaged near byte %" PRIu64 " (%s); ask for the file again",
              stream_offset(stream), buffer_text(&cause));
    buffer_release(&cause);
    scanner->failed = true;
}

static void fail_cut_short(Scanner *scanner)
{
    error_set(scanner->stream->error, "it is cut short: the JSON stops before its end; ask for the whole file");
    scanner->failed = true;
}

static const char *cursor(const Scanner *scanner)
{
    return scanner->stream->data + scanner->stream->start;
}

static char peek_past_blanks(Scanner *scanner)
{
    for (Slice ahead; (ahead = stream_peek(scanner->stream, 1)).size > 0;) {
        size_t blanks = 0;
        while (is_blank(ahead.data[blanks]))
            blanks++;
        stream_consume(scanner->stream, blanks);
        if (blanks < ahead.size)
            return ahead.data[blanks];
    }
    return '\0';
}

static inline char peek(Scanner *scanner)
{
    if (scanner->failed)
        return '\0';
    if (*cursor(scanner) > ' ')
        return *cursor(scanner);
    return peek_past_blanks(scanner);
}

char scanner_peek(Scanner *scanner)
{
    return peek(scanner);
}

static void fail_expecting(Scanner *scanner, const char *expected)
{
    if (stream_peek(scanner->stream, 1).size == 0)
        fail_cut_short(scanner);
    else
        scanner_fail(scanner, "expected %s", expected);
}

static inline bool take(Scanner *scanner, char byte)
{
    if (peek(scanner) != byte)
        return false;
    stream_consume(scanner->stream, 1);
    return true;
}

/* A value that is not quoted or bracketed. It is not consumed. */
static Slice peek_atom(Scanner *scanner)
{
    if (!peek(scanner))
        return (Slice){"", 0};
    Slice ahead = stream_peek(scanner->stream, LONGEST_ATOM + 1);
    size_t size = 0;
    for (char c; is_digit(c = ahead.data[size]) || is_letter(c) || c == '.' || c == '-' || c == '+';)
        size++;
    return slice_head(ahead, size);
}

static void fail_on_atom(Scanner *scanner, Slice atom, const char *expected)
{
    if (scanner->stream->start + atom.size == scanner->stream->end && scanner->stream->at_end)
        fail_cut_short(scanner);
    else
        scanner_fail(scanner, "expected %s", expected);
}

static bool take_word(Scanner *scanner, const char *word)
{
    if (peek(scanner) != word[0] || !slice_is(peek_atom(scanner), word))
        return false;
    stream_consume(scanner->stream, strlen(word));
    return true;
}

static void open_container(Scanner *scanner, char bracket, const char *expected)
{
    scanner->just_opened = true;
    if (take(scanner, bracket))
        return;
    scanner->opened_null = take_word(scanner, "null");
    if (!scanner->opened_null)
        fail_on_atom(scanner, peek_atom(scanner), expected);
}

static inline bool next_member(Scanner *scanner, char closing)
{
    bool first = scanner->just_opened, was_null = scanner->opened_null;
    scanner->just_opened = scanner->opened_null = false;
    if (was_null || take(scanner, closing))
        return false;
    if (!first && !take(scanner, ','))
        fail_expecting(scanner, "a comma or a closing bracket");
    return !scanner->failed;
}

void scanner_object(Scanner *scanner)
{
    open_container(scanner, '{', "an object");
}

void scanner_array(Scanner *scanner)
{
    open_container(scanner, '[', "an array");
}

bool scanner_item(Scanner *scanner)
{
    return next_member(scanner, ']');
}

/* Buffers the string whose opening quote is `at` bytes ahead, and returns the offset past its closing quote, or 0. */
static size_t find_string_end(Scanner *scanner, size_t at, bool *has_escapes)
{
    Stream *stream = scanner->stream;
    size_t opening = at++;
    for (;;) {
        const char *text = cursor(scanner);
        size_t buffered = stream->end - stream->start;
        if (at < buffered)
            at += strcspn(text + at, "\"\\");
        if (at - opening > LIMIT_TOKEN_BYTES) {
            stream_refuse_token(stream, "JSON string");
            scanner->failed = true;
            return 0;
        }
        if (at >= buffered) {
            if (stream_peek(stream, at + 1).size > at)
                continue;
            fail_cut_short(scanner);
            return 0;
        }
        if (text[at] == '"')
            return at + 1;
        *has_escapes |= text[at] == '\\';
        at += text[at] == '\\' ? 2 : 1;
    }
}

/* Takes the XXXX of a \uXXXX, and a second escape if the two make a pair. */
static uint32_t take_unicode_escape(Slice *rest)
{
    uint64_t unit, next;
    if (rest->size < 4 || !slice_to_hex(slice_head(*rest, 4), &unit))
        return REPLACEMENT_CHARACTER;
    *rest = slice_from(*rest, 4);
    Slice after = *rest;
    if (!slice_cut_prefix(&after, "\\u") || !slice_to_hex(slice_head(after, 4), &next) ||
        !utf16_is_pair((uint32_t)unit, (uint32_t)next))
        return (uint32_t)unit;
    *rest = slice_from(after, 4);
    return utf16_join((uint32_t)unit, (uint32_t)next);
}

static Slice unescape(Slice rest, Buffer *into)
{
    static const char LETTERS[] = "bfnrt", MEANINGS[] = "\b\f\n\r\t";
    buffer_truncate(into, 0);
    for (;;) {
        buffer_add(into, slice_take_until(&rest, '\\'));
        if (rest.size == 0)
            return buffer_slice(into);
        char letter = rest.data[0];
        size_t known = slice_find_byte(slice_of(LETTERS), letter);
        rest = slice_from(rest, 1);
        if (letter == 'u')
            buffer_add_code_point(into, take_unicode_escape(&rest));
        else
            buffer_add_byte(into, (char)(known == NOT_FOUND ? letter : MEANINGS[known]));
    }
}

/* Takes a short string in one pass, if it is wholly buffered and escapes only quotes and slashes, as SQL and paths do.
 */
static bool quick_string(Scanner *scanner, Slice *text)
{
    const char *at = cursor(scanner) + 1;
    for (size_t size = 0; size + sizeof(Word) <= sizeof scanner->short_text;) {
        Word word = word_at(at);
        size_t plain = word_first_marked(word_mark(word, '"') | word_mark(word, '\\') | word_mark(word, '\0'));
        memcpy(scanner->short_text + size, at, sizeof word);
        at += plain;
        size += plain;
        if (plain == sizeof word)
            continue;
        if (*at == '"') {
            *text = (Slice){scanner->short_text, size};
            stream_consume(scanner->stream, (size_t)(at + 1 - cursor(scanner)));
            return true;
        }
        if (*at != '\\' || (at[1] != '"' && at[1] != '\\' && at[1] != '/'))
            break;
        scanner->short_text[size++] = at[1];
        at += 2;
    }
    return false;
}

Slice scanner_string(Scanner *scanner)
{
    if (peek(scanner) != '"') {
        if (!take_word(scanner, "null"))
            fail_on_atom(scanner, peek_atom(scanner), "a string");
        return (Slice){"", 0};
    }
    Slice text;
    if (quick_string(scanner, &text))
        return text;
    bool has_escapes = false;
    size_t size = find_string_end(scanner, 0, &has_escapes);
    if (size == 0)
        return (Slice){"", 0};
    text = (Slice){cursor(scanner) + 1, size - 2};
    stream_consume(scanner->stream, size);
    return has_escapes ? unescape(text, &scanner->text) : text;
}

/* Takes a short key and its colon, if they are plain and wholly buffered. */
static inline bool quick_key(Scanner *scanner, Slice *key)
{
    const char *text = cursor(scanner);
    if (*text++ != '"' || scanner->stream->end - scanner->stream->start < sizeof scanner->short_key + 3)
        return false;
    size_t size = 0;
    for (size_t at = 0; size == at && at < sizeof scanner->short_key; at += sizeof(Word))
        size += word_first_marked(word_mark(word_at(text + at), '"') | word_mark(word_at(text + at), '\\'));
    if (text[size] != '"' || text[size + 1] != ':')
        return false;
    *key = (Slice){memcpy(scanner->short_key, text, sizeof scanner->short_key), size};
    stream_consume(scanner->stream, size + 3);
    return true;
}

bool scanner_key(Scanner *scanner, Slice *key)
{
    if (!next_member(scanner, '}'))
        return false;
    if (quick_key(scanner, key))
        return true;
    if (peek(scanner) != '"')
        fail_expecting(scanner, "a key");
    /* A copy, because reading the value may move the stream's buffer. */
    buffer_truncate(&scanner->key, 0);
    buffer_add(&scanner->key, scanner_string(scanner));
    *key = buffer_slice(&scanner->key);
    if (!take(scanner, ':'))
        fail_expecting(scanner, "a colon");
    return !scanner->failed;
}

bool scanner_find(Scanner *scanner, const char *wanted)
{
    for (Slice key; scanner_key(scanner, &key); scanner_skip(scanner))
        if (slice_is(key, wanted))
            return true;
    return false;
}

static inline const char *add_digits(const char *text, uint64_t *sum)
{
    for (; is_digit(*text); text++)
        *sum = *sum * 10 + (uint64_t)(*text - '0');
    return text;
}

static inline bool ends_value(char c)
{
    return c == ',' || c == ']' || c == '}';
}

/* The two quick paths take a plain number that is wholly buffered, and return its end, or NULL. */
static inline const char *quick_integer(const char *text, int64_t *value)
{
    const char *digits = text + (*text == '-');
    uint64_t sum = 0;
    const char *end = add_digits(digits, &sum);
    if (end == digits || end - digits > SAFE_DIGITS || !ends_value(*end))
        return NULL;
    *value = digits == text ? (int64_t)sum : -(int64_t)sum;
    return end;
}

static inline const char *quick_number(const char *text, double *value)
{
    static const double POWERS[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    uint64_t sum = 0;
    const char *point = add_digits(text, &sum), *fraction = point + (*point == '.');
    const char *end = add_digits(fraction, &sum);
    if (point == text || (point - text) + (end - fraction) > EXACT_DIGITS || !ends_value(*end))
        return NULL;
    *value = (double)sum / POWERS[end - fraction];
    return end;
}

static inline bool move_to(Scanner *scanner, const char *end)
{
    if (end)
        scanner->stream->start = (size_t)(end - scanner->stream->data);
    return end != NULL;
}

double scanner_number(Scanner *scanner, double if_null)
{
    double value = 0;
    if (peek(scanner) && move_to(scanner, quick_number(cursor(scanner), &value)))
        return value;
    Slice atom = peek_atom(scanner);
    if (slice_is(atom, "null"))
        value = if_null;
    else if (slice_is(atom, "NaN"))
        value = NAN;
    else if (slice_is(atom, "Infinity") || slice_is(atom, "-Infinity"))
        value = atom.data[0] == '-' ? -INFINITY : INFINITY;
    else if (!slice_to_number(atom, &value))
        fail_on_atom(scanner, atom, "a number within range");
    stream_consume(scanner->stream, atom.size);
    return scanner->failed ? 0 : value;
}

int64_t scanner_integer(Scanner *scanner, int64_t if_null)
{
    int64_t value = 0;
    if (peek(scanner) && move_to(scanner, quick_integer(cursor(scanner), &value)))
        return value;
    Slice atom = peek_atom(scanner);
    uint64_t whole;
    double number;
    if (slice_is(atom, "null"))
        value = if_null;
    else if (slice_to_unsigned(atom, &whole))
        value = (int64_t)whole;
    else if (slice_to_number(atom, &number) && number == floor(number) && fabs(number) < 0x1p63)
        value = (int64_t)number;
    else
        fail_on_atom(scanner, atom, "a whole number");
    stream_consume(scanner->stream, atom.size);
    return value;
}

uint32_t scanner_position(Scanner *scanner, int first)
{
    int64_t value = scanner_integer(scanner, -1);
    return value >= first && value < INT32_MAX ? (uint32_t)(value - first + 1) : 0;
}

bool scanner_boolean(Scanner *scanner)
{
    if (take_word(scanner, "true"))
        return true;
    if (!take_word(scanner, "false") && !take_word(scanner, "null"))
        fail_on_atom(scanner, peek_atom(scanner), "true or false");
    return false;
}

void scanner_some_integers(Scanner *scanner, IntegerVector *values, int64_t if_null)
{
    const char *text = cursor(scanner), *end;
    IntegerVector run = *values; /* a copy can stay in registers */
    for (int64_t value; run.count < run.capacity && (end = quick_integer(text, &value)) && *end == ','; text = end + 1)
        run.items[run.count++] = value;
    values->count = run.count;
    move_to(scanner, text);
    VECTOR_PUSH(values, scanner_integer(scanner, if_null));
}

void scanner_integers(Scanner *scanner, IntegerVector *values, int64_t if_null)
{
    for (scanner_array(scanner); scanner_item(scanner);)
        scanner_some_integers(scanner, values, if_null);
}

void scanner_numbers(Scanner *scanner, NumberVector *values, double if_null)
{
    for (scanner_array(scanner); scanner_item(scanner);) {
        const char *text = cursor(scanner), *end;
        NumberVector run = *values;
        for (double value; run.count < run.capacity && (end = quick_number(text, &value)) && *end == ',';
             text = end + 1)
            run.items[run.count++] = value;
        values->count = run.count;
        move_to(scanner, text);
        VECTOR_PUSH(values, scanner_number(scanner, if_null));
    }
}

/* Passes over an object or array by counting brackets; what lies between them is not checked. With `keep` it stays
 * buffered, and its size is returned. */
static size_t pass_container(Scanner *scanner, bool keep)
{
    Stream *stream = scanner->stream;
    size_t at = 0, depth = 0;
    do {
        at += strcspn(cursor(scanner) + at, "\"[]{}");
        if (!keep) {
            stream_consume(stream, at);
            at = 0;
        }
        char c = cursor(scanner)[at];
        bool has_escapes = false;
        if (c == '"')
            at = find_string_end(scanner, at, &has_escapes);
        else if (stream->start + at < stream->end)
            at++;
        else if (stream_peek(stream, at + 1).size <= at)
            fail_cut_short(scanner);
        depth += c == '[' || c == '{';
        depth -= c == ']' || c == '}';
        if (depth > LIMIT_DEPTH)
            scanner_fail(scanner, "nested deeper than the limit of %d", LIMIT_DEPTH);
    } while (depth > 0 && !scanner->failed);
    return scanner->failed ? 0 : at;
}

static size_t pass_value(Scanner *scanner, bool keep)
{
    char first = peek(scanner);
    bool has_escapes = false;
    if (first == '{' || first == '[')
        return pass_container(scanner, keep);
    if (first == '"')
        return find_string_end(scanner, 0, &has_escapes);
    size_t size = peek_atom(scanner).size;
    if (size == 0)
        fail_expecting(scanner, "a value");
    return size;
}

void scanner_skip(Scanner *scanner)
{
    stream_consume(scanner->stream, pass_value(scanner, false));
}

Slice scanner_raw(Scanner *scanner)
{
    size_t size = pass_value(scanner, true);
    Slice text = {cursor(scanner), size};
    stream_consume(scanner->stream, size);
    return text;
}
