#include "report/common/gate_sentences.h"

#include "compare/measured_verdict.h"
#include "report/common/sentences.h"

enum { MOST_STALE_IDS = 5, MOST_BUDGET_WARNINGS = 5 };

static void say_measured_side(const Comparison *comparison, SideId side, Buffer *prose)
{
    const Measurement *measurement = comparison->options.measured.measurement;
    const Estimate *cpu = &measurement->cpu, *wall = &measurement->wall;
    bool is_plain = side == SIDE_HEAD && measurement->head_is_checkout;
    prose_printf(prose, is_plain ? "%s." : "`%s`.", shown(slice_of(measurement->names[side])).text);
    if (measurement->pairs > 0)
        prose_printf(
            prose, " A run takes %s of processor time and %s of wall time.",
            quantity_of(1e9 * (side == SIDE_BASE ? cpu->base_s : estimate_head_s(cpu)), UNIT_NANOSECONDS).text,
            quantity_of(1e9 * (side == SIDE_BASE ? wall->base_s : estimate_head_s(wall)), UNIT_NANOSECONDS).text);
    if (measured_has_profiles(comparison))
        prose_printf(prose, " %s profiled.", quantity_counted((double)comparison->sides[side].runs.count, "run").text);
}

void say_side(const Comparison *comparison, SideId side, Buffer *prose)
{
    prose_add(prose, side == SIDE_BASE ? "Base: " : "Head: ");
    if (comparison->options.measured.measurement) {
        say_measured_side(comparison, side, prose);
        return;
    }
    say_files(&comparison->sides[side].wholes, prose);
    prose_add(prose, ". ");
    say_profile(comparison->sides[side].whole, &comparison->sides[side].diagnosis.overviews.items[0].calls, prose);
}

void say_gone(const Comparison *comparison, size_t index, Buffer *prose)
{
    const Finding *finding = &comparison->sides[SIDE_BASE].diagnosis.findings.items[comparison->gone.items[index]];
    say_title(finding, prose);
    prose_printf(prose, ", which had %s.", quantity_percent(finding->cost.share).text);
}

static void say_stale(const TextVector *stale, Buffer *prose)
{
    prose_add(prose, "Stale: ");
    for (size_t i = 0; i < stale->count && i < MOST_STALE_IDS; i++)
        prose_printf(prose, "%s`%s`", i ? ", " : "", shown(slice_of(stale->items[i])).text);
    if (stale->count > MOST_STALE_IDS)
        prose_printf(prose, " and %zu more", stale->count - MOST_STALE_IDS);
    prose_printf(prose, " %s accepted in the settings but not found here; remove what no other profile needs.",
                 stale->count == 1 ? "is" : "are");
}

void say_gate(const GateResult *gate, Notes *notes)
{
    if (gate->failed)
        prose_printf(notes_add(notes), "The gate fails on %s.", buffer_text(&gate->cause));
    if (gate->accepted.count > 0) {
        Buffer *note = notes_add(notes);
        prose_printf(note, "%s left out", quantity_counted((double)gate->accepted.count, "accepted finding").text);
        if (gate->newly_accepted > 0)
            prose_printf(note, ", %zu just written to the settings", gate->newly_accepted);
        prose_add(note, ".");
    }
    if (gate->stale.count > 0)
        say_stale(&gate->stale, notes_add(notes));
    for (size_t i = 0; i < gate->warnings.count && i < MOST_BUDGET_WARNINGS; i++)
        prose_printf(notes_add(notes), "Warning: %s", buffer_text(&gate->warnings.items[i]));
    if (gate->warnings.count > MOST_BUDGET_WARNINGS)
        prose_printf(notes_add(notes), "Warning: %s could not be checked; see `--output=json`.",
                     quantity_counted((double)(gate->warnings.count - MOST_BUDGET_WARNINGS), "more budget").text);
}
