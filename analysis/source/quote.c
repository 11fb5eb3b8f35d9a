#include "analysis/source/quote.h"

#include "analysis/source/line_causes.h"

enum { MOST_QUOTED_CALLERS = 3 };

/* A name alone, such as `parse`, may be any program's. So a checkout that nobody named must have a caller's call too.
 */
static bool is_sure(const Checkout *checkout, const Location *function, size_t confirmed_calls)
{
    return !checkout->is_implied || function->file.size > 0 || slice_contains(function->name, ".") ||
           confirmed_calls > 0;
}

/* The message begins with the blamed place. */
static void rewrite_place(Finding *finding, const Location *old_place, const Location *new_place)
{
    Buffer old = {0}, message = {0};
    location_describe(old_place, &old);
    if (slice_starts(buffer_slice(&finding->message), buffer_text(&old))) {
        location_describe(new_place, &message);
        buffer_add(&message, slice_from(buffer_slice(&finding->message), old.size));
        buffer_release(&finding->message);
        finding->message = message;
    }
    buffer_release(&old);
}

static void move_blame(Finding *finding, uint32_t line)
{
    Location old = finding->blame;
    for (size_t i = 0; i < finding->path.count; i++)
        if (finding->path.items[i].function == old.function && finding->path.items[i].line == old.line)
            finding->path.items[i].line = line;
    finding->blame.line = line;
    if (finding->chain.count > 0)
        VECTOR_LAST(&finding->chain).line = line;
    rewrite_place(finding, &old, &finding->blame);
}

/* The reader has lib/cart.rb, and not /srv/releases/41/lib/cart.rb. */
static void shorten_path(Finding *finding, const Buffer *path)
{
    Location here = finding->blame;
    here.file = buffer_slice(path);
    if (slice_ends(finding->blame.file, buffer_text(path)))
        rewrite_place(finding, &finding->blame, &here);
}

/* A profiler that gives no line for a call leaves the blame on the busiest of the other lines, however cheap. */
static bool is_beside_the_cost(const Finding *finding, const Passage *passage)
{
    return finding->is_plain && passage->costly.count > 0 && passage->costly.items[0].share > 0 &&
           passage_marks(passage, passage->costly.items[0].line) && !passage_marks(passage, finding->blame.line);
}

/* Where the profile gave only the function's first line, or one that is not the function's, the source does better. */
static void correct_blame(Finding *finding, const Passage *passage)
{
    const Location *blame = &finding->blame;
    bool is_inside = definition_has_line(&passage->definition, blame->line);
    if (blame->line > 0 && !passage->definition.is_uncompiled &&
        (!is_inside || blame->line == blame->start_line || is_beside_the_cost(finding, passage)))
        move_blame(finding, passage->costly.count ? passage->costly.items[0].line : passage->definition.first);
}

static void drop_runtime_remarks(Finding *finding)
{
    size_t kept = 0;
    for (size_t i = 0; i < finding->remarks.count; i++) {
        if (strcmp(finding->remarks.items[i].label, REMARK_ON_RUNTIME) == 0)
            buffer_release(&finding->remarks.items[i].prose);
        else
            finding->remarks.items[kept++] = finding->remarks.items[i];
    }
    finding->remarks.count = kept;
}

typedef struct {
    Passage passages[MOST_QUOTED_CALLERS];
    size_t count;
    size_t confirmed; /* whose call was found */
    bool calls_in_loop;
    bool ends_with_loop; /* the last is further up than the others */
} Callers;

/* A call through a pointer has no name to find. Such a caller is still worth quoting when it is the nearest. */
static void find_callers(Callers *callers, const Finding *finding, Checkout *checkout)
{
    for (size_t i = 0; i < finding->callers.count && i < MOST_QUOTED_CALLERS; i++) {
        const Location *caller = &finding->callers.items[i];
        Spot call = {caller->line, i == 0 ? finding->blame : caller[-1], finding->cost.share};
        Passage *passage = &callers->passages[callers->count];
        bool is_found = passage_init(passage, checkout, caller, &(Spots){&call, 1, 0}) == DEFINITION_FOUND;
        if (passage->costly.count > 0) {
            callers->calls_in_loop |= passage_is_in_loop(passage, passage->costly.items[0].line);
            callers->confirmed++;
        }
        if (is_found && (passage->costly.count > 0 || i == 0))
            callers->count++;
        else
            passage_release(passage);
    }
}

/* Where the nearest callers only pass the call on, the loop further up the chain is what makes it so often, and is the
 * likelier place for the fix. It is quoted in place of the last of them. */
static void find_far_loop(Callers *callers, Finding *finding, Checkout *checkout)
{
    for (size_t i = MOST_QUOTED_CALLERS; !callers->calls_in_loop && i + 1 < finding->chain.count; i++) {
        const Location *caller = &finding->callers.items[i];
        Spot call = {caller->line, caller[-1], finding->cost.share};
        Passage passage;
        passage_init(&passage, checkout, caller, &(Spots){&call, 1, 0});
        if (passage.costly.count == 0 || !passage_is_in_loop(&passage, passage.costly.items[0].line)) {
            passage_release(&passage);
            continue;
        }
        if (callers->count == MOST_QUOTED_CALLERS)
            passage_release(&callers->passages[--callers->count]);
        callers->passages[callers->count++] = passage;
        callers->ends_with_loop = true;
        Buffer *prose = finding_add_remark(finding, "Loop");
        location_name(caller, prose);
        prose_printf(prose, ", %zu calls up, makes these calls in a loop.", i + 1);
        return;
    }
}

static void quote_callers(Finding *finding, const Callers *callers)
{
    for (size_t i = 0; i < callers->count; i++) {
        bool is_essential = i == 0 || (callers->ends_with_loop && i + 1 == callers->count);
        VECTOR_PUSH(&finding->quotes,
                    passage_quote(&callers->passages[i], QUOTE_OF_CALLER, is_essential ? DEPTH_ESSENTIAL : DEPTH_NEAR));
    }
}

static void quote_busiest_caller(Finding *finding, Checkout *checkout)
{
    const Location *caller = &finding->busiest_caller;
    Spot call = {caller->line, finding->blame, finding->busiest_caller_share};
    Passage passage;
    passage_init(&passage, checkout, caller, &(Spots){&call, 1, 0});
    if (passage.costly.count > 0)
        VECTOR_PUSH(&finding->quotes, passage_quote(&passage, QUOTE_OF_ONE_CALLER, DEPTH_NEAR));
    passage_release(&passage);
}

static void quote_found(Finding *finding, Checkout *checkout, const Passage *blamed, Callers *callers)
{
    correct_blame(finding, blamed);
    shorten_path(finding, &blamed->definition.path);
    drop_runtime_remarks(finding);
    VECTOR_PUSH(&finding->quotes, passage_quote(blamed, QUOTE_OF_BLAME, DEPTH_ESSENTIAL));
    line_causes_check_advice(finding, blamed);
    line_causes_explain(finding, blamed, NULL, callers->calls_in_loop);
    if (finding->helper_spots.count > 0) {
        Passage helper;
        if (passage_init(&helper, checkout, &finding->helper, &finding->helper_spots) == DEFINITION_FOUND) {
            VECTOR_PUSH(&finding->quotes, passage_quote(&helper, QUOTE_OF_HELPER, DEPTH_NEAR));
            bool in_loop = blamed->costly.count > 0 && passage_is_in_loop(blamed, blamed->costly.items[0].line);
            line_causes_explain(finding, &helper, &finding->helper, in_loop || callers->calls_in_loop);
        }
        passage_release(&helper);
    }
    find_far_loop(callers, finding, checkout);
    quote_callers(finding, callers);
    if (finding->busiest_caller_share > 0)
        quote_busiest_caller(finding, checkout);
}

static void quote(Finding *finding, Checkout *checkout)
{
    Passage blamed;
    Callers callers = {0};
    DefinitionResult result = passage_init(&blamed, checkout, &finding->blame, &finding->spots);
    if (result != DEFINITION_ELSEWHERE)
        find_callers(&callers, finding, checkout);
    if (result == DEFINITION_FOUND && is_sure(checkout, &finding->blame, callers.confirmed))
        quote_found(finding, checkout, &blamed, &callers);
    /* A macro or a generator may have made the function. */
    else if (result == DEFINITION_ABSENT && callers.confirmed > 0)
        quote_callers(finding, &callers);
    else if (result == DEFINITION_ELSEWHERE)
        prose_printf(finding_add_remark(finding, "Source"),
                     "not quoted. The function is not at that line of `%s`, so the checkout is of another version.",
                     shown(buffer_slice(&blamed.definition.path)).text);
    for (size_t i = 0; i < callers.count; i++)
        passage_release(&callers.passages[i]);
    passage_release(&blamed);
}

void findings_quote(Findings *findings, Checkout *checkout)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].has_blame)
            quote(&findings->items[i], checkout);
}

void findings_shorten_paths(Findings *findings, Checkout *checkout)
{
    Buffer path = {0};
    for (size_t i = 0; i < findings->count; i++) {
        Finding *finding = &findings->items[i];
        if (finding->has_blame && finding->blame.file.size > 0 &&
            checkout_find(checkout, finding->blame.file, finding->blame.name, &path))
            shorten_path(finding, &path);
    }
    buffer_release(&path);
}

void function_quote(const Location *function, const Spots *spots, Checkout *checkout, Excerpt *excerpt)
{
    Passage passage;
    if (passage_init(&passage, checkout, function, spots) == DEFINITION_FOUND &&
        is_sure(checkout, function, passage.costly.count))
        *excerpt = passage_quote(&passage, QUOTE_OF_BLAME, DEPTH_ESSENTIAL);
    passage_release(&passage);
}
