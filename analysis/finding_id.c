#include "analysis/finding_id.h"

#include <inttypes.h>

#include "analysis/function_key.h"
#include "base/path.h"

enum {
    ID_DIGITS = 8,
    MOST_PATH_PARTS = 16, /* of a qualified id; namesakes that differ only further up go by their order */
    PINNED_PARTS = 2      /* a file and its folder tell it from most namesakes that have no samples today */
};

static void write_base_key(const Finding *finding, const Study *study, const Location *blame, Buffer *key)
{
    buffer_truncate(key, 0);
    if (blame) {
        labels_stable_name(&study->labels, blame->function, key);
        buffer_add_byte(key, '\n');
        buffer_add(key, slice_base_name(blame->file));
    }
    buffer_printf(key, "\n%s\n", finding->analyzer);
    buffer_add(key, buffer_slice(&finding->pattern));
}

/* `repeats` is how many findings before it had the same id. Release 0.1.0 numbered namesakes so, by rank. */
static uint32_t base_hash(const Finding *finding, const Study *study, const Location *blame, size_t repeats)
{
    Buffer key = {0};
    write_base_key(finding, study, blame, &key);
    for (size_t i = 0; i < repeats; i++)
        buffer_add_byte(&key, '+');
    uint32_t hash = (uint32_t)hash_bytes(buffer_slice(&key));
    buffer_release(&key);
    return hash;
}

/* Nameless functions of one file have the same key, and differ only by where they start. */
static uint32_t qualified_hash(const Finding *finding, const Study *study, size_t path_parts, bool by_position)
{
    const Function *function = &study->profile->functions.items[finding->blame.function];
    Buffer key = {0}, instance = {0};
    write_base_key(finding, study, &finding->blame, &key);
    labels_instance_name(&study->labels, finding->blame.function, &instance);
    buffer_printf(&key, "\n%s\n", buffer_text(&instance));
    path_add_with_slashes(&key, path_last_parts(finding->blame.file, path_parts));
    if (by_position)
        buffer_printf(&key, ":%" PRIu32 ":%" PRIu32, function->line, function->column);
    uint32_t hash = (uint32_t)hash_bytes(buffer_slice(&key));
    buffer_release(&instance);
    buffer_release(&key);
    return hash;
}

static void write_id(const Finding *finding, uint32_t hash, Buffer *id)
{
    buffer_truncate(id, 0);
    buffer_printf(id, "%s-%08" PRIx32, finding->analyzer, hash);
}

static void list_aliases(Finding *finding, const Study *study)
{
    VECTOR_PUSH(&finding->aliases, base_hash(finding, study, finding->has_blame ? &finding->blame : NULL, 0));
    for (size_t i = 0; i < finding->chain.count; i++)
        VECTOR_PUSH(&finding->aliases, base_hash(finding, study, &finding->chain.items[i], 0));
    size_t most_parts = path_count_parts(finding->blame.file);
    for (size_t parts = 0; finding->has_blame && parts <= most_parts && parts <= MOST_PATH_PARTS; parts++) {
        VECTOR_PUSH(&finding->aliases, qualified_hash(finding, study, parts, false));
        VECTOR_PUSH(&finding->aliases, qualified_hash(finding, study, parts, true));
    }
}

static void list_other_aliases(Finding *finding, const Study *study)
{
    Finding other = *finding;
    other.pattern = (Buffer){0};
    for (size_t i = 0; i < finding->other_patterns.count; i++) {
        buffer_truncate(&other.pattern, 0);
        buffer_add(&other.pattern, finding->other_patterns.items[i]);
        list_aliases(&other, study);
    }
    finding->aliases = other.aliases;
    buffer_release(&other.pattern);
    VECTOR_RELEASE(&finding->other_patterns);
}

/* How much the function's key holds besides its name, in this study. */
static void measure_key(const Study *study, FunctionId function, bool *has_instance, size_t *path_parts)
{
    FunctionKeys keys = {0};
    SpellingId *spellings = function_keys_add_run(&keys, study);
    KeyQualifier qualifier = function_keys_qualifier(&keys, spellings[function]);
    *has_instance = qualifier.has_instance;
    *path_parts = path_count_parts(qualifier.path);
    memory_free(spellings);
    function_keys_release(&keys);
}

static void qualify(Finding *finding, const Study *study)
{
    bool has_instance;
    size_t parts;
    measure_key(study, finding->blame.function, &has_instance, &parts);
    bool by_position = study->profile->functions.items[finding->blame.function].column > 0;
    write_id(finding, qualified_hash(finding, study, parts, by_position), &finding->id);
}

static bool is_taken(const Finding *finding, const Findings *others)
{
    for (size_t i = 0; i < others->count; i++)
        if (&others->items[i] != finding && slice_equal(buffer_slice(&others->items[i].id), buffer_slice(&finding->id)))
            return true;
    return false;
}

static bool are_namesakes(const Finding *a, const Finding *b)
{
    return a->has_blame && b->has_blame && a->section == b->section && a->blame.function != b->blame.function &&
           b->aliases.count > 0 && a->aliases.items[0] == b->aliases.items[0];
}

void finding_identify(Finding *finding, const Study *study, Slice pattern, Findings *others)
{
    buffer_add(&finding->pattern, pattern);
    list_aliases(finding, study);
    list_other_aliases(finding, study);
    write_id(finding, finding->aliases.items[0], &finding->id);
    const Location *blame = finding->has_blame ? &finding->blame : NULL;
    size_t namesakes = 0;
    for (size_t i = 0; i < others->count; i++) {
        if (are_namesakes(finding, &others->items[i]) && namesakes++ == 0) {
            qualify(&others->items[i], study);
            qualify(finding, study);
        }
    }
    if (namesakes > 0)
        VECTOR_PUSH(&finding->aliases, base_hash(finding, study, blame, namesakes));
    for (size_t repeats = 1; is_taken(finding, others); repeats++)
        write_id(finding, base_hash(finding, study, blame, repeats), &finding->id);
}

bool finding_has_id(const Finding *finding, Slice id)
{
    if (slice_equal(id, buffer_slice(&finding->id)))
        return true;
    uint64_t hash;
    if (!slice_cut_prefix(&id, finding->analyzer) || !slice_cut_prefix(&id, "-") || id.size != ID_DIGITS ||
        !slice_to_hex(id, &hash))
        return false;
    for (size_t i = 0; i < finding->aliases.count; i++)
        if (finding->aliases.items[i] == hash)
            return true;
    return false;
}

bool finding_is_in_file(const Finding *finding, Slice suffix)
{
    bool is_in = finding->has_blame && path_ends_with(finding->blame.file, suffix);
    for (size_t i = 0; i < finding->chain.count; i++)
        is_in |= path_ends_with(finding->chain.items[i].file, suffix);
    return is_in;
}

static bool is_absolute(Slice path)
{
    return slice_starts(path, "/") || slice_starts(path, "\\") || slice_contains(path, ":");
}

/* The parts of a path that lie beneath the folder which holds all of the user's files. Those above it may be the
 * checkout's own name, which differs on the next machine. */
static size_t count_portable_parts(const Study *study, Slice file)
{
    size_t shared = is_absolute(file) ? file.size : 0;
    for (FunctionId id = 0; id < study->profile->functions.count; id++) {
        Slice other = profile_function_file(study->profile, id);
        if (!labels_first_party(&study->labels, id) || !is_absolute(other))
            continue;
        size_t at = 0;
        while (at < shared && at < other.size && other.data[at] == file.data[at])
            at++;
        shared = at;
    }
    shared = path_folder(slice_head(file, shared)).size;
    return path_count_parts(slice_from(file, shared));
}

void finding_pin(const Finding *finding, const Study *study, Buffer *id, Buffer *file)
{
    if (!finding->has_blame || finding->aliases.items[0] != base_hash(finding, study, &finding->blame, 0)) {
        buffer_add(id, buffer_slice(&finding->id));
        return;
    }
    bool has_instance;
    size_t needed;
    measure_key(study, finding->blame.function, &has_instance, &needed);
    if (has_instance)
        write_id(finding, qualified_hash(finding, study, 0, false), id);
    else
        buffer_add(id, buffer_slice(&finding->id));
    size_t portable = count_portable_parts(study, finding->blame.file);
    size_t parts = portable < PINNED_PARTS ? portable : PINNED_PARTS;
    parts = needed > parts ? needed : parts;
    if (parts > 1)
        path_add_with_slashes(file, path_last_parts(finding->blame.file, parts));
}
