#include <jansson.h>
#include <stdio.h>

#include "formats/load.h"
#include "model/call_tree.h"

int main(int argc, char **argv)
{
    TextVector paths = {0};
    LoadOptions options = {.limits = DEFAULT_LIMITS};
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], "--metric=", 9) == 0)
            options.metric = argv[i] + 9;
        else if (strncmp(argv[i], "--", 2) != 0 && strcmp(argv[i], "top") != 0)
            VECTOR_PUSH(&paths, argv[i]);
    }
    ProfileList profiles = {0};
    Error error = {0};
    Measure measure;
    CallTree tree;
    if (paths.count == 0 || !load_paths(&paths, &options, &profiles, &error) ||
        !measure_find(profiles.items, options.metric, &measure, &error) ||
        !call_tree_init(&tree, profiles.items, measure, &(Filter){0}, &error)) {
        fprintf(stderr, "flamelint: %s\n", error_text(&error));
        return 2;
    }
    const Profile *profile = profiles.items;
    Cost *costs = call_tree_function_costs(&tree, call_tree_stack_costs(&tree));
    json_t *functions = json_array(), *warnings = json_array();
    for (FunctionId id = 0; id < profile->functions.count; id++)
        if (costs[id].total != 0)
            json_array_append_new(functions, json_pack("{ss ss sf sf}", "name", profile_function_name(profile, id).data,
                                                       "file", profile_function_file(profile, id).data, "self",
                                                       costs[id].self, "total", costs[id].total));
    for (size_t i = 0; i < profile->warnings.count; i++)
        json_array_append_new(warnings, json_pack("{ss sI}", "code", profile->warnings.items[i].code, "count",
                                                  (json_int_t)profile->warnings.items[i].count));
    json_dumpf(json_pack("{s{ss ss ss sf sf so} so}", "profile", "format", profile->runs.items[0].format, "metric",
                         call_tree_metric_name(&tree), "unit", unit_name(call_tree_unit(&tree)), "total", tree.whole,
                         "samples", tree.samples, "warnings", warnings, "functions", functions),
               stdout, 0);
    return 0;
}
