#include "formats/load.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/decode.h"
#include "formats/readers.h"
#include "model/merge.h"

typedef struct {
    const LoadOptions *options;
    ProfileList *profiles;
} Loader;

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

/* Takes the profile. */
static void keep(const Loader *loader, Profile *profile)
{
    choose_metric(profile, loader->options);
    for (size_t i = 0; !loader->options->keep_apart && i < loader->profiles->count; i++) {
        if (profile_can_merge(&loader->profiles->items[i], profile)) {
            profile_merge(&loader->profiles->items[i], profile);
            profile_release(profile);
            return;
        }
    }
    VECTOR_PUSH(loader->profiles, *profile);
}

static bool load_source(const Loader *loader, Source *source, const char *name)
{
    Source layers[LIMIT_WRAPPERS];
    size_t depth = 0;
    for (; depth < LIMIT_WRAPPERS && decode_is_gzip(source_peek(source, 2)); source = &layers[depth++])
        decode_init_gzip(&layers[depth], source);

    Profile profile;
    profile_init(&profile);
    const Reader *reader = loader->options->format ? readers_find(loader->options->format) : NULL;
    if (readers_read(source, reader, slice_of(name), &profile) == READ_DONE)
        keep(loader, &profile);
    else
        profile_release(&profile);
    bool ok = source_ok(source);
    if (!ok)
        error_prefix(source->error, "%s", name);
    while (depth > 0)
        source_release(&layers[--depth]);
    return ok;
}

static bool load_path(const Loader *loader, const char *path, Error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    int descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, "%s: cannot open it (%s); check the path", path, strerror(errno));
    Source source;
    source_init_file(&source, descriptor, &loader->options->progress, loader->options->limits, error);
    bool ok = load_source(loader, &source, path);
    source_release(&source);
    if (!is_stdin)
        close(descriptor);
    return ok;
}

bool load_paths(const TextVector *paths, const LoadOptions *options, ProfileList *profiles, Error *error)
{
    Loader loader = {options, profiles};
    for (size_t i = 0; i < paths->count; i++)
        if (!load_path(&loader, paths->items[i], error))
            return false;
    return true;
}

bool load_bytes(Slice bytes, const char *name, const LoadOptions *options, ProfileList *profiles, Error *error)
{
    Source source;
    source_init_bytes(&source, bytes, options->limits, error);
    bool ok = load_source(&(Loader){options, profiles}, &source, name);
    source_release(&source);
    return ok;
}

void profile_list_release(ProfileList *profiles)
{
    for (size_t i = 0; i < profiles->count; i++)
        profile_release(&profiles->items[i]);
    VECTOR_RELEASE(profiles);
}
