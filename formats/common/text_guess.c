#include "formats/common/text_guess.h"

#include <math.h>

enum {
    LONGEST_JAVA_NAME = 2048,  /* longer names are not searched, since one may stand in any number of stacks */
    LONGEST_PROCESS_NAME = 15, /* Linux cuts it there */
    /* The clock period at perf's highest rate. A smaller common divisor may be chance, or round sample counts. */
    LEAST_PERIOD = 10000,
    /* At 100 Hz, a quarter of an hour in every distinct stack: such numbers are cycles, bytes or time. */
    HUGE_MEAN_WEIGHT = 100000
};

/* Some stacks of an allocation profile end in a failed walk instead of a class. */
static const double LEAST_CLASS_SHARE = 0.9;
/* Without frame pointers most stacks start with `[unknown]`; a function rarely has that many callees unnamed. */
static const double LEAST_UNKNOWN_SHARE = 0.25;
static const double LARGEST_EXACT_INTEGER = 0x1p53;

/* --- Roots. --- */

/* Where threads start, in user code or the kernel. Nothing calls these but one another. */
static bool is_entry_point(Slice text)
{
    static const char *const NAMES[] = {"_start",
                                        "start_thread",
                                        "clone",
                                        "clone3",
                                        "__clone",
                                        "__clone3",
                                        "__GI___clone",
                                        "__GI___clone3",
                                        "thread_start",
                                        "_pthread_start",
                                        "_dl_start_user",
                                        "__start_thread",
                                        "ret_from_fork",
                                        "ret_from_fork_asm",
                                        "start_secondary",
                                        "x86_64_start_kernel",
                                        "common_startup_64",
                                        "runtime.goexit",
                                        "runtime.goexit.abi0"};
    slice_cut_suffix(&text, "_[k]");
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (slice_is(text, NAMES[i]))
            return true;
    return slice_starts(text, "__libc_start_") || slice_starts(text, "secondary_startup_") ||
           slice_starts(text, "entry_SYSCALL_");
}

Slice text_guess_process_name(Slice root)
{
    size_t dash = slice_find_last_byte(root, '-');
    if (dash == NOT_FOUND || dash == 0)
        return root;
    Slice ids = slice_from(root, dash + 1), pid = slice_take_until(&ids, '/');
    uint64_t number;
    /* `worker-3` is a name: ids that low belong to the kernel's own threads. */
    bool is_id =
        slice_is(pid, "?") || (slice_to_unsigned(pid, &number) && (ids.size > 0 || number == 0 || number > 99));
    return is_id ? slice_head(root, dash) : root;
}

static bool could_be_process(Slice root)
{
    Slice name = text_guess_process_name(root);
    /* Some kernel threads have longer names, with a slash: `kworker/u16:3-events_unbound`. */
    return (name.size <= LONGEST_PROCESS_NAME || slice_starts(name, "kworker/")) && !is_entry_point(name) &&
           !slice_is(name, "[unknown]") && !slice_contains(name, "tid=") && !slice_starts(name, "thread (");
}

static bool roots_are_processes(const TextTree *tree)
{
    const TrieNode *nodes = tree->paths.nodes.items;
    bool has_entry_point = false, has_main = false;
    bool *under_unknown = memory_zeroed(tree->paths.nodes.count + 1, sizeof *under_unknown);
    bool possible = true;
    for (uint32_t node = 0; possible && node < tree->paths.nodes.count; node++) {
        uint32_t parent = nodes[node].parent;
        if (parent == NONE) {
            possible = could_be_process(text_tree_text(tree, node));
            has_main |= slice_is(text_tree_text(tree, node), "main");
        } else if (nodes[parent].parent == NONE) {
            has_entry_point |= is_entry_point(text_tree_text(tree, node));
            under_unknown[node] = slice_is(text_tree_text(tree, node), "[unknown]");
        } else {
            under_unknown[node] = under_unknown[parent];
        }
    }
    double total = 0, unknown = 0;
    for (size_t i = 0; i < tree->stacks.count; i++) {
        TextStack stack = tree->stacks.items[i];
        total += stack.weight;
        unknown += stack.node != NONE && under_unknown[stack.node] ? stack.weight : 0;
    }
    memory_free(under_unknown);
    return possible && (has_entry_point || (!has_main && unknown > LEAST_UNKNOWN_SHARE * total));
}

/* --- Leaves. --- */

/* `java.lang.String_[i]`, `byte[]_[k]`, or `java.lang.String` under `java/lang/Integer.toString` */
bool text_guess_is_class(const TextTree *tree, uint32_t node)
{
    if (node == NONE || tree->paths.nodes.items[node].parent == NONE)
        return false;
    Slice name = text_tree_text(tree, node), caller = text_tree_text(tree, tree->paths.nodes.items[node].parent);
    if (name.size > LONGEST_JAVA_NAME || caller.size > LONGEST_JAVA_NAME)
        return false;
    bool is_marked = slice_cut_suffix(&name, "_[i]") || slice_cut_suffix(&name, "_[k]");
    if (slice_find_byte(name, ':') != NOT_FOUND || slice_find_byte(name, ' ') != NOT_FOUND ||
        slice_find_byte(caller, '.') == NOT_FOUND)
        return false;
    if (slice_ends(name, "[]"))
        return !slice_ends(name, "operator[]");
    size_t dot = slice_find_last_byte(name, '.');
    Slice simple = slice_from(name, dot == NOT_FOUND ? 0 : dot + 1);
    if (simple.size == 0 || slice_find_byte(name, '/') != NOT_FOUND)
        return is_marked && slice_contains(name, "$$Lambda") && slice_starts(slice_base_name(name), "0x");
    bool is_capital = simple.data[0] >= 'A' && simple.data[0] <= 'Z';
    is_marked |= tree->has_kind;
    return is_marked ? is_capital || slice_starts(simple, "0x")
                     : is_capital && slice_starts(name, "java.") && slice_find_byte(caller, '/') != NOT_FOUND;
}

/* Nobody waits for the monitor of an array or a string, and only allocations happen outside a TLAB (`_[k]`). */
static bool is_surely_allocated(Slice class_name)
{
    return slice_contains(class_name, "[]") || slice_ends(class_name, "_[k]") ||
           slice_starts(class_name, "java.lang.String");
}

typedef struct {
    double total;
    bool are_classes, has_allocation;
} Leaves;

static Leaves weigh_leaves(const TextTree *tree)
{
    Leaves leaves = {0};
    for (size_t i = 0; i < tree->stacks.count; i++)
        leaves.total += tree->stacks.items[i].weight;
    double in_others = 0, most_in_others = (1 - LEAST_CLASS_SHARE) * leaves.total;
    for (size_t i = 0; i < tree->stacks.count && in_others < most_in_others; i++) {
        TextStack stack = tree->stacks.items[i];
        if (text_guess_is_class(tree, stack.node))
            leaves.has_allocation |= is_surely_allocated(text_tree_text(tree, stack.node));
        else
            in_others += stack.weight;
    }
    leaves.are_classes = in_others < most_in_others;
    return leaves;
}

/* --- Weights. --- */

/* 0 unless every weight is a whole number. */
static double common_divisor(const TextTree *tree)
{
    uint64_t divisor = 0;
    for (size_t i = 0; i < tree->stacks.count; i++) {
        double weight = tree->stacks.items[i].weight;
        if (!(weight >= 0 && weight <= LARGEST_EXACT_INTEGER) || weight != floor(weight))
            return 0;
        for (uint64_t other = (uint64_t)weight; other > 0 && divisor != 1;) {
            uint64_t remainder = divisor % other;
            divisor = other;
            other = remainder;
        }
    }
    return (double)divisor;
}

static void guess_counts(const TextTree *tree, double total, TextGuess *guess)
{
    double divisor = common_divisor(tree);
    /* A time in whole milliseconds has a large divisor too, which is no period. */
    if (divisor >= LEAST_PERIOD && tree->stacks.count > 1 && tree->unit != UNIT_NANOSECONDS) {
        guess->type.counts = COUNTS_ESTIMATED;
        guess->period = divisor;
    } else if (divisor > 0 && tree->unit == UNIT_COUNT && total < HUGE_MEAN_WEIGHT * (double)tree->stacks.count) {
        guess->type.counts = COUNTS_EXACT;
        guess->period = 1;
    }
}

static const char *metric_name(MetricType type)
{
    if (type.counts == COUNTS_EXACT)
        return "samples";
    if (type.kind == KIND_ALLOC)
        return "allocations";
    return type.kind == KIND_CPU && type.kind_guessed ? "weight" : metric_kind_name(type.kind);
}

TextGuess text_guess(const TextTree *tree)
{
    Leaves leaves = weigh_leaves(tree);
    TextGuess guess = {.type = {.unit = tree->unit, .kind = KIND_CPU, .kind_guessed = !tree->has_kind},
                       .roots_are_processes = roots_are_processes(tree),
                       .leaves_are_classes = leaves.are_classes};
    guess_counts(tree, leaves.total, &guess);
    if (tree->has_kind) {
        guess.type.kind = tree->kind;
        guess.leaves_are_classes = tree->kind == KIND_ALLOC || tree->kind == KIND_LOCK;
    } else if (tree->unit == UNIT_BYTES) {
        guess.type.kind = KIND_ALLOC;
    } else if (guess.leaves_are_classes) {
        /* Allocations are sampled at an interval; waits for a lock have no common divisor. */
        guess.type.kind = leaves.has_allocation || guess.type.counts == COUNTS_ESTIMATED ? KIND_ALLOC : KIND_LOCK;
    }
    guess.metric_name = metric_name(guess.type);
    return guess;
}
