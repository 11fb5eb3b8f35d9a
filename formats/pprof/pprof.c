/* pprof's protocol buffer, as formats/pprof/pprof.proto describes it.
 *
 * Fields come in any order, and Go writes the strings last. So they are first sorted into tables, most of them still
 * packed, and then read, each table after those that it refers to. */
#include "base/pattern.h"
#include "formats/pprof/pprof_places.h"
#include "formats/pprof/pprof_wire.h"
#include "formats/reader.h"

/* A table's number is its field's. HEADER holds the single fields. */
enum { HEADER, SAMPLE_TYPES, SAMPLES, MAPPINGS, LOCATIONS, FUNCTIONS, STRINGS, TABLE_COUNT };

/* Samples are most of a file. They are held in blocks, which the tree can take over as it grows. */
enum { SAMPLE_BLOCK_BYTES = 1 << 18 };

typedef struct {
    PprofBuilder builder;
    WireArena arena;
    WireSplit sample;
    Buffer tables[TABLE_COUNT];   /* but for the locations; of the samples, only the latest block */
    VECTOR(Buffer) sample_blocks; /* those that are full */
    VECTOR(Slice) strings;
    PprofPlaces places;
    Pattern *drop, *keep;
    VECTOR(bool) dropped; /* by FunctionId; empty unless the file has drop_frames */
    NumberVector values;
    size_t samples, lost_samples;
} Pprof;

static bool has_right_wire_type(const WireField *field)
{
    const ProtobufCFieldDescriptor *known =
        protobuf_c_message_descriptor_get_field(&pprof__profile__descriptor, (unsigned)field->number);
    return !known || field->type == (known->type == PROTOBUF_C_TYPE_INT64 ? PROTOBUF_C_WIRE_TYPE_VARINT
                                                                          : PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
}

/* There is no magic number. Text can pass for a field or two, but lacks the control bytes that open a table's rows. */
static bool sniff(Slice head)
{
    enum { ENOUGH_FIELDS = 16, ENOUGH_ROWS = 2, LAST_FIELD = 15, FIRST_ID = 1 << 3, PACKED_IDS = FIRST_ID | 2 };
    size_t rows = 0;
    WireField field;
    for (size_t i = 0; i < ENOUGH_FIELDS && rows < ENOUGH_ROWS && wire_field(head, &field); i++) {
        if (field.number > LAST_FIELD || !has_right_wire_type(&field) || field.body_size > head.size)
            return false;
        Slice body = wire_take(&head);
        if (field.number == STRINGS)
            rows += body.size == 0 ? ENOUGH_ROWS : 0;
        else if (field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED && body.size > 0)
            rows += body.data[0] == FIRST_ID || (field.number == SAMPLES && body.data[0] == PACKED_IDS);
    }
    return rows >= ENOUGH_ROWS;
}

static void refuse(Pprof *pprof, const char *damage)
{
    error_set(pprof->builder.stream->error,
              "this pprof profile is damaged or cut short: %s; ask for the whole file, copied as binary", damage);
}

/* Each profile's strings start with an empty one, so a second such string shows where another profile was appended. */
static void refuse_repeated_id(Pprof *pprof, const char *damage)
{
    for (size_t i = 1; i < pprof->strings.count; i++)
        if (pprof->strings.items[i].size == 0)
            reader_refuse_several(pprof->builder.stream);
    refuse(pprof, damage);
}

/* The message lasts until the next is unpacked. NULL, having set the error, if it cannot be. */
static const void *unpack(Pprof *pprof, const ProtobufCMessageDescriptor *descriptor, Slice bytes)
{
    wire_arena_clear(&pprof->arena);
    const void *message = wire_unpack(&pprof->arena, descriptor, bytes);
    /* A lack of memory is told first. */
    if (!message && stream_ok(pprof->builder.stream))
        refuse(pprof, "a field is malformed");
    return message;
}

static void end_sample_block(Pprof *pprof)
{
    Buffer copy = {0}; /* with no room to spare */
    buffer_add(&copy, buffer_slice(&pprof->tables[SAMPLES]));
    VECTOR_PUSH(&pprof->sample_blocks, copy);
    buffer_truncate(&pprof->tables[SAMPLES], 0);
}

static void sort_field(Pprof *pprof, uint64_t number, Slice bytes)
{
    if (number == LOCATIONS) {
        const Pprof__Location *location = unpack(pprof, &pprof__location__descriptor, wire_take(&bytes));
        if (location)
            pprof_places_add_location(&pprof->places, location);
        return;
    }
    buffer_add(&pprof->tables[number < TABLE_COUNT ? number : HEADER], bytes);
    if (pprof->tables[SAMPLES].size >= SAMPLE_BLOCK_BYTES)
        end_sample_block(pprof);
}

static void sort_fields(Pprof *pprof, Stream *stream)
{
    for (Slice head; (head = stream_peek(stream, WIRE_LONGEST_HEADER)).size > 0;) {
        WireField field;
        if (!wire_field(head, &field) || (field.number < TABLE_COUNT && !has_right_wire_type(&field))) {
            refuse(pprof, "a field is malformed");
            return;
        }
        if (field.body_size > LIMIT_TOKEN_BYTES) {
            stream_refuse_token(stream, "a protobuf field");
            return;
        }
        size_t size = field.header_size + (size_t)field.body_size;
        Slice bytes = slice_head(stream_peek(stream, size), size);
        if (bytes.size < size) {
            refuse(pprof, "it ends inside a field");
            return;
        }
        sort_field(pprof, field.number, bytes);
        stream_consume(stream, size);
    }
}

static Slice string_at(Pprof *pprof, int64_t index)
{
    if ((uint64_t)index < pprof->strings.count)
        return pprof->strings.items[index];
    refuse(pprof, "it refers to a string that is not there");
    return slice_of("");
}

static void read_table(Pprof *pprof, size_t number, const ProtobufCMessageDescriptor *descriptor,
                       void (*read_row)(Pprof *pprof, const void *message))
{
    for (Slice rest = buffer_slice(&pprof->tables[number]); rest.size > 0 && stream_ok(pprof->builder.stream);) {
        const void *message = unpack(pprof, descriptor, wire_take(&rest));
        if (message)
            read_row(pprof, message);
    }
    buffer_release(&pprof->tables[number]);
}

static void read_sample_type(Pprof *pprof, const void *message)
{
    const Pprof__ValueType *type = message;
    PprofColumns *columns = &pprof->builder.columns;
    pprof_columns_add(columns, pprof->builder.profile, string_at(pprof, type->type), string_at(pprof, type->unit));
    const Pprof__Meaning *meaning = type->meaning;
    if (meaning && meaning->kind < KIND_COUNT && meaning->counts <= COUNTS_EXACT) {
        PprofColumn *column = &VECTOR_LAST(&columns->list);
        column->is_stated = true;
        column->type.kind = (MetricKind)meaning->kind;
        column->type.counts = (Counts)meaning->counts;
        column->type.kind_guessed = meaning->kind_guessed;
    }
}

/* NULL for an empty expression, or for one that PCRE2 does not take. */
static Pattern *whole_name_pattern(Profile *profile, Slice expression)
{
    if (expression.size == 0)
        return NULL;
    Buffer anchored = {0};
    Error error = {0};
    buffer_printf(&anchored, "^(?:%.*s)$", (int)expression.size, expression.data);
    Pattern *pattern = pattern_new(buffer_slice(&anchored), &error);
    profile_warn(profile, "bad-frame-filter", !pattern,
                 "The file's drop_frames or keep_frames is not a valid regular expression, and was not applied.");
    error_release(&error);
    buffer_release(&anchored);
    return pattern;
}

static void read_recording(Profile *profile, const Pprof__Recording *recording)
{
    Run *run = profile_current_run(profile);
    static const char *const RUNTIMES[] = {"go", "jvm", "node", "python", "ruby", "php", "dotnet"};
    for (size_t i = 0; i < COUNT_OF(RUNTIMES); i++)
        if (strcmp(recording->runtime, RUNTIMES[i]) == 0)
            run->runtime = RUNTIMES[i];
    run->has_states = recording->has_states;
    run->stacks_estimated = recording->stacks_estimated;
    run->cut_short |= recording->incomplete;
    profile_warn(profile, "cut-short", recording->incomplete ? 1 : 0,
                 "The file was converted from input that was cut short, or could not all be read.");
}

static void read_header(Pprof *pprof)
{
    PprofBuilder *builder = &pprof->builder;
    Profile *profile = builder->profile;
    const Pprof__Profile *header = unpack(pprof, &pprof__profile__descriptor, buffer_slice(&pprof->tables[HEADER]));
    if (!header)
        return;
    profile_current_run(profile)->duration_ns = header->duration_nanos > 0 ? (double)header->duration_nanos : 0;
    profile_current_run(profile)->recorded_ns = reader_date((double)header->time_nanos);
    builder->is_verbatim = header->recording != NULL;
    if (header->recording)
        read_recording(profile, header->recording);
    if (header->period_type)
        pprof_columns_set_period(&builder->columns, profile, string_at(pprof, header->period_type->type),
                                 string_at(pprof, header->period_type->unit), (double)header->period);
    pprof->drop = whole_name_pattern(profile, string_at(pprof, header->drop_frames));
    pprof->keep = whole_name_pattern(profile, string_at(pprof, header->keep_frames));
    pprof_columns_settle(&builder->columns, profile, string_at(pprof, header->default_sample_type),
                         builder->stream->error);
}

static void read_mapping(Pprof *pprof, const void *message)
{
    const Pprof__Mapping *mapping = message;
    if (!pprof_places_add_mapping(&pprof->places, mapping->id, string_at(pprof, mapping->filename)))
        refuse_repeated_id(pprof, "two mappings have one id");
}

static void read_function(Pprof *pprof, const void *message)
{
    const Pprof__Function *function = message;
    FunctionText text = {.name = string_at(pprof, function->name),
                         .file = string_at(pprof, function->filename),
                         .line = reader_line_number(function->start_line),
                         .column = function->start_column,
                         .flags = function->flags};
    if (text.name.size == 0)
        text.name = string_at(pprof, function->system_name);
    if (!pprof_places_add_function(&pprof->places, function->id, text))
        refuse_repeated_id(pprof, "two functions have one id");
}

static void read_places(Pprof *pprof)
{
    read_table(pprof, MAPPINGS, &pprof__mapping__descriptor, read_mapping);
    read_table(pprof, FUNCTIONS, &pprof__function__descriptor, read_function);
    PlacesDamage damage = pprof_places_build(&pprof->places, &pprof->builder);
    if (damage == PLACES_REPEAT_LOCATION)
        refuse_repeated_id(pprof, "two locations have one id");
    else if (damage == PLACES_LACK_FUNCTION)
        refuse(pprof, "a location refers to a function that is not there");
    pprof_places_release(&pprof->places);
}

static void find_dropped_functions(Pprof *pprof)
{
    const Profile *profile = pprof->builder.profile;
    for (FunctionId id = 0; pprof->drop && id < profile->functions.count; id++) {
        Slice name = profile_function_name(profile, id);
        VECTOR_PUSH(&pprof->dropped,
                    pattern_matches(pprof->drop, name) && !(pprof->keep && pattern_matches(pprof->keep, name)));
    }
}

/* Cuts the row at its outermost dropped frame, not counting those that it starts with. */
static void drop_frames(Pprof *pprof)
{
    IdVector *frames = &pprof->builder.frames;
    bool passed_a_kept_frame = false;
    for (size_t at = frames->count; at-- > 0;) {
        if (!pprof->dropped.items[pprof->builder.profile->frames.items[frames->items[at]].function]) {
            passed_a_kept_frame = true;
        } else if (passed_a_kept_frame) {
            frames->count -= at + 1;
            memmove(frames->items, frames->items + at + 1, frames->count * sizeof *frames->items);
            return;
        }
    }
}

static void read_sample(Pprof *pprof, Slice bytes)
{
    enum { LOCATION_IDS = 1 };
    WireSplit *split = &pprof->sample;
    if (!wire_split(split, bytes, LOCATION_IDS)) {
        refuse(pprof, "a field is malformed");
        return;
    }
    pprof_builder_expect_locations(&pprof->builder, split->numbers.items, split->numbers.count);
    const Pprof__Sample *row = unpack(pprof, &pprof__sample__descriptor, buffer_slice(&split->other_fields));
    if (!row)
        return;
    PprofBuilder *builder = &pprof->builder;
    size_t columns = builder->columns.list.count;
    if (row->n_value != columns || row->state >= STATE_COUNT) {
        refuse(pprof, "a sample's values do not match the sample types");
        return;
    }
    if (!pprof_builder_push_locations(builder, split->numbers.items, split->numbers.count)) {
        builder->frames.count = 0;
        pprof->lost_samples++;
    }
    pprof->samples++;
    if (pprof->dropped.count > 0)
        drop_frames(pprof);
    for (size_t i = 0; i < row->n_label; i++)
        pprof_builder_push_label(builder, string_at(pprof, row->label[i]->key), string_at(pprof, row->label[i]->str));
    VECTOR_RESERVE(&pprof->values, columns);
    for (size_t i = 0; i < columns; i++)
        pprof->values.items[i] = row->n_exact_value == columns ? row->exact_value[i] : (double)row->value[i];
    pprof_builder_end_row(builder, (Sample){.state = (uint8_t)row->state, .truncated = row->truncated},
                          pprof->values.items, row->n_observations == columns ? row->observations : NULL);
}

static void read_samples(Pprof *pprof)
{
    end_sample_block(pprof);
    for (size_t i = 0; i < pprof->sample_blocks.count; i++) {
        Buffer *block = &pprof->sample_blocks.items[i];
        for (Slice rest = buffer_slice(block); rest.size > 0 && stream_ok(pprof->builder.stream);)
            read_sample(pprof, wire_take(&rest));
        buffer_release(block);
    }
    VECTOR_RELEASE(&pprof->sample_blocks);
}

static void release(Pprof *pprof)
{
    wire_arena_release(&pprof->arena);
    wire_split_release(&pprof->sample);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        buffer_release(&pprof->tables[i]);
    VECTOR_RELEASE(&pprof->strings);
    pattern_free(pprof->drop);
    pattern_free(pprof->keep);
    VECTOR_RELEASE(&pprof->dropped);
    VECTOR_RELEASE(&pprof->values);
}

static void read_pprof(Stream *stream, Profile *profile)
{
    Pprof pprof = {.builder = {.stream = stream, .profile = profile},
                   .arena = {.max_memory = stream->limits.max_memory}};
    sort_fields(&pprof, stream);
    for (Slice rest = buffer_slice(&pprof.tables[STRINGS]); rest.size > 0 && stream_ok(stream);)
        VECTOR_PUSH(&pprof.strings, wire_take(&rest));
    if (pprof.strings.count == 0 || pprof.strings.items[0].size > 0)
        refuse(&pprof, "its string table is missing");
    read_table(&pprof, SAMPLE_TYPES, &pprof__value_type__descriptor, read_sample_type);
    read_header(&pprof);
    read_places(&pprof);
    find_dropped_functions(&pprof);
    read_samples(&pprof);
    reader_lose_samples(stream, profile, pprof.lost_samples, pprof.samples,
                        "a sample refers to a location that is not there");
    release(&pprof);
    pprof_builder_finish(&pprof.builder);
}

const Reader PPROF_READER = {.name = "pprof", .syntax = SYNTAX_BINARY, .sniff = sniff, .read = read_pprof};
