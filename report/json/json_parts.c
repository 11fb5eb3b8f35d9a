#include "report/json/json_parts.h"

#include <math.h>

#include "base/streams/document.h"
#include "report/common/markup.h"
#include "report/common/sentences.h"

/* C++ symbols run to kilobytes, and scripts match them whole. */
enum { LONGEST_TEXT = 16384 };

static json_t *take_text(Buffer *text)
{
    json_t *value = json_stringn(buffer_text(text), text->size);
    buffer_release(text);
    return value;
}

json_t *part_text(Slice text)
{
    if (text.size == 0)
        return json_null();
    Buffer clean = {0};
    text_add_clean(&clean, text, LONGEST_TEXT);
    return take_text(&clean);
}

json_t *part_prose(Slice prose)
{
    Buffer text = {0};
    markup_add_prose(&text, prose);
    return take_text(&text);
}

json_t *part_number(double number)
{
    if (!isfinite(number))
        return json_null();
    return number == floor(number) && fabs(number) < 0x1p63 ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *number_or_null(double number)
{
    return number == 0 ? json_null() : part_number(number);
}

json_t *part_location(const Location *location)
{
    json_t *value =
        json_pack("{so so so}", "function", location->name.size ? part_text(location->name) : json_string(""), "file",
                  part_text(location->file), "line", number_or_null(location->line));
    if (location->is_template)
        json_object_set_new(value, "template", part_text(slice_of(location->label.text)));
    return value;
}

static json_t *part_line(const QuotedLine *line)
{
    return json_stringn(buffer_text(&line->text), line->text.size);
}

json_t *part_excerpt(const Excerpt *excerpt)
{
    const QuotedLine *quoted = excerpt->lines.items;
    size_t first = 0;
    while (first + 1 < excerpt->lines.count && quoted[first].number < excerpt->line)
        first++;
    while (first > 0 && quoted[first - 1].number + 1 == quoted[first].number)
        first--;
    json_t *lines = json_array();
    for (size_t i = first; i < excerpt->lines.count && quoted[i].number == quoted[first].number + (i - first); i++)
        json_array_append_new(lines, part_line(&quoted[i]));
    return json_pack("{so so so so}", "file", part_text(buffer_slice(&excerpt->path)), "line",
                     part_number(excerpt->line), "first_line", part_number(quoted[first].number), "lines", lines);
}

static json_t *part_quotes(const Finding *finding)
{
    static const char *const ROLES[] = {[QUOTE_OF_BLAME] = "blame",
                                        [QUOTE_OF_HELPER] = "helper",
                                        [QUOTE_OF_CALLER] = "caller",
                                        [QUOTE_OF_ONE_CALLER] = "caller"};
    json_t *quotes = json_array();
    for (size_t i = 0; i < finding->quotes.count; i++) {
        const Excerpt *excerpt = &finding->quotes.items[i];
        json_t *lines = json_array();
        for (size_t j = 0; j < excerpt->lines.count; j++) {
            const QuotedLine *line = &excerpt->lines.items[j];
            json_array_append_new(lines,
                                  json_pack("{so so sb so}", "line", part_number(line->number), "text", part_line(line),
                                            "marked", line->is_marked, "share", number_or_null(line->share)));
        }
        json_array_append_new(quotes, json_pack("{ss so so}", "role", ROLES[excerpt->role], "file",
                                                part_text(buffer_slice(&excerpt->path)), "lines", lines));
    }
    return quotes;
}

static json_t *part_locations(const Locations *locations)
{
    json_t *list = json_array();
    for (size_t i = 0; i < locations->count; i++)
        json_array_append_new(list, part_location(&locations->items[i]));
    return list;
}

static const char *common_format(const Profile *profile)
{
    for (RunId run = 1; run < profile->runs.count; run++)
        if (strcmp(profile->runs.items[run].format, profile->runs.items[0].format) != 0)
            return "mixed";
    return profile->runs.items[0].format;
}

static json_t *part_warnings(const Profile *profile)
{
    json_t *warnings = json_array();
    for (size_t i = 0; i < profile->warnings.count; i++) {
        const Warning *warning = &profile->warnings.items[i];
        json_array_append_new(warnings, json_pack("{ss so so}", "code", warning->code, "message",
                                                  part_prose(profile_string(profile, warning->message)), "count",
                                                  part_number((double)warning->count)));
    }
    return warnings;
}

json_t *part_profile(const Study *study)
{
    const Profile *profile = study->profile;
    const View *view = &study->view;
    const Selection *selection = &view->selection;
    json_t *files = json_array(), *metrics = json_array();
    for (RunId run = 0; run < profile->runs.count; run++)
        json_array_append_new(files, part_text(profile_string(profile, profile->runs.items[run].file)));
    json_t *inferred = json_array();
    for (StringId id = 0; id < study->inference.packages.strings.count; id++)
        json_array_append_new(inferred, part_text(string_table_get(&study->inference.packages, id)));
    TextVector names = {0};
    measure_list(profile, &names);
    for (size_t i = 0; i < names.count; i++)
        json_array_append_new(metrics, part_text(slice_of(names.items[i])));
    VECTOR_RELEASE(&names);
    json_t *set_aside = json_pack("{so so so}", "idle", part_number(view->idle), "start_up",
                                  part_number(view->start_up), "profiler", part_number(view->profiler));
    return json_pack(
        "{so ss ss so ss sb ss so so so so so so ss so}", "files", files, "format", common_format(profile), "runtime",
        study->labels.is_mixed ? "mixed" : study->labels.runtime, "metric",
        part_text(slice_of(selection_metric_name(selection))), "kind", metric_kind_name(view->kind), "kind_inferred",
        selection->metric->type.kind_guessed, "unit", unit_name(selection_unit(selection)), "total",
        part_number(selection->whole), "analyzed", part_number(selection->analyzed), "set_aside", set_aside, "samples",
        selection->metric->type.counts == COUNTS_UNKNOWN ? json_null() : part_number(round(selection->samples)),
        "metrics", metrics, "warnings", part_warnings(profile), "first_party", study_first_party_basis(study),
        "first_party_inferred", inferred);
}

static json_t *part_cost(const FindingCost *cost)
{
    json_t *value =
        json_pack("{so ss so so so so}", "metric", part_text(slice_of(cost->metric)), "unit", unit_name(cost->unit),
                  "value", part_number(cost->value), "share", part_number(cost->share), "margin",
                  part_number(cost->margin), "best_speedup", number_or_null(cost->best_speedup));
    if (cost->is_change) {
        json_object_set_new(value, "base", part_number(cost->base));
        json_object_set_new(value, "head", part_number(cost->head));
    }
    return value;
}

static json_t *part_evidence(const Evidence *fact)
{
    if (fact->type == EVIDENCE_BOOLEAN)
        return json_boolean(fact->number != 0);
    return fact->type == EVIDENCE_TEXT ? part_text(buffer_slice(&fact->text)) : part_number(fact->number);
}

json_t *part_finding(const Finding *finding, size_t rank)
{
    json_t *path = part_locations(&finding->path), *evidence = json_object(), *remarks = json_array();
    for (size_t i = 0; i < finding->evidence.count; i++)
        json_object_set_new(evidence, finding->evidence.items[i].key, part_evidence(&finding->evidence.items[i]));
    for (size_t i = 0; i < finding->remarks.count; i++)
        json_array_append_new(remarks, json_pack("{ss so}", "label", finding->remarks.items[i].label, "text",
                                                 part_prose(buffer_slice(&finding->remarks.items[i].prose))));
    Buffer title = {0};
    say_title(finding, &title);
    json_t *value =
        json_pack("{so ss ss so so ss? ss so so so so so so}", "rank", part_number((double)rank), "id",
                  buffer_text(&finding->id), "analyzer", finding->analyzer, "title", part_prose(buffer_slice(&title)),
                  "message", part_prose(buffer_slice(&finding->message)), "strategy",
                  finding->strategy == STRATEGY_NONE ? NULL : STRATEGY_NAMES[finding->strategy], "confidence",
                  CONFIDENCE_NAMES[finding->confidence], "cost", part_cost(&finding->cost), "blame",
                  finding->has_blame ? part_location(&finding->blame) : json_null(), "path", path, "evidence", evidence,
                  "details", remarks, "advice", part_prose(buffer_slice(&finding->advice)));
    json_object_set_new(value, "chain", part_locations(&finding->chain));
    if (finding->owner_cost.metric)
        json_object_set_new(value, "owner_cost", part_cost(&finding->owner_cost));
    if (finding->quotes.count > 0 && finding->quotes.items[0].role == QUOTE_OF_BLAME)
        json_object_set_new(value, "source", part_excerpt(&finding->quotes.items[0]));
    if (finding->quotes.count > 0)
        json_object_set_new(value, "quotes", part_quotes(finding));
    buffer_release(&title);
    return value;
}

json_t *part_document(void)
{
    return json_pack("{si ss}", "schema", JSON_SCHEMA, "version", FLAMELINT_VERSION);
}

void part_add_profiles(json_t *document, const StudyList *studies)
{
    json_object_set_new(document, "profile", part_profile(studies->items[0]));
    if (studies->count == 1)
        return;
    json_t *profiles = json_array();
    for (size_t i = 0; i < studies->count; i++)
        json_array_append_new(profiles, part_profile(studies->items[i]));
    json_object_set_new(document, "profiles", profiles);
}

static void dump(json_t *document, size_t layout, Buffer *out)
{
    document_write(document, layout, out);
    json_decref(document);
}

void part_write(json_t *document, Buffer *out)
{
    dump(document, JSON_INDENT(1), out);
}

void part_write_line(json_t *document, Buffer *out)
{
    dump(document, JSON_COMPACT, out);
}
