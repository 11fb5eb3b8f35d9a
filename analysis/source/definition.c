#include "analysis/source/definition.h"

#include "analysis/source/header_line.h"
#include "analysis/source/native_files.h"

enum {
    BEFORE_START = 2, /* lines: a name may stand above the parenthesis that a profiler points to */
    AFTER_START = 8,  /* or below the decorators */
    SHORTEST_PUBLIC_NAME = 4
};

typedef struct {
    const Location *function, *callee;
    Buffer word, qualifier;
} Wanted;

static void span(Definition *definition, uint32_t header)
{
    definition->first = header;
    definition->last = source_block_end(definition->text, header);
    definition->has_header = true;
}

static bool is_header_of(const SourceText *text, uint32_t line, const Wanted *wanted)
{
    Slice word = buffer_slice(&wanted->word);
    return source_find_word(source_line(text, line), word) != NOT_FOUND &&
           slice_equal(header_line_name(text, line), word);
}

static bool find_at_start(Definition *definition, const Wanted *wanted)
{
    uint32_t start = wanted->function->start_line, count = source_line_count(definition->text);
    if (start == 0 || start > count)
        return false;
    Slice line = source_line(definition->text, start);
    /* A constructor goes by its class's name. */
    if (wanted->word.size == 0 || source_find_word(line, buffer_slice(&wanted->word)) != NOT_FOUND ||
        source_find_word(line, slice_of("constructor")) != NOT_FOUND) {
        span(definition, start);
        return true;
    }
    for (uint32_t near = start > BEFORE_START ? start - BEFORE_START : 1; near <= start + AFTER_START && near <= count;
         near++) {
        if (is_header_of(definition->text, near, wanted)) {
            span(definition, near);
            return true;
        }
    }
    return false;
}

static bool find_around_line(Definition *definition, const Wanted *wanted)
{
    uint32_t line = wanted->function->line;
    for (uint32_t header = line <= source_line_count(definition->text) ? line : 0; header > 0; header--) {
        if (is_header_of(definition->text, header, wanted)) {
            span(definition, header);
            return line <= definition->last;
        }
    }
    return false;
}

static uint32_t next_mention(const Definition *definition, Slice word, uint32_t after)
{
    uint32_t body = definition->first + (definition->has_header && definition->last > definition->first);
    for (uint32_t line = after < body ? body : after + 1; line <= definition->last; line++)
        if (source_is_code(source_line(definition->text, line)) &&
            source_uses_word(source_line(definition->text, line), word))
            return line;
    return 0;
}

uint32_t definition_next_call(const Definition *definition, const Location *callee, uint32_t after)
{
    Buffer word = {0};
    header_word_of(callee->packs, callee->name, &word);
    Slice rest = buffer_slice(&word);
    uint32_t line = next_mention(definition, rest, after);
    /* A C library's own name for a function holds the public one: _IO_fwrite, __strlen_avx2. */
    bool is_internal = !callee->first_party && slice_starts(rest, "_");
    while (line == 0 && is_internal && rest.size > 0) {
        Slice part = slice_take_until(&rest, '_');
        line = part.size >= SHORTEST_PUBLIC_NAME ? next_mention(definition, part, after) : 0;
    }
    buffer_release(&word);
    return line;
}

/* How well a definition of the right name fits. One that names another class does not, and gets 0. */
static int weigh_fit(const Definition *definition, const Wanted *wanted)
{
    enum { NAMED = 1, CALLS_CALLEE = 1, IN_ITS_CLASS = 2, QUALIFIED = 4 };
    Slice header = source_line(definition->text, definition->first), qualifier = buffer_slice(&wanted->qualifier);
    Slice before = slice_head(header, slice_find_byte(header, '('));
    before = slice_head(before, slice_find_last(before, buffer_slice(&wanted->word)));
    slice_cut_suffix(&before, "~");
    int fit = NAMED;
    if (slice_ends(before, "::")) {
        if (source_find_word(before, qualifier) == NOT_FOUND)
            return 0;
        fit += QUALIFIED;
    }
    for (uint32_t line = definition->first; (line = source_enclosing_line(definition->text, line, 1)) > 0;)
        fit += source_find_word(source_line(definition->text, line), qualifier) != NOT_FOUND ? IN_ITS_CLASS : 0;
    return fit + (wanted->callee && definition_next_call(definition, wanted->callee, 0) ? CALLS_CALLEE : 0);
}

/* The best definition so far. Of overloads that fit alike the longest stands, but of files that do, none. */
typedef struct {
    Definition definition;
    Slice path;
    int fit;
    bool is_tied;
} Choice;

static void consider(Choice *choice, const Wanted *wanted, const SourceText *text, Slice path, uint32_t header)
{
    Definition candidate = {.text = text};
    span(&candidate, header);
    int fit = weigh_fit(&candidate, wanted);
    bool is_longer = candidate.last - candidate.first > choice->definition.last - choice->definition.first;
    if (fit == choice->fit && text != choice->definition.text)
        choice->is_tied = true;
    else if (fit > choice->fit || (fit == choice->fit && is_longer))
        *choice = (Choice){candidate, path, fit, fit == choice->fit && choice->is_tied};
}

static bool take_choice(Definition *definition, const Choice *choice)
{
    if (choice->fit == 0 || choice->is_tied)
        return false;
    definition->text = choice->definition.text;
    span(definition, choice->definition.first);
    return true;
}

static void consider_file(Choice *choice, const Wanted *wanted, const SourceText *text, Slice path)
{
    for (uint32_t line = 0; (line = source_next_line_with(text, buffer_slice(&wanted->word), line)) > 0;)
        if (is_header_of(text, line, wanted))
            consider(choice, wanted, text, path, line);
}

static bool find_in_file(Definition *definition, const Wanted *wanted)
{
    Choice choice = {0};
    consider_file(&choice, wanted, definition->text, buffer_slice(&definition->path));
    return take_choice(definition, &choice);
}

static bool find_by_name(Definition *definition, Checkout *checkout, const Wanted *wanted)
{
    Choice choice = {0};
    IdVector files = {0};
    for (Among among = AMONG_TRACKED; among <= AMONG_ALL && choice.fit == 0; among++) {
        native_files_find(checkout, buffer_slice(&wanted->word), buffer_slice(&wanted->qualifier), among, &files);
        for (size_t i = 0; i < files.count; i++) {
            Slice path = source_listing_path(&checkout->listing, files.items[i]);
            consider_file(&choice, wanted, checkout_text(checkout, path), path);
        }
    }
    VECTOR_RELEASE(&files);
    /* A listing may be out of date, and a folder in it may now be a link that leads outside. */
    return take_choice(definition, &choice) &&
           checkout->provider.resolve(checkout->provider.context, choice.path, &definition->path);
}

static bool find_uncompiled(Definition *definition, Checkout *checkout, const Wanted *wanted)
{
    if (!checkout_find_uncompiled(checkout, wanted->function->file, &definition->path))
        return false;
    definition->text = checkout_text(checkout, buffer_slice(&definition->path));
    definition->is_uncompiled = true;
    return find_in_file(definition, wanted);
}

static DefinitionResult find(Definition *definition, Checkout *checkout, const Wanted *wanted)
{
    const Location *function = wanted->function;
    if (!checkout_find(checkout, function->file, function->name, &definition->path)) {
        bool is_native =
            checkout->provider.resolve && function->file.size == 0 && function->packs->items[0]->traits.is_machine_code;
        bool is_found = wanted->word.size > 0 && (is_native ? find_by_name(definition, checkout, wanted)
                                                            : find_uncompiled(definition, checkout, wanted));
        return is_found ? DEFINITION_FOUND : DEFINITION_ABSENT;
    }
    definition->text = checkout_text(checkout, buffer_slice(&definition->path));
    uint32_t count = source_line_count(definition->text);
    if (count == 0)
        return DEFINITION_ABSENT;
    if (function->line == 0)
        return find_in_file(definition, wanted) ? DEFINITION_FOUND : DEFINITION_ABSENT;
    if (wanted->word.size == 0 && (function->start_line <= 1 || function->is_template) && function->line <= count) {
        definition->first = 1;
        definition->last = count;
        return DEFINITION_FOUND;
    }
    return find_at_start(definition, wanted) || find_around_line(definition, wanted) ? DEFINITION_FOUND
                                                                                     : DEFINITION_ELSEWHERE;
}

DefinitionResult definition_find(Definition *definition, Checkout *checkout, const Location *function,
                                 const Location *callee)
{
    *definition = (Definition){0};
    /* A library's utils.py is not the checkout's. */
    if (!function->first_party || checkout_is_empty(checkout))
        return DEFINITION_ABSENT;
    Wanted wanted = {.function = function, .callee = callee};
    if (!function->is_template)
        header_word_of(function->packs, function->name, &wanted.word);
    header_qualifier_of(function->packs, function->name, &wanted.qualifier);
    DefinitionResult result = find(definition, checkout, &wanted);
    buffer_release(&wanted.word);
    buffer_release(&wanted.qualifier);
    return result;
}

bool definition_exists(Checkout *checkout, const PackList *packs, Slice name)
{
    Definition definition;
    Location function = {.name = name, .first_party = true, .packs = packs};
    bool exists = definition_find(&definition, checkout, &function, NULL) == DEFINITION_FOUND;
    buffer_release(&definition.path);
    return exists;
}
