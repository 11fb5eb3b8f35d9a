#include "tests/support/profiles.h"

enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    DROP,
    KEEP,
    PERIOD_TYPE = 11,
    PERIOD,
    DEFAULT = 14
};

/* Encoded here rather than by protobuf-c, so that a wrong number in formats/pprof/pprof.proto shows. */
typedef struct {
    Buffer bytes;
    StringTable strings;
} File;

static void add_varint(Buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_add_byte(out, (char)(value | 0x80));
    buffer_add_byte(out, (char)value);
}

static void add_number(Buffer *out, uint64_t field, int64_t value)
{
    add_varint(out, field << 3);
    add_varint(out, (uint64_t)value);
}

static void add_bytes(Buffer *out, uint64_t field, Slice bytes)
{
    add_varint(out, field << 3 | 2);
    add_varint(out, bytes.size);
    buffer_add(out, bytes);
}

static void add_message(Buffer *out, uint64_t field, Buffer *message)
{
    add_bytes(out, field, buffer_slice(message));
    buffer_release(message);
}

static void add_pair(Buffer *out, uint64_t field, int64_t first, int64_t second)
{
    Buffer pair = {0};
    add_number(&pair, 1, first);
    add_number(&pair, 2, second);
    add_message(out, field, &pair);
}

static int64_t text(File *file, const char *string)
{
    string_table_add(&file->strings, slice_of(""));
    return string_table_add(&file->strings, slice_of(string));
}

static void add_type(File *file, uint64_t field, const char *type, const char *unit)
{
    add_pair(&file->bytes, field, text(file, type), text(file, unit));
}

/* With a location of the same id, at line 7. */
static void add_function(File *file, int64_t id, const char *name, const char *path)
{
    Buffer message = {0};
    add_number(&message, 1, id);
    add_number(&message, 2, text(file, name));
    add_number(&message, 4, text(file, path));
    add_message(&file->bytes, FUNCTION, &message);
    add_number(&message, 1, id);
    add_pair(&message, 4, id, 7);
    add_message(&file->bytes, LOCATION, &message);
}

/* Each character of `stack` is a location's id, leaf first. `key` may be NULL. */
static void add_labelled(File *file, const char *stack, int64_t first, int64_t second, const char *key,
                         const char *value)
{
    Buffer message = {0};
    add_bytes(&message, 1, slice_of(stack));
    add_number(&message, 2, first);
    add_number(&message, 2, second);
    if (key)
        add_pair(&message, 3, text(file, key), text(file, value));
    add_message(&file->bytes, SAMPLE, &message);
}

static void add_sample(File *file, const char *stack, int64_t first, int64_t second)
{
    add_labelled(file, stack, first, second, NULL, NULL);
}

static File file_of(const char *first, const char *second, const char *second_unit)
{
    File file = {0};
    add_type(&file, SAMPLE_TYPE, first, "count");
    add_type(&file, SAMPLE_TYPE, second, second_unit);
    add_function(&file, 'm', "main", "main.go");
    add_function(&file, 'w', "work", "work.go");
    return file;
}

static File cpu_file(void)
{
    return file_of("samples", "cpu", "nanoseconds");
}

static Slice end_file(File *file)
{
    for (StringId id = 0; id < file->strings.strings.count; id++)
        add_bytes(&file->bytes, STRING, string_table_get(&file->strings, id));
    string_table_release(&file->strings);
    return buffer_slice(&file->bytes);
}

static Profile read_file(File *file)
{
    Profile profile = profile_from_bytes(end_file(file));
    buffer_release(&file->bytes);
    return profile;
}

static void assert_file_refused(File *file, const char *cause)
{
    assert_refused(end_file(file), cause);
    buffer_release(&file->bytes);
}

static const Metric *default_metric(const Profile *profile)
{
    return &profile->metrics.items[profile->default_metric];
}

static double observations(const Profile *profile)
{
    double sum = 0;
    for (size_t i = 0; i < default_metric(profile)->samples.count; i++)
        sum += default_metric(profile)->samples.items[i].count;
    return sum;
}

TEST(a_samples_column_becomes_the_counts)
{
    File file = file_of("samples", "wall", "microseconds");
    add_sample(&file, "wm", 3, 30);
    add_sample(&file, "m", 2, 0);
    add_sample(&file, "", 1, 10);
    Profile profile = read_file(&file);
    assert_int_equal(profile.metrics.count, 1);
    assert_int_equal(default_metric(&profile)->type.kind, KIND_WALL);
    assert_near(total_of(&profile, "wall"), 40000, 0);
    assert_near(total_of(&profile, "samples"), 6, 0);
    assert_near(cost_of(&profile, "samples", "main").self, 2, 0);
    profile_release(&profile);
}

TEST(the_file_may_name_its_default)
{
    File file = cpu_file();
    add_number(&file.bytes, DEFAULT, text(&file, "samples"));
    add_type(&file, PERIOD_TYPE, "cpu", "nanoseconds");
    add_sample(&file, "wm", 3, 30);
    Profile profile = read_file(&file);
    assert_stacks(&profile, "main;work 3\n");
    assert_false(default_metric(&profile)->type.kind_guessed);
    assert_near(total_of(&profile, "cpu"), 30, 0);
    profile_release(&profile);
}

TEST(inlined_and_unresolved_frames_keep_their_module)
{
    File file = cpu_file();
    add_function(&file, 'c', "_ZN5codec6decodeEv", "codec.cc");
    Buffer message = {0};
    add_number(&message, 1, 9);
    add_number(&message, 5, text(&file, "/lib/libcodec.so"));
    add_message(&file.bytes, MAPPING, &message);
    for (const char *id = "iu"; *id; id++) {
        add_number(&message, 1, *id);
        add_number(&message, 2, 9);
        add_number(&message, 3, 0xbeef);
        if (*id == 'i') {
            add_pair(&message, 4, 'c', 5);
            add_pair(&message, 4, 'w', 6);
        }
        add_message(&file.bytes, LOCATION, &message);
    }
    add_sample(&file, "uim", 1, 10);
    Profile profile = read_file(&file);
    assert_stacks(&profile, "main;work;codec::decode;0xbeef 10\n");
    StackId inlined = profile_caller(&profile, default_metric(&profile)->samples.items[0].stack);
    assert_true(profile_frame_at(&profile, inlined)->inlined);
    assert_int_equal(profile_frame_at(&profile, inlined)->line, 5);
    assert_false(profile_frame_at(&profile, profile_caller(&profile, inlined))->inlined);
    assert_int_equal(function_named(&profile, "0xbeef")->flags, FUNCTION_UNRESOLVED);
    assert_slice_is(profile_string(&profile, function_named(&profile, "0xbeef")->module), "/lib/libcodec.so");
    profile_release(&profile);
}

TEST(labels_become_threads_up_to_a_cap)
{
    File file = cpu_file();
    add_labelled(&file, "m", 1, 1, "route", "/cart");
    add_labelled(&file, "m", 1, 1, "span id", "8812");
    Buffer value = {0};
    for (int i = 0; i < 300; i++) {
        buffer_add_byte(&value, 'x');
        add_labelled(&file, "m", 1, 1, "user", buffer_text(&value));
    }
    buffer_release(&value);
    Profile profile = read_file(&file);
    assert_slice_is(profile_string(&profile, profile.threads.items[0].name), "route=/cart");
    assert_slice_is(profile_string(&profile, profile.threads.items[1].name), "");
    assert_int_equal(profile.threads.count, 2 + 256);
    assert_int_equal(warning_count(&profile, "labels-dropped"), 300 - 256);
    assert_stacks(&profile, "main 302\n");
    profile_release(&profile);
}

TEST(dropped_frames_take_their_callees_with_them)
{
    File file = cpu_file();
    add_function(&file, 'a', "alloc", "");
    add_function(&file, 'k', "alloc_kept", "");
    add_number(&file.bytes, DROP, text(&file, "alloc.*|wor"));
    add_number(&file.bytes, KEEP, text(&file, ".*_kept"));
    add_sample(&file, "wam", 1, 1);
    add_sample(&file, "wkm", 1, 2);
    add_sample(&file, "wa", 1, 4);
    Profile profile = read_file(&file);
    assert_stacks(&profile, "alloc;work 4\nmain 1\nmain;alloc_kept;work 2\n");
    profile_release(&profile);
}

TEST(a_delta_keeps_its_signs)
{
    File file = file_of("contentions", "delay", "nanoseconds");
    add_sample(&file, "wm", -2, -50);
    add_sample(&file, "m", 5, 20);
    Profile profile = read_file(&file);
    assert_stacks(&profile, "main 20\nmain;work -50\n");
    assert_int_equal(default_metric(&profile)->type.kind, KIND_LOCK);
    assert_near(default_metric(&profile)->samples.items[1].count, 5, 0);
    profile_release(&profile);
}

TEST(a_deep_go_stack_with_a_false_root_is_truncated)
{
    char stack[65] = {0};
    memset(stack, 'w', 64);
    File file = cpu_file();
    add_sample(&file, stack, 1, 1);
    stack[63] = 'm';
    add_sample(&file, stack, 1, 1);
    add_sample(&file, "wm", 1, 1);
    Profile profile = read_file(&file);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(default_metric(&profile)->samples.items[i].truncated, i == 0);
    profile_release(&profile);
}

TEST(damage_is_named)
{
    File file = cpu_file();
    add_sample(&file, "z", 1, 1);
    assert_file_refused(&file, "a location that is not there");
    file = cpu_file();
    add_pair(&file.bytes, SAMPLE, 'm', 1);
    assert_file_refused(&file, "values do not match");
    file = cpu_file();
    add_pair(&file.bytes, FUNCTION, 1, 999);
    assert_file_refused(&file, "a string that is not there");
    file = cpu_file();
    add_function(&file, 'm', "again", "");
    assert_file_refused(&file, "two functions have one id");
    file = cpu_file();
    add_pair(&file.bytes, LOCATION, 'm', 0);
    assert_file_refused(&file, "two locations have one id");
    file = cpu_file();
    Buffer location = {0};
    add_number(&location, 1, 'x');
    add_pair(&location, 4, 'x', 7);
    add_message(&file.bytes, LOCATION, &location);
    assert_file_refused(&file, "a function that is not there");
    file = cpu_file();
    assert_file_refused(&file, "no samples");
    file = cpu_file();
    Slice whole = end_file(&file);
    assert_refused(slice_head(whole, whole.size - 1), "cut short");
    buffer_release(&file.bytes);
    Buffer cut = testing_read_file("testdata/reported/truncated.pb.gz");
    assert_refused(buffer_slice(&cut), "cut short");
    buffer_release(&cut);
}

/* The figures are those of "go tool pprof -top". */
TEST(a_go_cpu_profile_agrees_with_pprof)
{
    Profile profile = profile_from_file("testdata/corpus/go/feed.pb.gz");
    assert_near(total_of(&profile, "cpu"), 2064e6, 0);
    assert_near(cost_of(&profile, NULL, "runtime.asyncPreempt").self, 124e6, 0);
    profile_release(&profile);
}

/* The text's header gives the number of objects that were really sampled. */
TEST(a_heap_reads_the_same_from_text_and_binary)
{
    static const char *const PATHS[] = {"testdata/corpus/go/checkout-heap.pb.gz",
                                        "testdata/corpus/go/checkout-heap.txt"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        Profile profile = profile_from_file(PATHS[i]);
        assert_int_equal(profile.metrics.count, 4);
        assert_int_equal(default_metric(&profile)->type.kind, KIND_HEAP);
        assert_near(total_of(&profile, NULL), 25237203, 0);
        assert_near(cost_of(&profile, NULL, "bytes.Clone").self, 15065068, 0);
        assert_near(observations(&profile), 47, 0);
        assert_int_equal(profile.warnings.count, 0);
        profile_release(&profile);
    }
}

TEST(a_sample_with_a_missing_location_costs_only_itself)
{
    File file = cpu_file();
    add_sample(&file, "m", 1, 1);
    add_sample(&file, "m", 1, 1);
    add_sample(&file, "mz", 1, 1);
    Profile profile = read_file(&file);
    assert_int_equal(warning_count(&profile, "lost-samples"), 1);
    assert_true(profile_is_incomplete(&profile));
    profile_release(&profile);
}

/* `fields` are those that name its locations. */
static void add_sample_with(File *file, Slice fields)
{
    Buffer message = {0};
    add_number(&message, 2, 1);
    buffer_add(&message, fields);
    add_number(&message, 2, 1);
    add_message(&file->bytes, SAMPLE, &message);
}

TEST(location_ids_of_every_length_may_be_packed_or_not_or_both)
{
    enum { LENGTHS = 10, MANY_BLOCKS = 9000 };
    File file = cpu_file();
    Buffer ids[LENGTHS + 1] = {0}; /* each has one more than the last */
    for (int i = 0; i < LENGTHS; i++) {
        add_function(&file, (int64_t)((uint64_t)1 << 7 * i), (char[]){(char)('a' + i), 0}, "a.c");
        buffer_add(&ids[i + 1], buffer_slice(&ids[i]));
        add_varint(&ids[i + 1], (uint64_t)1 << 7 * i);
    }
    for (int row = 0; row < MANY_BLOCKS; row++) {
        Buffer fields = {0};
        add_bytes(&fields, 1, buffer_slice(&ids[row % (LENGTHS + 1)]));
        for (int i = row % (LENGTHS + 1); i < LENGTHS; i++)
            add_number(&fields, 1, (int64_t)((uint64_t)1 << 7 * i));
        add_sample_with(&file, buffer_slice(&fields));
        buffer_release(&fields);
    }
    for (int i = 0; i <= LENGTHS; i++)
        buffer_release(&ids[i]);
    Profile profile = read_file(&file);
    assert_stacks(&profile, "j;i;h;g;f;e;d;c;b;a 9000\n");
    profile_release(&profile);
}

TEST(a_malformed_list_of_locations_is_refused)
{
    static const char *const FIELDS[] = {
        "\x0a\x02m\x81",                                        /* it ends inside a number */
        "\x0a\x0b\x81\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", /* a number of eleven bytes */
        "\x0a\x7fm",                                            /* longer than its sample */
        "\x0dmmmm"                                              /* of fixed width */
    };
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        File file = cpu_file();
        add_sample(&file, "m", 1, 1);
        add_sample_with(&file, slice_of(FIELDS[i]));
        assert_file_refused(&file, "a field is malformed");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_with_a_missing_location_costs_only_itself),
        cmocka_unit_test(location_ids_of_every_length_may_be_packed_or_not_or_both),
        cmocka_unit_test(a_malformed_list_of_locations_is_refused),
        cmocka_unit_test(a_samples_column_becomes_the_counts),
        cmocka_unit_test(the_file_may_name_its_default),
        cmocka_unit_test(inlined_and_unresolved_frames_keep_their_module),
        cmocka_unit_test(labels_become_threads_up_to_a_cap),
        cmocka_unit_test(dropped_frames_take_their_callees_with_them),
        cmocka_unit_test(a_delta_keeps_its_signs),
        cmocka_unit_test(a_deep_go_stack_with_a_false_root_is_truncated),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_go_cpu_profile_agrees_with_pprof),
        cmocka_unit_test(a_heap_reads_the_same_from_text_and_binary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
