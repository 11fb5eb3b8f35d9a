/* For d_type, which POSIX lacks. */
#define _DEFAULT_SOURCE  /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "os/source_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/streams/whole_text.h"
#include "os/file.h"
#include "os/file_stream.h"
#include "os/git_index.h"
#include "os/process.h"

/* Of files and folders. Where git's index has given the tracked files, the rest are not worth a long walk, and most
 * checkouts are walked whole within the first. The second keeps a root such as / from taking minutes. */
enum { MOST_ENTRIES_BESIDE_INDEX = 5000, MOST_ENTRIES = 200000 };
/* A folder with nothing tracked beneath it is seldom new, and mostly a build's. Such folders share this many, apart. */
enum { MOST_ENTRIES_UNTRACKED = 1000 };
/* Most source files are smaller. With the stream's usual size, growing its buffer was half the cost of reading them. */
enum { SOURCE_CHUNK_SIZE = 16 << 10 };

static bool has_folder(SourceFolder *source, Slice relative)
{
    StringId id = string_table_add(&source->asked, relative);
    if (id == source->is_there.count) {
        Buffer full = {0};
        buffer_printf(&full, "%s/%.*s", buffer_text(&source->root), (int)relative.size, relative.data);
        VECTOR_PUSH(&source->is_there, file_is_file_or_folder(buffer_text(&full)));
        buffer_release(&full);
    }
    return source->is_there.items[id];
}

/* A large profile names thousands of files that are not here, under a few folders that are not here either. */
static bool has_folders_of(SourceFolder *source, Slice relative)
{
    for (size_t size = 1; size < relative.size; size++)
        if (relative.data[size] == '/' && !has_folder(source, slice_head(relative, size)))
            return false;
    return true;
}

static bool resolve(void *context, Slice relative, Buffer *path)
{
    SourceFolder *source = context;
    if (!has_folders_of(source, relative))
        return false;
    Buffer full = {0};
    struct stat status;
    buffer_printf(&full, "%s/%.*s", buffer_text(&source->root), (int)relative.size, relative.data);
    bool ok = stat(buffer_text(&full), &status) == 0 && S_ISREG(status.st_mode) &&
              file_resolve_within(buffer_text(&source->root), buffer_text(&full), path) &&
              !source_is_hidden(buffer_slice(path));
    buffer_release(&full);
    return ok;
}

typedef enum { ENTRY_FILE, ENTRY_FOLDER, ENTRY_OTHER } EntryKind;

/* Most file systems give the kind with the name, which saves a call for each file. */
static EntryKind kind_of(const struct dirent *entry, const char *path)
{
#ifdef DT_UNKNOWN
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_REG ? ENTRY_FILE : entry->d_type == DT_DIR ? ENTRY_FOLDER : ENTRY_OTHER;
#else
    (void)entry;
#endif
    struct stat status;
    if (lstat(path, &status) != 0)
        return ENTRY_OTHER;
    return S_ISREG(status.st_mode) ? ENTRY_FILE : S_ISDIR(status.st_mode) ? ENTRY_FOLDER : ENTRY_OTHER;
}

/* `folder` is empty, or ends with a slash. Links to folders are not followed. Returns how many entries it has. */
static size_t list_folder(const SourceFolder *source, Slice folder, StringTable *folders, StringTable *files)
{
    Buffer full = {0};
    buffer_printf(&full, "%s/%s", buffer_text(&source->root), folder.data);
    size_t name_start = full.size, entries = 0;
    DIR *stream = opendir(buffer_text(&full));
    for (const struct dirent *entry; stream && (entry = readdir(stream)); entries++) {
        if (entry->d_name[0] == '.')
            continue;
        buffer_truncate(&full, name_start);
        buffer_add_text(&full, entry->d_name);
        EntryKind kind = kind_of(entry, buffer_text(&full));
        if (kind == ENTRY_FILE) {
            string_table_add(files, slice_from(buffer_slice(&full), source->root.size + 1));
        } else if (kind == ENTRY_FOLDER && !source_holds_dependencies(slice_of(entry->d_name))) {
            buffer_add_byte(&full, '/');
            string_table_add(folders, slice_from(buffer_slice(&full), source->root.size + 1));
        }
    }
    if (stream)
        closedir(stream);
    buffer_release(&full);
    return entries;
}

/* Lists these folders and, shallowest first, those within them. */
static void walk(const SourceFolder *source, StringTable *folders, bool is_beside_index, StringTable *files)
{
    size_t entries = 0, untracked = 0, most = is_beside_index ? MOST_ENTRIES_BESIDE_INDEX : MOST_ENTRIES;
    for (StringId id = 0; id < folders->strings.count && entries < most; id++) {
        Slice folder = string_table_get(folders, id);
        if (!is_beside_index || folder.size == 0 || string_table_find(&source->tracked_folders, folder) != NONE)
            entries += list_folder(source, folder, folders, files);
        else if (untracked < MOST_ENTRIES_UNTRACKED)
            untracked += list_folder(source, folder, folders, files);
    }
}

typedef struct {
    StringTable *files, *folders, submodules;
    Buffer folder; /* of the latest path: the index is sorted, so most have the same */
    bool is_wanted;
} Tracked;

/* Whether a walk would enter it. */
static bool is_walked(Slice folder)
{
    while (folder.size > 0) {
        Slice name = slice_take_until(&folder, '/');
        if (name.size == 0 || name.data[0] == '.' || source_holds_dependencies(name))
            return false;
    }
    return true;
}

static bool add_tracked(void *context, Slice path, bool is_folder)
{
    Tracked *tracked = context;
    Slice name = slice_base_name(path), folder = is_folder ? path : slice_head(path, path.size - name.size);
    if (!slice_equal(folder, buffer_slice(&tracked->folder))) {
        buffer_truncate(&tracked->folder, 0);
        buffer_add(&tracked->folder, folder);
        tracked->is_wanted = is_walked(folder);
        path_add_folders(tracked->folders, path);
    }
    if (tracked->is_wanted && is_folder) {
        buffer_add_byte(&tracked->folder, '/');
        string_table_add(&tracked->submodules, buffer_slice(&tracked->folder));
    } else if (tracked->is_wanted && !slice_starts(name, ".")) {
        string_table_add(tracked->files, path);
    }
    return tracked->files->strings.count < MOST_ENTRIES;
}

static bool list_tracked(void *context, StringTable *files)
{
    SourceFolder *source = context;
    Tracked tracked = {.files = files, .folders = &source->tracked_folders, .is_wanted = true};
    source->has_index = git_index_read(buffer_text(&source->root), add_tracked, &tracked);
    if (source->has_index)
        walk(source, &tracked.submodules, false, files);
    string_table_release(&tracked.submodules);
    buffer_release(&tracked.folder);
    return source->has_index;
}

static void list_files(void *context, StringTable *files)
{
    const SourceFolder *source = context;
    StringTable folders = {0};
    string_table_add(&folders, slice_of(""));
    walk(source, &folders, source->has_index, files);
    string_table_release(&folders);
}

/* What git's index lists may since have become a link or a pipe. */
static bool read_file(void *context, const char *resolved, Buffer *text)
{
    const SourceFolder *source = context;
    Buffer full = {0};
    buffer_printf(&full, "%s/%s", buffer_text(&source->root), resolved);
    int descriptor = open(buffer_text(&full), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    buffer_release(&full);
    if (descriptor < 0)
        return false;
    Error unreadable = {0};
    Stream file;
    file_stream_init(&file, descriptor, NULL, DEFAULT_LIMITS, &unreadable);
    file.chunk_size = SOURCE_CHUNK_SIZE;
    bool ok = whole_text_read(&file, text);
    stream_release(&file);
    error_release(&unreadable);
    close(descriptor);
    return ok;
}

bool source_folder_open(SourceFolder *folder, const char *path, SourceProvider *provider, Error *error)
{
    if (!file_resolve_folder(path, &folder->root, error))
        return false;
    *provider = (SourceProvider){folder, resolve, list_files, read_file, list_tracked};
    return true;
}

void source_folder_release(SourceFolder *folder)
{
    buffer_release(&folder->root);
    string_table_release(&folder->asked);
    VECTOR_RELEASE(&folder->is_there);
    string_table_release(&folder->tracked_folders);
}

/* Git's own way to say which folders a search may not go up into. */
static bool is_ceiling(const char *folder)
{
    Buffer ceiling = {0};
    bool found = false;
    for (Slice rest = slice_of(process_variable("GIT_CEILING_DIRECTORIES")); rest.size > 0 && !found;) {
        buffer_truncate(&ceiling, 0);
        buffer_add(&ceiling, slice_take_until(&rest, ':'));
        found = file_is_same(buffer_text(&ceiling), folder);
    }
    buffer_release(&ceiling);
    return found;
}

/* In a worktree or a submodule, .git is a file. */
bool source_folder_find_checkout(Buffer *path)
{
    Error unresolved = {0};
    bool found = false, can_go_up = file_resolve_folder(".", path, &unresolved);
    while (can_go_up && !found) {
        size_t size = path->size;
        buffer_add_text(path, "/.git");
        found = file_is_file_or_folder(buffer_text(path));
        buffer_truncate(path, size);
        size_t slash = slice_find_last_byte(buffer_slice(path), '/');
        if (!found)
            buffer_truncate(path, slash > 0 ? slash : 1);
        can_go_up = size > 1 && !is_ceiling(buffer_text(path));
    }
    error_release(&unresolved);
    return found;
}
