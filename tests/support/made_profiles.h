/* Profiles made directly, for tests of the model that should not depend on a reader. */
#ifndef TESTS_SUPPORT_MADE_PROFILES_H
#define TESTS_SUPPORT_MADE_PROFILES_H

#include "tests/support/profiles.h"

#define WALL_TIME ((MetricType){.unit = UNIT_NANOSECONDS, .kind = KIND_WALL, .counts = COUNTS_EXACT})

/* One run, with a clock, and one empty metric. */
Profile made_profile(const char *metric, MetricType type);
/* `frames` is "main;work". */
StackId made_stack(Profile *profile, const char *frames);
TrackId made_track(Profile *profile, const char *thread);
/* One observation in the first metric, worth its length. */
void made_span(Profile *profile, TrackId track, const char *frames, int64_t start_ns, int64_t end_ns);
/* Fails the test if profile_finish fails. */
void made_finish(Profile *profile);

#endif
