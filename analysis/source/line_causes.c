#include "analysis/source/line_causes.h"

#include <inttypes.h>

/* A line explains a finding only if it has this much of it. */
static const double EXPLAINING_LINE = 0.25;

/* A line that is not known to be costly is no evidence for a rule that merely names a slow thing. */
static bool is_suspicious_anywhere(const LineRule *rule)
{
    return rule->grows || rule->strategy == STRATEGY_DONT_DO_IT;
}

/* The rule has just matched `code`. */
static bool is_declared_otherwise(const LineRule *rule, const Definition *definition, uint32_t line, Slice code)
{
    const SourceText *text = definition->text;
    Slice subject = pattern_group(rule->pattern, code, "subject");
    uint32_t declaration = subject.size > 0 ? source_find_declaration(text, subject, line, definition->first) : 0;
    return declaration > 0 && pattern_matches(rule->unless_declared, slice_trim(source_line(text, declaration)));
}

/* Whether the source around the line already follows the rule's advice. Where it keeps its result, the cost is the
 * first call's, or that of the cache's misses. */
static bool is_contradicted(const LineRule *rule, const Definition *definition, uint32_t line, Slice code)
{
    return (rule->strategy == STRATEGY_DONT_DO_IT && source_fills_cache(definition->text, line, definition->first)) ||
           (rule->unless_declared && is_declared_otherwise(rule, definition, line, code));
}

/* `code` is the line, or the statement that it begins. A match that starts further on is another line's. */
static const LineRule *match_code(const Passage *passage, uint32_t line, Slice code, bool in_loop, bool is_costly)
{
    size_t line_size = slice_trim(source_line(passage->definition.text, line)).size;
    for (size_t i = passage->packs->count; i-- > 0;) {
        const Pack *pack = passage->packs->items[i];
        for (size_t j = 0; j < pack->lines.count; j++) {
            const LineRule *rule = &pack->lines.items[j];
            if ((in_loop || !rule->needs_loop) && (is_costly || is_suspicious_anywhere(rule)) &&
                line_rule_matches(rule, code) &&
                (size_t)(pattern_match(rule->pattern, code).data - code.data) < line_size &&
                !is_contradicted(rule, &passage->definition, line, code))
                return rule;
        }
    }
    return NULL;
}

static const LineRule *find_rule(const Passage *passage, uint32_t line, bool in_loop, bool is_costly)
{
    Slice code = slice_trim(source_line(passage->definition.text, line));
    if (!source_is_code(code))
        return NULL;
    const LineRule *rule = match_code(passage, line, code, in_loop, is_costly);
    if (rule)
        return rule;
    Buffer statement = {0};
    source_add_statement(passage->packs, passage->definition.text, line, &statement);
    if (statement.size > code.size)
        rule = match_code(passage, line, buffer_slice(&statement), in_loop, is_costly);
    buffer_release(&statement);
    return rule;
}

static void explain(Finding *finding, const LineRule *rule, uint32_t line, const Location *helper, bool is_costly)
{
    Buffer *prose = finding_add_remark(finding, is_costly ? "Cause" : "Possible cause");
    prose_printf(prose, "line %" PRIu32 " ", line);
    if (helper)
        prose_printf(prose, "of `%s` ", helper->label.text);
    prose_add(prose, rule->what);
    prose_add(prose, ".");
    buffer_truncate(&finding->advice, 0);
    prose_add(&finding->advice, rule->advice);
    finding->has_broad_advice = false;
    finding->strategy = rule->strategy;
    finding_add_text(finding, "line_rule", slice_of(rule->id));
}

static bool try_line(Finding *finding, const Passage *passage, uint32_t line, const Location *helper, bool in_loop,
                     bool is_costly)
{
    const LineRule *rule = find_rule(passage, line, in_loop, is_costly);
    if (!rule)
        return false;
    bool says_more = finding->has_broad_advice && is_costly && is_suspicious_anywhere(rule);
    if (says_more || (finding->is_plain && finding->advice.size == 0))
        explain(finding, rule, line, helper, is_costly);
    /* Where calls were counted on the line, they are its cost, whatever else it looks like. */
    if (rule->grows && in_loop && !finding->is_one_line)
        finding_suggest_trend(finding);
    return true;
}

void line_causes_explain(Finding *finding, const Passage *passage, const Location *helper, bool is_called_in_loop)
{
    for (size_t i = 0; i < passage->costly.count; i++) {
        CostlyLine costly = passage->costly.items[i];
        bool in_loop = is_called_in_loop || passage_is_in_loop(passage, costly.line);
        if (costly.weight >= EXPLAINING_LINE * finding->cost.share &&
            try_line(finding, passage, costly.line, helper, in_loop, true))
            return;
    }
    if (passage->unplaced < EXPLAINING_LINE * finding->cost.share)
        return;
    for (uint32_t line = passage->definition.first; line <= passage->definition.last; line++)
        if (passage_is_in_loop(passage, line) && try_line(finding, passage, line, helper, true, false))
            return;
}

static bool is_followed(const Finding *finding, const Passage *passage)
{
    Pattern *unless = finding->waste->unless;
    bool followed = false;
    const Excerpt *quoted = &finding->quotes.items[0];
    for (size_t i = 0; i < quoted->lines.count; i++)
        followed |= pattern_matches(unless, source_line(passage->definition.text, quoted->lines.items[i].number));
    return followed;
}

void line_causes_check_advice(Finding *finding, const Passage *passage)
{
    if (finding->waste && finding->waste->unless && is_followed(finding, passage))
        buffer_truncate(&finding->advice, 0);
}
