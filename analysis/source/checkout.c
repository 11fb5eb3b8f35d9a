#include "analysis/source/checkout.h"

#include "base/path.h"

/* No file system has a longer one. */
enum { LONGEST_PATH = 4096 };

/* Class files do not always name their source. Kotlin puts a file's top-level functions in a class called FileKt. */
static const struct {
    const char *class_suffix, *extension;
} CLASS_SOURCES[] = {{"", ".java"}, {"", ".kt"}, {"Kt", ".kt"}, {"", ".scala"}, {"", ".groovy"}};

/* Scripts are compiled file by file, from src/ into a folder beside it. */
static const char *const OUTPUT_FOLDERS[] = {"/dist/", "/lib/", "/build/", "/out/"};
static const char *const SCRIPT_SUFFIXES[] = {".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".mts"};

void checkout_release(Checkout *checkout)
{
    for (size_t i = 0; i < checkout->texts.count; i++) {
        source_text_release(checkout->texts.items[i]);
        memory_free(checkout->texts.items[i]);
    }
    VECTOR_RELEASE(&checkout->texts);
    string_table_release(&checkout->opened);
    string_table_release(&checkout->embedded);
    source_listing_release(&checkout->listing);
    VECTOR_RELEASE(&checkout->is_skimmed);
    VECTOR_RELEASE(&checkout->headers);
}

const SourceText *checkout_text(Checkout *checkout, Slice path)
{
    StringId id = string_table_add(&checkout->opened, path);
    if (id < checkout->texts.count)
        return checkout->texts.items[id];
    SourceText *text = memory_zeroed(1, sizeof *text);
    VECTOR_PUSH(&checkout->texts, text);
    if (checkout->provider.read(checkout->provider.context, string_table_get(&checkout->opened, id).data,
                                &text->content) &&
        slice_find_byte(buffer_slice(&text->content), '\0') == NOT_FOUND)
        source_text_split(text);
    return text;
}

void checkout_embed(Checkout *checkout, Slice path, Slice content)
{
    if (string_table_add(&checkout->opened, path) < checkout->texts.count)
        return;
    string_table_add(&checkout->embedded, path);
    SourceText *text = memory_zeroed(1, sizeof *text);
    VECTOR_PUSH(&checkout->texts, text);
    buffer_add(&text->content, content);
    if (slice_find_byte(content, '\0') == NOT_FOUND)
        source_text_split(text);
}

static bool resolve(const Checkout *checkout, Slice relative, Buffer *path)
{
    return checkout->provider.resolve(checkout->provider.context, relative, path);
}

typedef struct {
    Slice path;    /* empty if no file fits, or several fit equally well */
    size_t common; /* parts that the best have in common with what was wanted */
} Likest;

/* The one file that ends most like `wanted`. A file name alone is weak evidence, so it is enough only when one of the
 * two paths has next to nothing else. */
static Likest find_likest(Checkout *checkout, Slice wanted, bool needs_whole, Among among, Slice deleted)
{
    SourceListing *listing = &checkout->listing;
    IdVector files = {0};
    source_listing_find(listing, slice_base_name(wanted), source_listing_fill(listing, &checkout->provider, among),
                        &files);
    size_t parts = path_count_parts(wanted), best_score = 0;
    Likest best = {0};
    for (size_t i = 0; i < files.count; i++) {
        Slice file = source_listing_path(listing, files.items[i]);
        size_t common = path_count_common_parts(wanted, file);
        bool is_all_of_file = common == path_count_parts(file);
        size_t score = 2 * common + is_all_of_file;
        if (score < best_score || slice_equal(file, deleted) ||
            (needs_whole ? common < parts : common == 1 && parts > 2 && !is_all_of_file))
            continue;
        best = (Likest){slice_head(file, score > best_score ? file.size : 0), common};
        best_score = score;
    }
    VECTOR_RELEASE(&files);
    return best;
}

/* Untracked files are looked through only if no tracked one has the whole path, or at least its name and folder. So a
 * copy that a build has made does not hide its original. */
static bool search(Checkout *checkout, Slice wanted, bool needs_whole, Among among, Buffer *path)
{
    Likest tracked = find_likest(checkout, wanted, needs_whole, AMONG_TRACKED, slice_of(""));
    bool is_enough = among == AMONG_TRACKED || tracked.common > 1 || tracked.common == path_count_parts(wanted);
    Slice tried = is_enough ? tracked.path : slice_of("");
    if (tried.size > 0 && resolve(checkout, tried, path))
        return true;
    Slice likest =
        among == AMONG_ALL ? find_likest(checkout, wanted, needs_whole, AMONG_ALL, tried).path : slice_of("");
    return likest.size > 0 && resolve(checkout, likest, path);
}

/* Most paths are the checkout's own with a prefix, and are found without a listing. */
static bool find_path(Checkout *checkout, Slice file, Buffer *path)
{
    Buffer wanted = {0};
    path_add_with_slashes(&wanted, file);
    Slice whole = buffer_slice(&wanted);
    while (slice_cut_prefix(&whole, "/") || slice_cut_prefix(&whole, "./"))
        continue;
    bool found = resolve(checkout, whole, path);
    Slice rest = whole;
    for (size_t parts = path_count_parts(whole); !found && parts > 2; parts--) {
        slice_take_until(&rest, '/');
        found = resolve(checkout, rest, path);
    }
    found = found || search(checkout, whole, false, AMONG_ALL, path);
    buffer_release(&wanted);
    return found;
}

static bool has_file_named(Checkout *checkout, Slice name, Among among)
{
    IdVector files = {0};
    source_listing_find(&checkout->listing, name, source_listing_fill(&checkout->listing, &checkout->provider, among),
                        &files);
    bool is_there = files.count > 0;
    VECTOR_RELEASE(&files);
    return is_there;
}

/* package com.shop; */
static bool declares_package(Checkout *checkout, const Buffer *path, Slice package)
{
    const SourceText *text = checkout_text(checkout, buffer_slice(path));
    for (size_t i = 0; i < text->lines.count; i++) {
        Slice line = text->lines.items[i];
        if (slice_is(slice_take_word(&line), "package"))
            return slice_equal(slice_trim(slice_take_until(&line, ';')), package);
    }
    return false;
}

/* com.shop.Cart$Line.total is in com/shop/Cart.java, or in com/shop/ under the file name that is given. Where folders
 * do not follow packages, it is in the one Cart.java, if that says so. */
static bool find_class(Checkout *checkout, Slice file, Slice function, Among among, Buffer *path)
{
    size_t dot = slice_find_last_byte(function, '.');
    if (dot == NOT_FOUND)
        return false;
    Buffer wanted = {0};
    for (size_t i = 0; i < dot && function.data[i] != '$'; i++)
        buffer_add_byte(&wanted, (char)(function.data[i] == '.' ? '/' : function.data[i]));
    Slice class = slice_head(function, wanted.size);
    class = slice_from(class, class.size - slice_base_name(buffer_slice(&wanted)).size);
    size_t package_size = wanted.size - class.size;
    bool found = false;
    for (size_t i = 0; !found && i < (file.size ? 1 : COUNT_OF(CLASS_SOURCES)); i++) {
        Slice stem = class;
        if (!slice_cut_suffix(&stem, CLASS_SOURCES[i].class_suffix))
            continue;
        buffer_truncate(&wanted, package_size);
        buffer_add(&wanted, file.size ? file : stem);
        buffer_add_text(&wanted, file.size ? "" : CLASS_SOURCES[i].extension);
        /* A large profile has tens of thousands of its libraries' classes. */
        if (!has_file_named(checkout, slice_from(buffer_slice(&wanted), package_size), among))
            continue;
        found =
            search(checkout, buffer_slice(&wanted), true, among, path) ||
            (package_size > 0 && search(checkout, slice_from(buffer_slice(&wanted), package_size), true, among, path) &&
             declares_package(checkout, path, slice_head(function, package_size - 1)));
    }
    buffer_release(&wanted);
    return found;
}

static bool can_look_for(const Checkout *checkout, Slice file)
{
    return checkout->provider.resolve && file.size <= LONGEST_PATH && slice_find_byte(file, '\0') == NOT_FOUND;
}

bool checkout_find(Checkout *checkout, Slice file, Slice function, Buffer *path)
{
    if (string_table_find(&checkout->embedded, file) != NONE) {
        buffer_truncate(path, 0);
        buffer_add(path, file);
        return true;
    }
    if (!can_look_for(checkout, file))
        return false;
    return (slice_base_name(file).size == file.size && find_class(checkout, file, function, AMONG_ALL, path)) ||
           (file.size > 0 && find_path(checkout, file, path));
}

bool checkout_find_uncompiled(Checkout *checkout, Slice file, Buffer *path)
{
    if (!can_look_for(checkout, file))
        return false;
    Buffer whole = {0}, wanted = {0};
    buffer_add_byte(&whole, '/');
    path_add_with_slashes(&whole, file);
    Slice stem = buffer_slice(&whole);
    bool is_script = false, found = false;
    for (size_t i = 0; i < COUNT_OF(SCRIPT_SUFFIXES) && !is_script; i++)
        is_script = slice_cut_suffix(&stem, SCRIPT_SUFFIXES[i]);
    for (size_t i = 0; is_script && !found && i < COUNT_OF(OUTPUT_FOLDERS); i++) {
        size_t folder = slice_find_last(stem, slice_of(OUTPUT_FOLDERS[i]));
        for (size_t j = 0; folder != NOT_FOUND && !found && j < COUNT_OF(SCRIPT_SUFFIXES); j++) {
            buffer_truncate(&wanted, 0);
            buffer_add(&wanted, slice_head(stem, folder));
            buffer_add_text(&wanted, "/src/");
            buffer_add(&wanted, slice_from(stem, folder + strlen(OUTPUT_FOLDERS[i])));
            buffer_add_text(&wanted, SCRIPT_SUFFIXES[j]);
            found = find_path(checkout, buffer_slice(&wanted), path);
        }
    }
    buffer_release(&wanted);
    buffer_release(&whole);
    return found;
}

bool checkout_find_library(Checkout *checkout, Slice file, Slice function, Buffer *path)
{
    static const char *const FOLDERS[] = {"", "lib/", "src/"};
    if (!can_look_for(checkout, file))
        return false;
    if (slice_base_name(file).size == file.size)
        return find_class(checkout, file, function, AMONG_TRACKED, path);
    Buffer wanted = {0};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(FOLDERS) && !found; i++) {
        buffer_truncate(&wanted, 0);
        buffer_add_text(&wanted, FOLDERS[i]);
        path_add_with_slashes(&wanted, file);
        found = resolve(checkout, buffer_slice(&wanted), path);
    }
    buffer_release(&wanted);
    return found;
}
