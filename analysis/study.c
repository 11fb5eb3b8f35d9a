#include "analysis/study.h"

#include <math.h>

#include "analysis/packages.h"
#include "analysis/template_path.h"
#include "base/job.h"

enum { LONG_NAME = 60 };
/* About a millisecond for each pass. */
enum { STACKS_FOR_A_JOB = 30000 };

/* Libraries stand in for the user's code when that owns less than this, not counting what `main` hands to them. */
static const double LITTLE_OWN_CODE = 0.10;

static uint8_t *count_name_uses(const Profile *profile)
{
    uint8_t *uses = memory_zeroed(profile->strings.strings.count, sizeof *uses);
    StringId *files = memory_alloc(profile->strings.strings.count, sizeof *files);
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        const Function *function = &profile->functions.items[id];
        if (uses[function->name] == 0)
            files[function->name] = function->file;
        uses[function->name] = uses[function->name] > 1 || files[function->name] != function->file ? 2 : 1;
    }
    memory_free(files);
    return uses;
}

static Study *start_study(const Profile *profile, const StudyOptions *options)
{
    Study *study = memory_zeroed(1, sizeof *study);
    study->profile = profile;
    study->options = *options;
    study->name_uses = count_name_uses(profile);
    return study;
}

static void order_stacks(void *context)
{
    Study *study = context;
    study->depth_first = trie_depth_first(&study->profile->stacks);
}

static void label(Study *study, Rulebook *book)
{
    Job ordering;
    job_start(&ordering, study_executor(study), order_stacks, study);
    labels_init(&study->labels, study->profile, book);
    job_wait(&ordering);
}

typedef struct {
    const Labels *labels;
    FunctionId *by_stack;
} Innermost;

static void find_innermost(void *context)
{
    Innermost *innermost = context;
    innermost->by_stack = packages_innermost(innermost->labels);
}

static void attribute(Study *study)
{
    Innermost innermost = {&study->labels, NULL};
    Job job;
    job_start(&job, study_executor(study), find_innermost, &innermost);
    attributions_init(&study->attributions, &study->labels, study->depth_first);
    job_wait(&job);
    if (ownership_infer(&study->inference, &study->labels, &study->attributions, innermost.by_stack,
                        study->options.checkout)) {
        attributions_release(&study->attributions);
        attributions_init(&study->attributions, &study->labels, study->depth_first);
    }
    memory_free(innermost.by_stack);
}

static bool needs_stand_in(const Study *study)
{
    const View *view = &study->view;
    double own = 0;
    for (SampleId id = 0; id < view_sample_count(view) && selection_share(&view->selection, own) < LITTLE_OWN_CODE;
         id++) {
        SampleInfo info = view_sample(view, id);
        FunctionId owner = info.attribution.owner;
        if (owner != NONE && (info.context->is_self || !labels_is_driver(&study->labels, owner)))
            own += fabs(info.weight);
    }
    bool has_libraries = false;
    for (FunctionId id = 0; id < study->profile->functions.count; id++)
        has_libraries |= study->labels.functions[id].origin == ORIGIN_DEPENDENCY;
    return has_libraries && !study->labels.app_given && selection_share(&view->selection, own) < LITTLE_OWN_CODE;
}

static Study *make_stand_in(const Study *study, Rulebook *book)
{
    Study *stand_in = start_study(study->profile, &study->options);
    labels_init(&stand_in->labels, study->profile, book);
    for (FunctionId id = 0; id < study->profile->functions.count; id++) {
        /* A shared library such as libc does the work of whoever calls it. */
        bool is_shared_library =
            labels_behaviour(&stand_in->labels, id)->has_module && !stand_in->labels.functions[id].by_prefix;
        if (stand_in->labels.functions[id].origin == ORIGIN_DEPENDENCY && !is_shared_library)
            labels_adopt(&stand_in->labels, id);
    }
    attributions_init(&stand_in->attributions, &stand_in->labels, study->depth_first);
    view_init_like(&stand_in->view, &stand_in->attributions, &study->view);
    return stand_in;
}

Study *study_new(const Profile *profile, Rulebook *book, const StudyOptions *options, Error *error)
{
    Study *study = start_study(profile, options);
    label(study, book);
    attribute(study);
    Measure measure;
    if (measure_find(profile, options->metric, &measure, error) &&
        view_init(&study->view, &study->attributions, measure, &options->filter, options->keep, error)) {
        study->stand_in = needs_stand_in(study) ? make_stand_in(study, book) : NULL;
        return study;
    }
    error_prefix(error, "%s", profile_string(profile, profile->runs.items[0].file).data);
    study_free(study);
    return NULL;
}

Executor *study_executor(const Study *study)
{
    return profile_stack_count(study->profile) >= STACKS_FOR_A_JOB ? study->options.executor : NULL;
}

const char *study_first_party_basis(const Study *study)
{
    if (study->labels.app_given)
        return "option";
    if (study->inference.packages.strings.count > 0)
        return "inferred";
    return view_has_own_code(&study->view) ? "rules" : "none";
}

bool study_open_view(const Study *study, Measure measure, View *view)
{
    Error empty = {0};
    bool ok = view_init(view, &study->attributions, measure, &study->options.filter, study->options.keep, &empty);
    error_release(&empty);
    return ok;
}

static void free_one(Study *study)
{
    memory_free(study->name_uses);
    memory_free(study->depth_first);
    inference_release(&study->inference);
    view_release(&study->view);
    attributions_release(&study->attributions);
    labels_release(&study->labels);
    memory_free(study);
}

void study_free(Study *study)
{
    if (study->stand_in)
        free_one(study->stand_in);
    free_one(study);
}

void study_list_release(StudyList *studies)
{
    for (size_t i = 0; i < studies->count; i++)
        study_free(studies->items[i]);
    VECTOR_RELEASE(studies);
}

bool study_is_template(const Study *study, FunctionId function)
{
    Buffer path = {0};
    bool is_template = template_add_path(&study->labels, function, &path);
    buffer_release(&path);
    return is_template;
}

Shown study_name(const Study *study, FunctionId function)
{
    Buffer path_of_template = {0};
    if (template_add_path(&study->labels, function, &path_of_template)) {
        Shown path = shown(buffer_slice(&path_of_template));
        buffer_release(&path_of_template);
        return path;
    }
    Buffer name = {0}, stable = {0};
    labels_short_name(&study->labels, function, &name);
    if (name.size > LONG_NAME)
        labels_stable_name(&study->labels, function, &stable);
    Shown result = shown(stable.size ? buffer_slice(&stable) : name.size ? buffer_slice(&name) : slice_of("(unnamed)"));
    buffer_release(&name);
    buffer_release(&stable);
    return result;
}
