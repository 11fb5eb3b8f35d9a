#include "analyzers/driver/analyzer.h"

/* From this much, a fault in the recording hides more than it shows. */
static const double UNDERMINING_SHARE = 0.5;

/* Nobody writes so many functions of one file that start so far to the right. */
enum { MINIFIED_COLUMN = 200, MINIFIED_FUNCTIONS = 3 };
/* As for frames with no names. */
static const double LEAST_BUNDLED_SHARE = 0.2;

typedef struct {
    bool (*affects)(const Facts *facts, const SampleInfo *info);
    double least_share;
    const char *title, *symptom, *advice_key, *cure;
} Fault;

static const char *cannot_check(const Facts *facts)
{
    return facts->is_chosen ? NULL : "needs the chosen metric";
}

static bool is_unmapped_jit(const Facts *facts, const SampleInfo *info)
{
    (void)facts;
    return info->context->lost_in_jit;
}

static bool is_unnamed(const Facts *facts, const SampleInfo *info)
{
    (void)facts;
    return info->context->is_lost && !info->context->lost_in_jit;
}

/* Only native unwinding fails this way. A whole stack starts at an entry point or a thread's start, well above its
 * leaf. */
static bool is_shallow(const Facts *facts, const SampleInfo *info)
{
    const Context *context = info->context;
    if (context->user_depth == 0 || context->user_depth > SHALLOW_DEPTH || !context->has_module ||
        roles_have(context->stack, ROLE_ENTRY))
        return false;
    if (facts->labels->traits.is_machine_code)
        return true;
    /* Under a native profiler, a runtime's own threads may start only two frames up. */
    const Profile *profile = facts->study->profile;
    uint32_t flags = profile->functions.items[profile_function_at(profile, info->sample->stack)].flags;
    return context->user_depth == 1 && (flags & (FUNCTION_NATIVE | FUNCTION_KERNEL));
}

/* System libraries often lack frame pointers whatever the program does, so their stacks count for less. */
static bool is_shallow_in_own_code(const Facts *facts, const SampleInfo *info)
{
    return info->attribution.owner != NONE && is_shallow(facts, info);
}

static bool is_truncated(const Facts *facts, const SampleInfo *info)
{
    (void)facts;
    return info->sample->truncated && info->attribution.owner == NONE;
}

/* The first that applies is reported. */
static const Fault FAULTS[] = {
    {is_unmapped_jit, 0.2, "JIT code has no names", "are in generated code for which the profiler had no symbol map",
     "jit-map", "Have the runtime write a symbol map, or use its own profiler."},
    {is_unnamed, 0.2, "Frames have no names", "end in the program's own code with no symbol", "unknown-frames",
     "Profile a build that is not stripped, or symbolize on a machine that has the binary."},
    {is_shallow, 0.5, "Stacks have lost their callers",
     "have only a frame or two, so self time is right but callers are missing", "frame-pointers",
     "Record call graphs, from a build with frame pointers."},
    {is_shallow_in_own_code, 0.3, "Stacks have lost their callers",
     "have only a frame or two, so self time is right but callers are missing", "frame-pointers",
     "Record call graphs, from a build with frame pointers."},
    {is_truncated, 0.2, "Stacks are cut short", "were cut off by the profiler before they reached your code",
     "truncated-stacks", "Raise the profiler's limit on stack depth."},
};

static double share_affected(const Facts *facts, const Fault *fault)
{
    double weight = 0;
    for (SampleId id = 0; id < view_sample_count(facts->view); id++) {
        SampleInfo info = view_sample(facts->view, id);
        weight += fault->affects(facts, &info) ? info.weight : 0;
    }
    return facts_share(facts, weight);
}

/* The message is the caller's to write. */
static Candidate *propose(const Facts *facts, const Fault *fault, double share, Candidates *candidates)
{
    Candidate *candidate = candidates_add(candidates, NONE, fault->title);
    Finding *finding = &candidate->finding;
    candidate->pattern = slice_of(fault->advice_key);
    finding->class = share >= UNDERMINING_SHARE ? CLASS_UNDERMINES : CLASS_CAVEAT;
    finding->confidence = CONFIDENCE_HIGH;
    finding_add_text(finding, "fault", candidate->pattern);
    finding_add_number(finding, "affected_share", share);
    candidate_advise(candidate, facts, fault->advice_key, fault->cure);
    return candidate;
}

/* By file, the cost that the first-party code in bundles owns: those that are minified, and the others. */
static void tally_bundles(const Facts *facts, Tally *minified, Tally *readable)
{
    const Profile *profile = facts->study->profile;
    struct {
        uint8_t far_right;
        bool has_loader;
    } *files = memory_zeroed(profile->strings.strings.count, sizeof *files);
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        const Function *function = &profile->functions.items[id];
        if (function->column > MINIFIED_COLUMN && files[function->file].far_right < MINIFIED_FUNCTIONS)
            files[function->file].far_right++;
        files[function->file].has_loader |= labels_has_role(facts->labels, id, ROLE_BUNDLER);
    }
    for (size_t i = 0; i < facts->owners.ranked.count; i++) {
        const Owner *owner = &facts->owners.ranked.items[i];
        StringId file = profile->functions.items[owner->function].file;
        if (file != NO_STRING && files[file].far_right == MINIFIED_FUNCTIONS)
            tally_add(minified, file, owner->samples.cost);
        else if (file != NO_STRING && files[file].has_loader)
            tally_add(readable, file, owner->samples.cost);
    }
    memory_free(files);
}

static void check_bundles(const Facts *facts, Candidates *candidates)
{
    static const Fault NO_MAP = {
        .title = "A bundle has no source map",
        .advice_key = "source-map",
        .cure = "Give the map of this build with `--source-maps=PATH`. There is no need to record again."};
    Tally minified = {0}, readable = {0};
    tally_bundles(facts, &minified, &readable);
    bool is_minified = facts_share(facts, minified.total) >= LEAST_BUNDLED_SHARE;
    const Tally *files = is_minified ? &minified : &readable;
    double share = facts_share(facts, files->total);
    if (share >= LEAST_BUNDLED_SHARE) {
        Finding *finding = &propose(facts, &NO_MAP, share, candidates)->finding;
        Slice file = profile_string(facts->study->profile, (StringId)tally_top(files).key);
        finding->class = is_minified ? finding->class : CLASS_CAVEAT;
        finding->remedy = "give the map";
        prose_printf(&finding->message,
                     "%s of the samples are in bundled code, chiefly `%s`. Its libraries count as your code%s.",
                     quantity_percent(share).text, shown(slice_base_name(file)).text,
                     is_minified ? ", and its names are minified" : "");
    }
    tally_release(&minified);
    tally_release(&readable);
}

static void check(const Facts *facts, Candidates *candidates)
{
    for (const Fault *fault = FAULTS; fault < FAULTS + COUNT_OF(FAULTS); fault++) {
        double share = share_affected(facts, fault);
        if (share < fault->least_share)
            continue;
        prose_printf(&propose(facts, fault, share, candidates)->finding.message, "%s of the samples %s.",
                     quantity_percent(share).text, fault->symptom);
        return;
    }
    check_bundles(facts, candidates);
}

const Analyzer SYMBOLIZATION = {
    .id = "symbolization",
    .text =
        {
            .summary = "Unknown frames, lost or truncated stacks, with the cure for this runtime",
            .finds = "20% of samples in unnamed code of the program's own or of a JIT; 30% with native stacks of only "
                     "a frame or two (50%, counting those in libraries); 20% cut off before they reach first-party "
                     "code; or 20% in a bundle with no source map. From 50% the verdict is inconclusive. "
                     "Unnamed frames inside shared libraries and the "
                     "kernel do not count.",
            .costs = "Cost that has no name or no caller cannot be blamed, and makes a profile look flat.",
            .example = "A stripped binary, or one built without frame pointers.",
            .fix = "Keep symbols, build with frame pointers, give the profiler the JIT's map, or raise its depth "
                   "limit. Give a bundle's map with `--source-maps`.",
            .wrong = "A recording made without call graphs on purpose still has the right self times.",
        },
    .cannot_check = cannot_check,
    .check = check,
};
