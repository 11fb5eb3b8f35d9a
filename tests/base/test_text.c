/* Slices, buffers, UTF-8 and errors. */
#include "base/error.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "tests/support/testing.h"

TEST(searches_stay_within_the_slice)
{
    Slice text = slice_head(slice_of("abcabcd"), 6);
    assert_int_equal(slice_find(text, slice_of("bc")), 1);
    assert_int_equal(slice_find_last(text, slice_of("bc")), 4);
    assert_int_equal(slice_find_last_byte(text, 'a'), 3);
    assert_true(slice_find(text, slice_of("cd")) == NOT_FOUND && slice_find_byte(text, 'd') == NOT_FOUND);
    assert_true(slice_find_last((Slice){0}, text) == NOT_FOUND && !slice_ends((Slice){0}, "a"));
    assert_true(slice_compare(text, slice_of("abcabcd")) < 0 && slice_compare(slice_of("\xff"), text) > 0);
}

TEST(text_is_taken_apart)
{
    Slice rest = slice_of(" one\ttwo,,three \r\n");
    assert_slice_is(slice_take_word(&rest), "one");
    rest = slice_trim(rest);
    assert_slice_is(slice_take_until(&rest, ','), "two");
    assert_slice_is(slice_take_until(&rest, ','), "");
    assert_true(slice_cut_prefix(&rest, "t") && slice_cut_suffix(&rest, "ee") && !slice_cut_prefix(&rest, "hrx"));
    assert_slice_is(slice_take_until(&rest, ','), "hr");
    assert_int_equal(rest.size, 0);
    assert_slice_is(slice_base_name(slice_of("/a\\b/c\\d.js")), "d.js");
}

TEST(a_number_is_the_whole_slice_and_in_range)
{
    uint64_t whole = 0;
    double number = 0;
    assert_true(slice_to_unsigned(slice_of("18446744073709551615"), &whole) && whole == UINT64_MAX);
    assert_false(slice_to_unsigned(slice_of("18446744073709551616"), &whole));
    assert_true(slice_to_hex(slice_of("0xfF"), &whole) && whole == 255);
    assert_false(slice_to_hex(slice_of("0x"), &whole) || slice_to_hex(slice_of("10000000000000000"), &whole));
    assert_true(slice_to_number(slice_of("-1.5e3"), &number) && number == -1500);
    static const char *const BAD[] = {"", " 1", "1 ", "nan", "inf", "0x10", "1e999", "1.2.3", "-"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_false(slice_to_number(slice_of(BAD[i]), &number));
}

TEST(the_nearest_word_is_suggested)
{
    static const char *const WORDS[] = {"output", "metric", "thread"};
    assert_int_equal(slice_distance(slice_of("Kitten"), slice_of("sitting")), 3);
    assert_string_equal(slice_nearest(slice_of("metrc"), WORDS, COUNT_OF(WORDS)), "metric");
    assert_null(slice_nearest(slice_of("a"), WORDS, 0));
}

TEST(every_code_point_survives_a_round_trip)
{
    for (uint32_t code_point = 0; code_point <= 0x110000; code_point++) {
        char bytes[UTF8_LONGEST];
        Slice text = {bytes, utf8_encode(code_point, bytes)};
        bool is_valid = code_point < 0xd800 || (code_point > 0xdfff && code_point < 0x110000);
        assert_int_equal(utf8_take(&text), is_valid ? code_point : REPLACEMENT_CHARACTER);
        assert_int_equal(text.size, 0);
    }
}

TEST(bad_utf8_costs_one_byte)
{
    static const char *const BAD[] = {
        "\x80", "\xc0\x80", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x90\x80\x80", "\xc3x"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        Slice text = slice_of(BAD[i]);
        assert_int_equal(utf8_take(&text), REPLACEMENT_CHARACTER);
        assert_int_equal(text.size, strlen(BAD[i]) - 1);
    }
}

TEST(a_buffer_stays_terminated)
{
    Buffer buffer = {0};
    assert_string_equal(buffer_text(&buffer), "");
    for (size_t size = 1; size < 300; size++) {
        buffer_printf(&buffer, "%zu", size % 10);
        assert_int_equal(strlen(buffer_text(&buffer)), size);
    }
    buffer_truncate(&buffer, 2);
    buffer_truncate(&buffer, 5);
    buffer_add_code_point(&buffer, 0x20ac);
    assert_string_equal(buffer_text(&buffer), "12\xe2\x82\xac");
    buffer_release(&buffer);
}

TEST(the_first_error_stands)
{
    Error error = {0};
    assert_false(FAIL(&error, "cause %d", 1));
    error_set_limit(&error, "cause 2");
    error_prefix(&error, "%s", "file");
    assert_string_equal(error_text(&error), "file: cause 1");
    assert_false(error.is_limit);
    error_release(&error);
    assert_false(error_is_set(&error));
}

TEST(text_is_found_at_its_first_place_wherever_that_is)
{
    static const char BYTES[] = {'a', 'b', '\0', '\x80', '\xe1'};
    uint64_t seed = 3;
    for (int trial = 0; trial < 5000; trial++) {
        char bytes[48];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = BYTES[testing_random(&seed, sizeof BYTES)];
        Slice text = {bytes, testing_random(&seed, 41)};
        Slice needle = {bytes + testing_random(&seed, 42), 1 + testing_random(&seed, 5)};
        size_t first = 0;
        while (first < text.size && !slice_equal(slice_head(slice_from(text, first), needle.size), needle))
            first++;
        assert_int_equal(slice_find(text, needle), first < text.size ? first : NOT_FOUND);
    }
}

TEST(a_separator_is_found_at_any_place_in_text_of_any_length)
{
    char bytes[40];
    for (size_t size = 1; size <= sizeof bytes; size++) {
        for (size_t at = 0; at < size; at++) {
            /* Neighbours of the separators, a control byte, and the same with their high bits set. */
            for (size_t i = 0; i < size; i++)
                bytes[i] = ".0[]!\x1f\xaf\xdc\xa0"[(i + size) % 9];
            Slice text = {bytes, size}, rest = text;
            assert_int_equal(slice_find_last_byte(text, '/'), NOT_FOUND);
            assert_int_equal(slice_base_name(text).size, size);
            bytes[at] = bytes[at / 2] = '/';
            assert_int_equal(slice_find_last_byte(text, '/'), at);
            assert_int_equal(slice_base_name(text).size, size - at - 1);
            bytes[at] = '\\';
            assert_int_equal(slice_base_name(text).size, size - at - 1);
            bytes[at] = at % 2 ? ' ' : '\t';
            assert_int_equal(slice_take_word(&rest).size, at > 0 ? at : size - 1);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(text_is_found_at_its_first_place_wherever_that_is),
                                       cmocka_unit_test(searches_stay_within_the_slice),
                                       cmocka_unit_test(text_is_taken_apart),
                                       cmocka_unit_test(a_separator_is_found_at_any_place_in_text_of_any_length),
                                       cmocka_unit_test(a_number_is_the_whole_slice_and_in_range),
                                       cmocka_unit_test(the_nearest_word_is_suggested),
                                       cmocka_unit_test(every_code_point_survives_a_round_trip),
                                       cmocka_unit_test(bad_utf8_costs_one_byte),
                                       cmocka_unit_test(a_buffer_stays_terminated),
                                       cmocka_unit_test(the_first_error_stands)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
