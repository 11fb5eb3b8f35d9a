#include "formats/batch.h"

#include "base/path.h"
#include "base/prose.h"
#include "model/merge.h"

enum {
    MOST_NOTES = 10, /* for each reason; a folder may hold a whole source tree */
    MOST_NOTES_IN_ERROR = 3,
    NEIGHBOURS = 8,     /* files before this one that may be the same recording */
    TELLING_COUNT = 100 /* two recordings may well have the same number of samples below this */
};

static void choose_metric(Profile *profile, const LoadOptions *options)
{
    for (MetricId id = 0; options->metric && id < profile->metrics.count; id++)
        if (slice_is(profile_string(profile, profile->metrics.items[id].name), options->metric))
            profile->default_metric = id;
    MetricType *type = &profile->metrics.items[profile->default_metric].type;
    for (MetricKind kind = 0; options->kind && kind < KIND_COUNT; kind++) {
        if (strcmp(metric_kind_name(kind), options->kind) == 0) {
            type->kind = kind;
            type->kind_guessed = false;
        }
    }
}

static Slice stem_of(Slice path)
{
    Slice name = slice_base_name(path);
    return slice_take_until(&name, '.');
}

/* "v8.log" and "v8.log.json", or "v8.log.gz". */
static bool adds_suffix(Slice longer, Slice name)
{
    return slice_equal(slice_head(longer, name.size), name) && slice_starts(slice_from(longer, name.size), ".");
}

/* 0x makes its ticks from the log beside them, and leaves some out. */
static bool is_made_from(const Run *made, const Run *from)
{
    return strcmp(made->format, "clinic") == 0 && slice_starts(slice_of(from->format), "v8-");
}

static bool is_same_recording(const Batch *batch, const Taken *old, const Profile *profile, const Taken *new)
{
    const Profile *holder = &batch->profiles->items[old->profile];
    const Run *a = &holder->runs.items[old->run], *b = profile->runs.items;
    Slice a_file = profile_string(holder, a->file), b_file = profile_string(profile, b->file);
    if (!slice_equal(path_folder(a_file), path_folder(b_file)) || old->recording.is_time != new->recording.is_time)
        return false;
    if (is_made_from(a, b) || is_made_from(b, a))
        return true;
    bool is_same_format = strcmp(a->format, b->format) == 0;
    if (!recording_is_same(&old->recording, &new->recording, is_same_format))
        return false;
    if (adds_suffix(a_file, b_file) || adds_suffix(b_file, a_file))
        return true;
    /* Small totals agree by chance, as do any among many files; there the names must agree too. */
    double total = new->recording.count != 0 ? new->recording.count : new->recording.value;
    bool is_telling = total >= TELLING_COUNT && batch->taken.count < NEIGHBOURS;
    return !is_same_format && (is_telling || slice_equal(stem_of(a_file), stem_of(b_file)));
}

/* `why` is prose. */
static void note_skipped(Batch *batch, Slice name, SkipReason reason, Slice why)
{
    if (batch->skipped[reason]++ >= MOST_NOTES)
        return;
    Buffer note = {0};
    prose_printf(&note, "`%s`: ", shown(name).text);
    buffer_add(&note, why);
    string_table_add(&batch->notes[reason], buffer_slice(&note));
    buffer_release(&note);
}

static bool skip_repeat(Batch *batch, const Profile *profile, const Taken *new)
{
    for (size_t i = batch->taken.count; i > 0 && i + NEIGHBOURS > batch->taken.count; i--) {
        const Taken *old = &batch->taken.items[i - 1];
        if (!is_same_recording(batch, old, profile, new))
            continue;
        const Profile *holder = &batch->profiles->items[old->profile];
        Buffer why = {0};
        prose_printf(&why, "it seems to be the same recording as `%s`; name both files to add them together",
                     shown(slice_base_name(profile_string(holder, holder->runs.items[old->run].file))).text);
        note_skipped(batch, profile_string(profile, profile->runs.items[0].file), SKIP_REPEAT, buffer_slice(&why));
        buffer_release(&why);
        return true;
    }
    return false;
}

static void show_and_drop(const Batch *batch, Profile *profile, const char *name, Error *error)
{
    if (!batch->options->visit(batch->options->visit_context, profile, batch->has_members, error)) {
        error->is_limit = true; /* so that it is not taken for a fault of this one member */
        error_prefix(error, "%s", name);
    }
    Profile rest = profile_without_samples(profile);
    profile_release(profile);
    *profile = rest;
}

void batch_keep(Batch *batch, Profile *profile, const char *name, Error *error)
{
    const LoadOptions *options = batch->options;
    ProfileList *profiles = batch->profiles;
    choose_metric(profile, options);
    Taken taken = {.recording = batch->has_members ? recording_of(profile) : (Recording){0}};
    if (skip_repeat(batch, profile, &taken)) {
        profile_release(profile);
        return;
    }
    run_names_add(&batch->names, profile_string(profile, profile->runs.items[0].file));
    if (options->visit)
        show_and_drop(batch, profile, name, error);
    taken.profile = profiles->count;
    if (options->keep_apart)
        VECTOR_PUSH(profiles, *profile);
    else
        taken.profile = profile_list_merge(profiles, profile, options->metric);
    taken.run = (RunId)profiles->items[taken.profile].runs.count - 1;
    VECTOR_PUSH(&batch->taken, taken);
}

void batch_check_memory(const Batch *batch, const char *name, Error *error)
{
    if (!error_is_set(error) && !limits_check_memory(batch->options->limits, "reading it", error))
        error_prefix(error, "%s", name);
}

void batch_skip(Batch *batch, const char *name, SkipReason reason, Error *error)
{
    if (!batch->has_members || error->is_limit) {
        error_prefix(error, "%s", name);
        return;
    }
    Buffer why = {0};
    text_add_clean(&why, buffer_slice(&error->message), SIZE_MAX);
    note_skipped(batch, slice_of(name), reason, buffer_slice(&why));
    buffer_release(&why);
    error_release(error);
}

void batch_skip_unknown(Batch *batch, const char *name, bool is_empty, Error *error)
{
    if (!batch->has_members || error->is_limit) {
        batch_skip(batch, name, SKIP_OTHER, error);
        return;
    }
    Unknown unknown = {.is_empty = is_empty};
    buffer_add_text(&unknown.name, name);
    text_add_clean(&unknown.why, buffer_slice(&error->message), SIZE_MAX);
    VECTOR_PUSH(&batch->unknown, unknown);
    error_release(error);
}

void batch_skip_link(Batch *batch, const char *name)
{
    batch->has_links = true;
    note_skipped(batch, slice_of(name), SKIP_OTHER, slice_of("it is reached twice, and was read once"));
}

static void note_unknown(Batch *batch)
{
    for (size_t i = 0; i < batch->unknown.count; i++) {
        Unknown *unknown = &batch->unknown.items[i];
        /* With a format named, files of others are passed over on purpose. */
        bool is_run = (unknown->is_empty || !batch->options->format) &&
                      run_names_fit(&batch->names, buffer_slice(&unknown->name), unknown->is_empty);
        note_skipped(batch, buffer_slice(&unknown->name), is_run ? SKIP_BROKEN : SKIP_OTHER,
                     buffer_slice(&unknown->why));
        buffer_release(&unknown->name);
        buffer_release(&unknown->why);
    }
    VECTOR_RELEASE(&batch->unknown);
}

size_t batch_count_profiles(const Batch *batch)
{
    return batch->taken.count + batch->skipped[SKIP_BROKEN] + batch->skipped[SKIP_REPEAT];
}

static void warn_of_skipped(const Batch *batch, const char *name)
{
    static const struct {
        const char *code, *opening;
    } WORDS[SKIP_REASONS] = {{"broken-file", "The result is incomplete. Could not read"},
                             {"repeated-file", "Skipped"},
                             {"skipped-file", "Skipped"}};
    Profile *profile = &batch->profiles->items[batch->taken.count > 0 ? batch->taken.items[0].profile : 0];
    Buffer message = {0};
    for (SkipReason reason = 0; reason < SKIP_REASONS; reason++) {
        const StringTable *notes = &batch->notes[reason];
        for (StringId id = 0; id < notes->strings.count; id++) {
            buffer_truncate(&message, 0);
            buffer_printf(&message, "%s %s.", WORDS[reason].opening, string_table_get(notes, id).data);
            profile_warn(profile, WORDS[reason].code, 1, buffer_text(&message));
        }
        buffer_truncate(&message, 0);
        prose_printf(&message, "%s more files in `%s`.", WORDS[reason].opening, shown(slice_of(name)).text);
        if (batch->skipped[reason] > MOST_NOTES)
            profile_warn(profile, WORDS[reason].code, batch->skipped[reason] - MOST_NOTES, buffer_text(&message));
    }
    buffer_release(&message);
    /* What is missing might have changed any conclusion, so a gate must not pass on the rest. */
    for (size_t i = 0; batch->skipped[SKIP_BROKEN] > 0 && i < batch->taken.count; i++)
        batch->profiles->items[batch->taken.items[i].profile].runs.items[batch->taken.items[i].run].cut_short = true;
}

static void refuse_unreadable(const Batch *batch, const char *name, Error *error)
{
    Buffer found = {0};
    size_t listed = 0, skipped = 0;
    for (SkipReason reason = 0; reason < SKIP_REASONS; reason++) {
        skipped += batch->skipped[reason];
        for (StringId id = 0; id < batch->notes[reason].strings.count && listed < MOST_NOTES_IN_ERROR; id++, listed++) {
            buffer_add_text(&found, ". ");
            text_add_clean(&found, string_table_get(&batch->notes[reason], id), SIZE_MAX); /* an error is not prose */
        }
    }
    if (skipped > listed)
        buffer_printf(&found, ". And %zu more", skipped - listed);
    if (skipped == 0)
        error_set(error, "%s: it holds no files; give a profile, or a folder or archive that has some", name);
    else
        error_set(error, "%s: it holds no readable profile%s", name, buffer_text(&found));
    buffer_release(&found);
}

bool batch_finish(Batch *batch, const char *name, Error *error)
{
    note_unknown(batch);
    bool was_read_before = batch->has_links && batch->profiles->count > 0 && batch->skipped[SKIP_BROKEN] == 0;
    if (!error_is_set(error) && (batch->taken.count > 0 || was_read_before))
        warn_of_skipped(batch, name);
    else if (!error_is_set(error) && batch->options->only_maps && !batch->has_maps)
        error_set(error, "%s: it holds no source map; give a .map file, a folder of them, or a script with one inline",
                  name);
    else if (!error_is_set(error) && !(batch->has_maps && batch->skipped[SKIP_BROKEN] == 0))
        refuse_unreadable(batch, name, error);
    VECTOR_RELEASE(&batch->taken);
    run_names_release(&batch->names);
    for (SkipReason reason = 0; reason < SKIP_REASONS; reason++)
        string_table_release(&batch->notes[reason]);
    return !error_is_set(error);
}
