#include "model/source_map.h"

#include "base/path.h"

/* A compiler may join a statement that was written over a few lines. More than this is several statements. */
enum { LONGEST_STATEMENT = 3 };

static int compare_positions(const MapSegment *segment, uint32_t line, uint32_t column)
{
    return segment->line != line ? compare_numbers(segment->line, line) : compare_numbers(segment->column, column);
}

static int compare_segments(const void *left, const void *right)
{
    const MapSegment *a = left, *b = right;
    int order = compare_positions(a, b->line, b->column);
    /* Of those at one position, the last is found: let that be one with a source and a name. */
    order = order ? order : (a->source != NONE) - (b->source != NONE);
    order = order ? order : (a->name != NONE) - (b->name != NONE);
    return order ? order : memcmp(a, b, sizeof *a);
}

void source_map_finish(SourceMap *map)
{
    bool is_sorted = true;
    for (size_t i = 1; is_sorted && i < map->segments.count; i++)
        is_sorted = compare_segments(&map->segments.items[i - 1], &map->segments.items[i]) <= 0;
    if (!is_sorted)
        VECTOR_SORT(&map->segments, compare_segments);
}

void source_map_release(SourceMap *map)
{
    buffer_release(&map->path);
    buffer_release(&map->script);
    string_table_release(&map->strings);
    VECTOR_RELEASE(&map->sources);
    VECTOR_RELEASE(&map->segments);
}

void source_maps_release(SourceMaps *maps)
{
    for (size_t i = 0; i < maps->count; i++)
        source_map_release(&maps->items[i]);
    VECTOR_RELEASE(maps);
}

/* How many segments start at or before the position. */
static size_t count_up_to(const SourceMap *map, uint32_t line, uint32_t column)
{
    size_t low = 0, high = map->segments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_positions(&map->segments.items[middle], line, column) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const MapSegment *source_map_find(const SourceMap *map, uint32_t line, uint32_t column)
{
    size_t count = count_up_to(map, line, column);
    return count > 0 && map->segments.items[count - 1].line == line ? &map->segments.items[count - 1] : NULL;
}

const MapSegment *source_map_find_line(const SourceMap *map, uint32_t line)
{
    const MapSegment *last = source_map_find(map, line, UINT32_MAX);
    if (!last)
        return NULL;
    const MapSegment *first = &map->segments.items[line > 0 ? count_up_to(map, line - 1, UINT32_MAX) : 0];
    /* The indentation, and the line's end, may have no source. */
    first += first < last && first->source == NONE;
    last -= first < last && last->source == NONE;
    const MapSegment *middle = first + (last - first) / 2;
    bool is_one_statement = first->source != NONE && first->source == last->source && first->source == middle->source &&
                            last->source_line - first->source_line <= LONGEST_STATEMENT &&
                            middle->source_line - first->source_line <= LONGEST_STATEMENT;
    return is_one_statement ? first : NULL;
}

Slice source_map_script_path(Slice script)
{
    if (!slice_contains(script, "://"))
        return script;
    script = slice_head(script, slice_find_byte(script, '?'));
    return slice_head(script, slice_find_byte(script, '#'));
}

/* `https://example.com/` or `/`: what `..` cannot climb out of. */
static size_t root_size(Slice path)
{
    size_t scheme = slice_find(path, slice_of("://"));
    if (scheme == NOT_FOUND)
        return slice_starts(path, "/");
    size_t slash = slice_find_byte(slice_from(path, scheme + 3), '/');
    return slash == NOT_FOUND ? path.size : scheme + 3 + slash + 1;
}

static void add_without_dots(Buffer *path, Slice whole)
{
    size_t root = root_size(whole);
    buffer_add(path, slice_head(whole, root));
    for (Slice rest = slice_from(whole, root); rest.size > 0;) {
        Slice part = slice_take_until(&rest, '/');
        if (slice_is(part, "..")) {
            size_t slash = slice_find_last_byte(slice_from(buffer_slice(path), root), '/');
            buffer_truncate(path, root + (slash == NOT_FOUND ? 0 : slash));
        } else if (part.size > 0 && !slice_is(part, ".")) {
            buffer_add_text(path, path->size > root ? "/" : "");
            buffer_add(path, part);
        }
    }
}

void source_map_resolve(Slice source, Slice script, Buffer *path)
{
    Buffer whole = {0};
    source = slice_head(source, slice_find_byte(source, '?'));
    slice_cut_prefix(&source, "file://");
    bool is_url = slice_contains(source, "://");
    if (is_url && !slice_starts(source, "http")) { /* a bundler's own scheme, and the project's name */
        source = slice_from(source, root_size(source));
    } else if (!is_url && !slice_starts(source, "/") && !slice_starts(slice_from(source, 1), ":")) {
        script = source_map_script_path(script);
        path_add_with_slashes(&whole, path_folder(script));
    }
    path_add_with_slashes(&whole, source);
    buffer_truncate(path, 0);
    add_without_dots(path, buffer_slice(&whole));
    buffer_release(&whole);
}

/* How many parts the script's path has in common with that of the map, less `.map`, or with what the map says. */
static size_t likeness(const SourceMap *map, Slice script)
{
    Slice path = buffer_slice(&map->path);
    slice_cut_suffix(&path, ".gz");
    slice_cut_suffix(&path, ".json");
    slice_cut_suffix(&path, ".map");
    script = source_map_script_path(script);
    size_t common = path_count_common_parts(path, script);
    return common > 0 ? common : path_count_common_parts(buffer_slice(&map->script), script);
}

static bool is_better_for_another(const SourceMap *map, size_t score, const StringTable *scripts)
{
    for (StringId id = 0; id < scripts->strings.count; id++)
        if (likeness(map, string_table_get(scripts, id)) > score)
            return true;
    return false;
}

static bool same_segments(const SourceMap *a, const SourceMap *b)
{
    return slice_equal((Slice){(const char *)a->segments.items, a->segments.count * sizeof(MapSegment)},
                       (Slice){(const char *)b->segments.items, b->segments.count * sizeof(MapSegment)});
}

const SourceMap *source_maps_choose(const SourceMaps *maps, Slice script, const StringTable *scripts,
                                    bool *is_ambiguous)
{
    const SourceMap *best = NULL;
    size_t best_score = 0;
    *is_ambiguous = false;
    for (size_t i = 0; i < maps->count; i++) {
        const SourceMap *map = &maps->items[i];
        size_t score = likeness(map, script);
        if (score == 0 || score < best_score || is_better_for_another(map, score, scripts))
            continue;
        *is_ambiguous = best && score == best_score && (*is_ambiguous || !same_segments(map, best));
        best = map;
        best_score = score;
    }
    return *is_ambiguous ? NULL : best;
}
