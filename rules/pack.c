#include "rules/pack.h"

#include "base/tables/string_table.h"

/* A subject's keys are in the order of KeyKind. */
static const char *const RULE_KEYS[] = {"name",           "name_prefix",  "name_suffix", "name_regex", "file",
                                        "file_prefix",    "file_suffix",  "file_regex",  "module",     "module_prefix",
                                        "module_suffix",  "module_regex", "id",          "runtime",    "origin",
                                        "package",        "does",         "under",       "not_under",  "leaf",
                                        "libraries_only", "waste",        "matches",     "spares"};
static const char *const PACK_KEYS[] = {
    "version",    "runtime", "rules",   "roots",     "markers", "strip",        "volatile",   "advice",
    "lines",      "loops",   "plugins", "templates", "title",   "machine_code", "bare_names", "paths_name_packages",
    "qualifiers", "shorten", "replace"};
static const char *const WASTE_KEYS[] = {"analyzer",  "strategy", "what",   "advice",
                                         "avoidable", "grows",    "unless", "throws"};
static const char *const LINE_KEYS[] = {"id",   "regex",  "unless",  "in_loop", "grows",          "strategy",
                                        "what", "advice", "matches", "spares",  "unless_declared"};
static const char *const ROOT_KEYS[] = {"regex", "origin", "package"};
static const char *const MARKER_KEYS[] = {"name", "is", "text", "arguments", "count", "skip", "cached", "repeats"};
static const char *const REPEATS_KEYS[] = {"advice", "unless"};
static const char *const ADVICE_KEYS[] = {
    "unknown-frames",   "frame-pointers",     "jit-map",      "truncated-stacks", "hidden-callees",
    "record-wall",      "record-allocations", "record-calls", "gc-pressure",      "lock-contention",
    "interpreter-lock", "memory-retention",   "blocking-io",  "source-map"};

static bool require(const json_t *object, const char *key, Error *error)
{
    return json_object_get(object, key) || FAIL(error, "it has no \"%s\"; add one", key);
}

/* The index of the key's value among the choices, or `absent`. On failure the error is set. */
static uint32_t read_choice(const json_t *object, const char *key, const char *const *choices, size_t count,
                            uint32_t absent, Error *error)
{
    const char *word = NULL;
    if (!document_string(object, key, &word, error) || !word)
        return absent;
    uint32_t choice = document_choose(word, key, choices, count, error);
    return choice == NONE ? absent : choice;
}

static RoleSet read_roles(const json_t *object, const char *key, Error *error)
{
    TextVector names = {0};
    RoleSet roles = 0;
    document_strings(object, key, &names, error);
    for (size_t i = 0; i < names.count; i++) {
        uint32_t role = document_choose(names.items[i], "role", ROLE_NAMES, ROLE_COUNT, error);
        roles |= role == NONE ? 0 : ROLE_BIT(role);
    }
    VECTOR_RELEASE(&names);
    return roles;
}

/* NULL if the key is absent, or on failure. */
static Pattern *read_pattern(const json_t *object, const char *key, Error *error)
{
    const char *regex = NULL;
    return document_string(object, key, &regex, error) && regex ? pattern_new(slice_of(regex), error) : NULL;
}

static bool read_waste(json_t *object, Rule *rule, Error *error)
{
    if (!document_check_keys(object, WASTE_KEYS, COUNT_OF(WASTE_KEYS), error) || !require(object, "analyzer", error) ||
        !require(object, "strategy", error) || !require(object, "advice", error))
        return false;
    Waste waste = {.rule_id = rule->id};
    waste.kind = read_choice(object, "analyzer", WASTE_KIND_NAMES, WASTE_KIND_COUNT, WASTE_SETUP, error);
    waste.strategy = read_choice(object, "strategy", STRATEGY_NAMES, STRATEGY_NONE, STRATEGY_NONE, error);
    document_string(object, "what", &waste.what, error);
    document_string(object, "advice", &waste.advice, error);
    document_boolean(object, "avoidable", &waste.avoidable, error);
    document_boolean(object, "grows", &waste.grows, error);
    document_boolean(object, "throws", &waste.throws, error);
    waste.unless = read_pattern(object, "unless", error);
    VECTOR_PUSH(&rule->waste, waste);
    if ((waste.avoidable || waste.throws) && (waste.kind != WASTE_HOTSPOT || !waste.what))
        error_set(error, "\"%s\" goes with the analyzer \"hotspot\" and a \"what\"",
                  waste.avoidable ? "avoidable" : "throws");
    return !error_is_set(error);
}

static bool read_wastes(json_t *value, Rule *rule, Error *error)
{
    size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
    for (size_t i = 0; i < count; i++) {
        if (!read_waste(json_is_array(value) ? json_array_get(value, i) : value, rule, error)) {
            error_prefix(error, "\"waste\"");
            return false;
        }
    }
    return true;
}

static bool read_keys(const json_t *object, Matcher *matcher, Error *error)
{
    TextVector texts = {0};
    matcher_start_rule(matcher);
    for (unsigned key = 0; key < SUBJECT_COUNT * KEY_KIND_COUNT; key++) {
        texts.count = 0;
        document_strings(object, RULE_KEYS[key], &texts, error);
        for (size_t i = 0; i < texts.count; i++)
            matcher_add_key(matcher, key / KEY_KIND_COUNT, key % KEY_KIND_COUNT, texts.items[i], error);
    }
    VECTOR_RELEASE(&texts);
    return matcher_finish_rule(matcher, error) && !error_is_set(error);
}

static bool read_rule(json_t *object, Pack *pack, Error *error)
{
    if (!document_check_keys(object, RULE_KEYS, COUNT_OF(RULE_KEYS), error) || !require(object, "id", error))
        return false;
    VECTOR_PUSH(&pack->rules, (Rule){0});
    Rule *rule = &VECTOR_LAST(&pack->rules);
    document_string(object, "id", &rule->id, error);
    document_string(object, "runtime", &rule->runtime, error);
    rule->origin = read_choice(object, "origin", ORIGIN_NAMES, ORIGIN_NONE, ORIGIN_NONE, error);
    document_string(object, "package", &rule->package, error);
    rule->does = read_roles(object, "does", error);
    rule->under = read_roles(object, "under", error);
    rule->not_under = read_roles(object, "not_under", error);
    document_boolean(object, "leaf", &rule->leaf, error);
    document_boolean(object, "libraries_only", &rule->libraries_only, error);
    document_list(object, "matches", &rule->matches, error);
    document_list(object, "spares", &rule->spares, error);
    return read_keys(object, &pack->matcher, error) && read_wastes(json_object_get(object, "waste"), rule, error);
}

static bool read_root(json_t *object, Pack *pack, Error *error)
{
    const char *regex = "";
    Root root = {0};
    if (!document_check_keys(object, ROOT_KEYS, COUNT_OF(ROOT_KEYS), error) || !require(object, "regex", error) ||
        !document_string(object, "regex", &regex, error) || !document_string(object, "package", &root.package, error))
        return false;
    root.origin = read_choice(object, "origin", ORIGIN_NAMES, ORIGIN_NONE, ORIGIN_NONE, error);
    root.pattern = pattern_new(slice_of(regex), error);
    VECTOR_PUSH(&pack->roots, root);
    return !error_is_set(error);
}

bool line_rule_matches(const LineRule *rule, Slice line)
{
    return pattern_matches(rule->pattern, line) && !(rule->unless && pattern_matches(rule->unless, line));
}

static bool check_line_examples(const json_t *object, const LineRule *rule, bool should_match, Error *error)
{
    TextVector examples = {0};
    document_strings(object, should_match ? "matches" : "spares", &examples, error);
    for (size_t i = 0; i < examples.count; i++)
        if (line_rule_matches(rule, slice_of(examples.items[i])) != should_match)
            error_set(error, "it %s \"%s\"; correct the rule or the example",
                      should_match ? "does not match its example" : "matches what it should spare,", examples.items[i]);
    VECTOR_RELEASE(&examples);
    return !error_is_set(error);
}

static bool read_line_rule(json_t *object, Pack *pack, Error *error)
{
    if (!document_check_keys(object, LINE_KEYS, COUNT_OF(LINE_KEYS), error) || !require(object, "id", error) ||
        !require(object, "regex", error) || !require(object, "what", error) || !require(object, "strategy", error) ||
        !require(object, "advice", error))
        return false;
    LineRule rule = {0};
    rule.pattern = read_pattern(object, "regex", error);
    rule.unless = read_pattern(object, "unless", error);
    rule.unless_declared = read_pattern(object, "unless_declared", error);
    rule.strategy = read_choice(object, "strategy", STRATEGY_NAMES, STRATEGY_NONE, STRATEGY_NONE, error);
    document_string(object, "id", &rule.id, error);
    document_string(object, "what", &rule.what, error);
    document_string(object, "advice", &rule.advice, error);
    document_boolean(object, "in_loop", &rule.needs_loop, error);
    document_boolean(object, "grows", &rule.grows, error);
    VECTOR_PUSH(&pack->lines, rule);
    return !error_is_set(error) && check_line_examples(object, &rule, true, error) &&
           check_line_examples(object, &rule, false, error);
}

static Role read_marker_role(const json_t *object, Error *error)
{
    static const Role OTHERS[] = {ROLE_DISPATCH, ROLE_GC, ROLE_DRIVER_WAIT, ROLE_RESULT_BUILDING};
    enum { CALLS = ROLE_SYSCALL + 1 };
    const char *names[CALLS + COUNT_OF(OTHERS)] = {[CALLS] = "request", "gc", "wait", "records"};
    memcpy(names, ROLE_NAMES, CALLS * sizeof *names);
    uint32_t choice = read_choice(object, "is", names, COUNT_OF(names), 0, error);
    return choice < CALLS ? choice : OTHERS[choice - CALLS];
}

static bool read_cached(const json_t *object, MarkerRule *marker, Error *error)
{
    marker->cached = json_object_get(object, "cached");
    bool is_valid = !marker->cached || json_is_object(marker->cached);
    for (void *field = json_object_iter(marker->cached); field; field = json_object_iter_next(marker->cached, field))
        is_valid &= json_string_length(json_object_iter_value(field)) > 0;
    return is_valid || FAIL(error, "\"cached\" must be an object of fields and how their values start");
}

static bool read_repeats(json_t *repeats, Waste *waste, Error *error)
{
    *waste = (Waste){.kind = WASTE_COMB, .strategy = STRATEGY_DONT_DO_IT};
    if (!repeats)
        return true;
    if (document_check_keys(repeats, REPEATS_KEYS, COUNT_OF(REPEATS_KEYS), error) &&
        document_string(repeats, "advice", &waste->advice, error))
        waste->unless = read_pattern(repeats, "unless", error);
    return !error_is_set(error);
}

static bool read_marker(json_t *object, Pack *pack, Error *error)
{
    if (!document_check_keys(object, MARKER_KEYS, COUNT_OF(MARKER_KEYS), error) || !require(object, "name", error) ||
        !require(object, "is", error))
        return false;
    MarkerRule marker = {.role = read_marker_role(object, error), .skip = json_object_get(object, "skip")};
    document_strings(object, "name", &marker.names, error);
    document_string(object, "text", &marker.text, error);
    document_string(object, "arguments", &marker.arguments, error);
    document_string(object, "count", &marker.count, error);
    read_cached(object, &marker, error);
    read_repeats(json_object_get(object, "repeats"), &marker.repeats, error);
    VECTOR_PUSH(&pack->markers, marker);
    if (marker.skip && !json_is_object(marker.skip))
        return FAIL(error, "\"skip\" must be an object of fields and their values");
    TextVector values = {0};
    for (void *field = json_object_iter(marker.skip); field; field = json_object_iter_next(marker.skip, field))
        document_strings(marker.skip, json_object_iter_key(field), &values, error);
    VECTOR_RELEASE(&values);
    return !error_is_set(error);
}

typedef bool ItemReader(json_t *object, Pack *pack, Error *error);

static bool read_list(Pack *pack, const char *key, const char *noun, ItemReader *read_item, Error *error)
{
    json_t *list = NULL;
    if (!document_list(pack->document, key, &list, error))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        if (read_item(item, pack, error))
            continue;
        const char *id = json_string_value(json_object_get(item, "id"));
        if (id)
            error_prefix(error, "%s \"%s\"", noun, id);
        else
            error_prefix(error, "%s %zu", noun, i + 1);
        return false;
    }
    return true;
}

static bool check_ids_differ(const Pack *pack, Error *error)
{
    StringTable ids = {0};
    for (size_t i = 0; i < pack->rules.count && !error_is_set(error); i++)
        if (string_table_add(&ids, slice_of(pack->rules.items[i].id)) != i)
            error_set(error, "rule \"%s\": an earlier rule has the same id; rename one", pack->rules.items[i].id);
    string_table_release(&ids);
    return !error_is_set(error);
}

bool pattern_list_add(PatternList *patterns, const TextVector *expressions, Error *error)
{
    for (size_t i = 0; i < expressions->count; i++) {
        Pattern *pattern = pattern_new(slice_of(expressions->items[i]), error);
        if (!pattern)
            return false;
        VECTOR_PUSH(patterns, pattern);
    }
    return true;
}

void pattern_list_release(PatternList *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        pattern_free(patterns->items[i]);
    VECTOR_RELEASE(patterns);
}

static bool read_patterns(const json_t *object, const char *key, PatternList *patterns, Error *error)
{
    TextVector expressions = {0};
    bool ok = document_strings(object, key, &expressions, error) && pattern_list_add(patterns, &expressions, error);
    VECTOR_RELEASE(&expressions);
    return ok;
}

static bool read_advice(Pack *pack, Error *error)
{
    pack->advice = json_object_get(pack->document, "advice");
    bool ok = !pack->advice || document_check_keys(pack->advice, ADVICE_KEYS, COUNT_OF(ADVICE_KEYS), error);
    const char *text;
    for (size_t i = 0; ok && i < COUNT_OF(ADVICE_KEYS); i++)
        ok = document_string(pack->advice, ADVICE_KEYS[i], &text, error);
    if (!ok)
        error_prefix(error, "\"advice\"");
    return ok;
}

static bool read_replacements(Pack *pack, Error *error)
{
    json_t *object = pack->replacements = json_object_get(pack->document, "replace");
    bool ok = !object || json_is_object(object);
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member))
        ok &= json_object_iter_key(member)[0] != '\0' && json_is_string(json_object_iter_value(member));
    return ok || FAIL(error, "\"replace\" must be an object of texts and their replacements");
}

static bool read_runtime(Pack *pack, Error *error)
{
    RuntimeTraits *traits = &pack->traits;
    pack->runtime = RUNTIME_ANY;
    return document_string(pack->document, "runtime", &pack->runtime, error) &&
           document_string(pack->document, "title", &traits->title, error) &&
           document_boolean(pack->document, "machine_code", &traits->is_machine_code, error) &&
           document_boolean(pack->document, "bare_names", &traits->has_bare_names, error) &&
           document_boolean(pack->document, "paths_name_packages", &traits->paths_name_packages, error);
}

static bool read_pack(Pack *pack, Error *error)
{
    json_t *document = pack->document;
    if (!document_check_version(document, PACK_VERSION, error) ||
        !document_check_keys(document, PACK_KEYS, COUNT_OF(PACK_KEYS), error))
        return false;
    return read_runtime(pack, error) && read_list(pack, "rules", "rule", read_rule, error) &&
           check_ids_differ(pack, error) && read_list(pack, "roots", "root", read_root, error) &&
           read_list(pack, "markers", "marker", read_marker, error) &&
           read_list(pack, "lines", "line rule", read_line_rule, error) &&
           read_patterns(document, "loops", &pack->loops, error) &&
           read_patterns(document, "plugins", &pack->plugins, error) &&
           read_patterns(document, "templates", &pack->templates, error) &&
           read_patterns(document, "qualifiers", &pack->qualifiers, error) &&
           read_patterns(document, "shorten", &pack->shorten, error) &&
           read_patterns(document, "strip", &pack->strip, error) &&
           read_patterns(document, "volatile", &pack->volatile_parts, error) && read_replacements(pack, error) &&
           read_advice(pack, error);
}

Pack *pack_new(json_t *document, Error *error)
{
    Pack *pack = memory_zeroed(1, sizeof *pack);
    pack->document = document;
    if (pack->document && read_pack(pack, error))
        return pack;
    pack_free(pack);
    return NULL;
}

void pack_free(Pack *pack)
{
    if (!pack)
        return;
    for (size_t i = 0; i < pack->rules.count; i++) {
        for (size_t j = 0; j < pack->rules.items[i].waste.count; j++)
            pattern_free(pack->rules.items[i].waste.items[j].unless);
        VECTOR_RELEASE(&pack->rules.items[i].waste);
    }
    for (size_t i = 0; i < pack->lines.count; i++) {
        pattern_free(pack->lines.items[i].pattern);
        pattern_free(pack->lines.items[i].unless);
        pattern_free(pack->lines.items[i].unless_declared);
    }
    VECTOR_RELEASE(&pack->lines);
    pattern_list_release(&pack->loops);
    pattern_list_release(&pack->plugins);
    pattern_list_release(&pack->templates);
    pattern_list_release(&pack->qualifiers);
    pattern_list_release(&pack->shorten);
    for (size_t i = 0; i < pack->roots.count; i++)
        pattern_free(pack->roots.items[i].pattern);
    for (size_t i = 0; i < pack->markers.count; i++) {
        VECTOR_RELEASE(&pack->markers.items[i].names);
        pattern_free(pack->markers.items[i].repeats.unless);
    }
    VECTOR_RELEASE(&pack->rules);
    VECTOR_RELEASE(&pack->roots);
    VECTOR_RELEASE(&pack->markers);
    matcher_release(&pack->matcher);
    pattern_list_release(&pack->strip);
    pattern_list_release(&pack->volatile_parts);
    json_decref(pack->document);
    memory_free(pack);
}
