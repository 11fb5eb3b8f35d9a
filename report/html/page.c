#include "report/html/page.h"

#include <math.h>

#include "base/embedded.h"
#include "base/path.h"
#include "report/common/gate_sentences.h"
#include "report/common/sentences.h"
#include "report/html/plain.h"
#include "report/json/json_parts.h"

extern const Embedded PAGE_FILES[];

static const char ENTRY_SCRIPT[] = "main.js";
enum { NUMBER_DIGITS = 12 };

static json_t *prose_of(const Buffer *prose)
{
    return json_stringn(buffer_text(prose), prose->size);
}

json_t *page_take_prose(Buffer *prose)
{
    json_t *value = prose_of(prose);
    buffer_release(prose);
    return value;
}

json_t *page_new(Buffer *title, const char *verdict, const Buffer *summary, Buffer *markdown)
{
    return json_pack("{so ss so so s[] s[] s[] s[] s[] s[] s[]}", "title", page_take_prose(title), "verdict", verdict,
                     "summary", prose_of(summary), "markdown", page_take_prose(markdown), "about", "warnings",
                     "libraries", "findings", "overviews", "notes", "graphs");
}

void page_append(json_t *page, const char *list, json_t *item)
{
    json_array_append_new(json_object_get(page, list), item);
}

void page_add_warnings(json_t *page, const Study *study)
{
    Buffer prose = {0};
    for (size_t i = 0; i < study->profile->warnings.count; i++) {
        say_warning(study, &study->profile->warnings.items[i], &prose);
        page_append(page, "warnings", page_take_prose(&prose));
    }
}

void page_add_notes(json_t *page, const char *list, const Notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        page_append(page, list, prose_of(&notes->items[i]));
}

void page_add_gate(json_t *page, const GateResult *gate)
{
    Notes notes = {0};
    say_gate(gate, &notes);
    page_add_notes(page, "about", &notes);
    notes_release(&notes);
}

static void add_fact(json_t *facts, const char *label, const Buffer *prose)
{
    if (prose->size > 0)
        json_array_append_new(facts, json_pack("[s o]", label, prose_of(prose)));
}

static void say_chain(const Finding *finding, Buffer *prose)
{
    for (size_t i = 0; finding->chain.count > 1 && i < finding->chain.count; i++) {
        prose_add(prose, i ? " > " : "");
        Location step = finding->chain.items[i];
        step.file = slice_base_name(step.file);
        location_describe(&step, prose);
    }
}

static json_t *list_facts(const Finding *finding)
{
    json_t *facts = json_array();
    Buffer path = {0}, chain = {0};
    add_fact(facts, "Fix", &finding->advice);
    for (size_t i = 0; i < finding->remarks.count; i++)
        add_fact(facts, finding->remarks.items[i].label, &finding->remarks.items[i].prose);
    if (finding->path.count > 1)
        say_path(finding, &path);
    add_fact(facts, "Path", &path);
    say_chain(finding, &chain);
    add_fact(facts, "Comes through", &chain);
    buffer_release(&chain);
    buffer_release(&path);
    return facts;
}

json_t *page_quote(const Excerpt *excerpt)
{
    static const char *const LABELS[] = {[QUOTE_OF_BLAME] = "Source",
                                         [QUOTE_OF_HELPER] = "Its helper",
                                         [QUOTE_OF_CALLER] = "Called from",
                                         [QUOTE_OF_ONE_CALLER] = "Its busiest caller"};
    Buffer lines = {0};
    excerpt_number_lines(excerpt, DEPTH_WIDE, &lines);
    json_t *quote = lines.size == 0 ? NULL
                                    : json_pack("{ss ss so}", "label", LABELS[excerpt->role], "path",
                                                shown(buffer_slice(&excerpt->path)).text, "lines", prose_of(&lines));
    buffer_release(&lines);
    return quote;
}

static json_t *list_quotes(const Finding *finding)
{
    json_t *quotes = json_array();
    for (size_t i = 0; i < finding->quotes.count; i++) {
        json_t *quote = page_quote(&finding->quotes.items[i]);
        if (quote)
            json_array_append_new(quotes, quote);
    }
    return quotes;
}

/* As the message gives it; NULL unless the cost is a change. */
static json_t *describe_change(const FindingCost *cost)
{
    if (!cost->is_change)
        return NULL;
    bool is_count = cost->unit == UNIT_COUNT;
    return json_sprintf("%s \xe2\x86\x92 %s", quantity_of(is_count ? round(cost->base) : cost->base, cost->unit).text,
                        quantity_of(is_count ? round(cost->head) : cost->head, cost->unit).text);
}

void page_add_finding(json_t *page, const Finding *finding, const ReportOptions *options, size_t graph, json_t *blame)
{
    Buffer heading = {0}, assessment = {0}, command = {0};
    say_heading(finding, &heading);
    say_assessment(finding, options, &assessment);
    if (finding_is_about_code(finding))
        write_verify_command(finding, options, &command);
    bool is_of_base = finding->cost.is_change && finding->section == SIDE_BASE;
    bool is_local = finding_is_about_code(finding) || finding->cost.is_change;
    page_append(page, "findings",
                json_pack("{so sb so? sb ss sI si so? so so so so so}", "heading", page_take_prose(&heading), "isLead",
                          finding->class == CLASS_LEAD, "change", describe_change(&finding->cost), "isLocal", is_local,
                          "share", is_local && finding->cost.share != 0 ? finding_share(finding).text : "", "graph",
                          (json_int_t)graph, "side", (int)is_of_base, "blame", blame, "message",
                          prose_of(&finding->message), "assessment", page_take_prose(&assessment), "facts",
                          list_facts(finding), "quotes", list_quotes(finding), "verify",
                          part_text(buffer_slice(&command))));
    buffer_release(&command);
}

/* With no "<" in it, nothing in the data can end its element or open a comment. */
static int append_escaped(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            buffer_add_text(out, "\\u003c");
        else
            buffer_add_byte(out, text[i]);
    }
    return 0;
}

/* The modules become one, so their imports, each a line, are left out. */
static void add_module(Buffer *out, Slice source)
{
    while (source.size > 0) {
        Slice line = slice_take_until(&source, '\n');
        if (slice_starts(line, "import "))
            continue;
        buffer_add(out, line);
        buffer_add_byte(out, '\n');
    }
}

void page_write(json_t *page, Buffer *out)
{
    buffer_add(out, embedded_find(PAGE_FILES, "head.html"));
    buffer_add_text(out, "<style>\n");
    for (const Embedded *file = PAGE_FILES; file->name; file++)
        if (slice_ends(slice_of(file->name), ".css"))
            buffer_add(out, file->content);
    buffer_add_text(out, "</style>\n");
    page_write_plain(page, out);
    buffer_add(out, embedded_find(PAGE_FILES, "body.html"));
    buffer_add_text(out, "<script type=\"application/json\" id=\"data\">");
    if (!page || json_dump_callback(page, append_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(NUMBER_DIGITS)) != 0)
        memory_exhausted();
    json_decref(page);
    buffer_add_text(out, "</script>\n<script type=\"module\">\n");
    for (const Embedded *file = PAGE_FILES; file->name; file++)
        if (slice_ends(slice_of(file->name), ".js") && strcmp(file->name, ENTRY_SCRIPT) != 0)
            add_module(out, file->content);
    add_module(out, embedded_find(PAGE_FILES, ENTRY_SCRIPT));
    buffer_add_text(out, "</script>\n");
}
