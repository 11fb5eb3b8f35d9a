#include "formats/readers.h"

#include "base/streams/decode.h"
#include "formats/common/symbol.h"
#include "formats/not_profiles.h"
#include "model/finish.h"

/* In the order they are tried, from the surest sign to the weakest. Keep a reader to a line. */
// clang-format off
#define READERS(ROW) \
    /* magic numbers */ \
    ROW(RBSPY_RAW_READER) \
    ROW(JFR_READER) \
    ROW(STACKPROF_MARSHAL_READER) \
    ROW(PSTATS_READER) \
    \
    /* JSON, by its keys */ \
    ROW(STACKPROF_READER) \
    ROW(V8_JSON_READER) \
    ROW(CLINIC_READER) \
    ROW(VERNIER_READER) \
    ROW(FIREFOX_READER) \
    ROW(GECKO_READER) \
    ROW(PYINSTRUMENT_READER) \
    ROW(FLAMEBEARER_READER) \
    ROW(HERMES_READER) \
    ROW(CHROME_TRACE_READER) \
    ROW(SPEEDSCOPE_READER) \
    ROW(HEAPPROFILE_READER) \
    ROW(CPUPROFILE_READER) \
    \
    /* markup */ \
    ROW(ASYNC_PROFILER_HTML_READER) \
    ROW(PYINSTRUMENT_HTML_READER) \
    ROW(SVG_READER) \
    \
    /* text with a header */ \
    ROW(PPROF_RAW_READER) \
    ROW(PPROF_LEGACY_READER) \
    ROW(V8_LOG_READER) \
    ROW(CALLGRIND_READER) \
    ROW(JAVA_THREADS_READER) \
    ROW(GOROUTINES_READER) \
    ROW(MACOS_SAMPLE_READER) \
    \
    /* by their shape alone; pprof first, since its strings may look like any text */ \
    ROW(PPROF_READER) \
    ROW(BPFTRACE_READER) \
    ROW(BCC_READER) \
    ROW(DTRACE_READER) \
    ROW(PERF_READER) \
    ROW(FOLDED_READER)
// clang-format on

#define DECLARATION(reader) extern const Reader reader;
#define ADDRESS(reader) &(reader),
READERS(DECLARATION)
static const Reader *const TABLE[] = {READERS(ADDRESS)};

/* Log lines may start with a bracket too. This many are tried as the start of the JSON. */
enum { MOST_JSON_STARTS = 4 };

void readers_list(TextVector *names)
{
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        VECTOR_PUSH(names, TABLE[i]->name);
}

const Reader *readers_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        if (strcmp(TABLE[i]->name, name) == 0)
            return TABLE[i];
    return NULL;
}

static Slice peek_head(Stream *stream)
{
    return slice_head(stream_peek(stream, SNIFF_BYTES), SNIFF_BYTES);
}

/* `{"nodes":`, `[{"args":` or `[[],[{"name":`, with any blanks; but not `[INFO] started`. */
static bool opens_json(Slice text)
{
    while (slice_cut_prefix(&text, "[") || slice_cut_prefix(&text, "],"))
        text = slice_trim(text);
    return slice_cut_prefix(&text, "{") && slice_starts(slice_trim(text), "\"");
}

/* A whole object on a short line, with more to come, is a structured log line rather than the profile. */
static bool is_log_record(Slice line, Slice rest, const Reader *reader)
{
    return slice_starts(line, "{") && slice_ends(line, "}") && slice_trim(rest).size > 0 && !reader->sniff(line);
}

/* The offset of the first line on which the reader's JSON starts, or NOT_FOUND. */
static size_t find_json(Slice head, const Reader *reader, size_t *lines_above)
{
    *lines_above = 0;
    size_t starts = 0;
    for (Slice rest = head; rest.size > 0 && starts < MOST_JSON_STARTS;) {
        Slice line = slice_trim(slice_take_until(&rest, '\n'));
        if (line.size > 0 && (line.data[0] == '{' || line.data[0] == '[')) {
            size_t at = (size_t)(line.data - head.data);
            if (opens_json(slice_from(head, at)) && !is_log_record(line, rest, reader)) {
                if (reader->sniff(slice_from(head, at)))
                    return at;
                starts++;
            }
        }
        *lines_above += !reader_is_filler(line);
    }
    return NOT_FOUND;
}

static bool recognises(const Reader *reader, Slice head)
{
    size_t lines_above;
    return reader->syntax == SYNTAX_JSON ? find_json(head, reader, &lines_above) != NOT_FOUND : reader->sniff(head);
}

static void read_json(Stream *stream, const Reader *reader, Profile *profile)
{
    size_t skipped, start = find_json(peek_head(stream), reader, &skipped);
    if (start == NOT_FOUND)
        start = skipped = 0;
    stream_consume(stream, start);
    reader->read(stream, profile);
    for (Slice line; stream_ok(stream) && stream_line(stream, &line);) {
        if (opens_json(slice_trim(line)) && reader->sniff(slice_head(line, SNIFF_BYTES)))
            reader_refuse_several(stream);
        skipped += !reader_is_filler(line);
    }
    reader_warn_skipped(profile, skipped);
}

static void refuse_cut_short(Error *error)
{
    if (!error->is_limit)
        error_release(error);
    error_set(error, "it is cut short: the compressed data stops before its end; ask for the whole file");
}

static bool read_with(Stream *stream, const Reader *reader, Slice file, Profile *profile)
{
    VECTOR_PUSH(&profile->runs, (Run){.file = profile_add_string(profile, file), .format = reader->name});
    if (reader->syntax == SYNTAX_JSON)
        read_json(stream, reader, profile);
    else
        reader->read(stream, profile);
    if (stream->cut_short && reader->syntax == SYNTAX_TEXT)
        reader_warn_cut_short(profile);
    else if (stream->cut_short && !profile_current_run(profile)->cut_short)
        refuse_cut_short(stream->error);
    symbol_warn_of_mangled(profile);
    return stream_ok(stream) && profile_finish(profile, stream->error);
}

static ReadResult refuse_unknown(Stream *stream)
{
    if (stream->cut_short) {
        refuse_cut_short(stream->error);
        return READ_FAILED;
    }
    if (slice_trim(peek_head(stream)).size == 0)
        error_set(stream->error, "it is empty; record the profile again, and let the profiler finish writing");
    else
        error_set(stream->error,
                  "it is not a profile in any format that flamelint knows; \"flamelint --help\" lists them");
    return READ_NOT_A_PROFILE;
}

/* Asked once, so that each JSON reader need not go through the lines of other text. */
static bool has_json_line(Slice head)
{
    for (Slice rest = head; rest.size > 0;) {
        Slice line = slice_trim(slice_take_until(&rest, '\n'));
        if (line.size > 0 && opens_json(slice_from(head, (size_t)(line.data - head.data))))
            return true;
    }
    return false;
}

/* NULL if there is none; the error is then set if the file is known for something else. */
static const Reader *choose_reader(Slice head, Error *error)
{
    if (not_profile_by_magic(head, error))
        return NULL;
    bool may_be_json = has_json_line(head);
    for (size_t i = 0; i < COUNT_OF(TABLE); i++) {
        /* Any text with numbers at the ends of its lines looks folded. */
        if (TABLE[i] == &FOLDED_READER && not_profile_by_text(head, error))
            return NULL;
        if ((may_be_json || TABLE[i]->syntax != SYNTAX_JSON) && recognises(TABLE[i], head))
            return TABLE[i];
    }
    return NULL;
}

static ReadResult read_decoded(Stream *stream, const Reader *named, Slice file, Profile *profile)
{
    Slice head = peek_head(stream);
    if (!stream_ok(stream))
        return READ_FAILED;
    const Reader *reader = named ? named : choose_reader(head, stream->error);
    if (!reader)
        return error_is_set(stream->error) ? READ_NOT_A_PROFILE : refuse_unknown(stream);
    bool is_recognised = !named || recognises(named, head);
    if (read_with(stream, reader, file, profile))
        return READ_DONE;
    return is_recognised || stream->cut_short ? READ_FAILED : READ_NOT_A_PROFILE;
}

ReadResult readers_read(Stream *stream, const Reader *reader, Slice file, Profile *profile)
{
    /* No binary format starts with a byte order mark or with UTF-16 text, so this leaves those alone. */
    Stream decoder = {0};
    ReadResult result = read_decoded(decode_text(&decoder, stream), reader, file, profile);
    stream_release(&decoder);
    return result;
}
