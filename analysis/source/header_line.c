#include "analysis/source/header_line.h"

#include "base/identifier.h"

/* A signature's opening brace comes within this many lines. */
enum { LONGEST_SIGNATURE = 12 };

static bool is_among(Slice word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slice_is(word, words[i]))
            return true;
    return false;
}

static Slice word_before(Slice line, size_t end)
{
    return identifier_at_end(slice_trim_end(slice_head(line, end)), DOLLAR_SEPARATES);
}

/*     def self.total(items)      pub fn total<T>(      func (c *Cart) Total(      async function* total( */
static Slice name_after_keyword(Slice line)
{
    static const char *const KEYWORDS[] = {"def", "fn", "func", "function", "fun"};
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++) {
        size_t at = source_find_word(line, slice_of(KEYWORDS[i]));
        if (at == NOT_FOUND)
            continue;
        Slice rest = slice_from(line, at + strlen(KEYWORDS[i]));
        if (at == 0 && slice_starts(rest, " ("))
            slice_take_until(&rest, ')');
        slice_cut_prefix(&rest, "*");
        if (!slice_starts(rest, " "))
            continue;
        rest = slice_trim(rest);
        Slice name = identifier_at_start(rest, DOLLAR_SEPARATES);
        while (slice_starts(slice_from(rest, name.size), ".")) {
            rest = slice_from(rest, name.size + 1);
            name = identifier_at_start(rest, DOLLAR_SEPARATES);
        }
        if (name.size > 0)
            return name;
    }
    return slice_head(line, 0);
}

/*     Cart.prototype.total = function (      total: async (items) => { */
static Slice name_before_assignment(Slice line)
{
    size_t sign = slice_find(line, slice_of(" = "));
    sign = sign != NOT_FOUND ? sign : slice_find(line, slice_of(": "));
    if (sign == NOT_FOUND)
        return slice_head(line, 0);
    Slice value = slice_trim(slice_from(line, sign + 2));
    slice_cut_prefix(&value, "async ");
    bool is_function = slice_starts(value, "function") || (slice_starts(value, "(") && slice_contains(value, "=>"));
    return is_function ? word_before(line, sign) : slice_head(line, 0);
}

/* Whether a body follows the parameters, and not the end of a statement. */
static bool opens_a_body(const SourceText *text, uint32_t number, size_t parenthesis)
{
    size_t depth = 0;
    for (uint32_t line = number; line < number + LONGEST_SIGNATURE && line <= source_line_count(text); line++) {
        Slice rest = slice_from(source_line(text, line), line == number ? parenthesis : 0);
        for (size_t at = 0; at < rest.size; at++) {
            char c = rest.data[at];
            if (depth == 0 && (c == '{' || c == ';' || c == ')' || c == '.'))
                return c == '{';
            depth += c == '(';
            depth -= c == ')';
        }
    }
    return false;
}

/*     static int total(const Cart *cart)      Money Cart::total() const {      total(items) { */
static Slice name_before_parameters(const SourceText *text, uint32_t number)
{
    static const char *const STATEMENTS[] = {"if",   "for",    "while", "switch",       "catch",    "return", "new",
                                             "else", "sizeof", "try",   "synchronized", "function", "func"};
    Slice line = source_line(text, number), none = slice_head(line, 0);
    size_t parenthesis = slice_find_byte(line, '(');
    if (parenthesis == NOT_FOUND)
        return none;
    Slice name = word_before(line, parenthesis), before = slice_trim(slice_head(line, parenthesis));
    if (name.size == 0 || is_among(identifier_at_start(before, DOLLAR_SEPARATES), STATEMENTS, COUNT_OF(STATEMENTS)) ||
        is_among(name, STATEMENTS, COUNT_OF(STATEMENTS)))
        return none;
    before.size -= name.size;
    bool is_expression = slice_find_byte(before, '=') != NOT_FOUND || slice_ends(before, ".") ||
                         slice_ends(before, "->") || slice_contains(before, "new ") ||
                         (before.size > 0 && strchr(":,&|!}\"", before.data[0]));
    return !is_expression && opens_a_body(text, number, parenthesis) ? name : none;
}

Slice header_line_name(const SourceText *text, uint32_t number)
{
    Slice line = source_line(text, number);
    if (!source_is_code(line))
        return slice_head(line, 0);
    Slice name = name_after_keyword(line);
    name = name.size ? name : name_before_assignment(line);
    return name.size ? name : name_before_parameters(text, number);
}

Slice header_line_guess_next(Slice *text, bool is_rust)
{
    Slice name = slice_head(*text, 0);
    while (name.size == 0 && text->size > 0) {
        if (is_rust) {
            Slice line = slice_take_until(text, '\n');
            name = slice_contains(line, "fn ") ? name_after_keyword(line) : name;
            continue;
        }
        /* Most lines have no parenthesis, and are passed over without being taken apart. */
        Slice before = slice_head(*text, slice_find_byte(*text, '('));
        *text = slice_from(*text, before.size);
        Slice after = slice_trim_end(slice_take_until(text, '\n'));
        if (after.size == 0 || after.data[after.size - 1] == ';')
            continue;
        while (slice_cut_suffix(&before, " ") || slice_cut_suffix(&before, "\t"))
            continue;
        name = identifier_at_end(before, DOLLAR_SEPARATES);
    }
    return name;
}

/* What compilers add to the name of a closure's maker. */
static bool is_generated(Slice word)
{
    static const char *const WORDS[] = {"func",    "gowrap",   "deferwrap", "range", "lambda", "anonfun",
                                        "closure", "operator", "fm",        "block", "in",     "levels"};
    while (word.size > 0 && is_digit(word.data[word.size - 1]))
        word.size--;
    return word.size == 0 || is_among(word, WORDS, COUNT_OF(WORDS));
}

/* Removes and returns the last word that a person wrote. What stands in angle or curly brackets is not one. */
static Slice take_last_word(Slice *name)
{
    for (size_t depth = 0; name->size > 0;) {
        char last = name->data[name->size - 1];
        Slice word = depth == 0 ? identifier_at_end(*name, DOLLAR_SEPARATES) : slice_head(*name, 0);
        depth += last == '>' || last == '}';
        depth -= depth > 0 && (last == '<' || last == '{');
        name->size -= word.size ? word.size : 1;
        if (!is_generated(word))
            return word;
    }
    return *name;
}

static void write_word(const PackList *packs, Slice function, size_t from_end, Buffer *word)
{
    Buffer stable = {0};
    subjects_stable_name(packs, function, &stable);
    Slice name = buffer_slice(&stable), found = slice_head(name, 0);
    bool is_nameless = slice_starts(name, "(") && slice_ends(name, ")");
    for (size_t i = 0; i <= from_end && !is_nameless; i++)
        found = take_last_word(&name);
    buffer_truncate(word, 0);
    buffer_add(word, found);
    buffer_release(&stable);
}

void header_word_of(const PackList *packs, Slice function, Buffer *word)
{
    write_word(packs, function, 0, word);
}

void header_qualifier_of(const PackList *packs, Slice function, Buffer *word)
{
    write_word(packs, function, 1, word);
}
