#include "formats/perf/perf_frames.h"

#include "formats/common/frame_text.h"
#include "formats/common/symbol.h"
#include "formats/perf/perf_line.h"

/* The default of kernel.perf_event_max_stack. */
enum { LONGEST_CHAIN = 127 };

uint32_t perf_frames_add(PerfFrames *frames, HashedText line)
{
    uint32_t site = text_cache_add(&frames->lines, line);
    if (site == frames->sites.count)
        VECTOR_PUSH(&frames->sites, (PerfSite){NONE, NONE, NONE, .inlined = slice_ends(line.text, " (inlined)")});
    return site;
}

void perf_frames_locate(PerfFrames *frames, uint32_t site, Slice stream_line)
{
    PerfSite *located = &frames->sites.items[site];
    if (located->frame != NONE)
        return;
    stream_line = slice_trim(stream_line);
    located->inlined |= slice_cut_suffix(&stream_line, " (inlined)");
    located->stream_line = string_table_add(&frames->places, stream_line);
}

static bool is_kernel(Slice dso)
{
    static const char *const USER_MAPS[] = {"[vdso",  "[vsyscall", "[unknown]", "[heap]",
                                            "[stack", "[anon",     "[JIT",      "[uprobes]"};
    Slice base = slice_base_name(dso);
    for (size_t i = 0; i < COUNT_OF(USER_MAPS); i++)
        if (slice_starts(dso, USER_MAPS[i]))
            return false;
    return slice_starts(dso, "[") || slice_starts(base, "vmlinux") || slice_ends(base, ".ko") ||
           slice_contains(base, ".ko.") || slice_starts(dso, "bpf_prog_");
}

static bool is_jit(Slice dso)
{
    Slice base = slice_base_name(dso);
    return (slice_starts(base, "perf-") && slice_ends(base, ".map")) || slice_starts(base, "jitted-") ||
           slice_starts(dso, "[JIT");
}

static FunctionText describe_module(Slice dso)
{
    slice_cut_suffix(&dso, " (deleted)");
    if (is_jit(dso)) /* its name holds a process id */
        return (FunctionText){.flags = FUNCTION_JIT};
    if (dso.size == 0 || slice_is(dso, "[unknown]"))
        return (FunctionText){0};
    return (FunctionText){.module = dso, .flags = is_kernel(dso) ? FUNCTION_KERNEL : FUNCTION_NATIVE};
}

/* Code from a header is inlined into functions of other files. A function keeps the file it was first seen in, so that
 * it stays one function, and has no line elsewhere. */
static void place_frame(PerfFrames *frames, Slice place, FrameText *frame)
{
    uint32_t line = frame_text_cut_line(&place);
    buffer_truncate(&frames->key, 0);
    buffer_add(&frames->key, frame->function.module);
    buffer_add_byte(&frames->key, '\n');
    buffer_add(&frames->key, frame->function.name);
    StringId function = string_table_add(&frames->functions, buffer_slice(&frames->key));
    if (function == frames->files.count)
        VECTOR_PUSH(&frames->files, line ? place : slice_of(""));
    frame->function.file = frames->files.items[function];
    frame->line = slice_equal(frame->function.file, place) ? line : 0;
}

static FrameId add_frame(PerfFrames *frames, const PerfSite *site, Slice symbol, FrameText frame)
{
    if (symbol.size == 0 || slice_is(symbol, "[unknown]")) {
        frame.function.name = slice_of("[unknown]");
        frame.function.flags |= FUNCTION_UNRESOLVED;
    } else if (frame.function.module.size > 0 || !frame_text_parse_jit(symbol, &frame, &frames->scratch)) {
        frame.function.name = symbol_bare_name(symbol, &frames->scratch);
        if (site->stream_line != NONE)
            place_frame(frames, string_table_get(&frames->places, site->stream_line), &frame);
    }
    return frame_text_add(frames->profile, &frame);
}

static PerfFrame parse_site(const PerfFrames *frames, uint32_t site)
{
    PerfFrame parsed = {0};
    perf_parse_frame(text_cache_get(&frames->lines, site), &parsed);
    return parsed;
}

/* The folder above the one that holds the site's source; empty unless that is a whole path, and deeper than /usr. */
static Slice source_tree_of(const PerfFrames *frames, uint32_t site)
{
    StringId place = frames->sites.items[site].stream_line;
    Slice tree = place == NONE ? slice_of("") : string_table_get(&frames->places, place);
    for (int part = 0; part < 2; part++)
        tree = slice_head(tree, slice_find_last_byte(tree, '/'));
    return slice_starts(tree, "/") && slice_contains(slice_from(tree, 1), "/") ? tree : slice_of("");
}

/* An inlined frame has no dso of its own: that is on the frame after it, at the same address. perf 6.1 calls that one
 * inlined too when its symbol has a suffix such as .isra.0. Its caller's will do then, if their sources are together.
 */
static Slice find_dso(const PerfFrames *frames, const IdVector *chain, size_t at, uint64_t address)
{
    enum { DEEPEST_INLINING = 100 };
    size_t outermost = at;
    for (size_t i = at + 1; i < chain->count && i < at + DEEPEST_INLINING; i++) {
        PerfFrame outer = parse_site(frames, chain->items[i]);
        if (outer.address == address && outermost == i - 1)
            outermost = i;
        if (frames->sites.items[chain->items[i]].inlined)
            continue;
        Slice tree = source_tree_of(frames, chain->items[outermost]);
        bool is_beside = tree.size > 0 && slice_equal(tree, source_tree_of(frames, chain->items[i]));
        return outermost == i || is_beside ? outer.dso : (Slice){0};
    }
    return (Slice){0};
}

static Slice take_call(Slice *calls)
{
    Slice call = slice_head(*calls, slice_find(*calls, slice_of("->")));
    *calls = slice_from(*calls, call.size + strlen("->"));
    return call;
}

/* An earlier site in the same function, or NULL. */
static const PerfSite *find_twin(PerfFrames *frames, uint32_t site, const PerfFrame *parsed)
{
    if (frames->sites.items[site].inlined || frames->sites.items[site].stream_line != NONE)
        return NULL;
    buffer_truncate(&frames->key, 0);
    buffer_add(&frames->key, parsed->symbol);
    buffer_add_byte(&frames->key, '\n');
    buffer_add(&frames->key, parsed->dso);
    StringId symbol = text_cache_add(&frames->symbols, text_cache_key(&frames->symbols, buffer_slice(&frames->key)));
    if (symbol < frames->symbol_sites.count)
        return &frames->sites.items[frames->symbol_sites.items[symbol]];
    VECTOR_PUSH(&frames->symbol_sites, site);
    return NULL;
}

static void resolve(PerfFrames *frames, const IdVector *chain, size_t at)
{
    PerfSite *site = &frames->sites.items[chain->items[at]];
    PerfFrame parsed = parse_site(frames, chain->items[at]);
    const PerfSite *twin = find_twin(frames, chain->items[at], &parsed);
    if (twin) {
        site->frame = twin->frame;
        site->first_inlined = twin->first_inlined;
        return;
    }
    Slice symbol = parsed.symbol, dso = site->inlined ? find_dso(frames, chain, at, parsed.address) : parsed.dso;
    FrameText frame = {.function = describe_module(dso), .inlined = site->inlined};
    /* perf-map-agent writes inlined Java calls as `outer->inner`. C++ has `operator->`, and a regex anything. */
    bool has_inlines = frame.function.flags & FUNCTION_JIT && !slice_starts(symbol, "RegExp");
    site->frame = add_frame(frames, site, has_inlines ? take_call(&symbol) : symbol, frame);
    if (!has_inlines || symbol.size == 0)
        return;
    site->first_inlined = (uint32_t)frames->inlined.count;
    for (frame.inlined = true; symbol.size > 0;) {
        FrameId callee = add_frame(frames, site, take_call(&symbol), frame);
        VECTOR_PUSH(&frames->inlined, callee);
    }
    VECTOR_PUSH(&frames->inlined, NONE);
}

const IdVector *perf_frames_path(PerfFrames *frames, const IdVector *chain)
{
    frames->path.count = 0;
    for (size_t at = chain->count; at-- > 0;) {
        PerfSite *site = &frames->sites.items[chain->items[at]];
        if (site->frame == NONE)
            resolve(frames, chain, at);
        *(frames->path.count == 0 ? &site->was_outermost : &site->had_caller) = true;
        VECTOR_PUSH(&frames->path, site->frame);
        for (uint32_t i = site->first_inlined; i != NONE && frames->inlined.items[i] != NONE; i++)
            VECTOR_PUSH(&frames->path, frames->inlined.items[i]);
    }
    return &frames->path;
}

bool perf_frames_truncated(const PerfFrames *frames, const IdVector *chain)
{
    size_t walked = 0;
    for (size_t i = 0; chain->count >= LONGEST_CHAIN && i < chain->count; i++)
        walked += !frames->sites.items[chain->items[i]].inlined;
    return walked == LONGEST_CHAIN;
}

void perf_frames_release(PerfFrames *frames)
{
    text_cache_release(&frames->lines);
    text_cache_release(&frames->symbols);
    VECTOR_RELEASE(&frames->symbol_sites);
    string_table_release(&frames->places);
    string_table_release(&frames->functions);
    VECTOR_RELEASE(&frames->sites);
    VECTOR_RELEASE(&frames->inlined);
    VECTOR_RELEASE(&frames->files);
    VECTOR_RELEASE(&frames->path);
    buffer_release(&frames->scratch);
    buffer_release(&frames->key);
}
