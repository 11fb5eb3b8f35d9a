#include "analysis/source/listing.h"

static Slice name_of(const SourceListing *listing, StringId file)
{
    return slice_base_name(source_listing_path(listing, file));
}

static StringId first_named(const SourceListing *listing, Slice name, uint32_t hash)
{
    HashProbe probe = hash_index_probe(&listing->names, hash);
    StringId file = hash_index_next(&listing->names, &probe);
    while (file != NONE && !slice_equal(name_of(listing, file), name))
        file = hash_index_next(&listing->names, &probe);
    return file;
}

/* Thousands of files may have one name, such as index.js. They are chained, since the index is slow with equal hashes.
 */
static void index_new_names(SourceListing *listing)
{
    for (StringId file = (StringId)listing->next_namesake.count; file < listing->files.strings.count; file++) {
        Slice name = name_of(listing, file);
        uint32_t hash = (uint32_t)hash_bytes(name);
        StringId first = first_named(listing, name, hash);
        VECTOR_PUSH(&listing->next_namesake, NONE);
        if (first == NONE) {
            hash_index_add(&listing->names, hash, file);
        } else {
            listing->next_namesake.items[file] = listing->next_namesake.items[first];
            listing->next_namesake.items[first] = file;
        }
    }
}

static void list_all(SourceListing *listing, const SourceProvider *provider)
{
    if (!listing->has_all && provider->list)
        provider->list(provider->context, &listing->files);
    listing->has_all = true;
}

size_t source_listing_fill(SourceListing *listing, const SourceProvider *provider, Among among)
{
    if (!listing->has_tracked) {
        if (!provider->list_tracked || !provider->list_tracked(provider->context, &listing->files)) {
            string_table_release(&listing->files);
            list_all(listing, provider);
        }
        listing->has_tracked = true;
        listing->tracked_count = listing->files.strings.count;
    }
    if (among == AMONG_ALL)
        list_all(listing, provider);
    index_new_names(listing);
    return among == AMONG_ALL ? listing->files.strings.count : listing->tracked_count;
}

void source_listing_find(const SourceListing *listing, Slice name, size_t end, IdVector *files)
{
    files->count = 0;
    for (StringId file = first_named(listing, name, (uint32_t)hash_bytes(name)); file != NONE;
         file = listing->next_namesake.items[file])
        if (file < end)
            VECTOR_PUSH(files, file);
}

void source_listing_release(SourceListing *listing)
{
    string_table_release(&listing->files);
    hash_index_release(&listing->names);
    VECTOR_RELEASE(&listing->next_namesake);
}
