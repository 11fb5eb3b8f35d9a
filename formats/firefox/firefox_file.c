#include "formats/firefox/firefox_file.h"

#include <math.h>

#include "base/streams/scanner_memo.h"
#include "formats/firefox/firefox_intake.h"

typedef struct {
    const char *table, *key;
    FirefoxColumn first; /* of its table, whose length it must have */
    bool is_string;      /* its values index the strings */
} ColumnLayout;

static const ColumnLayout LAYOUTS[COLUMN_COUNT] = {
    [COLUMN_STRINGS] = {"stringArray", "", COLUMN_STRINGS, false},
    [COLUMN_SOURCE_FILE] = {"sources", "filename", COLUMN_SOURCE_FILE, true},
    [COLUMN_RESOURCE_NAME] = {"resourceTable", "name", COLUMN_RESOURCE_NAME, true},
    [COLUMN_RESOURCE_TYPE] = {"resourceTable", "type", COLUMN_RESOURCE_NAME, false},
    [COLUMN_FUNC_NAME] = {"funcTable", "name", COLUMN_FUNC_NAME, true},
    [COLUMN_FUNC_FILE] = {"funcTable", "fileName", COLUMN_FUNC_NAME, true},
    [COLUMN_FUNC_SOURCE] = {"funcTable", "source", COLUMN_FUNC_NAME, false},
    [COLUMN_FUNC_RESOURCE] = {"funcTable", "resource", COLUMN_FUNC_NAME, false},
    [COLUMN_FUNC_LINE] = {"funcTable", "lineNumber", COLUMN_FUNC_NAME, false},
    [COLUMN_FUNC_COLUMN] = {"funcTable", "columnNumber", COLUMN_FUNC_NAME, false},
    [COLUMN_FUNC_FLAGS] = {"funcTable", "flags", COLUMN_FUNC_NAME, false},
    [COLUMN_FRAME_FUNC] = {"frameTable", "func", COLUMN_FRAME_FUNC, false},
    [COLUMN_FRAME_LINE] = {"frameTable", "line", COLUMN_FRAME_FUNC, false},
    [COLUMN_FRAME_CATEGORY] = {"frameTable", "category", COLUMN_FRAME_FUNC, false},
    [COLUMN_FRAME_INLINE_DEPTH] = {"frameTable", "inlineDepth", COLUMN_FRAME_FUNC, false},
    [COLUMN_FRAME_FLAGS] = {"frameTable", "flags", COLUMN_FRAME_FUNC, false},
    [COLUMN_STACK_FRAME] = {"stackTable", "frame", COLUMN_STACK_FRAME, false},
    [COLUMN_STACK_PREFIX] = {"stackTable", "prefix", COLUMN_STACK_FRAME, false},
    [COLUMN_STACK_PREFIX_OFFSET] = {"stackTable", "prefixOffset", COLUMN_STACK_FRAME, false},
    [COLUMN_STACK_CATEGORY] = {"stackTable", "category", COLUMN_STACK_FRAME, false},
    [COLUMN_SAMPLE_STACK] = {"samples", "stack", COLUMN_SAMPLE_STACK, false},
    [COLUMN_ALLOCATION_STACK] = {"jsAllocations", "stack", COLUMN_ALLOCATION_STACK, false},
    [COLUMN_MARKER_NAME] = {"markers", "name", COLUMN_MARKER_NAME, true},
    [COLUMN_MARKER_PHASE] = {"markers", "phase", COLUMN_MARKER_NAME, false},
    [COLUMN_MARKER_PAYLOAD] = {"markers", "data", COLUMN_MARKER_NAME, false},
    [COLUMN_PAYLOAD_STACK] = {"markers", "data", COLUMN_PAYLOAD_STACK, false},
    [COLUMN_PAYLOAD_FIELDS_END] = {"markers", "data", COLUMN_PAYLOAD_STACK, false},
    [COLUMN_SAMPLE_TIME] = {"samples", "time", COLUMN_SAMPLE_STACK, false},
    [COLUMN_SAMPLE_WEIGHT] = {"samples", "weight", COLUMN_SAMPLE_STACK, false},
    [COLUMN_SAMPLE_CPU] = {"samples", "threadCPUDelta", COLUMN_SAMPLE_STACK, false},
    [COLUMN_ALLOCATION_WEIGHT] = {"jsAllocations", "weight", COLUMN_ALLOCATION_STACK, false},
    [COLUMN_MARKER_START] = {"markers", "startTime", COLUMN_MARKER_NAME, false},
    [COLUMN_MARKER_END] = {"markers", "endTime", COLUMN_MARKER_NAME, false},
};

typedef struct {
    Scanner scanner;
    IntegerVector integers;
    NumberVector numbers;
    Buffer text;
    bool has_meta, has_shared;
    FirefoxIntake intake;
} Parser;

static uint32_t narrow(int64_t value)
{
    return value == -1 ? NONE : value < 0 || value >= NONE ? NONE - 1 : (uint32_t)value;
}

static uint32_t read_string(Parser *parser)
{
    return firefox_intake_text(&parser->intake, scanner_string(&parser->scanner));
}

static void read_ids(Parser *parser, IdVector *ids)
{
    parser->integers.count = 0;
    scanner_integers(&parser->scanner, &parser->integers, -1);
    VECTOR_RESERVE(ids, parser->integers.count);
    ids->count = parser->integers.count;
    for (size_t i = 0; i < ids->count; i++)
        ids->items[i] = narrow(parser->integers.items[i]);
}

/* A column is copied out of the parser's, so that it has no room to spare. */
static void read_numbers(Parser *parser, NumberVector *numbers, double if_null)
{
    parser->numbers.count = 0;
    scanner_numbers(&parser->scanner, &parser->numbers, if_null);
    VECTOR_RESERVE(numbers, parser->numbers.count);
    numbers->count = parser->numbers.count;
    for (size_t i = 0; i < numbers->count; i++)
        numbers->items[i] = parser->numbers.items[i];
}

/* The next value's JSON text without blanks between its parts, so that pretty-printing changes nothing. */
static uint32_t read_compact(Parser *parser)
{
    Slice raw = scanner_raw(&parser->scanner);
    buffer_truncate(&parser->text, 0);
    buffer_add(&parser->text, raw);
    bool quoted = false, escaped = false;
    size_t size = 0;
    for (size_t i = 0; i < raw.size; i++) {
        if (quoted || !is_blank(raw.data[i]))
            parser->text.data[size++] = raw.data[i];
        quoted ^= raw.data[i] == '"' && !escaped;
        escaped = raw.data[i] == '\\' && !escaped;
    }
    return firefox_intake_text(&parser->intake, slice_head(buffer_slice(&parser->text), size));
}

/* {"stack":12} */
static uint32_t read_cause(Scanner *scanner)
{
    uint32_t stack = NONE;
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);)
        if (slice_is(key, "stack") && is_digit(scanner_peek(scanner)))
            stack = narrow(scanner_integer(scanner, -1));
        else
            scanner_skip(scanner);
    return stack;
}

/* {"type":"sql.active_record","sql":"SELECT 1","name":null,"type_casted_binds":[1]} */
static uint32_t read_payload(Parser *parser, FirefoxTables *tables)
{
    Scanner *scanner = &parser->scanner;
    uint32_t stack = NONE;
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        char first = scanner_peek(scanner);
        if (slice_is(key, "type") || first == 'n') {
            scanner_skip(scanner);
        } else if (slice_is(key, "cause") && first == '{') {
            stack = read_cause(scanner);
        } else {
            MarkerField field = {.key = firefox_intake_text(&parser->intake, key)};
            field.value = first == '"' ? read_string(parser) : read_compact(parser);
            VECTOR_PUSH(&tables->fields, field);
        }
    }
    VECTOR_PUSH(&tables->ids[COLUMN_PAYLOAD_STACK], stack);
    VECTOR_PUSH(&tables->ids[COLUMN_PAYLOAD_FIELDS_END], (uint32_t)tables->fields.count);
    return (uint32_t)tables->ids[COLUMN_PAYLOAD_STACK].count - 1;
}

static void read_payloads(Parser *parser, FirefoxTables *tables)
{
    Scanner *scanner = &parser->scanner;
    ScannerMemo memo = {0};
    for (scanner_array(scanner); scanner_item(scanner);) {
        uint32_t payload = scanner_recall(scanner, &memo);
        if (payload == NONE)
            payload = scanner_remember(scanner, &memo, read_payload(parser, tables));
        VECTOR_PUSH(&tables->ids[COLUMN_MARKER_PAYLOAD], payload);
    }
    scanner_memo_release(&memo);
}

static void read_time_deltas(Parser *parser, NumberVector *times)
{
    read_numbers(parser, times, 0);
    for (size_t i = 1; i < times->count; i++)
        times->items[i] += times->items[i - 1];
}

static FirefoxWeight weight_named(Slice name)
{
    return slice_is(name, "bytes") ? WEIGHT_BYTES : slice_is(name, "tracing-ms") ? WEIGHT_MILLISECONDS : WEIGHT_SAMPLES;
}

/* `first` is the table's first column. */
static void read_table(Parser *parser, FirefoxTables *tables, FirefoxColumn first)
{
    Scanner *scanner = &parser->scanner;
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        size_t column = first;
        while (column < COLUMN_COUNT && !(LAYOUTS[column].first == first && slice_is(key, LAYOUTS[column].key)))
            column++;
        if (column == COLUMN_MARKER_PAYLOAD)
            read_payloads(parser, tables);
        else if (column < FIRST_NUMBER_COLUMN)
            read_ids(parser, &tables->ids[column]);
        else if (column < COLUMN_COUNT)
            read_numbers(parser, &tables->numbers[column - FIRST_NUMBER_COLUMN], NAN);
        else if (first == COLUMN_SAMPLE_STACK && slice_is(key, "timeDeltas"))
            read_time_deltas(parser, &tables->numbers[COLUMN_SAMPLE_TIME - FIRST_NUMBER_COLUMN]);
        else if (first == COLUMN_SAMPLE_STACK && slice_is(key, "weightType"))
            tables->weight = weight_named(scanner_string(scanner));
        else
            scanner_skip(scanner);
    }
}

static void read_tables(Parser *parser, FirefoxTables *tables)
{
    Scanner *scanner = &parser->scanner;
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        FirefoxColumn first = 0;
        while (first < COLUMN_COUNT && !slice_is(key, LAYOUTS[first].table))
            first++;
        if (first == COLUMN_STRINGS)
            for (scanner_array(scanner); scanner_item(scanner);)
                VECTOR_PUSH(&tables->ids[COLUMN_STRINGS], read_string(parser));
        else if (first < COLUMN_COUNT)
            read_table(parser, tables, first);
        else if (slice_is(key, "name"))
            tables->name = read_string(parser);
        else if (slice_is(key, "unregisterTime"))
            tables->ended_ms = scanner_number(scanner, 0);
        else if (slice_is(key, "processName"))
            tables->process = read_string(parser);
        else
            scanner_skip(scanner);
    }
}

/* {"name":"Idle","color":"transparent"} */
static FirefoxCategory read_category(Scanner *scanner)
{
    static const char *const NAMES[] = {"Other", "Idle", "Stalled", "Kernel"};
    FirefoxCategory category = FIREFOX_OTHER;
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        if (!slice_is(key, "name")) {
            scanner_skip(scanner);
            continue;
        }
        Slice name = scanner_string(scanner);
        for (FirefoxCategory known = 0; known < COUNT_OF(NAMES); known++)
            category = slice_is(name, NAMES[known]) ? known : category;
    }
    return category;
}

static void read_meta(Scanner *scanner, FirefoxFile *file)
{
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        if (slice_is(key, "product"))
            file->is_vernier = slice_is(scanner_string(scanner), "Ruby/Vernier");
        else if (slice_is(key, "importedFrom"))
            file->is_python = slice_starts(scanner_string(scanner), "Tachyon");
        else if (slice_is(key, "startTime"))
            file->start_ms = scanner_number(scanner, 0);
        else if (slice_is(key, "interval"))
            file->interval_ms = scanner_number(scanner, 0);
        else if (slice_is(key, "categories"))
            for (scanner_array(scanner); scanner_item(scanner);)
                VECTOR_PUSH(&file->categories, read_category(scanner));
        else
            scanner_skip(scanner);
    }
}

static size_t column_length(const FirefoxTables *tables, size_t column)
{
    return column < FIRST_NUMBER_COLUMN ? tables->ids[column].count
                                        : tables->numbers[column - FIRST_NUMBER_COLUMN].count;
}

static void check_lengths(const FirefoxTables *tables, Stream *stream)
{
    for (FirefoxColumn column = 0; column < COLUMN_COUNT; column++) {
        const ColumnLayout *layout = &LAYOUTS[column];
        size_t length = column_length(tables, column);
        bool needed = column == COLUMN_SAMPLE_TIME ||
                      (column == COLUMN_STACK_PREFIX && tables->ids[COLUMN_STACK_PREFIX_OFFSET].count == 0);
        if ((length || needed) && length != column_length(tables, layout->first))
            reader_refuse_damaged(stream, "the columns of %s differ in length", layout->table);
    }
}

static void check_column(const FirefoxTables *tables, FirefoxColumn column, size_t limit, Stream *stream)
{
    const IdVector *cells = &tables->ids[column];
    for (size_t row = 0; row < cells->count; row++) {
        if (cells->items[row] >= limit && cells->items[row] != NONE) {
            reader_refuse_damaged(stream, "%s.%s refers to a row that is not there", LAYOUTS[column].table,
                                  LAYOUTS[column].key);
            return;
        }
    }
}

/* Other rows that are not there cost only the samples that lead to them. */
static void check_references(const FirefoxFile *file, const FirefoxTables *tables, Stream *stream)
{
    for (FirefoxColumn column = 0; column < COLUMN_COUNT; column++)
        if (LAYOUTS[column].is_string)
            check_column(tables, column, firefox_strings(file, tables)->count, stream);
    check_column(tables, COLUMN_PAYLOAD_STACK, firefox_stacks(file, tables)->count, stream);
}

static void read_threads(Parser *parser)
{
    for (scanner_array(&parser->scanner); scanner_item(&parser->scanner) && stream_ok(parser->scanner.stream);) {
        FirefoxTables thread = {0};
        read_tables(parser, &thread);
        check_lengths(&thread, parser->scanner.stream);
        bool needs_shared = thread.ids[COLUMN_STRINGS].count == 0 || thread.ids[COLUMN_FUNC_SOURCE].count > 0;
        firefox_intake_thread(&parser->intake, &thread, parser->has_meta && (parser->has_shared || !needs_shared));
    }
    firefox_intake_wait(&parser->intake);
}

bool firefox_file_read(FirefoxFile *file, Stream *stream, Profile *profile)
{
    Parser parser = {.intake = {.file = file, .profile = profile, .executor = stream->executor}};
    Scanner *scanner = &parser.scanner;
    scanner_init(scanner, stream);
    /* Place 0, for a name that is left out. */
    firefox_intake_text(&parser.intake, slice_of(""));
    Slice key;
    for (scanner_object(scanner); scanner_key(scanner, &key);) {
        if ((slice_is(key, "meta") && parser.has_meta) || (slice_is(key, "shared") && parser.has_shared)) {
            scanner_fail(scanner, "\"meta\" or \"shared\" comes twice");
        } else if (slice_is(key, "meta")) {
            read_meta(scanner, file);
            parser.has_meta = true;
        } else if (slice_is(key, "shared")) {
            read_tables(&parser, &file->shared);
            check_lengths(&file->shared, stream);
            parser.has_shared = true;
        } else if (slice_is(key, "threads")) {
            read_threads(&parser);
        } else {
            scanner_skip(scanner);
        }
    }
    firefox_intake_finish(&parser.intake);
    scanner_release(scanner);
    VECTOR_RELEASE(&parser.integers);
    VECTOR_RELEASE(&parser.numbers);
    buffer_release(&parser.text);

    check_references(file, &file->shared, stream);
    for (size_t i = 0; i < file->threads.count; i++)
        check_references(file, &file->threads.items[i], stream);
    return stream_ok(stream);
}

static void release_tables(FirefoxTables *tables)
{
    for (size_t i = 0; i < COUNT_OF(tables->ids); i++)
        VECTOR_RELEASE(&tables->ids[i]);
    for (size_t i = 0; i < COUNT_OF(tables->numbers); i++)
        VECTOR_RELEASE(&tables->numbers[i]);
    VECTOR_RELEASE(&tables->fields);
    VECTOR_RELEASE(&tables->stacks);
}

void firefox_file_release(FirefoxFile *file)
{
    for (size_t i = 0; i < file->threads.count; i++)
        release_tables(&file->threads.items[i]);
    release_tables(&file->shared);
    VECTOR_RELEASE(&file->threads);
    VECTOR_RELEASE(&file->categories);
    VECTOR_RELEASE(&file->strings);
}
