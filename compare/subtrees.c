#include "compare/subtrees.h"

#include <math.h>

/* Each subtree that is looked into walks every run again. The first few hold nearly all of any rise. */
enum { MOST_SUBTREES = 4, MOST_INSPECTED = 24 };

/* Sums of the same samples in another order differ by less. */
static const double ROUNDING = 1e-9;

typedef struct {
    FunctionKey function;
    uint32_t order; /* callees come after their callers */
    Rise rise;
} Subtree;

typedef VECTOR(Subtree) Subtrees;

static int compare_subtrees(const void *left, const void *right)
{
    const Subtree *a = left, *b = right;
    return a->rise.size != b->rise.size ? compare_numbers(b->rise.size, a->rise.size)
                                        : compare_numbers(a->order, b->order);
}

/* Largest rise first. */
static void list_significant(const SubtreeSearch *search, const CostTable *inclusive, Subtrees *subtrees)
{
    const ScaledRuns *scaled = search->unreported->scaled;
    subtrees->count = 0;
    for (uint32_t number = 0; number < inclusive->keys.keys.count; number++) {
        FunctionKey function = (FunctionKey)inclusive->keys.keys.items[number];
        if (function == NONE)
            continue;
        Rise rise = scaled_runs_rise(scaled, cost_table_row(inclusive, number), search->to, search->moved_in[function]);
        if (rise_is_significant(scaled, rise))
            VECTOR_PUSH(subtrees, (Subtree){function, number, rise});
    }
    VECTOR_SORT(subtrees, compare_subtrees);
}

/* The narrowest that holds most of the largest rise; of equals, the deepest. */
static Subtree narrowest(const Subtrees *subtrees)
{
    Subtree best = subtrees->items[0];
    for (size_t i = 1; i < subtrees->count; i++) {
        const Subtree *other = &subtrees->items[i];
        double excess = (other->rise.from + other->rise.to) / (best.rise.from + best.rise.to) - 1;
        bool is_narrower = fabs(excess) > ROUNDING ? excess < 0 : other->order > best.order;
        if (is_narrower && other->rise.size >= MOST_OF_A_RISE * subtrees->items[0].rise.size)
            best = *other;
    }
    return best;
}

/* Whether no owner explains the rise, and, leaving out the one that rose most, the owners of over half of the cost
 * grew at least half as steeply as the whole. Two separate regressions under one caller do not. */
static bool rose_together(const SubtreeSearch *search, const CostTable *own, Rise whole)
{
    double growth = sqrt(whole.to / whole.from), grown = 0, all = 0;
    Rise largest = {0};
    for (uint32_t number = 0; number < own->keys.keys.count; number++) {
        Rise rise = scaled_runs_rise(search->unreported->scaled, cost_table_row(own, number), search->to, 0);
        if (rise.size > largest.size) {
            Rise smaller = largest;
            largest = rise;
            rise = smaller;
        }
        all += rise.from;
        grown += rise.to >= growth * rise.from ? rise.from : 0;
    }
    return largest.size < MOST_OF_A_RISE * whole.size && 2 * grown > all;
}

static void report(const SubtreeSearch *search, Subtree subtree, ChangeList *changes)
{
    VECTOR_PUSH(changes, (Change){CHANGE_BENEATH, subtree.function, NONE, NONE, subtree.rise, .is_sampled = true});
    unreported_remove_beneath(search->unreported, subtree.function);
}

/* Then it has been inspected as a whole already, and reporting this part would hide the rest of its rise. */
static bool rose_more_elsewhere(const Subtrees *all, Subtree part)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].function == part.function)
            return part.rise.size < MOST_OF_A_RISE * all->items[i].rise.size;
    return false;
}

static bool find_common_caller(const SubtreeSearch *search, ChangeList *changes)
{
    CostTables tables = {0};
    Subtrees all = {0}, within = {0};
    cost_tables_fill(&tables, WANT_INCLUSIVE, search->unreported, NONE);
    list_significant(search, &tables.inclusive, &all);
    Subtree found = {.function = NONE};
    for (size_t i = 0; i < all.count && i < MOST_INSPECTED && found.function == NONE; i++) {
        cost_tables_fill(&tables, WANT_OWN | WANT_INCLUSIVE, search->unreported, all.items[i].function);
        if (!rose_together(search, &tables.own, all.items[i].rise))
            continue;
        list_significant(search, &tables.inclusive, &within);
        Subtree narrow = within.count > 0 ? narrowest(&within) : all.items[i];
        if (!rose_more_elsewhere(&all, narrow))
            found = narrow;
    }
    if (found.function != NONE)
        report(search, found, changes);
    VECTOR_RELEASE(&within);
    VECTOR_RELEASE(&all);
    cost_tables_release(&tables);
    return found.function != NONE;
}

void subtrees_find_common_callers(const SubtreeSearch *search, ChangeList *changes)
{
    for (int found = 0; found < MOST_SUBTREES; found++)
        if (!find_common_caller(search, changes))
            break;
}

static void test_total(const SubtreeSearch *search, const CostTable *inclusive, ChangeList *changes)
{
    const ScaledRuns *scaled = search->unreported->scaled;
    uint32_t total = key_table_find(&inclusive->keys, NONE);
    if (!scaled->total_is_steady || total == NONE)
        return;
    Rise rise = scaled_runs_total_rise(scaled, cost_table_row(inclusive, total), search->to);
    if (rise_is_significant(scaled, rise))
        VECTOR_PUSH(changes, (Change){CHANGE_IN_TOTAL, UNKNOWN_ROOT, NONE, NONE, rise, .is_sampled = true});
}

void subtrees_find_rest(const SubtreeSearch *search, ChangeList *changes)
{
    CostTables tables = {0};
    Subtrees subtrees = {0};
    for (int found = 0; found < MOST_SUBTREES; found++) {
        cost_tables_fill(&tables, WANT_INCLUSIVE, search->unreported, NONE);
        list_significant(search, &tables.inclusive, &subtrees);
        if (subtrees.count == 0) {
            test_total(search, &tables.inclusive, changes);
            break;
        }
        report(search, narrowest(&subtrees), changes);
    }
    VECTOR_RELEASE(&subtrees);
    cost_tables_release(&tables);
}
