#include "compare/changes.h"

#include <math.h>

#include "compare/counts.h"
#include "compare/measured_change.h"
#include "compare/subtrees.h"

/* A rise this many standard errors high is worth more runs. */
static const double BORDERLINE_Z = 2.5;

/* What is known of one owner, beside its row. */
typedef struct {
    double vanished;     /* the cost of calls that it no longer makes: a renamed one is back as a new call */
    double moved_in;     /* cost that only crossed its edge, as inlining began or ceased */
    uint32_t worst_call; /* the row of the call that rose most surely; NONE if none rose */
    Rise worst_rise;
    uint32_t worst_edge; /* the row of the caller that brings the most of its rise; or NONE */
} OwnerFacts;

typedef struct {
    const ScaledRuns *scaled;
    Changes *changes;
    SideId from, to;
    Unreported unreported;
    CostTables tables;   /* of what is unreported */
    OwnerFacts *owners;  /* by the row in `tables.own` */
    CostTable inclusive; /* of everything, reported or not */
} Search;

static Rise rise_at(const Search *search, const CostTable *table, uint32_t number, double moved)
{
    return number == NONE ? (Rise){0}
                          : scaled_runs_rise(search->scaled, cost_table_row(table, number), search->to, moved);
}

static OwnerFacts *facts_for(const Search *search, const CostTable *table, uint32_t number)
{
    return &search->owners[key_table_find(&search->tables.own.keys, table->keys.keys.items[number] >> 32)];
}

/* A compiler may inline a function at nearly all of its calls, or stop doing so, while both sides still show it. Its
 * cost then leaves one end of an edge and turns up at the other. */
static void follow_edges(Search *search)
{
    for (uint32_t number = 0; number < search->tables.edges.keys.keys.count; number++) {
        Rise edge = rise_at(search, &search->tables.edges, number, 0);
        OwnerFacts *callee = facts_for(search, &search->tables.edges, number);
        if (edge.size > rise_at(search, &search->tables.edges, callee->worst_edge, 0).size)
            callee->worst_edge = number;
        uint32_t caller =
            key_table_find(&search->tables.own.keys, (uint32_t)search->tables.edges.keys.keys.items[number]);
        if (caller == NONE)
            continue;
        if (-edge.size >= MOST_OF_A_RISE * edge.from)
            search->owners[caller].moved_in -= edge.size;
        else if (edge.size >= MOST_OF_A_RISE * edge.to &&
                 -rise_at(search, &search->tables.own, caller, 0).size >= MOST_OF_A_RISE * edge.size)
            callee->moved_in += edge.size;
    }
}

/* Another version of a runtime, or another profiler, may start the same stacks from other roots. */
static void follow_roots(Search *search)
{
    double moved = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t number = 0; number < search->tables.own.keys.keys.count; number++) {
            if (!owner_is_root((uint32_t)search->tables.own.keys.keys.items[number]))
                continue;
            Rise rise = rise_at(search, &search->tables.own, number, 0);
            if (pass > 0)
                search->owners[number].moved_in = moved;
            else if (-rise.size >= MOST_OF_A_RISE * rise.from)
                moved -= rise.size;
        }
    }
}

static void weigh_calls(Search *search)
{
    for (uint32_t number = 0; number < search->tables.calls.keys.keys.count; number++) {
        const double *row = cost_table_row(&search->tables.calls, number);
        if (scaled_runs_mean(search->scaled, row, search->to) == 0)
            facts_for(search, &search->tables.calls, number)->vanished +=
                scaled_runs_mean(search->scaled, row, search->from);
    }
    for (uint32_t number = 0; number < search->tables.calls.keys.keys.count; number++) {
        OwnerFacts *facts = facts_for(search, &search->tables.calls, number);
        Rise rise = rise_at(search, &search->tables.calls, number, facts->vanished + facts->moved_in);
        if (rise.size >= search->scaled->threshold && (facts->worst_call == NONE || rise.z > facts->worst_rise.z)) {
            facts->worst_call = number;
            facts->worst_rise = rise;
        }
    }
}

static void study_owners(Search *search)
{
    cost_tables_fill(&search->tables, WANT_ALL, &search->unreported, NONE);
    size_t count = search->tables.own.keys.keys.count;
    search->owners = memory_resize(search->owners, count, sizeof *search->owners);
    for (size_t number = 0; number < count; number++)
        search->owners[number] = (OwnerFacts){.worst_call = NONE, .worst_edge = NONE};
    follow_edges(search);
    follow_roots(search);
    weigh_calls(search);
}

/* A helper that got costlier because one of its lesser callers now calls it far more is not the code that changed. */
static FunctionKey busier_caller(const Search *search, const OwnerFacts *facts, Rise own)
{
    Rise edge = rise_at(search, &search->tables.edges, facts->worst_edge, 0);
    bool explains_it = facts->worst_edge != NONE && edge.size >= MOST_OF_A_RISE * own.size && edge.from < own.from / 2;
    return explains_it ? (FunctionKey)search->tables.edges.keys.keys.items[facts->worst_edge] : NONE;
}

static void test_owner(Search *search, uint32_t number)
{
    const OwnerFacts *facts = &search->owners[number];
    Changes *changes = search->changes;
    Change change = {.owner = (uint32_t)search->tables.own.keys.keys.items[number],
                     .rise = rise_at(search, &search->tables.own, number, facts->moved_in),
                     .is_sampled = true};
    if (change.owner == UNKNOWN_ROOT || change.rise.size < search->scaled->threshold)
        return;
    change.caller = busier_caller(search, facts, change.rise);
    if (facts->worst_call != NONE) {
        Rise call = facts->worst_rise;
        if (call.size >= MOST_OF_A_RISE * change.rise.size ||
            (call.z > change.rise.z && !rise_is_significant(search->scaled, change.rise))) {
            change.kind = CHANGE_IN_CALL;
            change.call_cost = call.to;
            change.call = (FunctionKey)search->tables.calls.keys.keys.items[facts->worst_call];
        }
        change.rise.z = fmax(change.rise.z, call.z);
        change.rise.plain_z = fmax(change.rise.plain_z, call.plain_z);
    }
    if (rise_is_significant(search->scaled, change.rise))
        VECTOR_PUSH(&changes->significant, change);
    else if (!owner_is_root(change.owner) && change.rise.plain_z > fmax(BORDERLINE_Z, changes->borderline.rise.plain_z))
        changes->borderline = change;
}

static bool is_same_place(const Change *sampled, const Change *counted)
{
    if (sampled->owner == counted->owner)
        return true;
    return counted->owner != UNKNOWN_ROOT && sampled->caller == counted->owner;
}

/* Counted calls join the rise that the samples show in the same place, or else stand alone. */
static void add_counted(Search *search)
{
    ChangeList counted = {0}, *significant = &search->changes->significant;
    counts_find_changes(search->scaled, search->to, &counted);
    for (size_t i = 0; i < counted.count; i++) {
        Change change = counted.items[i], *same = NULL;
        for (size_t j = 0; j < significant->count && !same; j++)
            if (is_same_place(&significant->items[j], &change))
                same = &significant->items[j];
        if (!same) {
            if (change.owner != UNKNOWN_ROOT)
                change.rise =
                    rise_at(search, &search->tables.own, key_table_find(&search->tables.own.keys, change.owner), 0);
            VECTOR_PUSH(significant, change);
        } else if (change.count.to - change.count.from > same->count.to - same->count.from) {
            buffer_release(&same->count.shape);
            same->count = change.count;
            same->is_counted = true;
        } else {
            buffer_release(&change.count.shape);
        }
        if (search->changes->borderline.owner == change.owner)
            search->changes->borderline = (Change){0};
    }
    VECTOR_RELEASE(&counted);
}

/* Whether work only moved about beneath the function, or was traded for more that was saved. Where the function is
 * nearly the whole program, its callees have little to do with each other, and only a clear saving counts. */
static bool is_no_costlier(const Search *search, FunctionKey function, double rise)
{
    uint32_t number = key_table_find(&search->inclusive.keys, function);
    if (function == NONE || number == NONE)
        return false;
    const double *row = cost_table_row(&search->inclusive, number);
    Rise whole = scaled_runs_rise(search->scaled, row, search->to, 0);
    if (!scaled_runs_is_everything(search->scaled, whole.from))
        return whole.size < fmin(search->scaled->threshold, (1 - MOST_OF_A_RISE) * rise);
    return search->to == SIDE_HEAD &&
           rise_is_significant(search->scaled, scaled_runs_rise(search->scaled, row, search->from, 0));
}

/* The caller that brings most of an owner's rise; or NONE. */
static FunctionKey main_caller(const Search *search, uint32_t owner, double rise)
{
    uint32_t number = key_table_find(&search->tables.own.keys, owner);
    uint32_t edge = number == NONE ? NONE : search->owners[number].worst_edge;
    if (edge == NONE || rise_at(search, &search->tables.edges, edge, 0).size < MOST_OF_A_RISE * rise)
        return NONE;
    return (FunctionKey)search->tables.edges.keys.keys.items[edge];
}

/* Sets aside each rise in an owner that falls beneath it, or beneath its caller, make up for. */
static void net_against_falls(Search *search)
{
    ChangeList *significant = &search->changes->significant;
    size_t kept = 0;
    for (size_t i = 0; i < significant->count; i++) {
        Change change = significant->items[i];
        double size = change.rise.size;
        if (change.kind != CHANGE_BENEATH && !owner_is_root(change.owner) &&
            (is_no_costlier(search, change.owner, size) ||
             is_no_costlier(search, main_caller(search, change.owner, size), size)))
            VECTOR_PUSH(&search->changes->offset, change);
        else
            significant->items[kept++] = change;
    }
    significant->count = kept;
}

static void flag_owners(const ChangeList *changes, bool *flags)
{
    for (size_t i = 0; i < changes->count; i++)
        if (!owner_is_root(changes->items[i].owner))
            flags[changes->items[i].owner] = true;
}

static void search_samples(Search *search)
{
    ChangeList *significant = &search->changes->significant;
    double *moved_in = memory_zeroed(run_matrix_key_count(search->scaled->matrix), sizeof *moved_in);
    for (uint32_t number = 0; number < search->tables.own.keys.keys.count; number++)
        if (!owner_is_root((uint32_t)search->tables.own.keys.keys.items[number]))
            moved_in[search->tables.own.keys.keys.items[number]] = search->owners[number].moved_in;
    SubtreeSearch subtrees = {&search->unreported, search->to, moved_in};
    subtrees_find_common_callers(&subtrees, significant);
    if (significant->count > 0)
        study_owners(search);

    for (uint32_t number = 0; number < search->tables.own.keys.keys.count; number++)
        test_owner(search, number);
    net_against_falls(search);
    add_counted(search);
    bool *is_reported = memory_zeroed(run_matrix_key_count(search->scaled->matrix), sizeof *is_reported);
    flag_owners(significant, is_reported);
    flag_owners(&search->changes->offset, is_reported);
    unreported_remove_owners(&search->unreported, is_reported);
    memory_free(is_reported);
    subtrees_find_rest(&subtrees, significant);
    memory_free(moved_in);
}

/* The verdict on the total is given, so the samples only say where its change lies. */
static void search_measured(Search *search, bool trust_samples)
{
    const ScaledRuns *scaled = search->scaled;
    ChangeList *significant = &search->changes->significant;
    bool rose = scaled->measured_differ && scaled->measured[search->to] > scaled->measured[search->from];
    CostTables tables = {0};
    if (rose && trust_samples) {
        cost_tables_fill(&tables, WANT_ALL, &search->unreported, NONE);
        search_samples(search);
    } else {
        add_counted(search);
    }
    if (rose && significant->count == 0)
        VECTOR_PUSH(significant, measured_change_explain(scaled, &tables, search->to));
    cost_tables_release(&tables);
}

void changes_init(Changes *changes, const ScaledRuns *scaled, SideId to, bool trust_samples)
{
    *changes = (Changes){.to = to};
    Search search = {.scaled = scaled, .changes = changes, .from = other_side(to), .to = to};
    unreported_init(&search.unreported, scaled);
    study_owners(&search);
    search.inclusive = search.tables.inclusive;
    search.tables.inclusive = (CostTable){0};
    if (scaled_runs_are_measured(scaled))
        search_measured(&search, trust_samples);
    else if (trust_samples)
        search_samples(&search);
    else
        add_counted(&search);
    memory_free(search.owners);
    cost_table_release(&search.inclusive);
    cost_tables_release(&search.tables);
    unreported_release(&search.unreported);
}

void changes_release(Changes *changes)
{
    for (size_t i = 0; i < changes->significant.count; i++)
        buffer_release(&changes->significant.items[i].count.shape);
    VECTOR_RELEASE(&changes->significant);
    VECTOR_RELEASE(&changes->offset);
}
