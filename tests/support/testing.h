/* cmocka, with the headers that it needs first. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"

/* A failed assertion ends the test, but cmocka does not tell the static analyzer so. */
#ifdef __clang_analyzer__
#include <stdlib.h>
#undef fail_msg
#undef assert_true
#undef assert_false
#undef assert_non_null
#undef assert_int_equal
#define fail_msg(...) (print_error(__VA_ARGS__), abort())
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#endif

/* Defines a test function; cmocka's state is not used here. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

void assert_slice_is(Slice actual, const char *expected);
void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
void assert_near(double actual, double expected, double tolerance);

/* The whole of a file. Tests run from the repository's root. */
Buffer testing_read_file(const char *path);

/* A seeded generator, the same everywhere: a number below `bound`. */
uint32_t testing_random(uint64_t *seed, uint32_t bound);

#endif
