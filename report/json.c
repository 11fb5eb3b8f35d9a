/* The JSON contract. Fields may be added; none is renamed, removed or given another meaning. */
#include "report/drill_parts.h"
#include "report/json_parts.h"
#include "report/sentences.h"

static json_t *list_findings(const Diagnosis *diagnosis, const ReportOptions *options)
{
    json_t *findings = json_array();
    Buffer command = {0};
    for (size_t i = 0; i < diagnosis->findings.count; i++) {
        const Finding *finding = &diagnosis->findings.items[i];
        json_t *value = part_finding(finding, i + 1);
        buffer_truncate(&command, 0);
        write_verify_command(finding, options, &command);
        json_object_set_new(value, "verify", json_string(buffer_text(&command)));
        if (diagnosis->studies->count > 1)
            json_object_set_new(value, "section", part_number((double)finding->section));
        json_array_append_new(findings, value);
    }
    buffer_release(&command);
    return findings;
}

static json_t *list_categories(const Diagnosis *diagnosis)
{
    json_t *categories = json_array();
    for (size_t section = 0; section < diagnosis->overviews.count; section++) {
        const Overview *overview = &diagnosis->overviews.items[section];
        const CallTree *tree = &diagnosis->studies->items[section]->view.tree;
        for (size_t i = 0; i < overview->categories.count; i++) {
            CategoryCost category = overview->categories.items[i];
            json_array_append_new(categories,
                                  json_pack("{ss so so so}", "name", category.name, "value", part_number(category.cost),
                                            "share", part_number(call_tree_share(tree, category.cost)), "section",
                                            part_number((double)section)));
        }
    }
    return categories;
}

static void write_diagnosis(const Diagnosis *diagnosis, const ReportOptions *options, Buffer *out)
{
    json_t *document = part_document(), *not_checked = json_array();
    for (size_t i = 0; i < diagnosis->checks.count; i++) {
        const Check *check = &diagnosis->checks.items[i];
        if (check->not_checked)
            json_array_append_new(not_checked,
                                  json_pack("{ss ss}", "analyzer", check->analyzer, "reason", check->not_checked));
    }
    json_object_set_new(document, "verdict", json_string(verdict_name(diagnosis->verdict)));
    json_object_set_new(document, "summary", part_prose(buffer_slice(&diagnosis->summary)));
    part_add_profiles(document, diagnosis->studies);
    json_object_set_new(document, "findings", list_findings(diagnosis, options));
    json_object_set_new(document, "categories", list_categories(diagnosis));
    json_object_set_new(document, "not_checked", not_checked);
    part_write(document, out);
}

static void write_top(const Top *top, const ReportOptions *options, Buffer *out)
{
    (void)options;
    json_t *document = part_document(), *functions = json_array();
    for (size_t i = 0; i < top->rows.count; i++) {
        const TopRow *row = &top->rows.items[i];
        json_t *function =
            json_pack("{so so so so}", "name", row->name.size ? part_text(row->name) : json_string(""), "file",
                      part_text(row->file), "self", part_number(row->cost.self), "total", part_number(row->cost.total));
        if (top->studies->count > 1)
            json_object_set_new(function, "section", part_number((double)row->section));
        json_array_append_new(functions, function);
    }
    part_add_profiles(document, top->studies);
    json_object_set_new(document, "functions", functions);
    part_write(document, out);
}

const Output JSON_OUTPUT = {.name = "json", .diagnosis = write_diagnosis, .top = write_top, .drill = json_write_drill};
