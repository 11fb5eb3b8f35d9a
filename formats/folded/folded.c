/* Folded stacks: one stack a line, root first, then its weight.
 *
 *     serve;dispatch;render_feed 48
 *
 * Any log line that ends in a number has this shape too, so each line is judged by how its first frame is spelled. */
#include "formats/folded/folded.h"

#include "base/tables/trie_queue.h"
#include "formats/common/frame_text.h"
#include "formats/common/log_line.h"
#include "formats/common/text_profile.h"
#include "formats/reader.h"

/* Other lines may outnumber stacks of several frames by this much, as when a short profile is pasted under a log. */
enum { MOST_JUNK_PER_STACK = 10 };

typedef enum {
    LINE_FILLER,
    LINE_COMMENT,
    LINE_LOG,
    LINE_OTHER,
    LINE_PHRASE, /* words and a number: a stack only if the same words are a frame elsewhere in the file */
    LINE_STACK
} LineKind;

typedef struct {
    LineKind kind;
    Slice frames;
    double weight;
    bool has_callee;
} Line;

/* The size of the first frame. Nothing is escaped, so some semicolons are part of a frame. */
static size_t frame_size(Slice frames)
{
    ptrdiff_t open_brackets = 0;
    for (size_t from = 0;;) {
        Slice rest = slice_from(frames, from), piece = slice_head(rest, slice_find_byte(rest, ';'));
        size_t end = from + piece.size;
        Slice after = slice_from(frames, end + 1);
        if (!slice_starts(after, "::")) { /* Java: `Ljava/io/File;::exists` */
            if (!slice_starts(after, " "))
                return end;
            for (size_t i = 0; i < piece.size; i++) /* Rust: `[u8; 32]` */
                open_brackets += (piece.data[i] == '[') - (piece.data[i] == ']');
            if (open_brackets <= 0)
                return end;
        }
        from = end + 1;
    }
}

/* py-spy's `process 7:"sh -c a; b"` runs to its closing quote. */
static Slice take_any_frame(Slice *frames)
{
    Slice frame = slice_head(*frames, frame_size(*frames));
    if (slice_starts(frame, "process ") && slice_contains(frame, ":\"") && !slice_ends(frame, "\"")) {
        size_t quote = slice_find(*frames, slice_of("\";"));
        frame = quote == NOT_FOUND ? *frames : slice_head(*frames, quote + 1);
    }
    *frames = slice_from(*frames, frame.size + 1);
    return frame;
}

/* Nearly every frame ends at its first semicolon, and that is quick to tell. */
static inline Slice take_frame(Slice *frames)
{
    size_t size = slice_find_byte(*frames, ';');
    if (size >= frames->size - 1 || frames->data[size + 1] == ' ' || frames->data[size + 1] == ':' ||
        slice_starts(*frames, "process "))
        return take_any_frame(frames);
    Slice frame = {frames->data, size};
    *frames = (Slice){frames->data + size + 1, frames->size - size - 1};
    return frame;
}

static bool has_letter(Slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_letter(text.data[i]) || (unsigned char)text.data[i] >= 0x80)
            return true;
    return false;
}

/* V8's own code: `Builtin: JSEntry`, `KeyedLoadIC: length` */
static bool is_v8_code(Slice text)
{
    Slice tag = slice_take_word(&text);
    return slice_is(tag, "Builtin:") || slice_is(tag, "BytecodeHandler:") || slice_is(tag, "Stub:") ||
           slice_is(tag, "RegExp:") || slice_ends(tag, "LoadIC:") || slice_ends(tag, "StoreIC:");
}

/* For a frame with spaces in it: `run (app.py:3)`, `operator new(unsigned long)`, `<T as Hash>::hash`. */
static bool is_spelled_as_frame(Slice text)
{
    Buffer scratch = {0};
    FrameText frame = frame_text_parse(text, &scratch);
    Slice name = frame.function.name;
    bool is_one_word = slice_find_byte(name, ' ') == NOT_FOUND;
    bool is_enclosed = (slice_starts(text, "(") && slice_find_byte(text, ')') == text.size - 1) ||
                       (slice_starts(text, "[") && slice_find_byte(text, ']') == text.size - 1);
    bool is_symbol = slice_starts(name, "operator ") || slice_starts(name, "block ") ||
                     slice_contains(slice_head(name, slice_find_byte(name, ' ')), "::") || slice_starts(name, "<") ||
                     slice_starts(name, "(anonymous namespace)");
    buffer_release(&scratch);
    return frame.role != FRAME_FUNCTION || is_one_word || is_enclosed || is_symbol || is_v8_code(text);
}

static LineKind judge_frames(Slice frames, bool *has_callee)
{
    Slice rest = frames, root = take_frame(&rest);
    if (log_line_starts(root))
        return LINE_LOG;
    /* Prose puts a space after a semicolon. Old rbspy's `total - cart.rb line 12` has lost its weight. */
    if (slice_starts(rest, " ") || (slice_ends(frames, " line") && slice_contains(frames, " - ")))
        return LINE_OTHER;
    *has_callee = rest.size > 0;
    if (*has_callee)
        return LINE_STACK;
    if (!has_letter(root))
        return LINE_OTHER;
    return slice_find_byte(root, ' ') == NOT_FOUND || is_spelled_as_frame(root) ? LINE_STACK : LINE_PHRASE;
}

/* Removes the last word, if it is a weight. */
static bool cut_weight(Slice *text, double *weight)
{
    size_t start = text->size;
    while (start > 0 && !is_blank(text->data[start - 1]))
        start--;
    if (start == 0 || !is_digit(text->data[start]) || !slice_to_number(slice_from(*text, start), weight))
        return false;
    *text = slice_trim_end(slice_head(*text, start));
    return true;
}

static Line parse_line(Slice text)
{
    Line line = {.frames = slice_trim(text)};
    if (reader_is_filler(text))
        line.kind = LINE_FILLER;
    else if (slice_starts(line.frames, "# ")) /* not `#` alone: Ruby has `#<Class:Cart>#build` */
        line.kind = LINE_COMMENT;
    else if (cut_weight(&line.frames, &line.weight))
        line.kind = judge_frames(line.frames, &line.has_callee);
    else if (text.data[0] == ' ' && line.frames.data == text.data + 1 && is_digit(text.data[1]) &&
             slice_to_number(line.frames, &line.weight)) /* py-spy's samples with no frames */
        line = (Line){.kind = LINE_STACK, .frames = slice_of(""), .weight = line.weight};
    else
        line.kind = log_line_starts(slice_head(line.frames, slice_find_byte(line.frames, ';'))) ? LINE_LOG : LINE_OTHER;
    return line;
}

bool folded_is_stack(Slice line)
{
    return parse_line(line).kind == LINE_STACK;
}

/* For a line whose end is not there to see. */
static bool starts_like_stack(Slice text)
{
    bool has_callee = false;
    return judge_frames(slice_trim(text), &has_callee) == LINE_STACK && has_callee;
}

static bool sniff(Slice head)
{
    enum { ENOUGH_STACKS = 100 };
    size_t stacks = 0, deep_stacks = 0, others = 0;
    while (head.size > 0 && deep_stacks < ENOUGH_STACKS) {
        Slice text = slice_take_until(&head, '\n');
        Line line = parse_line(text);
        /* The last line may be cut. If it is the head that cuts it, it may be all there is to see. */
        if (head.size == 0 && line.kind == LINE_OTHER && starts_like_stack(text)) {
            bool fills_head = text.size > SNIFF_BYTES / 2 && slice_find_byte(text, '\0') == NOT_FOUND;
            line.kind = fills_head ? LINE_STACK : LINE_FILLER;
        }
        stacks += line.kind == LINE_STACK && line.frames.size > 0;
        deep_stacks += line.kind == LINE_STACK && line.has_callee;
        others += line.kind == LINE_OTHER || line.kind == LINE_PHRASE;
    }
    return stacks > others || (deep_stacks > 0 && deep_stacks * MOST_JUNK_PER_STACK >= others);
}

typedef struct {
    StringId text;
    double weight;
} Phrase;

typedef struct {
    TextTree tree;
    TrieQueue queue; /* of weights, for the tree */
    /* The last stack: its text, and for each frame its number and the offset of the next. */
    Buffer last_text;
    IdVector labels;
    VECTOR(size_t) ends;
    StringTable phrase_texts;
    VECTOR(Phrase) phrases;
    size_t stacks, two_column_stacks, skipped;
    bool is_austin;
    double scale;
} Folded;

/* Austin states what it measured: `# austin: 3.6.0`, then `# mode: wall`. */
static void read_comment(Folded *folded, Slice comment)
{
    folded->is_austin |= slice_starts(comment, "# austin: ");
    if (!folded->is_austin || folded->stacks > 0 || !slice_cut_prefix(&comment, "# mode: "))
        return;
    bool is_memory = slice_is(comment, "memory");
    folded->scale = text_tree_set_unit(&folded->tree, slice_of(is_memory ? "bytes" : "us"));
    folded->tree.kind = is_memory ? KIND_ALLOC : slice_is(comment, "cpu") ? KIND_CPU : KIND_WALL;
    folded->tree.has_kind = true;
}

static bool has_second_weight(Slice frames)
{
    double weight;
    return cut_weight(&frames, &weight) && !slice_ends(frames, " line");
}

/* A line often starts as the last one did. Keeps the frames that the two share, and gives the rest of this one. */
static Slice skip_shared_frames(Folded *folded, Slice frames)
{
    enum { LOOK_AHEAD = 2 }; /* the bytes after a semicolon that say whether it ends a frame */
    size_t shared = slice_count_common(buffer_slice(&folded->last_text), frames);
    while (folded->ends.count > 0 && VECTOR_LAST(&folded->ends) + LOOK_AHEAD > shared)
        folded->ends.count--;
    folded->labels.count = folded->ends.count;
    buffer_truncate(&folded->last_text, shared);
    buffer_add(&folded->last_text, slice_from(frames, shared));
    return slice_from(frames, folded->ends.count > 0 ? VECTOR_LAST(&folded->ends) : 0);
}

/* Adds the first few frames of the rest of a line, and gives what is then left. */
static Slice add_frames(Folded *folded, Slice rest, size_t line_size)
{
    TextCache *texts = &folded->tree.texts;
    size_t first = folded->labels.count, count = 0;
    VECTOR_RESERVE(&folded->ends, first + TEXT_CACHE_BATCH);
    VECTOR_RESERVE(&folded->labels, first + TEXT_CACHE_BATCH);
    HashedText keys[TEXT_CACHE_BATCH];
    for (size_t *ends = folded->ends.items + first; rest.size > 0 && count < TEXT_CACHE_BATCH; count++) {
        keys[count] = text_cache_key(texts, take_frame(&rest));
        ends[count] = line_size - rest.size;
    }
    for (size_t i = 0; i < count; i++)
        folded->labels.items[first + i] = text_cache_add(texts, keys[i]);
    folded->labels.count = folded->ends.count = first + count;
    return rest;
}

static void add_stack(Folded *folded, Slice frames, double weight)
{
    folded->stacks++;
    /* One line without a second weight settles it. */
    if (folded->two_column_stacks + 1 == folded->stacks)
        folded->two_column_stacks += has_second_weight(frames);
    for (Slice rest = skip_shared_frames(folded, frames); rest.size > 0;)
        rest = add_frames(folded, rest, frames.size);
    trie_queue_add(&folded->queue, &folded->labels, &(double){weight * folded->scale});
}

static void add_weight(void *tree, void *weight, uint32_t node)
{
    text_tree_add_weight(tree, node, *(double *)weight);
}

static void add_line(Folded *folded, Line line)
{
    if (line.kind == LINE_STACK)
        add_stack(folded, line.frames, line.weight);
    else if (line.kind == LINE_PHRASE)
        VECTOR_PUSH(&folded->phrases, (Phrase){string_table_add(&folded->phrase_texts, line.frames), line.weight});
    else if (line.kind == LINE_COMMENT)
        read_comment(folded, line.frames);
    else
        folded->skipped += line.kind != LINE_FILLER;
}

static void settle_phrases(Folded *folded)
{
    for (size_t i = 0; i < folded->phrases.count; i++) {
        Slice text = string_table_get(&folded->phrase_texts, folded->phrases.items[i].text);
        if (text_cache_find_text(&folded->tree.texts, text) != NONE)
            add_stack(folded, text, folded->phrases.items[i].weight);
        else
            folded->skipped++;
    }
    string_table_release(&folded->phrase_texts);
    VECTOR_RELEASE(&folded->phrases);
}

/* Whether a last line that has no line end is part of a stack, rather than a whole one or something else. */
static bool is_partial(const Folded *folded, Slice text, Line line)
{
    /* A frame can end in a number, as `process 7` and `Worker 2` do: then more of it has been seen before. */
    Slice whole = slice_trim(text), last = whole;
    for (Slice rest = whole; rest.size > 0;)
        last = take_frame(&rest);
    for (StringId i = 0; last.size > 0 && line.kind >= LINE_LOG && i < text_cache_count(&folded->tree.texts); i++) {
        Slice known = text_cache_get(&folded->tree.texts, i);
        if (slice_equal(slice_head(known, last.size), last))
            return true;
    }
    return line.kind == LINE_OTHER && (starts_like_stack(text) || slice_ends(whole, ";"));
}

static void read_folded(Stream *stream, Profile *profile)
{
    Folded folded = {.scale = 1};
    folded.queue =
        (TrieQueue){&folded.tree.paths, stream->executor, sizeof(double), add_weight, .context = &folded.tree};
    for (Slice text; stream_line(stream, &text);) {
        Line line = parse_line(text);
        if (stream->last_line_open && (stream->cut_short || is_partial(&folded, text, line)))
            reader_warn_cut_short(profile);
        else
            add_line(&folded, line);
    }
    if (folded.stacks > 0 && folded.two_column_stacks == folded.stacks)
        error_set(stream->error, "it is a differential folded file, with two counts a line; give the two profiles "
                                 "that it was made from to \"flamelint diff BASE HEAD\"");
    settle_phrases(&folded);
    trie_queue_finish(&folded.queue);
    buffer_release(&folded.last_text);
    VECTOR_RELEASE(&folded.labels);
    VECTOR_RELEASE(&folded.ends);
    reader_warn_skipped(profile, folded.skipped);
    text_profile_fill(&folded.tree, stream, profile);
}

const Reader FOLDED_READER = {.name = "folded", .syntax = SYNTAX_TEXT, .sniff = sniff, .read = read_folded};
