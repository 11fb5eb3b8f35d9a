#include "cmd/run/pairs.h"

#include <math.h>

#include "compare/measured_verdict.h"
#include "os/process.h"
#include "os/programs/threads.h"

/* With several threads runnable for this much of the time that any is, a program's speed depends on its cores. A
 * garbage collector's threads stay below it, unless a busy machine keeps them waiting for a core. */
static const double PARALLEL_SHARE = 0.6;
/* Below that, one core misleads only if the head has lost some of the base's overlap, which costs as much wall time.
 * Twice this let a fifth more wall time pass; at this, no unchanged Go, Node or JVM program of 36 went into turns. */
static const double LOST_SHARE = 0.1;
/* A shell or a launcher overlaps with its children for about this long. */
static const double LEAST_PARALLEL_S = 0.05;
/* After this many pairs, a failure is the program's own, and not for want of a port. */
enum { PAIRS_THAT_SHOW_SHARING = 2 };

typedef struct {
    Runner *runner;
    const Sides *sides;
    const PairOptions *options;
    Error *error;
    Launch launches[SIDE_COUNT];
    Ending endings[SIDE_COUNT];
    SideId at_fault;          /* the side that failed, or did not end in time */
    const char *why_in_turns; /* NULL while the sides share a core */
    bool is_for_threads;      /* that reason is one that --together overrules */
    double longest_s;
} Session;

typedef enum { RUN_DONE, RUN_FAILED, RUN_OUT_OF_TIME, RUN_NOT_STARTED } Outcome;

/* Starts one side, or both at once, and waits. */
static Outcome run_at_once(Session *session, SideId first, size_t count)
{
    Child children[SIDE_COUNT] = {{0}};
    const SideId order[SIDE_COUNT] = {first, other_side(first)};
    Outcome outcome = RUN_DONE;
    for (size_t i = 0; i < count && outcome == RUN_DONE; i++)
        if (!child_start(&children[i], &session->runner->scratch, &session->launches[order[i]], session->error))
            outcome = RUN_NOT_STARTED;
    /* When one fails the other runs on, so that it gives up whatever it holds. */
    for (size_t i = 0; i < count && outcome != RUN_NOT_STARTED; i++) {
        bool has_ended = child_wait(&children[i], session->options->until_s);
        session->endings[order[i]] = children[i].ending;
        if (outcome == RUN_DONE && !(has_ended && ending_is_success(&children[i].ending))) {
            outcome = has_ended ? RUN_FAILED : RUN_OUT_OF_TIME;
            session->at_fault = order[i];
        }
    }
    for (size_t i = 0; i < count; i++)
        child_stop(&children[i]);
    return outcome;
}

/* Whether it overlapped for this much of the time that it ran, beyond the seconds given. */
static bool overlapped(const Ending *ending, double share, double beyond_s)
{
    return ending->parallel_s - beyond_s > fmax(LEAST_PARALLEL_S, share * (ending->wall_s - ending->waiting_s));
}

/* By the latest run of each side; NULL if sharing a core would not mislead. */
static const char *why_threads_matter(const Session *session)
{
    const Ending *base = &session->endings[SIDE_BASE], *head = &session->endings[SIDE_HEAD];
    if (session->options->together)
        return NULL;
    if (overlapped(head, PARALLEL_SHARE, 0))
        return "the head keeps several threads busy";
    if (overlapped(base, PARALLEL_SHARE, 0))
        return "the base keeps several threads busy";
    return overlapped(base, LOST_SHARE, head->parallel_s) ? "the base keeps more threads busy than the head" : NULL;
}

static Outcome run_each_alone(Session *session)
{
    Outcome outcome = RUN_DONE;
    const SideId order[SIDE_COUNT] = {SIDE_HEAD, SIDE_BASE};
    for (size_t i = 0; i < SIDE_COUNT && outcome == RUN_DONE; i++) {
        Launch *launch = &session->launches[order[i]];
        runner_show_progress(session->runner,
                             runner_text(session->runner, "a first run of the %s", SIDE_NAMES[order[i]]));
        launch->times_waiting = launch->counts_threads = !session->why_in_turns;
        outcome = run_at_once(session, order[i], 1);
        launch->counts_threads = false;
    }
    return outcome;
}

/* A first run fills caches, shows that each side works, and shows how many threads it keeps busy. */
static Outcome warm_up(Session *session)
{
    Outcome outcome = run_each_alone(session);
    /* One may have been compiling. */
    if (outcome == RUN_DONE && why_threads_matter(session))
        outcome = run_each_alone(session);
    if (outcome == RUN_DONE && !session->why_in_turns) {
        session->why_in_turns = why_threads_matter(session);
        session->is_for_threads = session->why_in_turns != NULL;
    }
    return outcome;
}

static Outcome run_pair(Session *session, SideId first)
{
    bool shares_core = !session->why_in_turns;
    int core = threads_current_core();
    for (SideId side = 0; side < SIDE_COUNT; side++) {
        session->launches[side].is_pinned = session->launches[side].times_waiting = shares_core;
        session->launches[side].core = core;
    }
    if (shares_core)
        return run_at_once(session, first, SIDE_COUNT);
    Outcome outcome = run_at_once(session, first, 1);
    return outcome == RUN_DONE ? run_at_once(session, other_side(first), 1) : outcome;
}

/* On a shared core, the clock also counts the other side's turns. */
static Timing timing_of(const Session *session, SideId side)
{
    const Ending *ending = &session->endings[side];
    return (Timing){ending->cpu_s, session->why_in_turns ? ending->wall_s : ending->cpu_s + ending->waiting_s};
}

static void show_progress(const Session *session, const Measurement *measurement)
{
    Buffer text = {0};
    buffer_printf(&text, "pair %zu", measurement->pairs + 1);
    if (measurement->pairs > 0) {
        buffer_add_text(&text, "; so far ");
        estimate_describe(measurement_decisive(measurement), &text);
    }
    runner_show_progress(session->runner, buffer_text(&text));
    buffer_release(&text);
}

static Outcome run_pairs(Session *session, Measurement *measurement)
{
    for (double last_s = 0; !measurement->is_settled && process_clock_s() + last_s < session->options->until_s;) {
        show_progress(session, measurement);
        double began_s = process_clock_s();
        Outcome outcome = run_pair(session, measurement->pairs % 2 ? SIDE_HEAD : SIDE_BASE);
        last_s = process_clock_s() - began_s;
        session->longest_s = fmax(session->longest_s, last_s);
        if (outcome == RUN_DONE) {
            measurement_add(measurement, timing_of(session, SIDE_BASE), timing_of(session, SIDE_HEAD));
        } else if (outcome == RUN_FAILED && !session->why_in_turns && measurement->pairs < PAIRS_THAT_SHOW_SHARING) {
            session->why_in_turns =
                runner_text(session->runner, "the %s failed beside the other, as when both need one port or file",
                            SIDE_NAMES[session->at_fault]);
            measurement_init(measurement, session->options->threshold, true);
        } else {
            return outcome;
        }
    }
    return RUN_DONE;
}

static const char *why_unsettled(const Session *session, const Measurement *measurement, Outcome outcome)
{
    Runner *runner = session->runner;
    Buffer prose = {0};
    if (measurement->pairs == 0 && outcome == RUN_OUT_OF_TIME)
        prose_printf(&prose,
                     "the %s was still running when time ran out; raise `--max-time`, give it less work, or build in "
                     "`--prepare`",
                     SIDE_NAMES[session->at_fault]);
    else
        prose_printf(&prose, "%s could not rule out a rise of %s in time; raise `--max-time` or `--threshold`",
                     quantity_counted((double)measurement->pairs, "pair").text,
                     quantity_percent(measurement->threshold).text);
    const char *text = runner_text(runner, "%s", buffer_text(&prose));
    buffer_release(&prose);
    return text;
}

static void note_method(const Session *session, const Measurement *measurement, Buffer *note)
{
    prose_add(note, quantity_counted((double)measurement->pairs, "pair").text);
    if (session->why_in_turns)
        prose_printf(note, " ran in turns, since %s. That is far noisier than sharing a core.", session->why_in_turns);
    else
        prose_add(note, " ran together on one core, so that both sides met the same machine. Wall time is processor "
                        "time plus waiting; to measure the use of several cores, give `--in-turns`.");
    if (session->is_for_threads)
        prose_add(note, " If the use of several cores does not matter here, give `--together`.");
}

static const char *why_not_together(const PairOptions *options)
{
    if (options->in_turns)
        return "that was asked for";
    if (threads_current_core() < 0)
        return "this system cannot pin them to one core";
    return threads_can_be_seen() ? NULL : "this system does not show when they wait";
}

static TextVector environment_for(Runner *runner, const Runtime *runtime)
{
    TextVector environment = {0};
    const char *name;
    const json_t *value;
    json_object_foreach(runtime->appends, name, value) VECTOR_PUSH(
        &environment, runner_text(runner, "%s=%s %s", name, process_variable(name), json_string_value(value)));
    return environment;
}

bool pairs_measure(Runner *runner, const Sides *sides, const PairOptions *options, Measurement *measurement,
                   Notes *notes, double *longest_s, Error *error)
{
    Session session = {runner, sides, options, error, .why_in_turns = why_not_together(options)};
    const Runtime *runtime =
        recipes_runtime_of(&runner->recipes, &sides->of[SIDE_HEAD].command, sides->of[SIDE_HEAD].folder);
    TextVector environment = environment_for(runner, runtime);
    for (SideId side = 0; side < SIDE_COUNT; side++)
        session.launches[side] = (Launch){sides->of[side].command, environment, sides->of[side].folder,
                                          sides->of[side].log, .helper_threads = runtime->helper_threads};

    Outcome outcome = warm_up(&session);
    measurement_init(measurement, options->threshold, session.why_in_turns != NULL);
    outcome = outcome == RUN_DONE ? run_pairs(&session, measurement) : outcome;
    VECTOR_RELEASE(&environment);
    if (outcome == RUN_FAILED)
        return sides_fail(runner, sides, session.at_fault, "the command", &session.endings[session.at_fault], error);

    measurement->why_unsettled = why_unsettled(&session, measurement, outcome);
    if (measurement->pairs > 0)
        note_method(&session, measurement, notes_add(notes));
    *longest_s = session.longest_s;
    return outcome != RUN_NOT_STARTED;
}
