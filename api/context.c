/* A context's life, and what shapes its answers: options, settings, rules and source. */
#include "api/context.h"

#include <stdlib.h>

static void *allocate_for_json(size_t size)
{
    void *block = malloc(size);
    if (!block)
        memory_exhausted();
    return block;
}

void flamelint_on_exhaustion(void (*hook)(void))
{
    memory_on_exhaustion(hook);
    /* Left to itself, jansson would leave out of a report whatever it had no room for. */
    json_set_alloc_funcs(allocate_for_json, free);
}

Flamelint *flamelint_open(void)
{
    Flamelint *flamelint = memory_zeroed(1, sizeof *flamelint);
    options_init(&flamelint->default_options);
    flamelint->options = &flamelint->default_options;
    flamelint->study_options = (StudyOptions){.keep = KEEP_WORK, .checkout = &flamelint->checkout};
    settings_init(&flamelint->settings);
    return flamelint;
}

static void release_filter(Filter *filter)
{
    pattern_free(filter->thread);
    pattern_free(filter->focus);
    pattern_free(filter->ignore);
}

void flamelint_close(Flamelint *flamelint)
{
    if (!flamelint)
        return;
    context_drop_answer(flamelint);
    for (InputSet set = 0; set < INPUTS_COUNT; set++) {
        profile_list_release(&flamelint->inputs[set].profiles);
        source_maps_release(&flamelint->inputs[set].maps);
        buffer_release(&flamelint->inputs[set].names);
    }
    release_filter(&flamelint->study_options.filter);
    checkout_release(&flamelint->checkout);
    changed_code_release(&flamelint->changed);
    settings_release(&flamelint->settings);
    rulebook_release(&flamelint->book);
    options_release(&flamelint->default_options);
    memory_free(flamelint);
}

static bool set_apps(Flamelint *flamelint, const TextVector *apps, Error *error)
{
    pattern_list_release(&flamelint->book.app);
    return pattern_list_add(&flamelint->book.app, apps, error);
}

/* --app replaces the settings' patterns, since it says exactly which code is the user's. Names to fail on add up. */
static bool combine_options_and_settings(Flamelint *flamelint, Error *error)
{
    const Options *options = flamelint->options;
    Settings *settings = &flamelint->settings;
    settings->fail_on.count = flamelint->own_fail_on;
    if (!settings_add_fail_on(settings, &options->fail_on, error)) {
        error_prefix(error, "--fail-on");
        return false;
    }
    if (set_apps(flamelint, options->apps.count > 0 ? &options->apps : &settings->apps, error))
        return true;
    if (options->apps.count > 0)
        error_prefix(error, "--app");
    else
        error_prefix(error, "%s: \"app\"", settings->path);
    return false;
}

static bool compile(const char *option, const char *expression, Pattern **pattern, Error *error)
{
    if (expression && !(*pattern = pattern_new(slice_of(expression), error)))
        error_prefix(error, "%s", option);
    return !error_is_set(error);
}

bool flamelint_set_options(Flamelint *flamelint, const Options *options, Error *error)
{
    context_drop_answer(flamelint);
    Filter *filter = &flamelint->study_options.filter;
    release_filter(filter);
    flamelint->options = options;
    flamelint->study_options = (StudyOptions){.metric = options->metric,
                                              .filter = {.since_ns = options->since_ns, .until_ns = options->until_ns},
                                              .keep = options->include_idle ? KEEP_ALL : KEEP_WORK,
                                              .checkout = &flamelint->checkout,
                                              .executor = flamelint->executor};
    if ((options->requests > 0) != (options->latency_ns > 0))
        return FAIL(error, "--requests and --latency go together; give both");
    return compile("--thread", options->thread, &filter->thread, error) &&
           compile("--focus", options->focus, &filter->focus, error) &&
           compile("--ignore", options->ignore, &filter->ignore, error) &&
           combine_options_and_settings(flamelint, error);
}

bool flamelint_set_settings(Flamelint *flamelint, const char *name, Slice text, Error *error)
{
    context_drop_answer(flamelint);
    Settings settings;
    if (!settings_parse(&settings, name, text, error)) {
        settings_release(&settings);
        return false;
    }
    settings_release(&flamelint->settings);
    flamelint->settings = settings;
    flamelint->own_fail_on = settings.fail_on.count;
    return combine_options_and_settings(flamelint, error);
}

const TextVector *flamelint_settings_rules(const Flamelint *flamelint)
{
    return &flamelint->settings.rules;
}

bool flamelint_settings_changed(const Flamelint *flamelint)
{
    return flamelint->gate.newly_accepted > 0;
}

void flamelint_write_settings(const Flamelint *flamelint, Buffer *text)
{
    settings_write(&flamelint->settings, text);
}

bool flamelint_add_rules(Flamelint *flamelint, const char *name, Slice text, Error *error)
{
    context_drop_answer(flamelint);
    if (rulebook_add_text(&flamelint->book, text, error))
        return true;
    error_prefix(error, "%s", name);
    return false;
}

bool flamelint_set_changed(Flamelint *flamelint, const char *name, Slice text, Error *error)
{
    context_drop_answer(flamelint);
    changed_code_release(&flamelint->changed);
    if (changed_code_parse(&flamelint->changed, text, error))
        return true;
    error_prefix(error, "%s", name);
    return false;
}

void flamelint_set_measurement(Flamelint *flamelint, const Measurement *measurement)
{
    context_drop_answer(flamelint);
    flamelint->measurement = measurement;
}

void flamelint_set_source(Flamelint *flamelint, SourceProvider provider, bool is_implied)
{
    context_drop_answer(flamelint);
    checkout_release(&flamelint->checkout);
    flamelint->checkout = (Checkout){.provider = provider, .is_implied = is_implied, .executor = flamelint->executor};
}

void flamelint_set_executor(Flamelint *flamelint, Executor *executor)
{
    flamelint->executor = flamelint->study_options.executor = flamelint->checkout.executor = executor;
}

DiagnosisOptions context_diagnosis_options(const Flamelint *flamelint)
{
    const Options *options = flamelint->options;
    DiagnosisOptions result = {.traffic = {options->requests, options->latency_ns}};
    for (Confidence level = 0; options->min_confidence && level < CONFIDENCE_COUNT; level++)
        if (strcmp(CONFIDENCE_NAMES[level], options->min_confidence) == 0)
            result.min_confidence = level;
    return result;
}
