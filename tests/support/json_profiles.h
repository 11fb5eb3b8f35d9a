/* For tests of the JSON readers. Their inputs are written with ' for ", to stay readable. */
#ifndef TESTS_SUPPORT_JSON_PROFILES_H
#define TESTS_SUPPORT_JSON_PROFILES_H

#include "tests/support/profiles.h"

PRINTF_LIKE(1, 2) Profile profile_from_json(const char *format, ...);
PRINTF_LIKE(2, 3) void assert_json_refused(const char *cause, const char *format, ...);

/* The default metric's spans must be exactly these lines: "thread leaf:line state start-end xcount\n", with times in
 * milliseconds. */
void assert_timeline(const Profile *profile, const char *expected);

#endif
