#include "tests/support/scene.h"

#include <math.h>

#include "model/finish.h"

enum { MILLISECOND = 1000000, ORDINARY_FUNCTIONS = 20 };

/* Apostrophes stand for quotes. */
static const char PACK[] =
    "{'version': 1, 'markers': ["
    " {'name': 'request', 'is': 'request'}, {'name': 'pause', 'is': 'gc'},"
    " {'name': 'sql', 'is': 'sql', 'text': 'text', 'arguments': 'arguments', 'skip': {'text': ['SHOW TABLES']}}],"
    "'rules': ["
    " {'id': 'a', 'name_prefix': 'lib_', 'name': ['serve', 'job'], 'origin': 'dependency'},"
    " {'id': 'b', 'name': 'serve', 'does': 'dispatch'}, {'id': 'c', 'name': 'job', 'does': 'job'},"
    " {'id': 'd', 'name': 'lib_sql', 'does': 'sql'}, {'id': 'e', 'name': 'lib_wait', 'does': 'driver-wait', 'leaf': "
    "true},"
    " {'id': 'f', 'name': 'lib_lazy', 'does': 'lazy-load'}, {'id': 'g', 'name': 'lib_rows', 'does': ['orm', "
    "'result-building']},"
    " {'id': 'h', 'name': 'lib_http', 'does': 'rpc'}, {'id': 'i', 'name': 'lib_search', 'does': 'search'},"
    " {'id': 'spawn', 'name': 'lib_spawn', 'does': 'process'},"
    " {'id': 'j', 'name': 'lib_mail', 'does': 'mail'}, {'id': 'k', 'name': 'lib_lock', 'does': 'lock'},"
    " {'id': 'l', 'name': 'lib_pool', 'does': 'pool'}, {'id': 'm', 'name': 'lib_pop', 'does': 'park'},"
    " {'id': 'n', 'name': 'lib_sleep', 'does': 'sleep'}, {'id': 'o', 'name': 'lib_gc', 'does': 'gc'},"
    " {'id': 'p', 'name': 'lib_alloc', 'does': 'allocation'}, {'id': 'q', 'name': 'lib_reply', 'does': 'reply'},"
    " {'id': 'r', 'name': 'lib_import', 'does': 'start-up'}, {'id': 's', 'name': 'lib_profiler', 'does': 'profiler'},"
    " {'id': 't', 'name': 'lib_write', 'does': 'syscall'}, {'id': 'u', 'name': 'lib_batch', 'does': 'batch'},"
    " {'id': 'y', 'name': 'lib_begin', 'does': 'call-overhead'}, {'id': 'z', 'name': 'lib_step', 'does': "
    "'driver-wait'},"
    " {'id': 'A', 'name': 'equals', 'does': 'comparison'},"
    " {'id': 'v', 'name_prefix': 'block in ', 'does': 'closure'},"
    " {'id': 'w', 'name': 'lib_compile', 'waste': {'analyzer': 'repeated-setup', 'strategy': 'dont-do-it',"
    "  'what': 'compiles a pattern', 'advice': 'Compile once.'}},"
    " {'id': 'B', 'name': 'lib_backtrace', 'waste': {'analyzer': 'hotspot', 'strategy': 'dont-do-it',"
    "  'avoidable': true, 'what': 'walks the stack', 'advice': 'Pass the name in.'}},"
    " {'id': 'C.throw', 'name': 'lib_throw', 'waste': {'analyzer': 'hotspot', 'strategy': 'do-it-cheaper',"
    "  'avoidable': true, 'throws': true, 'what': 'builds exceptions', 'advice': 'Test first.'}},"
    " {'id': 'D', 'name_prefix': 'rt_', 'origin': 'runtime'}, {'id': 'E', 'name': 'rt_load', 'does': 'start-up'},"
    " {'id': 'x', 'name': 'lib_copy', 'waste': {'analyzer': 'hotspot', 'strategy': 'dont-do-it',"
    "  'what': 'copies deeply', 'advice': 'Do not copy.'}}]}";

/* "?" is a frame of the program's with no symbol, and "name@module" has a module. */
static StackId add_stack(Profile *profile, Slice frames)
{
    StackId stack = NONE;
    while (frames.size > 0) {
        Slice frame = slice_take_until(&frames, ';');
        FunctionText text = {.name = slice_take_until(&frame, '@')};
        text.module = frame;
        text.flags =
            (slice_is(text.name, "?") ? FUNCTION_UNRESOLVED : 0U) | (slice_is(frame, "jit") ? FUNCTION_JIT : 0U);
        stack = profile_add_stack(profile, stack,
                                  profile_add_frame(profile, profile_add_function(profile, &text), 0, false));
    }
    return stack;
}

static Sample sample_of(Scene *scene, Slice frames, double weight)
{
    bool is_time = scene->profile.metrics.items[scene->metric].type.unit == UNIT_NANOSECONDS;
    bool truncated = slice_cut_prefix(&frames, "...;");
    return (Sample){.stack = add_stack(&scene->profile, frames),
                    .truncated = truncated,
                    .value = weight * (is_time ? MILLISECOND : 1),
                    .count = weight};
}

void scene_add_metric(Scene *scene, const char *name, MetricKind kind, Unit unit, const char *folded)
{
    scene->metric = profile_add_metric(&scene->profile, slice_of(name),
                                       (MetricType){.unit = unit, .kind = kind, .counts = COUNTS_EXACT});
    for (Slice rest = slice_of(folded); rest.size > 0;) {
        Slice line = slice_take_until(&rest, '\n');
        size_t space = slice_find_last_byte(line, ' ');
        double weight = 0;
        assert_true(slice_to_number(slice_from(line, space + 1), &weight));
        profile_add_sample(&scene->profile, scene->metric, sample_of(scene, slice_head(line, space), weight));
    }
}

Scene scene_of(MetricKind kind, const char *folded)
{
    Scene scene = {0};
    profile_init(&scene.profile);
    VECTOR_PUSH(
        &scene.profile.runs,
        (Run){.file = profile_add_string(&scene.profile, slice_of("scene")), .format = "scene", .has_clock = true});
    scene_switch_thread(&scene, "main");
    scene_add_metric(&scene, metric_kind_name(kind), kind,
                     kind == KIND_ALLOC || kind == KIND_HEAP ? UNIT_BYTES : UNIT_NANOSECONDS, folded);
    return scene;
}

void scene_add_ordinary_work(Scene *scene, unsigned samples)
{
    Buffer stack = {0};
    for (unsigned i = 0; samples > 0 && i < ORDINARY_FUNCTIONS; i++) {
        buffer_truncate(&stack, 0);
        buffer_printf(&stack, "serve;page;panel%u;lib_render", i);
        profile_add_sample(&scene->profile, scene->metric,
                           sample_of(scene, buffer_slice(&stack), (double)samples / ORDINARY_FUNCTIONS));
    }
    buffer_release(&stack);
}

void scene_switch_thread(Scene *scene, const char *name)
{
    scene->track =
        profile_add_track(&scene->profile, profile_add_thread(&scene->profile, slice_of(name), slice_of("")));
    scene->now_ns = 0;
}

void scene_spend(Scene *scene, const char *stack, SampleState state, unsigned milliseconds)
{
    Sample sample = sample_of(scene, slice_of(stack), milliseconds);
    sample.state = (uint8_t)state;
    profile_current_run(&scene->profile)->has_states |= state != STATE_RUNNING;
    int64_t end_ns = scene->now_ns + (int64_t)milliseconds * MILLISECOND;
    profile_add_timed_sample(&scene->profile, scene->metric, sample, scene->track, scene->now_ns, end_ns);
    scene->now_ns = end_ns;
}

void scene_mark(Scene *scene, const char *name, unsigned milliseconds, const char *text, const char *arguments)
{
    Profile *profile = &scene->profile;
    const char *const words[] = {"text", text, "arguments", arguments};
    MarkerField fields[2];
    size_t count = 0;
    for (; count < COUNT_OF(fields) && words[2 * count + 1]; count++) {
        fields[count].key = profile_add_string(profile, slice_of(words[2 * count]));
        fields[count].value = profile_add_string(profile, slice_of(words[2 * count + 1]));
    }
    Marker marker = {.start_ns = scene->now_ns - (int64_t)milliseconds * MILLISECOND,
                     .end_ns = scene->now_ns,
                     .track = scene->track,
                     .name = profile_add_string(profile, slice_of(name)),
                     .stack = NONE};
    profile_add_marker(profile, marker, fields, count);
}

void scene_diagnose(Scene *scene)
{
    Buffer pack = {0};
    Error error = {0};
    for (const char *c = PACK; *c; c++)
        buffer_add_byte(&pack, (char)(*c == '\'' ? '"' : *c));
    Study *study = NULL;
    if (profile_finish(&scene->profile, &error) && rulebook_add_text(&scene->book, buffer_slice(&pack), &error))
        study = study_new(&scene->profile, &scene->book, &(StudyOptions){0}, &error);
    if (!study)
        fail_msg("%s", error_text(&error));
    VECTOR_PUSH(&scene->studies, study);
    diagnosis_init(&scene->diagnosis, &scene->studies, &scene->options);
    buffer_release(&pack);
}

void assert_findings(Scene *scene, const char *expected)
{
    scene_diagnose(scene);
    Buffer actual = {0};
    for (size_t i = 0; i < scene->diagnosis.findings.count; i++) {
        const Finding *finding = scene_finding(scene, i);
        if (finding->class != CLASS_ADVICE)
            buffer_printf(&actual, "%s%s %s", actual.size ? "; " : "", finding->analyzer,
                          finding->has_blame ? finding->blame.label.text : "-");
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_release(&actual);
}

void assert_folded_findings(MetricKind kind, const char *folded, unsigned ordinary, const char *expected)
{
    Scene scene = scene_of(kind, folded);
    scene_add_ordinary_work(&scene, ordinary);
    assert_findings(&scene, expected);
    scene_release(&scene);
}

const Finding *scene_finding(const Scene *scene, size_t index)
{
    assert_true(index < scene->diagnosis.findings.count);
    return &scene->diagnosis.findings.items[index];
}

double evidence_of(const Finding *finding, const char *key)
{
    for (size_t i = 0; i < finding->evidence.count; i++)
        if (strcmp(finding->evidence.items[i].key, key) == 0)
            return finding->evidence.items[i].number;
    return NAN;
}

void scene_release(Scene *scene)
{
    diagnosis_release(&scene->diagnosis);
    study_list_release(&scene->studies);
    rulebook_release(&scene->book);
    profile_release(&scene->profile);
}
