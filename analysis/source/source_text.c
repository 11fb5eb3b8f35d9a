#include "analysis/source/source_text.h"

#include "base/identifier.h"

enum { TAB_COLUMNS = 8 };
/* In lines. A stray quotation mark, as in a comment, must not make a function swallow the rest of its file. */
enum { LONGEST_STRING = 300 };
/* In bytes. A longer line is minified, and too slow to look for strings in. */
enum { LONGEST_WRITTEN_LINE = 500 };
/* In lines. A longer one holds a block or a table, and is no one piece of work. */
enum { LONGEST_STATEMENT = 4 };

void source_text_split(SourceText *text)
{
    for (Slice rest = buffer_slice(&text->content); rest.size > 0;)
        VECTOR_PUSH(&text->lines, slice_trim_end(slice_take_until(&rest, '\n')));
}

void source_text_release(SourceText *text)
{
    buffer_release(&text->content);
    VECTOR_RELEASE(&text->lines);
}

size_t source_indentation(Slice line)
{
    size_t columns = 0;
    for (size_t at = 0; at < line.size && is_blank(line.data[at]); at++)
        columns += line.data[at] == '\t' ? TAB_COLUMNS - columns % TAB_COLUMNS : 1;
    return columns;
}

/* A C preprocessor's line counts as a comment: it has no part in the shape. */
bool source_is_code(Slice line)
{
    line = slice_trim(line);
    return line.size > 0 && !slice_starts(line, "#") && !slice_starts(line, "//") && !slice_starts(line, "/*") &&
           !slice_starts(line, "* ") && !slice_starts(line, "*/") && !slice_is(line, "*");
}

size_t source_find_word(Slice line, Slice word)
{
    for (size_t start = 0, at; word.size > 0 && (at = slice_find(slice_from(line, start), word)) != NOT_FOUND;) {
        at += start;
        start = at + word.size;
        if ((at == 0 || !is_identifier_byte(line.data[at - 1], DOLLAR_SEPARATES)) &&
            (start == line.size || !is_identifier_byte(line.data[start], DOLLAR_SEPARATES)))
            return at;
    }
    return NOT_FOUND;
}

/* A quotation mark that the line does not close, as in Rust's 'a, opens nothing. */
static bool is_in_string(Slice line, size_t at)
{
    for (size_t i = 0; i < at; i++) {
        if (line.data[i] != '"' && line.data[i] != '\'')
            continue;
        size_t end = i + 1;
        while (end < line.size && line.data[end] != line.data[i])
            end += line.data[end] == '\\' ? 2 : 1;
        if (end >= line.size)
            continue;
        if (end > at)
            return slice_find_byte(slice_from(slice_head(line, at), i), '{') == NOT_FOUND;
        i = end;
    }
    return false;
}

bool source_uses_word(Slice line, Slice word)
{
    for (size_t start = 0, at; (at = source_find_word(slice_from(line, start), word)) != NOT_FOUND;) {
        if (!is_in_string(line, start + at))
            return true;
        start += at + word.size;
    }
    return false;
}

static bool starts_with_word(Slice line, const char *word)
{
    return source_find_word(slice_head(line, strlen(word) + 1), slice_of(word)) == 0;
}

/* A line that belongs to the block though it is not indented:
 *
 *     {        ) {        ) -> int:        rescue IOError        fail:        """ */
static bool continues_block(Slice code)
{
    static const char *const WORDS[] = {"rescue", "ensure", "else", "where"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (starts_with_word(code, WORDS[i]))
            return true;
    bool is_label = slice_ends(code, ":") && slice_find_byte(code, ' ') == NOT_FOUND;
    bool reopens = slice_starts(code, "}") && slice_ends(code, "{");
    return is_label || reopens || strchr("{):\"'`", code.data[0]);
}

static bool has_unpaired(Slice line, Slice quote)
{
    if (line.size > LONGEST_WRITTEN_LINE)
        return false;
    bool is_unpaired = false;
    for (size_t start = 0, at; (at = slice_find(slice_from(line, start), quote)) != NOT_FOUND; start += at + quote.size)
        is_unpaired ^= quote.size > 1 || !is_in_string(line, start + at);
    return is_unpaired;
}

/* The line that closes a string which this one leaves open; or else this one. The lines between have any indentation.
 */
static uint32_t end_of_string(const SourceText *text, uint32_t number)
{
    static const char *const QUOTES[] = {"`", "\"\"\""};
    for (size_t i = 0; i < COUNT_OF(QUOTES); i++) {
        if (!has_unpaired(source_line(text, number), slice_of(QUOTES[i])))
            continue;
        for (uint32_t end = number + 1; end <= source_line_count(text) && end - number <= LONGEST_STRING; end++)
            if (has_unpaired(source_line(text, end), slice_of(QUOTES[i])))
                return end;
    }
    return number;
}

uint32_t source_block_end(const SourceText *text, uint32_t header)
{
    size_t indentation = source_indentation(source_line(text, header));
    uint32_t end = header;
    for (uint32_t number = header + 1; number <= source_line_count(text); number++) {
        Slice line = source_line(text, number), code = slice_trim(line);
        if (!source_is_code(line))
            continue;
        if (source_indentation(line) <= indentation && !continues_block(code)) {
            bool closes =
                source_indentation(line) == indentation && (code.data[0] == '}' || starts_with_word(code, "end"));
            return closes ? number : end;
        }
        end = number = end_of_string(text, number);
    }
    return end;
}

uint32_t source_enclosing_line(const SourceText *text, uint32_t line, uint32_t first)
{
    size_t indentation = source_indentation(source_line(text, line));
    for (uint32_t number = line - 1; indentation > 0 && number >= first && number > 0; number--) {
        Slice above = source_line(text, number);
        if (source_is_code(above) && source_indentation(above) < indentation && !slice_is(slice_trim(above), "{"))
            return number;
    }
    return 0;
}

uint32_t source_next_line_with(const SourceText *text, Slice part, uint32_t after)
{
    if (after >= source_line_count(text))
        return 0;
    const Slice *lines = text->lines.items;
    Slice rest = slice_from(buffer_slice(&text->content), (size_t)(lines[after].data - text->content.data));
    size_t at = slice_find(rest, part);
    while (at != NOT_FOUND && after < source_line_count(text) && lines[after].data <= rest.data + at)
        after++;
    return at == NOT_FOUND ? 0 : after;
}

bool source_is_loop(const PackList *packs, Slice line)
{
    for (size_t i = 0; i < packs->count && source_is_code(line); i++)
        for (size_t j = 0; j < packs->items[i]->loops.count; j++)
            if (pattern_matches(packs->items[i]->loops.items[j], slice_trim(line)))
                return true;
    return false;
}

static int count_open_parentheses(Slice line)
{
    int open = 0;
    for (size_t at = 0; at < line.size && line.size <= LONGEST_WRITTEN_LINE; at++)
        if ((line.data[at] == '(' || line.data[at] == ')') && !is_in_string(line, at))
            open += line.data[at] == '(' ? 1 : -1;
    return open;
}

/* The line itself, unless its parentheses close on one of the next few. */
static uint32_t end_of_arguments(const SourceText *text, uint32_t line)
{
    int open = 0;
    for (uint32_t end = line; end < line + LONGEST_STATEMENT && end <= source_line_count(text); end++) {
        open += count_open_parentheses(source_line(text, end));
        if (open <= 0)
            return end;
        if (slice_ends(source_line(text, end), "{"))
            break;
    }
    return line;
}

/* Empty unless the block has just one line of code between its braces. */
static Slice sole_statement(const SourceText *text, uint32_t header)
{
    Slice sole = {0};
    for (uint32_t number = header + 1, end = source_block_end(text, header); number <= end; number++) {
        Slice code = slice_trim(source_line(text, number));
        if (!source_is_code(code) || slice_is(code, "{") || slice_is(code, "}"))
            continue;
        if (sole.size > 0)
            return (Slice){0};
        sole = code;
    }
    return sole;
}

void source_add_statement(const PackList *packs, const SourceText *text, uint32_t line, Buffer *statement)
{
    Slice code = slice_trim(source_line(text, line));
    uint32_t end = end_of_arguments(text, line);
    Slice body = end == line && source_is_loop(packs, code) ? sole_statement(text, line) : (Slice){0};
    if (body.size > 0)
        slice_cut_suffix(&code, "{");
    buffer_add(statement, slice_trim(code));
    for (uint32_t number = line + 1; number <= end; number++) {
        buffer_add_byte(statement, ' ');
        buffer_add(statement, slice_trim(source_line(text, number)));
    }
    if (body.size > 0) {
        buffer_add_byte(statement, ' ');
        buffer_add(statement, body);
    }
}

static bool is_condition(Slice line)
{
    return source_is_code(line) &&
           (source_uses_word(line, slice_of("if")) || source_uses_word(line, slice_of("unless")));
}

/* A declaration has more than one word before its `=`, and what is made from its own old value is not kept. */
bool source_fills_cache(const SourceText *text, uint32_t line, uint32_t first)
{
    Slice code = slice_trim(source_line(text, line));
    size_t equals = slice_find(code, slice_of(" = "));
    if (equals == NOT_FOUND)
        return false;
    Slice target = slice_head(code, equals);
    if (slice_contains(target, " ") || source_find_word(slice_from(code, equals), target) != NOT_FOUND)
        return false;
    /* `if key not in kept` guards `kept[key]`. */
    Slice whole = slice_head(target, slice_find_byte(target, '['));
    for (uint32_t above = first; above < line; above++)
        if (is_condition(source_line(text, above)) && source_uses_word(source_line(text, above), whole))
            return true;
    return false;
}

/*     self.seen = {}        seen: set[int] = set()        private final Set<Long> seen;        (Set<Long> seen, */
static bool declares(Slice line, Slice name)
{
    size_t at = source_is_code(line) && line.size <= LONGEST_WRITTEN_LINE ? source_find_word(line, name) : NOT_FOUND;
    if (at == NOT_FOUND)
        return false;
    Slice before = slice_head(line, at), after = slice_from(line, at + name.size);
    bool is_typed =
        slice_ends(before, "> ") && slice_contains(before, "<") && after.size > 0 && strchr(";,)", after.data[0]);
    return is_typed || slice_starts(after, " = ") || slice_starts(after, " ||= ") || slice_starts(after, ": ");
}

uint32_t source_find_declaration(const SourceText *text, Slice name, uint32_t line, uint32_t first)
{
    for (uint32_t above = line - 1; above > 0; above--)
        if (declares(source_line(text, above), name) ||
            (above == first && source_uses_word(source_line(text, above), name)))
            return above;
    for (uint32_t below = line + 1; below <= source_line_count(text); below++)
        if (declares(source_line(text, below), name))
            return below;
    return 0;
}
