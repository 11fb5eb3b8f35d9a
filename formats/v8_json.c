/* What `node --prof-process --preprocess` makes of a V8 log:
 *
 *     {"code":[{"name":"render /app/view.js:3:9","type":"JS"},...],"ticks":[{"tm":7076,"vm":0,"s":[0,14]},...]} */
#include "formats/reader.h"
#include "formats/v8_ticks.h"

/* A library's entry is followed by those of its symbols. */
static void read_codes(Scanner *scanner, V8Ticks *ticks, IdVector *codes)
{
    uint32_t library = NONE;
    for (scanner_array(scanner); scanner_item(scanner);) {
        uint32_t id = v8_ticks_scan_code(ticks, scanner);
        V8Code *code = &ticks->codes.items[id];
        if (code->type == V8_LIBRARY)
            library = id;
        else if (code->type == V8_SYMBOL && code->library == NONE)
            code->library = library;
        VECTOR_PUSH(codes, id);
    }
}

/* `s` is pairs of a code's index, or -1, and an offset; leaf first. */
static void read_stack(Scanner *scanner, V8Ticks *ticks, const IdVector *codes)
{
    bool is_index = true;
    for (scanner_array(scanner); scanner_item(scanner); is_index = !is_index) {
        if (!is_index) {
            scanner_skip(scanner);
            continue;
        }
        int64_t index = scanner_integer(scanner, -1);
        if (index >= (int64_t)codes->count || index < -1)
            scanner_fail(scanner, "a tick names code that is not listed before it");
        else
            VECTOR_PUSH(&ticks->stack, index < 0 ? NONE : codes->items[index]);
    }
}

static void read_tick(Scanner *scanner, V8Ticks *ticks, const IdVector *codes)
{
    int64_t time_us = 0, vm_state = V8_STATE_JS;
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        if (slice_is(key, "tm"))
            time_us = scanner_integer(scanner, 0);
        else if (slice_is(key, "vm"))
            vm_state = scanner_integer(scanner, V8_STATE_JS);
        else if (slice_is(key, "s"))
            read_stack(scanner, ticks, codes);
        else
            scanner_skip(scanner);
    }
    v8_ticks_add(ticks, (double)time_us, vm_state);
}

/* The ticks come after megabytes of code. */
static bool sniff(Slice head)
{
    head = slice_head(head, 4096);
    return slice_starts(head, "{") && reader_has_key(head, "code") && reader_has_key(head, "type") &&
           (slice_contains(head, "\"SHARED_LIB\"") || slice_contains(head, "\"CPP\"") ||
            slice_contains(head, "\"CODE\"") || slice_contains(head, "\"JS\""));
}

static void read_json(Source *source, Profile *profile)
{
    Scanner scanner;
    scanner_init(&scanner, source);
    V8Ticks ticks = {.profile = profile};
    IdVector codes = {0};
    Slice key;
    for (scanner_object(&scanner); scanner_key(&scanner, &key);) {
        if (slice_is(key, "code"))
            read_codes(&scanner, &ticks, &codes);
        else if (slice_is(key, "ticks"))
            for (scanner_array(&scanner); scanner_item(&scanner);)
                read_tick(&scanner, &ticks, &codes);
        else
            scanner_skip(&scanner);
    }
    v8_ticks_finish(&ticks, source);
    VECTOR_RELEASE(&codes);
    scanner_release(&scanner);
}

const Reader V8_JSON_READER = {.name = "v8-json", .syntax = SYNTAX_JSON, .sniff = sniff, .read = read_json};
