#include "base/path.h"

void path_add_with_slashes(Buffer *buffer, Slice path)
{
    size_t start = buffer->size;
    buffer_add(buffer, path);
    for (size_t i = start; i < buffer->size; i++)
        if (buffer->data[i] == '\\')
            buffer->data[i] = '/';
}

static Slice take_last_part(Slice *path)
{
    Slice part = slice_base_name(*path);
    path->size -= part.size + (path->size > part.size);
    return part;
}

size_t path_count_parts(Slice path)
{
    size_t count = 0;
    for (; path.size > 0; count++)
        take_last_part(&path);
    return count;
}

Slice path_last_parts(Slice path, size_t count)
{
    Slice rest = path;
    for (size_t i = 0; i < count; i++) {
        if (rest.size == 0)
            return path;
        Slice part = take_last_part(&rest);
        if (i + 1 == count)
            return slice_from(path, (size_t)(part.data - path.data));
    }
    return slice_of("");
}

size_t path_count_common_parts(Slice a, Slice b)
{
    size_t count = 0;
    while (a.size > 0 && b.size > 0 && slice_equal(take_last_part(&a), take_last_part(&b)))
        count++;
    return count;
}

Slice path_folder(Slice path)
{
    return slice_head(path, path.size - slice_base_name(path).size);
}

Slice path_folder_above(Slice folder)
{
    return path_folder(slice_head(folder, folder.size - 1));
}

void path_add_folders(StringTable *folders, Slice path)
{
    for (Slice folder = path_folder(path); folder.size > 0; folder = path_folder_above(folder)) {
        size_t known = folders->strings.count;
        if (string_table_add(folders, folder) < known)
            break;
    }
}
