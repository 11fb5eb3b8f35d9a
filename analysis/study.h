/* A profile made ready for questions: its functions labelled, its stacks given owners, and the chosen view.
 * Every subcommand starts from one. It borrows the profile, the rulebook and the filter's patterns. It must
 * not move. */
#ifndef ANALYSIS_STUDY_H
#define ANALYSIS_STUDY_H

#include "analysis/ownership.h"
#include "analysis/view.h"
#include "base/executor.h"
#include "base/prose.h"

typedef struct {
    const char *metric; /* NULL for the profile's default */
    Filter filter;
    Keep keep;
    Checkout *checkout; /* the user's source, borrowed; may be NULL */
    Executor *executor; /* likewise */
} StudyOptions;

typedef struct Study Study;

struct Study {
    const Profile *profile;
    StudyOptions options;
    TrieVisit *depth_first; /* the profile's stacks; NULL in a stand-in, whose attributions borrow its study's */
    Labels labels;
    Attributions attributions;
    View view;
    Inference inference;
    uint8_t *name_uses; /* by StringId: 0, 1, or 2 if functions in several files have that name */
    /* When next to none of the code is the user's: the same view with the libraries as first-party, for leads and
     * phases. Otherwise NULL. */
    Study *stand_in;
};

/* NULL, with an error that names the file, if the metric or the filter cannot apply. */
Study *study_new(const Profile *profile, Rulebook *book, const StudyOptions *options, Error *error);
/* Another metric, under the study's own filters. False if they keep nothing of it. Release the view either way. */
bool study_open_view(const Study *study, Measure measure, View *view);
void study_free(Study *study);

/* For a job that goes over the study's stacks; NULL if they are too few to repay starting one. */
Executor *study_executor(const Study *study);

/* How the user's code was told: "rules", "inferred", "option" or "none". */
const char *study_first_party_basis(const Study *study);

typedef VECTOR(Study *) StudyList;
void study_list_release(StudyList *studies);

/* Whether the function was compiled from a whole file, and named after it, as a template is. */
bool study_is_template(const Study *study, FunctionId function);
/* A function's name as a report shows it: without its generated parts and template arguments if it is long. */
Shown study_name(const Study *study, FunctionId function);

#endif
