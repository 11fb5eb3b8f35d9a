#include "formats/batch.h"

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

static Taken measure(const Profile *profile)
{
    const Metric *metric = &profile->metrics.items[profile->default_metric];
    Taken taken = {.is_time = metric_kind_is_time(metric->type.kind)};
    for (size_t i = 0; i < metric->samples.count; i++) {
        taken.count += metric->type.counts == COUNTS_EXACT ? metric->samples.items[i].count : 0;
        taken.value += metric->samples.items[i].value;
    }
    return taken;
}

static Slice folder_of(Slice path)
{
    return slice_head(path, path.size - slice_base_name(path).size);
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
    if (!slice_equal(folder_of(a_file), folder_of(b_file)) || old->is_time != new->is_time)
        return false;
    if (is_made_from(a, b) || is_made_from(b, a))
        return true;
    if (old->value != new->value && (old->count != new->count || new->count == 0))
        return false;
    if (adds_suffix(a_file, b_file) || adds_suffix(b_file, a_file))
        return true;
    /* Small totals agree by chance, as do any among many files; there the names must agree too. */
    bool is_telling = (new->count != 0 ? new->count : new->value) >= TELLING_COUNT && batch->taken.count < NEIGHBOURS;
    return strcmp(a->format, b->format) != 0 && (is_telling || slice_equal(stem_of(a_file), stem_of(b_file)));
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

void batch_keep(Batch *batch, Profile *profile)
{
    choose_metric(profile, batch->options);
    Taken taken = measure(profile);
    if (skip_repeat(batch, profile, &taken)) {
        profile_release(profile);
        return;
    }
    ProfileList *profiles = batch->profiles;
    taken.profile = batch->options->keep_apart ? profiles->count : 0;
    while (taken.profile < profiles->count && !profile_can_merge(&profiles->items[taken.profile], profile))
        taken.profile++;
    if (taken.profile == profiles->count) {
        VECTOR_PUSH(profiles, *profile);
    } else {
        taken.run = (RunId)profiles->items[taken.profile].runs.count;
        profile_merge(&profiles->items[taken.profile], profile);
        profile_release(profile);
    }
    VECTOR_PUSH(&batch->taken, taken);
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
    Profile *profile = &batch->profiles->items[batch->taken.items[0].profile];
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
    if (!error_is_set(error) && batch->taken.count > 0)
        warn_of_skipped(batch, name);
    else if (!error_is_set(error))
        refuse_unreadable(batch, name, error);
    VECTOR_RELEASE(&batch->taken);
    for (SkipReason reason = 0; reason < SKIP_REASONS; reason++)
        string_table_release(&batch->notes[reason]);
    return !error_is_set(error);
}
