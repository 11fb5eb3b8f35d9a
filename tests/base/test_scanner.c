#include <math.h>

#include "base/streams/scanner_memo.h"
#include "tests/support/testing.h"

typedef void Script(Scanner *scanner);

/* Runs the script with every chunk size, so that each value is cut at each place.
 * `cause` is NULL if it must succeed. */
static void scan(const char *json, Script *script, const char *cause)
{
    for (size_t chunk = STREAM_LEAST_PULL; chunk <= strlen(json) + STREAM_LEAST_PULL; chunk++) {
        Error error = {0};
        Stream stream;
        stream_init_bytes(&stream, slice_of(json), DEFAULT_LIMITS, &error);
        stream.chunk_size = chunk;
        Scanner scanner;
        scanner_init(&scanner, &stream);
        script(&scanner);
        if (cause)
            assert_contains(error_text(&error), cause);
        else
            assert_string_equal(error_text(&error), "");
        assert_int_equal(scanner_peek(&scanner), 0);
        scanner_release(&scanner);
        stream_release(&stream);
        error_release(&error);
    }
}

static void expect_item(Scanner *scanner)
{
    assert_true(scanner_item(scanner));
}

static void check_strings(Scanner *scanner)
{
    const char *expected[] = {"plain", "", "a\"b\\", "\n\t/", "\xc3\xa9\xf0\x9f\x94\xa5", "\xef\xbf\xbd!", "\xff", ""};
    scanner_array(scanner);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        expect_item(scanner);
        assert_slice_is(scanner_string(scanner), expected[i]);
    }
    assert_false(scanner_item(scanner));
}

TEST(strings_are_unescaped_and_may_hold_bad_utf8)
{
    scan("[\"plain\",\"\",\"a\\\"b\\\\\", \"\\n\\t\\/\",\"\\u00e9\\ud83d\\udd25\",\"\\ud83d!\",\"\xff\",null]",
         check_strings, NULL);
}

TEST(an_escape_is_read_at_any_place_in_a_string_of_any_length)
{
    Buffer json = {0}, expected = {0};
    for (int size = 0; size < 600; size++) {
        buffer_truncate(&json, 0);
        buffer_truncate(&expected, 0);
        buffer_printf(&json, "\"%*s\\\"\\/\\\\\" \"next\"", size, "");
        buffer_printf(&expected, "%*s\"/\\", size, "");
        Error error = {0};
        Stream stream;
        stream_init_bytes(&stream, buffer_slice(&json), DEFAULT_LIMITS, &error);
        Scanner scanner;
        scanner_init(&scanner, &stream);
        assert_slice_is(scanner_string(&scanner), buffer_text(&expected));
        assert_slice_is(scanner_string(&scanner), "next");
        scanner_release(&scanner);
        stream_release(&stream);
    }
    buffer_release(&json);
    buffer_release(&expected);
}

static void check_numbers(Scanner *scanner)
{
    const double expected[] = {0, 12.5, -0.25, 1e-3, 1798179194918.0247, 2216524.051595, 7, -INFINITY};
    NumberVector values = {0};
    scanner_numbers(scanner, &values, 7);
    assert_int_equal(values.count, COUNT_OF(expected) + 1);
    assert_memory_equal(values.items, expected, sizeof expected);
    assert_true(isnan(VECTOR_LAST(&values)));
    VECTOR_RELEASE(&values);
}

static void check_integers(Scanner *scanner)
{
    const int64_t expected[] = {1, 22, -333, 7, 4, 5000, INT64_MAX, -1, 6};
    IntegerVector values = {0};
    scanner_integers(scanner, &values, 7);
    assert_int_equal(values.count, COUNT_OF(expected));
    assert_memory_equal(values.items, expected, sizeof expected);
    VECTOR_RELEASE(&values);
}

TEST(numbers_are_exact)
{
    scan("[0,12.5,-0.25,1e-3,1798179194918.0247,2216524.051595 ,null,-Infinity,NaN]", check_numbers, NULL);
    scan("[1,22,-333,null,4.0,5e3,9223372036854775807,18446744073709551615,\r\n  6\n]", check_integers, NULL);
}

static void check_positions(Scanner *scanner)
{
    const uint32_t expected[] = {1, 5, 0, 0, 0};
    scanner_array(scanner);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        expect_item(scanner);
        assert_int_equal(scanner_position(scanner, 0), expected[i]);
    }
    assert_false(scanner_item(scanner));
}

TEST(positions_count_from_one)
{
    scan("[0,4,-1,null,4294967297]", check_positions, NULL);
}

static void check_keys(Scanner *scanner)
{
    const char *expected[] = {"a", "", "b\":c", "spaced", "a key of more than thirty-two bytes", "z"};
    Slice key;
    scanner_object(scanner);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_true(scanner_key(scanner, &key));
        assert_int_equal(scanner_boolean(scanner), i == 0);
        assert_slice_is(key, expected[i]);
    }
    assert_false(scanner_key(scanner, &key));
}

TEST(a_key_outlasts_its_value)
{
    scan("{\"a\":true,\"\":false,\"b\\\":c\":null, \"spaced\" : false,\"a key of more than thirty-two "
         "bytes\":false,\"z\":false}",
         check_keys, NULL);
}

static void check_skipping(Scanner *scanner)
{
    scanner_object(scanner);
    assert_true(scanner_find(scanner, "raw"));
    assert_slice_is(scanner_raw(scanner), "[1, {\"k\":\"]\\\"\"}]");
    assert_true(scanner_find(scanner, "none"));
    scanner_array(scanner);
    assert_false(scanner_item(scanner));
    assert_false(scanner_find(scanner, "raw"));
}

TEST(brackets_inside_strings_do_not_count)
{
    scan("{\"a\":{\"raw\":[\"}\\\\\",[]]},\"b\":-1.5,\"raw\":[1, {\"k\":\"]\\\"\"}],\"none\":null,\"c\":\"x\"}",
         check_skipping, NULL);
}

/* Values 0 and 2 are equal, like 1 and 4, and 5 and 7; only the first and last pairs can be recalled. */
static void check_recall(Scanner *scanner)
{
    const uint32_t first_equal[] = {0, 1, 0, 3, 4, 5, 6, 5};
    bool is_whole = scanner->stream->chunk_size >= ((const Slice *)scanner->stream->state)->size;
    ScannerMemo memo = {0};
    scanner_array(scanner);
    for (uint32_t i = 0; i < COUNT_OF(first_equal); i++) {
        expect_item(scanner);
        uint32_t id = scanner_recall(scanner, &memo);
        if (id == NONE) {
            scanner_skip(scanner);
            id = scanner_remember(scanner, &memo, i);
        }
        assert_true(id == first_equal[i] || (id == i && !is_whole));
    }
    assert_false(scanner_item(scanner));
    scanner_memo_release(&memo);
}

TEST(repeated_values_are_recalled)
{
    scan("[{\"a\":1},{\"a\":\"}x\"}, {\"a\":1},{\"a\":\"}y\"},{\"a\":\"}x\"},[1,2],[1,[2]],[1,2]]", check_recall, NULL);
}

static void read_record(Scanner *scanner)
{
    IntegerVector values = {0};
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        if (slice_is(key, "ids"))
            scanner_integers(scanner, &values, 0);
        else if (slice_is(key, "name"))
            scanner_string(scanner);
        else
            scanner_skip(scanner);
    }
    VECTOR_RELEASE(&values);
}

TEST(every_proper_prefix_is_cut_short)
{
    const char *json = "{\"ids\":[1,null,-23],\"name\":\"a\\\"b\",\"other\":[{\"k\":\"v\"},true],\"n\":1.5}";
    scan(json, read_record, NULL);
    Buffer prefix = {0};
    for (size_t size = 0; size < strlen(json); buffer_add_byte(&prefix, json[size++]))
        scan(buffer_text(&prefix), read_record, "cut short");
    buffer_release(&prefix);
}

TEST(damage_is_named_with_its_place)
{
    scan("{\"ids\":[1,2.5]}", read_record, "near byte 10 (expected a whole number)");
    scan("{\"ids\":[1 2]}", read_record, "expected a comma");
    scan("{\"ids\":[1,]}", read_record, "expected a whole number");
    scan("{\"ids\":{}}", read_record, "expected an array");
    scan("{\"name\":3}", read_record, "expected a string");
    scan("{\"name\" 3}", read_record, "expected a colon");
    scan("{name:3}", read_record, "expected a key");
    scan("{\"a\":,}", read_record, "expected a value");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_unescaped_and_may_hold_bad_utf8),
        cmocka_unit_test(an_escape_is_read_at_any_place_in_a_string_of_any_length),
        cmocka_unit_test(numbers_are_exact),
        cmocka_unit_test(positions_count_from_one),
        cmocka_unit_test(a_key_outlasts_its_value),
        cmocka_unit_test(brackets_inside_strings_do_not_count),
        cmocka_unit_test(repeated_values_are_recalled),
        cmocka_unit_test(every_proper_prefix_is_cut_short),
        cmocka_unit_test(damage_is_named_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
