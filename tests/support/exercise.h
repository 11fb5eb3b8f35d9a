/* What must hold for any input at all. The fuzzer and the damage tests share it, so it does not use cmocka. */
#ifndef TESTS_SUPPORT_EXERCISE_H
#define TESTS_SUPPORT_EXERCISE_H

#include "base/slice.h"

/* Loads the bytes twice into one list, so that they are merged too, and builds a call tree of every metric.
 * Returns NULL for a sound result or a clean error, and otherwise what is wrong. */
const char *exercise_input(Slice bytes);

#endif
