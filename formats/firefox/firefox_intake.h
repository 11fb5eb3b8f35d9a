/* Adds a file's strings and stacks to the profile, on another core if there is one, while the parser reads on.
 *
 * Set the first three, zero the rest, and do not move it. Until it is finished, nothing else may use the profile. */
#ifndef FORMATS_FIREFOX_FIREFOX_INTAKE_H
#define FORMATS_FIREFOX_FIREFOX_INTAKE_H

#include "base/job.h"
#include "formats/firefox/firefox_tables.h"

typedef struct {
    Buffer bytes;
    IdVector ends; /* of each text, in `bytes` */
} FirefoxTexts;

typedef struct {
    FirefoxFile *file;
    Profile *profile;
    Executor *executor; /* may be NULL */

    FirefoxTexts filling;
    uint32_t text_count;
    Job job;
    /* The job's own, kept off the parser's cache lines. */
    char gap[128];
    FirefoxTexts adding;
    size_t threads_due, threads_done;
} FirefoxIntake;

/* Copies the text, and gives its place in the file's `strings`. */
uint32_t firefox_intake_text(FirefoxIntake *intake, Slice text);
/* Moves the thread into the file. `is_complete` says that all that it refers to has been read. */
void firefox_intake_thread(FirefoxIntake *intake, const FirefoxTables *thread, bool is_complete);
/* Call it before changing the file in any other way. */
void firefox_intake_wait(FirefoxIntake *intake);
/* Adds whatever is left, turns the places in names and fields into StringIds, and releases the intake. */
void firefox_intake_finish(FirefoxIntake *intake);

#endif
