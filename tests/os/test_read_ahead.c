#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "formats/wrapper.h"
#include "os/cores.h"
#include "os/file_stream.h"
#include "tests/support/testing.h"

enum { TEXT_BYTES = 7 << 20 };

/* Counts the threads that it starts. */
typedef struct {
    Executor executor;
    Cores cores;
    size_t started;
} Counter;

static void *start_counted(Executor *executor, JobFunction *function, void *context)
{
    Counter *counter = (Counter *)executor;
    void *thread = counter->cores.executor.start(&counter->cores.executor, function, context);
    counter->started += thread != NULL;
    return thread;
}

/* All that a parser can see of a stream. */
typedef struct {
    uLong lines_crc, memory_crc;
    uint64_t progress;
    size_t lines, threads;
    bool cut_short;
    Error error;
} Seen;

static void note_progress(void *context, uint64_t done, uint64_t size)
{
    assert_true(done <= size);
    ((Seen *)context)->progress = done;
}

static void read_lines(Stream *stream, size_t most_lines, Seen *seen)
{
    size_t before = memory_in_use();
    for (Slice line; seen->lines < most_lines && stream_line(stream, &line); seen->lines++) {
        size_t held = memory_in_use() - before;
        seen->lines_crc = crc32(seen->lines_crc, (const Bytef *)line.data, (uInt)line.size);
        if (!error_is_set(stream->error))
            seen->memory_crc = crc32(seen->memory_crc, (const Bytef *)&held, sizeof held);
        assert_int_equal(stream->data[stream->end], 0);
    }
    seen->cut_short = stream->cut_short;
}

static Seen read_file(const char *path, size_t cores, size_t most_lines)
{
    Counter counter = {0};
    cores_init(&counter.cores, cores);
    counter.executor = (Executor){cores, start_counted, counter.cores.executor.join};
    Seen seen = {0};
    int descriptor = open(path, O_RDONLY);
    Stream file;
    file_stream_init(&file, descriptor, &(Progress){note_progress, &seen}, DEFAULT_LIMITS, &seen.error);
    file_stream_allow_read_ahead(&file, &counter.executor);
    Wrapper wrapper;
    if (wrapper_open(&wrapper, &file)) {
        assert_true(wrapper_next(&wrapper));
        read_lines(&wrapper.content, most_lines, &seen);
        wrapper_release(&wrapper);
    } else {
        read_lines(&file, most_lines, &seen);
    }
    stream_release(&file);
    close(descriptor);
    seen.threads = counter.started;
    return seen;
}

/* Returns what was seen with a second core. Release its error. */
static Seen assert_read_alike(Slice bytes, size_t most_lines)
{
    char path[] = "/tmp/flamelint-test-XXXXXX";
    int descriptor = mkstemp(path);
    assert_int_equal(write(descriptor, bytes.data, bytes.size), bytes.size);
    close(descriptor);
    Seen alone = read_file(path, 1, most_lines), ahead = read_file(path, 2, most_lines);
    unlink(path);
    assert_int_equal(alone.threads, 0);
    assert_int_equal(ahead.lines, alone.lines);
    assert_int_equal(ahead.lines_crc, alone.lines_crc);
    assert_int_equal(ahead.memory_crc, alone.memory_crc);
    assert_int_equal(ahead.progress, alone.progress);
    assert_int_equal(ahead.cut_short, alone.cut_short);
    assert_string_equal(error_text(&ahead.error), error_text(&alone.error));
    error_release(&alone.error);
    return ahead;
}

/* Short lines, and among them some that are longer than the headroom, or than a chunk. */
static Buffer make_text(void)
{
    Buffer text = {0};
    uint64_t seed = 1;
    while (text.size < TEXT_BYTES) {
        int width = testing_random(&seed, 500) == 0 ? (int)testing_random(&seed, 300000) : 200;
        buffer_printf(&text, "%*u\n", width, testing_random(&seed, UINT32_MAX));
    }
    return text;
}

static Buffer make_gzip(void)
{
    char path[] = "/tmp/flamelint-test-XXXXXX";
    Buffer text = make_text();
    gzFile file = gzdopen(mkstemp(path), "w1");
    assert_int_equal(gzwrite(file, text.data, (unsigned)text.size), text.size);
    gzclose(file);
    buffer_release(&text);
    Buffer packed = testing_read_file(path);
    unlink(path);
    return packed;
}

TEST(a_large_file_is_read_ahead_and_a_small_one_is_not)
{
    Buffer text = make_text();
    assert_int_equal(assert_read_alike(buffer_slice(&text), SIZE_MAX).threads, 1);
    assert_int_equal(assert_read_alike(slice_head(buffer_slice(&text), 2 << 20), SIZE_MAX).threads, 0);
    buffer_release(&text);
}

TEST(gzip_is_inflated_ahead_up_to_the_same_end_cut_or_damage)
{
    Buffer packed = make_gzip();
    Seen whole = assert_read_alike(buffer_slice(&packed), SIZE_MAX);
    assert_true(whole.threads == 1 && !whole.cut_short && !error_is_set(&whole.error));

    Seen cut = assert_read_alike(slice_head(buffer_slice(&packed), packed.size * 3 / 4), SIZE_MAX);
    assert_true(cut.threads == 1 && cut.cut_short);

    packed.data[packed.size - 6] ^= 1;
    Seen damaged = assert_read_alike(buffer_slice(&packed), SIZE_MAX);
    assert_contains(error_text(&damaged.error), "its gzip data is damaged");
    error_release(&damaged.error);
    buffer_release(&packed);
}

TEST(a_parser_that_stops_early_sees_no_later_damage_and_leaves_nothing)
{
    Buffer packed = make_gzip();
    size_t lines = assert_read_alike(buffer_slice(&packed), SIZE_MAX).lines, before = memory_in_use();
    packed.data[packed.size - 6] ^= 1;
    for (size_t tenths = 3; tenths < 10; tenths += 3) {
        Seen seen = assert_read_alike(buffer_slice(&packed), lines * tenths / 10);
        assert_true(seen.threads == 1 && !error_is_set(&seen.error));
        assert_int_equal(memory_in_use(), before);
    }
    buffer_release(&packed);
}

/* Returns how many lines came ready from the other thread. */
static size_t assert_hashed_lines_are(const char *path, size_t cores_count, Slice expected)
{
    Cores cores;
    cores_init(&cores, cores_count);
    Error error = {0};
    int descriptor = open(path, O_RDONLY);
    Stream file;
    file_stream_init(&file, descriptor, NULL, DEFAULT_LIMITS, &error);
    file_stream_allow_read_ahead(&file, &cores.executor);
    file.wants_hashed_lines = true;
    size_t lent = 0;
    HashedText room[7];
    for (Slice line; stream_line(&file, &line);) {
        assert_true(slice_equal(line, slice_trim_end(slice_take_until(&expected, '\n'))));
        for (HashedLines lines; (lines = stream_hashed_lines(&file, room, COUNT_OF(room))).count > 0;) {
            lent += lines.items == room ? 0 : lines.count;
            for (size_t i = 0; i < lines.count; i++) {
                Slice wanted = slice_trim_end(slice_take_until(&expected, '\n'));
                assert_true(slice_equal(lines.items[i].text, wanted) && lines.items[i].hash == hash_bytes(wanted));
            }
        }
    }
    assert_int_equal(expected.size, 0);
    stream_release(&file);
    close(descriptor);
    return lent;
}

TEST(hashed_lines_are_the_lines_whether_or_not_they_were_lent)
{
    Buffer text = make_text();
    /* More than a chunk has room for, and then one with no end. */
    for (int i = 0; i < 100000; i++)
        buffer_printf(&text, i % 3 ? "%d\r\n" : "%d\n\n", i);
    buffer_add_text(&text, "last");
    char path[] = "/tmp/flamelint-test-XXXXXX";
    int descriptor = mkstemp(path);
    assert_int_equal(write(descriptor, text.data, text.size), text.size);
    close(descriptor);
    assert_int_equal(assert_hashed_lines_are(path, 1, buffer_slice(&text)), 0);
    assert_true(assert_hashed_lines_are(path, 2, buffer_slice(&text)) > 0);
    unlink(path);
    buffer_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hashed_lines_are_the_lines_whether_or_not_they_were_lent),
        cmocka_unit_test(a_large_file_is_read_ahead_and_a_small_one_is_not),
        cmocka_unit_test(gzip_is_inflated_ahead_up_to_the_same_end_cut_or_damage),
        cmocka_unit_test(a_parser_that_stops_early_sees_no_later_damage_and_leaves_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
