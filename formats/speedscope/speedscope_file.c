#include "formats/speedscope/speedscope_file.h"

#include <math.h>

#include "base/streams/scanner_memo.h"
#include "base/tables/trie_paths.h"
#include "formats/common/dotnet.h"

typedef struct {
    Scanner scanner;
    Profile *profile;
    SpeedscopeFile *file;
    IntegerVector indexes;
    IdVector labels;
    TriePaths paths;
    ScannerMemo samples; /* most stacks come many times */
} Parser;

static uint32_t frame_label(int64_t index)
{
    return index >= 0 && index < NONE ? (uint32_t)index : NONE;
}

/* [0,1,7], root first */
static uint32_t read_sample(Parser *parser)
{
    uint32_t node = scanner_recall(&parser->scanner, &parser->samples);
    if (node != NONE)
        return node;
    parser->indexes.count = parser->labels.count = 0;
    scanner_integers(&parser->scanner, &parser->indexes, -1);
    for (size_t i = 0; i < parser->indexes.count; i++)
        VECTOR_PUSH(&parser->labels, frame_label(parser->indexes.items[i]));
    TriePath path = trie_path(&parser->labels);
    trie_paths_add(&parser->paths, &parser->file->stacks, &path, 1, &node);
    return scanner_remember(&parser->scanner, &parser->samples, node);
}

typedef struct {
    double at;
    uint32_t frame;
    bool opens, closes;
} Event;

/* {"type":"O","at":12.5,"frame":3} */
static Event read_event(Scanner *scanner)
{
    Event event = {.at = NAN, .frame = NONE};
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        if (slice_is(key, "at")) {
            event.at = scanner_number(scanner, NAN);
        } else if (slice_is(key, "frame")) {
            event.frame = frame_label(scanner_integer(scanner, -1));
        } else if (slice_is(key, "type")) {
            Slice type = scanner_string(scanner);
            event.opens = slice_is(type, "O");
            event.closes = slice_is(type, "C");
        } else {
            scanner_skip(scanner);
        }
    }
    return event;
}

static void note_damage(SpeedscopeThread *thread, const char *damage)
{
    thread->damage = thread->damage ? thread->damage : damage;
}

static void read_events(Parser *parser, SpeedscopeThread *thread)
{
    Scanner *scanner = &parser->scanner;
    Trie *stacks = &parser->file->stacks;
    uint32_t node = NONE;
    double now = -INFINITY;
    for (scanner_array(scanner); scanner_item(scanner);) {
        Event event = read_event(scanner);
        if (!(event.at >= now))
            note_damage(thread, "an event has no time, or is earlier than the one before it");
        if (node != NONE && event.at > now) {
            VECTOR_PUSH(&thread->nodes, node);
            VECTOR_PUSH(&thread->starts, now);
            VECTOR_PUSH(&thread->weights, event.at - now);
        }
        now = event.at;
        if (event.opens)
            node = trie_add(stacks, node, event.frame);
        else if (event.closes && node != NONE && stacks->nodes.items[node].label == event.frame)
            node = stacks->nodes.items[node].parent;
        else
            note_damage(thread, "an event neither opens a frame nor closes the one on top");
    }
    if (node != NONE)
        note_damage(thread, "a frame is opened and never closed");
}

static void read_unit(Scanner *scanner, SpeedscopeThread *thread)
{
    static const struct {
        const char *name;
        Unit unit;
        double scale;
    } UNITS[] = {{"nanoseconds", UNIT_NANOSECONDS, 1},
                 {"microseconds", UNIT_NANOSECONDS, 1e3},
                 {"milliseconds", UNIT_NANOSECONDS, 1e6},
                 {"seconds", UNIT_NANOSECONDS, 1e9},
                 {"bytes", UNIT_BYTES, 1}};
    Slice name = scanner_string(scanner);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (slice_is(name, UNITS[i].name)) {
            thread->unit = UNITS[i].unit;
            thread->scale = UNITS[i].scale;
        }
    }
}

static SpeedscopeThread read_thread(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    SpeedscopeThread thread = {.unit = UNIT_COUNT, .scale = 1};
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        if (slice_is(key, "name"))
            thread.name = profile_add_string(parser->profile, scanner_string(scanner));
        else if (slice_is(key, "unit"))
            read_unit(scanner, &thread);
        else if (slice_is(key, "weights"))
            scanner_numbers(scanner, &thread.weights, NAN);
        else if (slice_is(key, "events"))
            read_events(parser, &thread);
        else if (slice_is(key, "samples"))
            for (scanner_array(scanner); scanner_item(scanner);)
                VECTOR_PUSH(&thread.nodes, read_sample(parser));
        else
            scanner_skip(scanner);
    }
    if (thread.starts.count > 0 && thread.starts.count != thread.nodes.count)
        note_damage(&thread, "a profile has both events and samples");
    return thread;
}

/* {"name":"run","file":"/app/main.py","line":33,"col":null} */
static SpeedscopeFrame read_frame(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    SpeedscopeFrame frame = {0};
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        if (slice_is(key, "name"))
            frame.name = profile_add_string(parser->profile, scanner_string(scanner));
        else if (slice_is(key, "file"))
            frame.file = profile_add_string(parser->profile, scanner_string(scanner));
        else if (slice_is(key, "line"))
            frame.line = scanner_position(scanner, 1);
        else if (slice_is(key, "col"))
            frame.column = scanner_position(scanner, 1);
        else
            scanner_skip(scanner);
    }
    return frame;
}

static SpeedscopeExporter exporter_named(Slice name)
{
    return slice_starts(name, "py-spy")      ? EXPORTER_PY_SPY
           : slice_starts(name, "rbspy")     ? EXPORTER_RBSPY
           : slice_starts(name, "flamelint") ? EXPORTER_FLAMELINT
                                             : EXPORTER_OTHER;
}

bool speedscope_file_read(SpeedscopeFile *file, Stream *stream, Profile *profile)
{
    Parser parser = {.profile = profile, .file = file};
    Scanner *scanner = &parser.scanner;
    scanner_init(scanner, stream);
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        if (slice_is(key, "exporter"))
            file->exporter = exporter_named(scanner_string(scanner));
        else if (slice_is(key, "profiles"))
            for (scanner_array(scanner); scanner_item(scanner);)
                VECTOR_PUSH(&file->threads, read_thread(&parser));
        else if (slice_is(key, "shared"))
            for (scanner_object(scanner); scanner_find(scanner, "frames");)
                for (scanner_array(scanner); scanner_item(scanner);)
                    VECTOR_PUSH(&file->frames, read_frame(&parser));
        else
            scanner_skip(scanner);
    }
    if (file->exporter == EXPORTER_OTHER && dotnet_is_export(profile))
        file->exporter = EXPORTER_DOTNET;
    scanner_release(scanner);
    VECTOR_RELEASE(&parser.indexes);
    VECTOR_RELEASE(&parser.labels);
    trie_paths_release(&parser.paths);
    scanner_memo_release(&parser.samples);
    return stream_ok(stream);
}

void speedscope_file_release(SpeedscopeFile *file)
{
    for (size_t i = 0; i < file->threads.count; i++) {
        VECTOR_RELEASE(&file->threads.items[i].nodes);
        VECTOR_RELEASE(&file->threads.items[i].weights);
        VECTOR_RELEASE(&file->threads.items[i].starts);
    }
    VECTOR_RELEASE(&file->threads);
    VECTOR_RELEASE(&file->frames);
    trie_release(&file->stacks);
}
