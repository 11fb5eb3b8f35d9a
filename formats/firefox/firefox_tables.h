/* The tables of the Firefox Profiler's processed JSON, which Vernier and samply write too, as the file has them.
 *
 * A table is an object of parallel arrays. Each thread had all of its own at first; later versions moved the strings,
 * and then everything but samples and markers, to a top-level "shared" object. */
#ifndef FORMATS_FIREFOX_FIREFOX_TABLES_H
#define FORMATS_FIREFOX_FIREFOX_TABLES_H

#include "formats/reader.h"

typedef enum {
    /* Whole numbers; null and -1 are NONE. */
    COLUMN_STRINGS, /* places in FirefoxFile.strings */
    COLUMN_SOURCE_FILE,
    COLUMN_RESOURCE_NAME,
    COLUMN_RESOURCE_TYPE,
    COLUMN_FUNC_NAME,
    COLUMN_FUNC_FILE,
    COLUMN_FUNC_SOURCE,
    COLUMN_FUNC_RESOURCE,
    COLUMN_FUNC_LINE,
    COLUMN_FUNC_COLUMN,
    COLUMN_FUNC_FLAGS,
    COLUMN_FRAME_FUNC, /* those of frames and stacks last only until firefox_add_stacks */
    COLUMN_FRAME_LINE,
    COLUMN_FRAME_CATEGORY,
    COLUMN_FRAME_INLINE_DEPTH,
    COLUMN_FRAME_FLAGS,
    COLUMN_STACK_FRAME,
    COLUMN_STACK_PREFIX,
    COLUMN_STACK_PREFIX_OFFSET,
    COLUMN_STACK_CATEGORY,
    COLUMN_SAMPLE_STACK,
    COLUMN_ALLOCATION_STACK,
    COLUMN_MARKER_NAME,
    COLUMN_MARKER_PHASE,
    COLUMN_MARKER_PAYLOAD,
    COLUMN_PAYLOAD_STACK,      /* these two have a row for each payload; equal ones may share it */
    COLUMN_PAYLOAD_FIELDS_END, /* in FirefoxTables.fields; they start where the previous payload's end */
    /* Any number; null is NaN. Times are milliseconds. */
    COLUMN_SAMPLE_TIME,
    COLUMN_SAMPLE_WEIGHT,
    COLUMN_SAMPLE_CPU,
    COLUMN_ALLOCATION_WEIGHT,
    COLUMN_MARKER_START,
    COLUMN_MARKER_END,
    COLUMN_COUNT
} FirefoxColumn;

enum { FIRST_NUMBER_COLUMN = COLUMN_SAMPLE_TIME };

typedef enum { WEIGHT_SAMPLES, WEIGHT_MILLISECONDS, WEIGHT_BYTES } FirefoxWeight;
typedef enum { FIREFOX_OTHER, FIREFOX_IDLE, FIREFOX_STALLED, FIREFOX_KERNEL } FirefoxCategory;

/* What a row of the stack table stands for. */
typedef struct {
    StackId stack;
    uint8_t state; /* a SampleState */
    bool truncated, is_damaged;
} FirefoxStack;

typedef VECTOR(FirefoxStack) FirefoxStacks;

/* One thread's, or the shared ones. */
typedef struct {
    IdVector ids[FIRST_NUMBER_COLUMN];
    NumberVector numbers[COLUMN_COUNT - FIRST_NUMBER_COLUMN];
    VECTOR(MarkerField) fields;
    StringId name, process;
    FirefoxWeight weight;
    double ended_ms;      /* 0 for a thread that outlived the recording */
    FirefoxStacks stacks; /* firefox_add_stacks fills these */
    TrackId track;        /* and the reader this */
} FirefoxTables;

typedef struct {
    bool is_vernier, is_python;
    double interval_ms, start_ms;
    VECTOR(FirefoxCategory) categories;
    FirefoxTables shared;
    VECTOR(FirefoxTables) threads;
    IdVector strings; /* the StringId of each text, in the order in which they were read */
} FirefoxFile;

/* NONE past the column's end, and so for the row NONE and for a column that the file leaves out. */
static inline uint32_t firefox_id(const FirefoxTables *tables, FirefoxColumn column, size_t row)
{
    return row < tables->ids[column].count ? tables->ids[column].items[row] : NONE;
}

static inline double firefox_number(const FirefoxTables *tables, FirefoxColumn column, size_t row, double if_absent)
{
    const NumberVector *numbers = &tables->numbers[column - FIRST_NUMBER_COLUMN];
    return row < numbers->count ? numbers->items[row] : if_absent;
}

/* A thread's own, else the shared ones. */
static inline const IdVector *firefox_strings(const FirefoxFile *file, const FirefoxTables *tables)
{
    return &(tables->ids[COLUMN_STRINGS].count ? tables : &file->shared)->ids[COLUMN_STRINGS];
}

static inline const FirefoxStacks *firefox_stacks(const FirefoxFile *file, const FirefoxTables *tables)
{
    return tables->stacks.count ? &tables->stacks : &file->shared.stacks;
}

/* The string that a cell refers to; NO_STRING for null. */
static inline StringId firefox_string(const FirefoxFile *file, const FirefoxTables *tables, FirefoxColumn column,
                                      size_t row)
{
    const IdVector *places = firefox_strings(file, tables);
    uint32_t cell = firefox_id(tables, column, row);
    return cell < places->count ? file->strings.items[places->items[cell]] : NO_STRING;
}

#endif
