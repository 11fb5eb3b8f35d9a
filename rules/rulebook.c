#include "rules/rulebook.h"

#include <assert.h>

#include "base/embedded.h"

extern const Embedded BUILT_IN_PACKS[];

void rulebook_release(Rulebook *book)
{
    for (size_t i = 0; i < book->built_in.count; i++)
        pack_free(book->built_in.items[i]);
    VECTOR_RELEASE(&book->built_in);
    for (size_t i = 0; i < book->user.count; i++)
        pack_free(book->user.items[i]);
    VECTOR_RELEASE(&book->user);
    pattern_list_release(&book->app);
    *book = (Rulebook){0};
}

/* A built-in pack's file is named after its runtime. */
static Slice runtime_of_file(const Embedded *file)
{
    Slice name = slice_of(file->name);
    slice_cut_suffix(&name, ".json");
    return slice_is(name, "runtimes") ? slice_of(RUNTIME_ANY) : name;
}

static const Embedded *find_file(const char *runtime)
{
    for (const Embedded *file = BUILT_IN_PACKS; file->name; file++)
        if (slice_is(runtime_of_file(file), runtime))
            return file;
    return NULL;
}

Pack *rulebook_built_in(Rulebook *book, const char *runtime)
{
    for (size_t i = 0; i < book->built_in.count; i++)
        if (pack_is_for(book->built_in.items[i], runtime))
            return book->built_in.items[i];
    const Embedded *file = find_file(runtime);
    if (!file)
        return NULL;
    /* The tests have run them, so start-up need not. */
    static const char *const EXAMPLES[] = {"matches", "spares", NULL};
    Error error = {0};
    Pack *pack = pack_new(document_parse_trusted(file->content, EXAMPLES), &error);
    /* If this fails, "flamelint --rules" on the pack's file says why. */
    assert(pack);
    VECTOR_PUSH(&book->built_in, pack);
    return pack;
}

bool rulebook_knows(const Rulebook *book, const char *runtime)
{
    for (size_t i = 0; i < book->user.count; i++)
        if (book->user.items[i]->traits.title && pack_is_for(book->user.items[i], runtime))
            return true;
    return find_file(runtime) != NULL;
}

void rulebook_list_packs(Rulebook *book, const char *runtime, bool and_native, PackList *packs)
{
    if (and_native && strcmp(runtime, RUNTIME_NATIVE) != 0)
        VECTOR_PUSH(packs, rulebook_built_in(book, RUNTIME_NATIVE));
    VECTOR_PUSH(packs, rulebook_built_in(book, find_file(runtime) ? runtime : RUNTIME_UNKNOWN));
    for (size_t i = 0; i < book->user.count; i++) {
        Pack *pack = book->user.items[i];
        if (pack_is_for(pack, runtime) || pack_is_for(pack, RUNTIME_ANY) ||
            (and_native && pack_is_for(pack, RUNTIME_NATIVE)))
            VECTOR_PUSH(packs, pack);
    }
}

/* So that a misspelt name is not taken for a new runtime. */
static bool check_runtime(const Rulebook *book, const char *runtime, Error *error)
{
    if (rulebook_knows(book, runtime))
        return true;
    Slice name = slice_of(runtime), nearest = runtime_of_file(BUILT_IN_PACKS);
    for (const Embedded *file = BUILT_IN_PACKS; file->name; file++)
        if (slice_distance(name, runtime_of_file(file)) < slice_distance(name, nearest))
            nearest = runtime_of_file(file);
    return FAIL(error,
                "unknown runtime \"%s\"; the nearest known one is \"%.*s\". A pack for a new runtime needs a \"title\"",
                runtime, (int)nearest.size, nearest.data);
}

static bool check_runtimes(const Rulebook *book, const Pack *pack, Error *error)
{
    if (!check_runtime(book, pack->runtime, error))
        return false;
    for (size_t i = 0; i < pack->rules.count; i++) {
        const Rule *rule = &pack->rules.items[i];
        if (rule->runtime && strcmp(rule->runtime, RUNTIME_ANY) == 0)
            return FAIL(error, "rule \"%s\": it cannot claim a function for every runtime; name one", rule->id);
        if (rule->runtime && !check_runtime(book, rule->runtime, error)) {
            error_prefix(error, "rule \"%s\"", rule->id);
            return false;
        }
    }
    return true;
}

static Slice example_part(const json_t *example, size_t index)
{
    const char *text = json_string_value(json_array_get(example, index));
    return slice_of(text ? text : "");
}

static bool example_matches(const PackList *packs, Pack *pack, uint32_t rule, const json_t *example)
{
    Buffer name = {0};
    Matches matches = {0};
    subjects_plain_name(packs, example_part(example, SUBJECT_NAME), &name);
    Slice subjects[SUBJECT_COUNT] = {buffer_slice(&name),
                                     subjects_root_file(packs, example_part(example, SUBJECT_FILE)).path,
                                     slice_base_name(example_part(example, SUBJECT_MODULE))};
    subjects_match(pack, subjects, subjects_unqualified_name(packs, subjects), &matches);
    bool found = false;
    for (size_t i = 0; i < matches.count; i++)
        found |= matches.items[i].rule == rule;
    VECTOR_RELEASE(&matches);
    buffer_release(&name);
    return found;
}

static bool check_examples(const PackList *packs, Pack *pack, uint32_t rule, bool should_match, Error *error)
{
    const Rule *checked = &pack->rules.items[rule];
    const json_t *examples = should_match ? checked->matches : checked->spares;
    for (size_t i = 0; i < json_array_size(examples); i++) {
        const json_t *example = json_array_get(examples, i);
        if (!json_is_string(json_array_get(example, 0)))
            return FAIL(error, "rule \"%s\": an example must be [name, file, module]", checked->id);
        if (example_matches(packs, pack, rule, example) != should_match)
            return FAIL(error, "rule \"%s\": it %s \"%s\"; correct the rule or the example", checked->id,
                        should_match ? "does not match its example" : "matches what it should spare,",
                        example_part(example, SUBJECT_NAME).data);
    }
    return true;
}

bool rulebook_check_examples(Rulebook *book, Pack *pack, Error *error)
{
    PackList packs = {0};
    rulebook_list_packs(book, pack->runtime, false, &packs);
    bool ok = true;
    for (uint32_t rule = 0; ok && rule < pack->rules.count; rule++)
        ok = check_examples(&packs, pack, rule, true, error) && check_examples(&packs, pack, rule, false, error);
    VECTOR_RELEASE(&packs);
    return ok;
}

bool rulebook_add_text(Rulebook *book, Slice text, Error *error)
{
    Pack *pack = pack_new(document_parse(text, error), error);
    if (!pack)
        return false;
    VECTOR_PUSH(&book->user, pack);
    return check_runtimes(book, pack, error) && rulebook_check_examples(book, pack, error);
}
