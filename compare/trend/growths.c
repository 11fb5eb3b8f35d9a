#include "compare/trend/growths.h"

#include <math.h>

#include "compare/trend/growth_findings.h"

/* A function that holds this much of the largest excess explains it. */
static const double MOST_OF_THE_EXCESS = 0.7;
/* Two functions that share this much of the smaller one's cost are one thing growing. */
static const double SAME_COST = 0.5;
/* A function with more of every run beneath it is the program, as `main` is, and no part of it. */
static const double NEARLY_EVERYTHING = 0.7;
/* Each finding walks the last run. A reader has stopped long before. */
enum { MOST_FINDINGS = 10 };

typedef VECTOR(Grower) Growers;

/* What the last run says of a key. */
typedef struct {
    FunctionId function; /* the costliest that has it; NONE if the run has none */
    double depth;        /* in frames, on average */
} Position;

/* By FunctionKey: the weight beneath each function, where every stack's total has been multiplied by its depth if
 * `times_depth`. The caller frees it with memory_free. */
static double *sum_by_key(const Trend *trend, const Selection *selection, bool times_depth)
{
    const Profile *profile = selection->profile;
    size_t count = run_matrix_key_count(&trend->matrix), stacks = profile_stack_count(profile);
    Cost *costs = selection_stack_costs(selection);
    FunctionKey *keys = memory_alloc(stacks, sizeof *keys);
    uint32_t *depths = memory_alloc(stacks, sizeof *depths);
    for (StackId stack = 0; stack < stacks; stack++) {
        StackId above = profile_caller(profile, stack);
        keys[stack] = trend->keys[profile_function_at(profile, stack)];
        depths[stack] = above == NONE ? 1 : depths[above] + 1;
        costs[stack].total *= times_depth ? depths[stack] : 1;
    }
    double *sums = memory_zeroed(count, sizeof *sums);
    sum_outermost(trend->study, keys, costs, sums, count);
    memory_free(depths);
    memory_free(keys);
    memory_free(costs);
    return sums;
}

/* By FunctionKey. The caller frees it with memory_free. */
static Position *list_positions(const Trend *trend, const double *totals)
{
    const Selection *selection = &trend->study->view.selection;
    double *depths = sum_by_key(trend, selection, true);
    Cost *stacks = selection_stack_costs(selection), *costs = selection_function_costs(selection, stacks);
    Position *positions = memory_nones(run_matrix_key_count(&trend->matrix), sizeof *positions);
    for (FunctionId function = 0; function < selection->profile->functions.count; function++) {
        FunctionKey key = trend->keys[function];
        FunctionId known = positions[key].function;
        if (costs[function].total > (known == NONE ? 0 : costs[known].total))
            positions[key] = (Position){function, depths[key] / totals[key]};
    }
    memory_free(costs);
    memory_free(stacks);
    memory_free(depths);
    return positions;
}

static bool test_row(const TrendFacts *facts, const double *costs, double *shares, Grower *grower)
{
    for (size_t run = 0; run < facts->count; run++)
        shares[run] = costs[run] * facts->factors[run];
    grower->analyzer = NULL;
    for (const TrendAnalyzer *const *analyzer = TREND_ANALYZERS; *analyzer; analyzer++) {
        Growth growth = {0};
        if ((*analyzer)->applies(facts) && (*analyzer)->grows(facts, costs, shares, &growth) &&
            (!grower->analyzer || growth.misfit < grower->growth.misfit)) {
            grower->analyzer = *analyzer;
            grower->growth = growth;
            grower->costs = costs;
        }
    }
    return grower->analyzer != NULL;
}

/* Own cost also grows when a callee is inlined into it. Then the total does not. */
static bool total_grows_too(const TrendFacts *facts, const double *own, const double *total)
{
    size_t third = (facts->count + 1) / 3;
    double own_rise = 0, total_rise = 0;
    for (size_t early = 0, late = facts->count - 1; early < third; early++, late--) {
        own_rise += own[late] * facts->factors[late] - own[early] * facts->factors[early];
        total_rise += total[late] * facts->factors[late] - total[early] * facts->factors[early];
    }
    return total_rise >= SAME_COST * own_rise;
}

static bool is_everything(const TrendFacts *facts, const double *total)
{
    for (size_t run = 0; run < facts->count; run++)
        if (total[run] < NEARLY_EVERYTHING * facts->matrix->runs.items[run].total)
            return false;
    return true;
}

/* The runtime's own functions, such as the collector, only ever grow with something else. */
static void list_growers(const Trend *trend, const TrendFacts *facts, const Position *positions, Growers *growers)
{
    const RunMatrix *matrix = facts->matrix;
    const Labels *labels = &trend->study->labels;
    double *shares = memory_alloc(facts->count, sizeof *shares);
    for (FunctionKey key = 0; key < run_matrix_key_count(matrix); key++) {
        FunctionId function = positions[key].function;
        if (function == NONE || labels->functions[function].origin == ORIGIN_RUNTIME ||
            labels_behaviour(labels, function)->unresolved)
            continue;
        const double *own = run_matrix_own(matrix, key), *total = run_matrix_total(matrix, key);
        bool is_ours = matrix->is_first_party[key];
        /* Of a library's functions, the one that was called says the most. */
        Grower grower = {.function = function, .depth = is_ours ? positions[key].depth : -positions[key].depth};
        grower.preference = !is_ours ? PREFER_LIBRARY : is_everything(facts, total) ? PREFER_PROGRAM : PREFER_PART;
        if (test_row(facts, total, shares, &grower))
            VECTOR_PUSH(growers, grower);
        grower.is_own = true;
        grower.preference = PREFER_PART;
        if (is_ours && own[facts->count - 1] > 0 && test_row(facts, own, shares, &grower) &&
            total_grows_too(facts, own, total))
            VECTOR_PUSH(growers, grower);
    }
    memory_free(shares);
}

/* Of the most preferred, the deepest that holds most of the largest excess; of equals, the later, which is its own
 * cost. */
static Grower choose(const Growers *growers)
{
    const Grower *end = growers->items + growers->count, *largest = growers->items;
    for (const Grower *grower = growers->items; grower < end; grower++)
        if (grower->preference != largest->preference ? grower->preference > largest->preference
                                                      : grower->growth.excess > largest->growth.excess)
            largest = grower;
    const Grower *best = largest;

    for (const Grower *grower = growers->items; grower < end; grower++)
        if (grower->preference == largest->preference &&
            grower->growth.excess >= MOST_OF_THE_EXCESS * largest->growth.excess && grower->depth >= best->depth)
            best = grower;
    return *best;
}

/* Drops the chosen one, and those that are mostly within it or hold most of it. `totals` are by FunctionKey. */
static void drop_overlapping(const Trend *trend, const double *totals, const Grower *chosen, Growers *growers)
{
    const Selection *all = &trend->study->view.selection;
    SampleSet samples = grower_samples(trend, chosen);
    Selection part = *all;
    part.weights = memory_zeroed(all->metric->samples.count, sizeof *part.weights);
    for (size_t i = 0; i < samples.ids.count; i++)
        part.weights[samples.ids.items[i]] = all->weights[samples.ids.items[i]];
    double *shared = sum_by_key(trend, &part, false);
    size_t kept = 0;
    for (size_t i = 0; i < growers->count; i++) {
        FunctionKey key = trend->keys[growers->items[i].function];
        if (shared[key] < SAME_COST * fmin(samples.cost, totals[key]))
            growers->items[kept++] = growers->items[i];
    }
    growers->count = kept;
    memory_free(shared);
    memory_free(part.weights);
    sample_set_release(&samples);
}

static int compare_findings(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    return a->cost.share != b->cost.share ? compare_numbers(b->cost.share, a->cost.share)
                                          : strcmp(buffer_text(&a->id), buffer_text(&b->id));
}

void growths_find(Trend *trend, const TrendFacts *facts)
{
    Growers growers = {0};
    double *totals = sum_by_key(trend, &trend->study->view.selection, false);
    Position *positions = list_positions(trend, totals);
    list_growers(trend, facts, positions, &growers);
    for (int found = 0; growers.count > 0 && found < MOST_FINDINGS; found++) {
        Grower chosen = choose(&growers);
        growth_findings_add(trend, facts, &chosen);
        drop_overlapping(trend, totals, &chosen, &growers);
    }
    VECTOR_SORT(&trend->findings, compare_findings);
    VECTOR_RELEASE(&growers);
    memory_free(positions);
    memory_free(totals);
}
