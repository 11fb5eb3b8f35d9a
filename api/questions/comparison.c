/* What changed from the base to the head, and whether that fails the gate. */
#include "analysis/source/quote.h"
#include "api/context.h"
#include "compare/measured_verdict.h"
#include "report/ci/listing.h"

typedef struct {
    Comparison comparison;
    bool has_begun; /* the comparison is to be released */
} Answer;

static bool suits(const Output *output)
{
    return output->comparison || output->listing;
}

/* A fix can leave little but start-up, which is then kept. It would pass for new work beside a run that set it aside.
 */
static bool differ_on_start_up(const StudyList runs[SIDE_COUNT])
{
    bool is_kept = false, is_set_aside = false;
    for (SideId side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < runs[side].count; i++) {
            is_kept |= view_has_start_up(&runs[side].items[i]->view);
            is_set_aside |= runs[side].items[i]->view.start_up > 0;
        }
    }
    return is_kept && is_set_aside;
}

/* The lists are borrowed from the context. */
static bool study_sides(Flamelint *flamelint, const StudyOptions *options, StudyList runs[SIDE_COUNT], Error *error)
{
    bool ok = context_study_runs(flamelint, INPUTS_BASE, options, error) &&
              context_study_runs(flamelint, INPUTS_HEAD, options, error);
    runs[SIDE_BASE] = flamelint->inputs[INPUTS_BASE].studies;
    runs[SIDE_HEAD] = flamelint->inputs[INPUTS_HEAD].studies;
    return ok;
}

static void fill_empty_sides(Flamelint *flamelint)
{
    for (SideId side = 0; side < SIDE_COUNT; side++) {
        ProfileList *profiles = &flamelint->inputs[side == SIDE_BASE ? INPUTS_BASE : INPUTS_HEAD].profiles;
        if (profiles->count == 0)
            VECTOR_PUSH(profiles, measured_stand_in(flamelint->measurement, side));
    }
}

static bool ask(Flamelint *flamelint, const char *subject, void *state, Error *error)
{
    (void)subject;
    const Measurement *measurement = flamelint->measurement;
    if (measurement)
        fill_empty_sides(flamelint);
    StudyOptions study_options = flamelint->study_options;
    StudyList runs[SIDE_COUNT];
    if (!study_sides(flamelint, &study_options, runs, error))
        return false;
    study_options.keep = KEEP_START_UP_TOO;
    if (differ_on_start_up(runs) && !study_sides(flamelint, &study_options, runs, error))
        return false;

    Answer *answer = state;
    Comparison *comparison = &answer->comparison;
    ComparisonOptions options = {.threshold = flamelint->options->threshold,
                                 .absolute = flamelint->options->absolute,
                                 .diagnosis = context_diagnosis_options(flamelint),
                                 .changed = flamelint->changed.files.count > 0 ? &flamelint->changed : NULL,
                                 .measured = measurement ? measured_totals_for(measurement, runs)
                                                         : (MeasuredTotals){.differ = false}};
    answer->has_begun = true;
    if (!comparison_init(comparison, runs, &flamelint->book, &options, error))
        return false;
    if (measurement)
        measured_explain(comparison);
    gate_apply_to_comparison(&flamelint->gate, &flamelint->settings, flamelint->options->accept_all, comparison);
    if (measurement)
        measured_summarise(comparison);
    context_quote_findings(flamelint, &comparison->regressions);
    findings_shorten_paths(&comparison->improvements, &flamelint->checkout);
    context_quote_findings(flamelint, &flamelint->gate.head_findings);
    return true;
}

static bool render(const void *answer, const Output *output, const ReportOptions *options, Buffer *out, Error *error)
{
    (void)error;
    const Comparison *comparison = &((const Answer *)answer)->comparison;
    if (!output->listing) {
        output->comparison(comparison, options, out);
        return true;
    }
    Listing listing;
    listing_init_comparison(&listing, comparison, options);
    output->listing(&listing, out);
    listing_release(&listing);
    return true;
}

static void release(void *state)
{
    Answer *answer = state;
    if (answer->has_begun)
        comparison_release(&answer->comparison);
}

const Question QUESTION_COMPARISON = {.name = "diff",
                                      .inputs = INPUTS_HEAD,
                                      .answer_size = sizeof(Answer),
                                      .suits = suits,
                                      .outputs = "markdown, text or json",
                                      .ask = ask,
                                      .render = render,
                                      .release = release};
