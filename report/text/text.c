/* The report for a terminal. It is for a person, so it has no budget and leaves nothing out. */
#include "report/text/text.h"

#include <math.h>

#include "report/common/explain.h"
#include "report/common/gate_sentences.h"
#include "report/common/sentences.h"

enum { MOST_CATEGORIES = 7, LONGEST_PRINTED_COMMAND = 65536 };

void text_put_warnings(Terminal *terminal, const Study *study)
{
    for (size_t i = 0; i < study->profile->warnings.count; i++) {
        prose_add(&terminal->prose, "Warning: ");
        say_warning(study, &study->profile->warnings.items[i], &terminal->prose);
        terminal_paragraph(terminal, STYLE_CAUTION, NULL);
    }
}

void text_put_excerpt(Terminal *terminal, const Excerpt *excerpt, QuoteDepth depth)
{
    static const char *const LABELS[] = {[QUOTE_OF_BLAME] = "Source",
                                         [QUOTE_OF_HELPER] = "Helper",
                                         [QUOTE_OF_CALLER] = "Caller",
                                         [QUOTE_OF_ONE_CALLER] = "Busiest caller"};
    Buffer lines = {0};
    excerpt_number_lines(excerpt, depth, &lines);
    if (lines.size == 0)
        return;
    prose_printf(&terminal->prose, "`%s`", shown(buffer_slice(&excerpt->path)).text);
    terminal_paragraph(terminal, STYLE_PLAIN, LABELS[excerpt->role]);
    for (Slice rest = buffer_slice(&lines); rest.size > 0;) {
        Slice line = slice_take_until(&rest, '\n');
        terminal_label(terminal, "");
        terminal_put(terminal, slice_starts(line, ">") ? STYLE_PLAIN : STYLE_DIM, shown(line).text);
        terminal_end_line(terminal);
    }
    buffer_release(&lines);
}

void text_put_notes(Terminal *terminal, const Notes *notes, Style style)
{
    for (size_t i = 0; i < notes->count; i++) {
        buffer_add(&terminal->prose, buffer_slice(&notes->items[i]));
        terminal_paragraph(terminal, style, NULL);
    }
}

void text_put_gate(Terminal *terminal, const GateResult *gate)
{
    Notes notes = {0};
    say_gate(gate, &notes);
    text_put_notes(terminal, &notes, STYLE_PLAIN);
    notes_release(&notes);
}

/* It is never wrapped, so that it can be copied. */
static void put_verify(Terminal *terminal, const Finding *finding, const ReportOptions *options)
{
    Buffer command = {0}, clean = {0};
    write_verify_command(finding, options, &command);
    text_add_clean(&clean, buffer_slice(&command), LONGEST_PRINTED_COMMAND);
    terminal_label(terminal, "Verify");
    terminal_put(terminal, STYLE_DIM, buffer_text(&clean));
    terminal_end_line(terminal);
    buffer_release(&clean);
    buffer_release(&command);
}

static void put_finding(Terminal *terminal, const Finding *finding, size_t rank, const ReportOptions *options)
{
    Style style = finding->class == CLASS_FAULT ? STYLE_ALARM : finding->cost.is_change ? STYLE_GOOD : STYLE_CAUTION;
    style = finding->class == CLASS_LEAD ? STYLE_BOLD : style;
    Buffer *prose = &terminal->prose, lead = {0};
    buffer_printf(&lead, "%zu.", rank);
    say_heading(finding, prose);
    terminal_heading(terminal, style, buffer_text(&lead));
    buffer_release(&lead);
    if (style != STYLE_CAUTION && finding->cost.share != 0) {
        terminal_start_line(terminal);
        terminal_put(terminal, style, finding_share(finding).text);
        terminal_put_bar(terminal, style, finding->cost.share);
        terminal_end_line(terminal);
    }
    buffer_add(prose, buffer_slice(&finding->message));
    terminal_paragraph(terminal, STYLE_PLAIN, NULL);
    say_assessment(finding, options, prose);
    terminal_paragraph(terminal, STYLE_DIM, NULL);
    for (size_t i = 0; i < finding->remarks.count; i++) {
        buffer_add(prose, buffer_slice(&finding->remarks.items[i].prose));
        terminal_paragraph(terminal, STYLE_PLAIN, finding->remarks.items[i].label);
    }
    if (finding->path.count > 1)
        say_path(finding, prose);
    terminal_paragraph(terminal, STYLE_PLAIN, "Path");
    for (size_t i = 0; i < finding->quotes.count; i++)
        text_put_excerpt(terminal, &finding->quotes.items[i], i == 0 && rank == 1 ? DEPTH_WIDE : DEPTH_NEAR);
    buffer_add(prose, buffer_slice(&finding->advice));
    terminal_paragraph(terminal, STYLE_PLAIN, "Fix");
    if (finding_is_about_code(finding))
        put_verify(terminal, finding, options);
}

void text_put_findings(Terminal *terminal, const Findings *findings, size_t before, const ReportOptions *options)
{
    for (size_t i = 0; i < findings->count; i++)
        put_finding(terminal, &findings->items[i], before + i + 1, options);
}

static void put_owners(Terminal *terminal, const Study *study, const Overview *overview)
{
    const Selection *selection = &study->view.selection;
    if (overview->owners.count == 0)
        return;
    const OverviewRow *rows = overview->owners.items;
    terminal_start_line(terminal);
    terminal_put_right(terminal, STYLE_DIM, overview->has_own_code ? "Cost" : "Self", SHARE_COLUMNS);
    terminal_pad(terminal, terminal->column + terminal_bar_columns(terminal));
    terminal_put_right(terminal, STYLE_DIM, "Total", SHARE_COLUMNS);
    terminal_put(terminal, STYLE_DIM, "  ");
    prose_add(&terminal->prose, overview->has_own_code ? "Your function, with its library calls" : "Function");
    terminal_cell(terminal, STYLE_DIM);
    for (size_t i = 0; i < overview->owners.count; i++) {
        double cost = overview->has_own_code ? rows[i].own : rows[i].self;
        Location location = location_of(study, rows[i].function, 0);
        location.file = slice_base_name(location.file);
        terminal_start_line(terminal);
        terminal_put_right(terminal, STYLE_PLAIN, quantity_share(selection, cost).text, SHARE_COLUMNS);
        terminal_put_bar(terminal, text_style_of(&location), cost / (overview->has_own_code ? rows->own : rows->self));
        terminal_put_right(terminal, STYLE_DIM, quantity_share(selection, rows[i].total).text, SHARE_COLUMNS);
        terminal_put(terminal, STYLE_PLAIN, "  ");
        location_describe(&location, &terminal->prose);
        terminal_cell(terminal, text_style_of(&location));
    }
}

static void put_overview(Terminal *terminal, const Diagnosis *diagnosis, size_t section)
{
    const Study *study = diagnosis->studies->items[section];
    const Overview *overview = &diagnosis->overviews.items[section];
    if (overview->owners.count == 0 && overview->categories.count <= 1)
        return;
    prose_add(&terminal->prose, overview->is_rest ? "the rest goes" : "it goes");
    if (diagnosis->studies->count > 1)
        prose_printf(&terminal->prose, ": %s", metric_kind_phrase(study->view.kind));
    terminal_heading(terminal, STYLE_BOLD, "Where");
    say_own_code(study, overview, &terminal->prose);
    terminal_paragraph(terminal, STYLE_PLAIN, NULL);
    put_owners(terminal, study, overview);
    say_named_costs(study, &overview->plugins, &terminal->prose);
    terminal_paragraph(terminal, STYLE_PLAIN, "By plug-in");
    say_named_costs(study, &overview->packages, &terminal->prose);
    terminal_paragraph(terminal, STYLE_PLAIN, "By package");
    say_phases(study, overview, &terminal->prose);
    terminal_paragraph(terminal, STYLE_PLAIN, "By phase");

    if (overview->categories.count > 0)
        terminal_heading(terminal, STYLE_BOLD, "Everything, by category");
    for (size_t i = 0; i < overview->categories.count && i < MOST_CATEGORIES; i++) {
        const CategoryCost *categories = overview->categories.items;
        terminal_start_line(terminal);
        terminal_put_right(terminal, STYLE_PLAIN, quantity_share(&study->view.selection, categories[i].cost).text,
                           SHARE_COLUMNS);
        terminal_put_bar(terminal, STYLE_DIM, categories[i].cost / categories->cost);
        terminal_put(terminal, STYLE_PLAIN, categories[i].name);
        terminal_end_line(terminal);
    }
}

static void write_diagnosis(const Diagnosis *diagnosis, const ReportOptions *options, Buffer *out)
{
    static const Style VERDICT_STYLES[] = {STYLE_GOOD, STYLE_ALARM, STYLE_CAUTION};
    Terminal terminal;
    Buffer *prose = &terminal.prose;
    terminal_init(&terminal, options, out);
    say_files(diagnosis->studies, prose);
    terminal_heading(&terminal, STYLE_BOLD, "flamelint:");
    buffer_add(prose, buffer_slice(&diagnosis->summary));
    terminal_paragraph(&terminal, VERDICT_STYLES[diagnosis->verdict], NULL);
    for (size_t section = 0; section < diagnosis->studies->count; section++) {
        say_profile(diagnosis->studies->items[section], &diagnosis->overviews.items[section].calls, prose);
        terminal_paragraph(&terminal, STYLE_DIM, NULL);
        text_put_warnings(&terminal, diagnosis->studies->items[section]);
    }
    text_put_gate(&terminal, options->gate);
    for (size_t i = 0; i < diagnosis->findings.count + diagnosis->leads.count; i++)
        put_finding(&terminal, diagnosis_item(diagnosis, i), i + 1, options);
    for (size_t section = 0; section < diagnosis->studies->count; section++)
        put_overview(&terminal, diagnosis, section);
    terminal_heading(&terminal, STYLE_BOLD, "Checks");
    say_checks(diagnosis, prose);
    terminal_paragraph(&terminal, STYLE_DIM, NULL);
    terminal_release(&terminal);
}

static void put_top_rows(Terminal *terminal, const Study *study, const TopRow *rows, size_t count)
{
    const Selection *selection = &study->view.selection;
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(rows[i].cost.self));
    terminal_start_line(terminal);
    terminal_put_right(terminal, STYLE_BOLD, "Self", AMOUNT_COLUMNS + SHARE_COLUMNS);
    terminal_put_right(terminal, STYLE_BOLD, "Total", terminal_bar_columns(terminal) + SHARE_COLUMNS - 1);
    terminal_end_line(terminal);
    for (const TopRow *row = rows; row < rows + count; row++) {
        Location location = top_row_location(study, row);
        location.file = location.first_party ? location.file : slice_base_name(location.file);
        terminal_start_line(terminal);
        terminal_put_right(terminal, STYLE_DIM, quantity_of(row->cost.self, selection_unit(selection)).text,
                           AMOUNT_COLUMNS);
        terminal_put_right(terminal, STYLE_PLAIN, quantity_share(selection, row->cost.self).text, SHARE_COLUMNS);
        terminal_put_bar(terminal, text_style_of(&location), largest > 0 ? row->cost.self / largest : 0);
        terminal_put_right(terminal, STYLE_PLAIN, quantity_share(selection, row->cost.total).text, SHARE_COLUMNS - 1);
        terminal_put(terminal, STYLE_PLAIN, "  ");
        location_describe(&location, &terminal->prose);
        terminal_cell(terminal, text_style_of(&location));
    }
}

static void write_top(const Top *top, const ReportOptions *options, Buffer *out)
{
    Terminal terminal;
    terminal_init(&terminal, options, out);
    say_files(top->studies, &terminal.prose);
    terminal_heading(&terminal, STYLE_BOLD, "flamelint top:");
    for (size_t section = 0, end = 0; section < top->studies->count; section++) {
        size_t first = end;
        while (end < top->rows.count && top->rows.items[end].section == section)
            end++;
        say_profile(top->studies->items[section], NULL, &terminal.prose);
        terminal_paragraph(&terminal, STYLE_DIM, NULL);
        text_put_warnings(&terminal, top->studies->items[section]);
        if (end > first)
            put_top_rows(&terminal, top->studies->items[section], &top->rows.items[first], end - first);
    }
    if (top->left_out > 0)
        prose_printf(&terminal.prose, "%s; `--limit=0` lists all.",
                     quantity_counted((double)top->left_out, "more function").text);
    terminal_paragraph(&terminal, STYLE_DIM, NULL);
    terminal_release(&terminal);
}

const Output TEXT_OUTPUT = {.name = "text",
                            .diagnosis = write_diagnosis,
                            .top = write_top,
                            .comparison = text_write_comparison,
                            .trend = text_write_trend,
                            .details = text_write_details,
                            .explanation = text_write_explanation};
