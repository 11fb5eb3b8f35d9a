#include "analysis/source/passage.h"

#include <math.h>

#include "base/prose.h"

/* A line is marked from this much of what the costliest one has. */
static const double NOTABLE_LINE = 0.2;
/* A smaller share beside a line is noise. */
static const double LEAST_STATED_SHARE = 0.01;

/* On real bugs, seven lines around the two hottest and three around each call held the fix three times in four. */
enum {
    MOST_MARKED = 4,
    MOST_WIDENED = 2,
    NEAR_LINES = 2,
    CALL_LINES = 3,
    WIDE_LINES = 7,
    SHORT_FUNCTION = 24, /* is quoted whole before a long one is widened */
    LONG_FUNCTION = 70,
    MOST_CALL_LINES = 3, /* that mention one callee */
    LONGEST_LINE = 140
};

static void add_costly(Passage *passage, uint32_t line, double share, double weight)
{
    for (size_t i = 0; i < passage->costly.count; i++) {
        if (passage->costly.items[i].line == line) {
            passage->costly.items[i].share += share;
            passage->costly.items[i].weight += weight;
            return;
        }
    }
    VECTOR_PUSH(&passage->costly, (CostlyLine){line, share, weight});
}

static void place_by_callee(Passage *passage, const Spot *spot)
{
    uint32_t lines[MOST_CALL_LINES], line = 0;
    size_t count = 0;
    while (count < MOST_CALL_LINES && (line = definition_next_call(&passage->definition, &spot->callee, line)) > 0)
        lines[count++] = line;
    for (size_t i = 0; i < count; i++)
        add_costly(passage, lines[i], count == 1 ? spot->share : 0, spot->share / (double)count);
}

static int compare_costly(const void *left, const void *right)
{
    const CostlyLine *a = left, *b = right;
    return a->weight != b->weight ? compare_numbers(b->weight, a->weight) : compare_numbers(a->line, b->line);
}

/* NULL if there is none. */
static const Location *costliest_callee(const Spots *spots, bool is_first_party)
{
    for (size_t i = 0; i < spots->count; i++) {
        const Location *callee = &spots->items[i].callee;
        if (callee->function != NONE && (callee->first_party || !is_first_party))
            return callee;
    }
    return NULL;
}

/* What a function calls tells it from its namesakes. A library's function often has another name in the source, or was
 * called by a helper that left no frame, so one of the user's own gets a second try. */
static DefinitionResult find_by_callees(Definition *definition, Checkout *checkout, const Location *function,
                                        const Spots *spots)
{
    const Location *callee = costliest_callee(spots, false), *own_callee = costliest_callee(spots, true);
    DefinitionResult result = definition_find(definition, checkout, function, callee);
    if (result != DEFINITION_ABSENT || !own_callee || own_callee == callee)
        return result;
    buffer_release(&definition->path);
    return definition_find(definition, checkout, function, own_callee);
}

DefinitionResult passage_init(Passage *passage, Checkout *checkout, const Location *function, const Spots *spots)
{
    *passage = (Passage){.packs = function->packs};
    DefinitionResult result = find_by_callees(&passage->definition, checkout, function, spots);
    for (size_t i = 0; result == DEFINITION_FOUND && i < spots->count; i++) {
        const Spot *spot = &spots->items[i];
        bool calls = spot->callee.function != NONE;
        /* Some profilers put the function's first line on every frame that is not the leaf. */
        bool is_placed = definition_has_line(&passage->definition, spot->line) &&
                         !(calls && spot->line == function->start_line && passage->definition.last > spot->line);
        if (is_placed)
            add_costly(passage, spot->line, spot->share, spot->share);
        else if (calls)
            place_by_callee(passage, spot);
        else
            passage->unplaced += spot->share;
    }
    /* Some formats give a function one line, and do not say that it is the one that was running. */
    bool is_within = definition_has_line(&passage->definition, function->line);
    if (passage->costly.count == 0 && is_within && function->line > passage->definition.first)
        add_costly(passage, function->line, 0, 1);
    VECTOR_SORT(&passage->costly, compare_costly);
    return result;
}

void passage_release(Passage *passage)
{
    buffer_release(&passage->definition.path);
    VECTOR_RELEASE(&passage->costly);
}

/* The line itself or the nearest around it that opens a loop; or 0. */
static uint32_t find_loop(const Passage *passage, uint32_t line)
{
    const Definition *definition = &passage->definition;
    while (line > 0 && !source_is_loop(passage->packs, source_line(definition->text, line)))
        line = source_enclosing_line(definition->text, line, definition->first);
    return line;
}

bool passage_is_in_loop(const Passage *passage, uint32_t line)
{
    return find_loop(passage, line) > 0;
}

/* The depth of each line of the function; DEPTH_NONE for those that are left out. */
typedef struct {
    const Definition *definition;
    QuoteDepth *depths;
} Plan;

static void include(Plan *plan, uint32_t line, uint32_t around, QuoteDepth depth)
{
    uint32_t first = line > plan->definition->first + around ? line - around : plan->definition->first;
    for (uint32_t number = first; number <= line + around && number <= plan->definition->last; number++) {
        QuoteDepth *slot = &plan->depths[number - plan->definition->first];
        *slot = *slot == DEPTH_NONE || depth < *slot ? depth : *slot;
    }
}

static void include_loops_around(Plan *plan, const Passage *passage, uint32_t line)
{
    const Definition *definition = plan->definition;
    for (uint32_t loop; line > 0 && (loop = find_loop(passage, line)) > 0;) {
        include(plan, loop, 0, DEPTH_ESSENTIAL);
        line = source_enclosing_line(definition->text, loop, definition->first);
    }
}

/* With no line known to be costly, the loops are the best guess. A caller's own cost is not in question, so it gets
 * only its first. */
static void include_loops(Plan *plan, const Passage *passage, size_t most)
{
    size_t count = 0;
    for (uint32_t line = plan->definition->first; line <= plan->definition->last && count < most; line++) {
        if (source_is_loop(passage->packs, source_line(plan->definition->text, line))) {
            include(plan, line, 0, DEPTH_ESSENTIAL);
            include(plan, line + 1, NEAR_LINES, DEPTH_NEAR);
            include(plan, line + CALL_LINES, WIDE_LINES, DEPTH_WIDE);
            count++;
        }
    }
    if (count == 0)
        include(plan, plan->definition->first, 2 * WIDE_LINES, DEPTH_WIDE);
}

static size_t count_marked(const Passage *passage)
{
    size_t count = 0;
    while (count < passage->costly.count && count < MOST_MARKED &&
           passage->costly.items[count].weight >=
               NOTABLE_LINE * fmax(passage->costly.items[0].weight, passage->unplaced))
        count++;
    return count;
}

bool passage_marks(const Passage *passage, uint32_t line)
{
    for (size_t i = 0, marked = count_marked(passage); i < marked; i++)
        if (passage->costly.items[i].line == line)
            return true;
    return false;
}

static bool is_callers(QuoteRole role)
{
    return role == QUOTE_OF_CALLER || role == QUOTE_OF_ONE_CALLER;
}

static void plan_lines(Plan *plan, const Passage *passage, QuoteRole role)
{
    const Definition *definition = plan->definition;
    uint32_t length = definition->last - definition->first + 1;
    if (definition->has_header)
        include(plan, definition->first, 0, DEPTH_ESSENTIAL);
    for (size_t i = 0, marked = count_marked(passage); i < marked; i++) {
        uint32_t line = passage->costly.items[i].line;
        include(plan, line, 0, DEPTH_ESSENTIAL);
        include_loops_around(plan, passage, line);
        if (!is_callers(role))
            include(plan, line, NEAR_LINES, DEPTH_NEAR);
        if (i < MOST_WIDENED)
            include(plan, line, role == QUOTE_OF_BLAME ? WIDE_LINES : CALL_LINES, DEPTH_WIDE);
    }
    if (passage->costly.count == 0 || passage->unplaced > passage->costly.items[0].weight)
        include_loops(plan, passage, is_callers(role) ? 1 : MOST_MARKED);
    if (definition->has_header && length <= (role == QUOTE_OF_BLAME ? LONG_FUNCTION : SHORT_FUNCTION))
        include(plan, definition->first, length,
                role == QUOTE_OF_BLAME && length <= SHORT_FUNCTION ? DEPTH_WIDE : DEPTH_ALL);
}

/* A tab becomes two spaces: the page is paid for by the byte. */
static void add_text(Buffer *text, Slice line, size_t common_indentation)
{
    Buffer spaced = {0};
    size_t dropped = 0;
    while (dropped < line.size && is_blank(line.data[dropped]) &&
           source_indentation(slice_head(line, dropped + 1)) <= common_indentation)
        dropped++;
    line = slice_from(line, dropped);
    while (slice_cut_prefix(&line, "\t"))
        buffer_add_text(&spaced, "  ");
    buffer_add(&spaced, line);
    text_add_clean(text, buffer_slice(&spaced), LONGEST_LINE);
    buffer_release(&spaced);
}

static void mark_costly(Excerpt *excerpt, const Passage *passage)
{
    size_t marked = count_marked(passage);
    for (size_t i = 0; i < excerpt->lines.count; i++) {
        QuotedLine *line = &excerpt->lines.items[i];
        for (size_t j = 0; j < passage->costly.count; j++) {
            if (passage->costly.items[j].line != line->number)
                continue;
            line->is_marked = j < marked;
            if (!is_callers(excerpt->role) && passage->costly.items[j].share >= LEAST_STATED_SHARE)
                line->share = passage->costly.items[j].share;
        }
    }
}

Excerpt passage_quote(const Passage *passage, QuoteRole role, QuoteDepth least_depth)
{
    const Definition *definition = &passage->definition;
    Excerpt excerpt = {.role = role, .line = passage->costly.count ? passage->costly.items[0].line : definition->first};
    buffer_add(&excerpt.path, buffer_slice(&definition->path));
    Plan plan = {definition, memory_zeroed(definition->last - definition->first + 1, sizeof(QuoteDepth))};
    plan_lines(&plan, passage, role);
    size_t common = SIZE_MAX;
    for (uint32_t number = definition->first; number <= definition->last; number++) {
        QuoteDepth depth = plan.depths[number - definition->first];
        Slice line = source_line(definition->text, number);
        if (depth == DEPTH_NONE)
            continue;
        VECTOR_PUSH(&excerpt.lines, (QuotedLine){.number = number, .depth = depth > least_depth ? depth : least_depth});
        if (line.size > 0 && source_indentation(line) < common)
            common = source_indentation(line);
    }
    for (size_t i = 0; i < excerpt.lines.count; i++)
        add_text(&excerpt.lines.items[i].text, source_line(definition->text, excerpt.lines.items[i].number), common);
    mark_costly(&excerpt, passage);
    memory_free(plan.depths);
    return excerpt;
}
