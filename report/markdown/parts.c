#include "report/markdown/parts.h"

#include "report/common/gate_sentences.h"
#include "report/common/markup.h"
#include "report/common/sentences.h"

/* A longer command would cost more of the page than the finding does. */
enum { LONGEST_QUOTED_COMMAND = 400 };

typedef struct {
    const Finding *const *before;
    size_t count_before;
    const ReportOptions *options;
    Buffer *out;
    Buffer prose;
} Page;

static void write_verify(Page *page, const Finding *finding)
{
    Buffer command = {0};
    write_verify_command(finding, page->options, &command);
    buffer_add_text(page->out, "- Verify: ");
    if (command.size <= LONGEST_QUOTED_COMMAND)
        markup_add_code(page->out, buffer_slice(&command));
    else if (finding->verify.size > 0)
        buffer_add_text(page->out, "the command is long; `--output=json` has it");
    else
        buffer_printf(page->out, "`flamelint show %s`, with the same files and options", buffer_text(&finding->id));
    buffer_add_byte(page->out, '\n');
    buffer_release(&command);
}

/* The same remark or advice is worth its tokens once. */
static bool was_remarked(const Page *page, const Remark *remark)
{
    bool is_general = strcmp(remark->label, REMARK_ON_RUNTIME) == 0 || strcmp(remark->label, REMARK_ON_OWNERSHIP) == 0;
    for (size_t i = 0; is_general && i < page->count_before; i++)
        for (size_t j = 0; j < page->before[i]->remarks.count; j++)
            if (slice_equal(buffer_slice(&page->before[i]->remarks.items[j].prose), buffer_slice(&remark->prose)))
                return true;
    return false;
}

static void write_advice(Page *page, const Finding *finding)
{
    size_t same = 0;
    while (same < page->count_before &&
           !slice_equal(buffer_slice(&page->before[same]->advice), buffer_slice(&finding->advice)))
        same++;
    if (same < page->count_before && finding->advice.size > 0)
        prose_printf(&page->prose, "as for %zu.", same + 1);
    else
        buffer_add(&page->prose, buffer_slice(&finding->advice));
    markup_flush(page->out, "- Fix: ", &page->prose, "\n");
}

static void write_evidence(Page *page, const Finding *finding)
{
    for (size_t i = 0; i < finding->remarks.count; i++) {
        const Remark *remark = &finding->remarks.items[i];
        if (was_remarked(page, remark))
            continue;
        prose_printf(&page->prose, "%s: ", remark->label);
        buffer_add(&page->prose, buffer_slice(&remark->prose));
        markup_flush(page->out, "- ", &page->prose, "\n");
    }
    if (finding->path.count > 1)
        say_path(finding, &page->prose);
    markup_flush(page->out, "- Path: ", &page->prose, "\n");
}

/* Findings often share a caller. */
static bool was_quoted(const Page *page, const Excerpt *excerpt)
{
    for (size_t i = 0; excerpt->role != QUOTE_OF_BLAME && i < page->count_before; i++) {
        for (size_t j = 0; j < page->before[i]->quotes.count; j++) {
            const Excerpt *earlier = &page->before[i]->quotes.items[j];
            if (earlier->line == excerpt->line &&
                slice_equal(buffer_slice(&earlier->path), buffer_slice(&excerpt->path)))
                return true;
        }
    }
    return false;
}

static void write_in_full(Page *page, const Finding *finding, FindingRoom room)
{
    prose_printf(&page->prose, "%zu. ", page->count_before + 1);
    say_heading(finding, &page->prose);
    markup_flush(page->out, "\n## ", &page->prose, "\n\n");
    markup_add_prose(page->out, buffer_slice(&finding->message));
    say_assessment(finding, page->options, &page->prose);
    markup_flush(page->out, "\n", &page->prose, "");
    buffer_add_text(page->out, "\n\n");
    if (room.has_evidence)
        write_evidence(page, finding);
    write_advice(page, finding);
    if (finding_is_about_code(finding))
        write_verify(page, finding);
    for (size_t i = 0; i < finding->quotes.count; i++)
        if (!was_quoted(page, &finding->quotes.items[i]))
            markup_add_excerpt(page->out, &finding->quotes.items[i], room.depth);
}

static void write_in_a_line(Page *page, const Finding *finding)
{
    prose_printf(&page->prose, "%zu. ", page->count_before + 1);
    prose_add(&page->prose, finding->title);
    prose_add(&page->prose, ": ");
    buffer_add(&page->prose, buffer_slice(&finding->message));
    if (finding_is_about_code(finding))
        prose_printf(&page->prose, " `%s`", buffer_text(&finding->id));
    markup_flush(page->out, "\n", &page->prose, "\n");
}

void markdown_write_finding(const Finding *finding, const Finding *const *before, size_t count_before, FindingRoom room,
                            const ReportOptions *options, Buffer *out)
{
    Page page = {before, count_before, options, out, {0}};
    if (room.is_full)
        write_in_full(&page, finding, room);
    else
        write_in_a_line(&page, finding);
    buffer_release(&page.prose);
}

void markdown_write_findings(const Findings *findings, size_t count, FindingLength length, const ReportOptions *options,
                             Buffer *out)
{
    VECTOR(const Finding *) before = {0};
    bool in_full = length == FINDING_IN_FULL;
    for (size_t i = 0; i < count; i++) {
        FindingRoom room = {true, in_full, !in_full ? DEPTH_NONE : i == 0 ? DEPTH_NEAR : DEPTH_ESSENTIAL};
        markdown_write_finding(&findings->items[i], before.items, i, room, options, out);
        VECTOR_PUSH(&before, &findings->items[i]);
    }
    VECTOR_RELEASE(&before);
}

void markdown_write_notes(const Notes *notes, const char *before, Buffer *out)
{
    for (size_t i = 0; i < notes->count; i++) {
        buffer_printf(out, "%s%s", i == 0 ? "\n" : "", before);
        markup_add_prose(out, buffer_slice(&notes->items[i]));
        buffer_add_byte(out, '\n');
    }
}

void markdown_write_gate(const GateResult *gate, Buffer *out)
{
    Notes notes = {0};
    say_gate(gate, &notes);
    markdown_write_notes(&notes, "- ", out);
    notes_release(&notes);
}

void markdown_write_last_resort(Slice summary, const char *verdict, size_t max_bytes, Buffer *out)
{
    size_t start = out->size;
    static const char ENDING[] = "\nThe rest was left out. Raise `--max-tokens`.\n";
    markup_add_prose(out, summary);
    if (out->size - start + sizeof ENDING > max_bytes) {
        buffer_truncate(out, start);
        buffer_printf(out, "flamelint's verdict: %s.", verdict);
    }
    buffer_add_text(out, ENDING);
}
