#include "report/html/graph.h"

#include <math.h>

#include "model/quantity.h"
#include "report/html/table.h"
#include "report/html/timeline.h"

enum { MOST_THREADS = 24, LEAST_THREAD_NODES = 300, PAGE_SPANS = 40000 };

typedef struct {
    ThreadId id;
    double weight;
} ThreadWeight;

typedef VECTOR(ThreadWeight) ThreadWeights;

static int compare_threads(const void *left, const void *right)
{
    const ThreadWeight *a = left, *b = right;
    return a->weight != b->weight ? compare_numbers(b->weight, a->weight) : compare_numbers(a->id, b->id);
}

/* Those with any weight, the heaviest first. */
static ThreadWeights weigh_threads(const Selection *selection)
{
    ThreadWeights threads = {0};
    for (ThreadId id = 0; id < selection->profile->threads.count; id++)
        VECTOR_PUSH(&threads, (ThreadWeight){id, 0});
    for (SampleId id = 0; threads.count > 0 && id < selection->metric->samples.count; id++)
        threads.items[selection->metric->samples.items[id].thread].weight += fabs(selection->weights[id]);
    VECTOR_SORT(&threads, compare_threads);
    while (threads.count > 0 && VECTOR_LAST(&threads).weight == 0)
        threads.count--;
    return threads;
}

/* The trees of one thread, or of all for NONE. Sets `nodes`, by SampleId, for their samples. */
static json_t *trees_of(const GraphSource *source, const Lights *lights, ThreadId thread, size_t most_nodes,
                        PageNames *names, uint32_t *nodes)
{
    const Selection *selection = &source->view->selection;
    Strands strands = {0};
    IdVector samples = {0};
    for (SampleId id = 0; id < selection->metric->samples.count; id++) {
        const Sample *sample = &selection->metric->samples.items[id];
        if (selection->weights[id] == 0 || (thread != NONE && sample->thread != thread))
            continue;
        VECTOR_PUSH(&samples, id);
        VECTOR_PUSH(&strands, (Strand){selection->profile, source->labels, sample->stack, lights, lights->of_sample[id],
                                       selection->weights[id], false});
    }
    uint32_t *ends = memory_alloc(strands.count, sizeof *ends);
    json_t *trees = page_trees(&strands, most_nodes, names, ends);
    for (size_t i = 0; i < samples.count; i++)
        nodes[samples.items[i]] = ends[i];
    memory_free(ends);
    VECTOR_RELEASE(&samples);
    VECTOR_RELEASE(&strands);
    return trees;
}

static json_t *thread_name(const Profile *profile, ThreadId id)
{
    Thread thread = profile->threads.items[id];
    Shown name = shown(thread.name ? profile_string(profile, thread.name) : slice_of("(unnamed)"));
    if (!thread.process || thread.process == thread.name)
        return json_string(name.text);
    return json_sprintf("%s (%s)", name.text, shown(profile_string(profile, thread.process)).text);
}

json_t *page_plain_graph(const View *view, json_t *trees)
{
    Shown metric = shown(
        slice_of(view->kind == KIND_OTHER ? selection_metric_name(&view->selection) : metric_kind_phrase(view->kind)));
    const Profile *profile = view->selection.profile;
    Shown file = shown(profile_run_name(profile, 0));
    return json_pack("{ss ss ss ss so si s[] s[] s[] s[]}", "metric", metric.text, "name",
                     shown(slice_of(selection_metric_name(&view->selection))).text, "file", file.text, "unit",
                     unit_name(selection_unit(&view->selection)), "trees", trees, "threadCount", 0, "threads", "tracks",
                     "shapes", "lights");
}

json_t *page_graph(const GraphSource *source, PageNames *names)
{
    const Selection *selection = &source->view->selection;
    size_t most_nodes = PAGE_NODES / source->graph_count;
    uint32_t *nodes = memory_zeroed(selection->metric->samples.count, sizeof *nodes);
    uint32_t *numbers = memory_nones(selection->profile->threads.count, sizeof *numbers);
    Lights lights;
    lights_init(&lights, source->view, source->findings);
    json_t *graph = page_plain_graph(source->view, trees_of(source, &lights, NONE, most_nodes, names, nodes));
    ThreadWeights threads = weigh_threads(selection);
    json_object_set_new(graph, "threadCount", json_integer((json_int_t)threads.count));
    for (uint32_t i = 0; i < threads.count && i < MOST_THREADS; i++) {
        ThreadWeight thread = threads.items[i];
        double share = isfinite(selection->analyzed) ? selection_share(selection, thread.weight) : 0;
        size_t room = (size_t)(share * (double)most_nodes) + LEAST_THREAD_NODES;
        numbers[thread.id] = i;
        json_array_append_new(
            json_object_get(graph, "threads"),
            json_pack("{so sf so?}", "name", thread_name(selection->profile, thread.id), "share", share, "trees",
                      threads.count > 1 ? trees_of(source, &lights, thread.id, room, names, nodes) : NULL));
    }
    page_add_timeline(graph,
                      &(TimelineSource){source->view, &lights, numbers, nodes, PAGE_SPANS / source->graph_count});
    TableSide whole = {source->study, source->view, source->labels, 1};
    json_object_set_new(graph, "table", page_table(&whole, NULL, source->graph_count, names));
    lights_release(&lights);
    VECTOR_RELEASE(&threads);
    memory_free(numbers);
    memory_free(nodes);
    return graph;
}
