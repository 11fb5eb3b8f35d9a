#include "formats/firefox/firefox_intake.h"

#include "formats/firefox/firefox_rows.h"

/* Each is a few milliseconds of work. */
enum { BATCH_BYTES = 1 << 21, BATCH_TEXTS = 1 << 16 };
enum { TEXTS_AT_ONCE = 32 };
/* A thread with fewer is added on the parser's core. */
enum { STACKS_FOR_A_JOB = 4096 };

static void add_due(void *context)
{
    FirefoxIntake *intake = context;
    FirefoxTexts *texts = &intake->adding;
    Slice bytes = buffer_slice(&texts->bytes);
    IdVector *ids = &intake->file->strings;
    VECTOR_RESERVE(ids, ids->count + texts->ends.count);
    for (size_t i = 0, start = 0; i < texts->ends.count;) {
        Slice some[TEXTS_AT_ONCE];
        size_t count = 0;
        for (; count < COUNT_OF(some) && i < texts->ends.count; start = texts->ends.items[i++])
            some[count++] = (Slice){bytes.data + start, texts->ends.items[i] - start};
        string_table_add_all(&intake->profile->strings, some, count, ids->items + ids->count);
        ids->count += count;
    }
    buffer_truncate(&texts->bytes, 0);
    texts->ends.count = 0;
    for (; intake->threads_done < intake->threads_due; intake->threads_done++)
        firefox_add_stacks(intake->file, &intake->file->threads.items[intake->threads_done], intake->profile);
}

/* The job must have been waited for. */
static void turn_over(FirefoxIntake *intake, Executor *executor)
{
    FirefoxTexts emptied = intake->adding;
    intake->adding = intake->filling;
    intake->filling = emptied;
    job_start(&intake->job, executor, add_due, intake);
}

uint32_t firefox_intake_text(FirefoxIntake *intake, Slice text)
{
    FirefoxTexts *texts = &intake->filling;
    buffer_add(&texts->bytes, text);
    VECTOR_PUSH(&texts->ends, (uint32_t)texts->bytes.size);
    if (texts->bytes.size >= BATCH_BYTES || texts->ends.count >= BATCH_TEXTS) {
        job_wait(&intake->job);
        turn_over(intake, intake->executor);
    }
    return intake->text_count++;
}

void firefox_intake_thread(FirefoxIntake *intake, const FirefoxTables *thread, bool is_complete)
{
    job_wait(&intake->job);
    /* Threads are added in the file's order, so one that must wait holds up those after it. */
    intake->threads_due += is_complete && intake->threads_due == intake->file->threads.count;
    VECTOR_PUSH(&intake->file->threads, *thread);
    turn_over(intake, thread->ids[COLUMN_STACK_FRAME].count >= STACKS_FOR_A_JOB ? intake->executor : NULL);
}

void firefox_intake_wait(FirefoxIntake *intake)
{
    job_wait(&intake->job);
}

static void resolve_texts(const IdVector *strings, FirefoxTables *tables)
{
    tables->name = strings->items[tables->name];
    tables->process = strings->items[tables->process];
    for (size_t i = 0; i < tables->fields.count; i++) {
        MarkerField *field = &tables->fields.items[i];
        *field = (MarkerField){strings->items[field->key], strings->items[field->value]};
    }
}

static void release_texts(FirefoxTexts *texts)
{
    buffer_release(&texts->bytes);
    VECTOR_RELEASE(&texts->ends);
}

void firefox_intake_finish(FirefoxIntake *intake)
{
    FirefoxFile *file = intake->file;
    job_wait(&intake->job);
    intake->threads_due = file->threads.count;
    turn_over(intake, NULL);
    firefox_add_stacks(file, &file->shared, intake->profile);
    for (size_t i = 0; i < file->threads.count; i++)
        resolve_texts(&file->strings, &file->threads.items[i]);
    release_texts(&intake->filling);
    release_texts(&intake->adding);
}
