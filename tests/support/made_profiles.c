#include "tests/support/made_profiles.h"

#include "model/finish.h"

Profile made_profile(const char *metric, MetricType type)
{
    Profile profile;
    profile_init(&profile);
    VECTOR_PUSH(&profile.runs,
                (Run){.file = profile_add_string(&profile, slice_of(metric)), .format = "made", .has_clock = true});
    profile_add_metric(&profile, slice_of(metric), type);
    return profile;
}

StackId made_stack(Profile *profile, const char *frames)
{
    StackId stack = NONE;
    for (Slice rest = slice_of(frames); rest.size > 0;) {
        FunctionId function = profile_add_function(profile, &(FunctionText){.name = slice_take_until(&rest, ';')});
        stack = profile_add_stack(profile, stack, profile_add_frame(profile, function, 0, false));
    }
    return stack;
}

TrackId made_track(Profile *profile, const char *thread)
{
    return profile_add_track(profile, profile_add_thread(profile, slice_of(thread), slice_of("")));
}

void made_span(Profile *profile, TrackId track, const char *frames, int64_t start_ns, int64_t end_ns)
{
    Sample sample = {.stack = made_stack(profile, frames), .value = (double)(end_ns - start_ns), .count = 1};
    profile_add_timed_sample(profile, 0, sample, track, start_ns, end_ns);
}

void made_finish(Profile *profile)
{
    Error error = {0};
    if (!profile_finish(profile, &error))
        fail_msg("%s", error_text(&error));
}
