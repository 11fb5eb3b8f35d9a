#include "analysis/source/native_files.h"

#include "analysis/source/header_line.h"
#include "base/job.h"
#include "base/path.h"

/* So much is read whatever its name: all of a project as large as git. More would be felt. */
enum { MOST_FILES = 1500, MOST_BYTES = 16 << 20 };
/* In a checkout of so many files, that is too small a part to be worth its time, and only a fifth of it is read. */
enum { HUGE_CHECKOUT = 20000, HUGE_DIVISOR = 5 };
/* Of the files that have one name. A name that more share, such as util.c, says nothing. */
enum { MOST_NAMESAKES = 8 };
/* Fewer do not repay another core. */
enum { FILES_FOR_A_JOB = 50 };

static const char *const SUFFIXES[] = {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inl", ".m", ".mm", ".rs"};

static bool is_native_source(Slice path)
{
    size_t dot = slice_find_last_byte(path, '.');
    for (size_t i = 0; dot != NOT_FOUND && i < COUNT_OF(SUFFIXES); i++)
        if (slice_is(slice_from(path, dot), SUFFIXES[i]))
            return true;
    return false;
}

/* Files to be searched for the names that they may define. Their text is not kept: few are wanted again. */
typedef struct {
    const Checkout *checkout;
    IdVector files; /* afterwards, those that the bytes were enough for */
    size_t most_bytes;
    HeaderList headers;
} Skim;

static void run_skim(void *context)
{
    Skim *skim = context;
    const SourceProvider *provider = &skim->checkout->provider;
    Buffer text = {0};
    size_t done = 0;
    for (size_t bytes = 0; done < skim->files.count && bytes < skim->most_bytes; done++, bytes += text.size) {
        StringId file = skim->files.items[done];
        Slice path = source_listing_path(&skim->checkout->listing, file);
        buffer_truncate(&text, 0);
        if (!provider->read(provider->context, path.data, &text))
            continue;
        bool is_rust = slice_ends(path, ".rs");
        for (Slice rest = buffer_slice(&text), name; (name = header_line_guess_next(&rest, is_rust)).size > 0;)
            VECTOR_PUSH(&skim->headers, (Header){(uint32_t)hash_bytes(name), file});
    }
    skim->files.count = done;
    buffer_release(&text);
}

static void keep_skim(Checkout *checkout, Skim *skim)
{
    for (size_t i = 0; i < skim->files.count; i++)
        checkout->is_skimmed.items[skim->files.items[i]] = true;
    for (size_t i = 0; i < skim->headers.count; i++)
        VECTOR_PUSH(&checkout->headers, skim->headers.items[i]);
    VECTOR_RELEASE(&skim->files);
    VECTOR_RELEASE(&skim->headers);
}

typedef struct {
    uint32_t depth;
    StringId file;
} FileAtDepth;

static int compare_depths(const void *left, const void *right)
{
    const FileAtDepth *a = left, *b = right;
    return a->depth != b->depth ? compare_numbers(a->depth, b->depth) : compare_numbers(a->file, b->file);
}

/* Of the files up to `end` that have been listed since the last time. They are dealt to two jobs in turn. */
static void skim_shallowest(Checkout *checkout, size_t end)
{
    VECTOR(FileAtDepth) found = {0};
    for (StringId file = (StringId)checkout->is_skimmed.count; file < end; file++) {
        VECTOR_PUSH(&checkout->is_skimmed, false);
        Slice path = source_listing_path(&checkout->listing, file);
        if (is_native_source(path))
            VECTOR_PUSH(&found, (FileAtDepth){(uint32_t)path_count_parts(path), file});
    }
    VECTOR_SORT(&found, compare_depths);
    size_t divisor = end < HUGE_CHECKOUT ? 1 : HUGE_DIVISOR;
    Skim halves[2];
    halves[0] = halves[1] = (Skim){.checkout = checkout, .most_bytes = MOST_BYTES / divisor / 2};
    for (size_t i = 0; i < found.count && i < MOST_FILES / divisor; i++)
        VECTOR_PUSH(&halves[i % 2].files, found.items[i].file);
    Job other;
    job_start(&other, found.count >= FILES_FOR_A_JOB ? checkout->executor : NULL, run_skim, &halves[1]);
    run_skim(&halves[0]);
    job_wait(&other);
    keep_skim(checkout, &halves[0]);
    keep_skim(checkout, &halves[1]);
    VECTOR_RELEASE(&found);
}

static void skim_named(Checkout *checkout, Slice stem, size_t end)
{
    Buffer name = {0};
    IdVector files = {0};
    Skim skim = {.checkout = checkout, .most_bytes = SIZE_MAX};
    for (size_t i = 0; stem.size > 0 && i < COUNT_OF(SUFFIXES); i++) {
        buffer_truncate(&name, 0);
        buffer_add(&name, stem);
        buffer_add_text(&name, SUFFIXES[i]);
        source_listing_find(&checkout->listing, buffer_slice(&name), end, &files);
        for (size_t j = 0; files.count <= MOST_NAMESAKES && j < files.count; j++)
            if (!checkout->is_skimmed.items[files.items[j]])
                VECTOR_PUSH(&skim.files, files.items[j]);
    }
    run_skim(&skim);
    keep_skim(checkout, &skim);
    VECTOR_RELEASE(&files);
    buffer_release(&name);
}

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* PriceList is looked for in PriceList.cpp, price_list.cc and price.cc; cart_add_line in cart_add_line.c, cart_add.c
 * and cart.c. */
static void skim_named_after(Checkout *checkout, Slice word, size_t end)
{
    skim_named(checkout, word, end);
    Buffer stem = {0};
    for (size_t i = 0; i < word.size; i++) {
        char c = word.data[i];
        bool starts_word = i > 0 && is_capital(c) && !is_capital(word.data[i - 1]) && word.data[i - 1] != '_';
        if (starts_word || c == '_')
            skim_named(checkout, buffer_slice(&stem), end);
        if (starts_word)
            buffer_add_byte(&stem, '_');
        buffer_add_byte(&stem, (char)(is_capital(c) ? c - 'A' + 'a' : c));
    }
    skim_named(checkout, buffer_slice(&stem), end);
    buffer_release(&stem);
}

void native_files_find(Checkout *checkout, Slice word, Slice qualifier, Among among, IdVector *files)
{
    size_t end = source_listing_fill(&checkout->listing, &checkout->provider, among);
    skim_shallowest(checkout, end);
    skim_named_after(checkout, qualifier, end);
    skim_named_after(checkout, word, end);
    files->count = 0;
    /* A file's headers are together. */
    uint32_t hash = (uint32_t)hash_bytes(word);
    for (size_t i = 0; i < checkout->headers.count; i++) {
        Header header = checkout->headers.items[i];
        if (header.hash == hash && header.file < end && (files->count == 0 || VECTOR_LAST(files) != header.file))
            VECTOR_PUSH(files, header.file);
    }
}
