/* JUnit XML, in the subset that CI systems agree on. They follow a case from run to run by its class and name, so those
 * are unique and hold no measurement. */
#include "report/ci/listing.h"
#include "report/common/markup.h"

typedef enum { CASE_PASSED, CASE_FAILED, CASE_SKIPPED, CASE_OUTCOME_COUNT } Outcome;

typedef struct {
    Buffer cases;
    size_t counts[CASE_OUTCOME_COUNT];
} Suite;

typedef struct {
    const char *kind;
    Slice name, file, message, text;
    Outcome outcome;
} Case;

/* The text is clean already: it has no character that XML forbids. */
static void add_escaped(Buffer *out, Slice text)
{
    static const char SPECIAL[] = "&<>\"";
    static const char *const ENTITIES[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    for (size_t i = 0; i < text.size; i++) {
        size_t special = slice_find_byte(slice_of(SPECIAL), text.data[i]);
        if (special != NOT_FOUND)
            buffer_add_text(out, ENTITIES[special]);
        else if (text_opens_command(out, (unsigned char)text.data[i]))
            buffer_add_text(out, "&#91;");
        else
            buffer_add_byte(out, text.data[i]);
    }
}

static void add_attribute(Buffer *out, const char *name, Slice value)
{
    buffer_printf(out, " %s=\"", name);
    add_escaped(out, value);
    buffer_add_byte(out, '"');
}

static void add_case(Suite *suite, Case test)
{
    static const char *const ELEMENTS[CASE_OUTCOME_COUNT] = {"system-out", "failure", "skipped"};
    Buffer *out = &suite->cases;
    suite->counts[test.outcome]++;
    buffer_printf(out, "    <testcase classname=\"flamelint.%s\"", test.kind);
    add_attribute(out, "name", test.name);
    if (test.file.size > 0)
        add_attribute(out, "file", test.file);
    buffer_printf(out, " time=\"0\">\n      <%s", ELEMENTS[test.outcome]);
    if (test.outcome == CASE_FAILED)
        add_attribute(out, "type", slice_of(test.kind));
    if (test.outcome != CASE_PASSED)
        add_attribute(out, "message", test.message);
    buffer_add_byte(out, '>');
    add_escaped(out, test.text);
    buffer_printf(out, "</%s>\n    </testcase>\n", ELEMENTS[test.outcome]);
}

/* "Cart#total (comb-9f2c41d0)" */
static Slice name_case(const Finding *finding, Buffer *name)
{
    buffer_truncate(name, 0);
    buffer_printf(name, "%s (%s)", finding->has_blame ? finding->blame.label.text : "profile",
                  buffer_text(&finding->id));
    return buffer_slice(name);
}

static void add_findings(Suite *suite, const Listing *listing)
{
    Buffer name = {0};
    for (size_t i = 0; i < listing->entries.count; i++) {
        const Entry *entry = &listing->entries.items[i];
        const Finding *finding = entry->finding;
        Slice text = buffer_slice(&entry->text), rest = text;
        add_case(suite,
                 (Case){finding->analyzer, name_case(finding, &name),
                        entry->in_source ? buffer_slice(&entry->path) : (Slice){0}, slice_take_until(&rest, '\n'), text,
                        finding->fails || finding->class == CLASS_FAULT ? CASE_FAILED : CASE_PASSED});
    }
    buffer_release(&name);
}

static void add_gate(Suite *suite, const GateResult *gate)
{
    Buffer name = {0}, message = {0};
    for (size_t i = 0; i < gate->accepted.count; i++) {
        const Accepted *accepted = &gate->accepted.items[i];
        buffer_truncate(&message, 0);
        buffer_printf(&message, "Accepted: %s", shown(slice_of(accepted->reason)).text);
        add_case(suite, (Case){accepted->finding.analyzer, name_case(&accepted->finding, &name),
                               .message = buffer_slice(&message), .outcome = CASE_SKIPPED});
    }
    for (size_t i = 0; i < gate->warnings.count; i++) {
        buffer_truncate(&name, 0);
        buffer_truncate(&message, 0);
        buffer_printf(&name, "not checked %zu", i + 1);
        markup_add_prose(&message, buffer_slice(&gate->warnings.items[i]));
        add_case(suite,
                 (Case){"budget", buffer_slice(&name), .message = buffer_slice(&message), .outcome = CASE_SKIPPED});
    }
    buffer_release(&message);
    buffer_release(&name);
}

static void write_listing(const Listing *listing, Buffer *out)
{
    const GateResult *gate = listing->options->gate;
    Suite suite = {0};
    add_findings(&suite, listing);
    add_gate(&suite, gate);
    Slice summary = buffer_slice(&listing->summary);
    Outcome verdict = !listing->is_inconclusive ? CASE_PASSED : gate->failed ? CASE_FAILED : CASE_SKIPPED;
    if (suite.counts[CASE_FAILED] == 0 || listing->is_inconclusive)
        add_case(&suite, (Case){"verdict", slice_of(listing->job), .message = summary, summary, verdict});

    size_t tests = suite.counts[CASE_PASSED] + suite.counts[CASE_FAILED] + suite.counts[CASE_SKIPPED];
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"%s\" tests=\"%zu\" failures=\"%zu\" "
                  "errors=\"0\">\n  <testsuite",
                  listing->job, tests, suite.counts[CASE_FAILED]);
    add_attribute(out, "name", listing->name);
    buffer_printf(
        out,
        " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\" time=\"0\">\n%s  </testsuite>\n</testsuites>\n",
        tests, suite.counts[CASE_FAILED], suite.counts[CASE_SKIPPED], buffer_text(&suite.cases));
    buffer_release(&suite.cases);
}

const Output JUNIT_OUTPUT = {.name = "junit", .listing = write_listing};
