#include "web/files.h"

#include "base/streams/whole_text.h"

void file_list_add(FileList *list, const char *name, FileNumber number)
{
    StringId id = string_table_add(&list->names, slice_of(name));
    if (id == list->by_name.count)
        VECTOR_PUSH(&list->by_name, number);
    Slice kept = string_table_get(&list->names, id), rest = kept;
    VECTOR_PUSH(&list->files, (File){kept, number, string_table_add(&list->tops, slice_take_until(&rest, '/'))});
}

static size_t pull(Stream *stream, char *into, size_t capacity)
{
    const FileNumber *number = stream->state;
    ptrdiff_t size = host_read(*number, (double)stream->pulled, into, capacity);
    if (size >= 0)
        return (size_t)size;
    error_set(stream->error, "cannot read it; if it has changed or moved, choose it again");
    return 0;
}

/* --- As profiles. --- */

static bool is_in_folder(const File *file)
{
    return slice_contains(file->name, "/");
}

/* As they were given, but that a folder's files come together, in the order of a walk through it. */
static int compare_files(const void *first, const void *second)
{
    const File *a = first, *b = second;
    if (a->top != b->top)
        return a->top < b->top ? -1 : 1;
    for (Slice rest_a = a->name, rest_b = b->name; rest_a.size > 0 || rest_b.size > 0;) {
        int order = slice_compare(slice_take_until(&rest_a, '/'), slice_take_until(&rest_b, '/'));
        if (order != 0)
            return order;
    }
    return (a->number > b->number) - (a->number < b->number);
}

/* How many files, from this one on, were given as one thing. */
static size_t count_together(const FileList *list, size_t first)
{
    const File *files = list->files.items;
    size_t end = first + 1;
    while (is_in_folder(&files[first]) && end < list->files.count && files[end].top == files[first].top)
        end++;
    return end - first;
}

static bool load_together(File *files, size_t count, const char *name, Batch *batch, Error *error)
{
    batch->has_members = is_in_folder(files);
    for (File *file = files; file < files + count && !error_is_set(error); file++) {
        if (batch->has_members && load_is_clutter(file->name))
            continue;
        Stream stream;
        stream_init(&stream, pull, &file->number, batch->options->limits, error);
        load_into_batch(batch, &stream, file->name.data);
        stream_release(&stream);
        batch_check_memory(batch, file->name.data, error);
    }
    return batch_finish(batch, name, error);
}

static const char *top_name(const FileList *list, size_t index)
{
    return string_table_get(&list->tops, list->files.items[index].top).data;
}

static bool load(void *context, const LoadOptions *options, ProfileList *profiles, Error *error)
{
    const FileList *list = context;
    for (size_t first = 0, count; first < list->files.count; first += count) {
        count = count_together(list, first);
        Batch batch = {.options = options, .profiles = profiles};
        if (!load_together(&list->files.items[first], count, top_name(list, first), &batch, error))
            return false;
    }
    return list->files.count == 0 || load_finish(profiles, top_name(list, 0), options, error);
}

bool file_list_load(FileList *list, Flamelint *flamelint, InputSet set, Error *error)
{
    vector_sort(list->files.items, list->files.count, sizeof(File), compare_files);
    Loader loader = {.load = load, .context = list};
    for (size_t first = 0; first < list->files.count; first += count_together(list, first))
        VECTOR_PUSH(&loader.names, top_name(list, first));
    bool ok = flamelint_add_loader(flamelint, set, &loader, error);
    VECTOR_RELEASE(&loader.names);
    return ok;
}

/* --- As source. --- */

/* Does for a path what a file system would: `a//b/./../c` is `a/c`. False if it leads out of the folder. */
static bool simplify(Slice path, Buffer *simple)
{
    while (path.size > 0) {
        Slice part = slice_take_until(&path, '/');
        if (slice_is(part, "..")) {
            if (simple->size == 0)
                return false;
            size_t slash = slice_find_last_byte(buffer_slice(simple), '/');
            buffer_truncate(simple, slash == NOT_FOUND ? 0 : slash);
        } else if (part.size > 0 && !slice_is(part, ".")) {
            buffer_add_text(simple, simple->size > 0 ? "/" : "");
            buffer_add(simple, part);
        }
    }
    return true;
}

static bool resolve_source(void *context, Slice path, Buffer *resolved)
{
    const FileList *list = context;
    Buffer simple = {0};
    bool found = simplify(path, &simple) && !source_is_hidden(buffer_slice(&simple)) &&
                 string_table_find(&list->names, buffer_slice(&simple)) != NONE;
    if (found) {
        buffer_truncate(resolved, 0);
        buffer_add(resolved, buffer_slice(&simple));
    }
    buffer_release(&simple);
    return found;
}

static bool is_among_dependencies(Slice path)
{
    while (slice_contains(path, "/"))
        if (source_holds_dependencies(slice_take_until(&path, '/')))
            return true;
    return false;
}

static void list_source(void *context, StringTable *paths)
{
    const FileList *list = context;
    for (size_t i = 0; i < list->files.count; i++) {
        Slice name = list->files.items[i].name;
        if (!source_is_hidden(name) && !is_among_dependencies(name))
            string_table_add(paths, name);
    }
}

static bool read_source(void *context, const char *resolved, Buffer *text)
{
    FileList *list = context;
    StringId id = string_table_find(&list->names, slice_of(resolved));
    if (id == NONE)
        return false;
    Error unreadable = {0};
    Stream stream;
    stream_init(&stream, pull, &list->by_name.items[id], DEFAULT_LIMITS, &unreadable);
    bool ok = whole_text_read(&stream, text);
    stream_release(&stream);
    error_release(&unreadable);
    return ok;
}

SourceProvider file_list_as_source(FileList *list)
{
    return (SourceProvider){.context = list, .resolve = resolve_source, .list = list_source, .read = read_source};
}
