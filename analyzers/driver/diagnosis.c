#include "analyzers/driver/diagnosis.h"

#include <math.h>

#include "analysis/leads.h"
#include "analyzers/driver/analyzers.h"
#include "analyzers/driver/complete.h"
#include "analyzers/lead.h"

/* A finding that only says where the cost is, or what ordinary work it is, ranks as if it had this much of its share.
 * So one of like size that names a fault, and with it a fix, comes first. */
static const double PLAIN_RANK = 0.6;
/* A fault with this much of its function ranks before the plain rest of it: fixing it often shrinks
 * that too, as a freshly built object is also slow to use. */
static const double MUCH_OF_OWNER = 0.25;
/* Cost in a test or a benchmark is seldom what was being measured. */
static const double TEST_RANK = 0.5;

/* On a page, a lead this many times as large as a fault comes before it. */
static const double DWARFS = 4;

/* The work on one study. */
typedef struct {
    Diagnosis *diagnosis;
    size_t section;
    StudyFacts facts;
    Proposals proposals;
    bool is_faultless;
} Section;

/* One view with an answer is enough. Otherwise the first view's reason stands. */
static void run_analyzer(Section *section, size_t index, bool may_propose)
{
    const Analyzer *analyzer = ANALYZERS[index];
    for (size_t view = 0; view < section->facts.count; view++) {
        const Facts *facts = &section->facts.items[view];
        const char *reason = analyzer->cannot_check(facts);
        if (!reason && may_propose) {
            Candidates candidates = {0};
            analyzer->check(facts, &candidates);
            proposals_add(&section->proposals, analyzer, facts, &candidates);
        }
        if (!reason && analyzer->cannot_rule_out)
            reason = analyzer->cannot_rule_out(facts);
        if (!reason || (section->section == 0 && view == 0))
            section->diagnosis->checks.items[index].not_checked = reason;
    }
}

/* Whether there is a fault, or something that undermines the recording. */
static bool has_trouble(const Proposals *proposals)
{
    for (size_t i = 0; i < proposals->count; i++) {
        const Candidate *candidate = &proposals->items[i].candidate;
        if (candidate->finding.class == CLASS_FAULT ||
            (candidate->finding.class == CLASS_UNDERMINES && !candidate->yields_to_faults))
            return true;
    }
    return false;
}

static void find_faults(Section *section, Confidence least)
{
    for (size_t i = 0; ANALYZERS[i]; i++)
        if (!ANALYZERS[i]->needs_no_faults)
            run_analyzer(section, i, true);
    size_t too_weak = proposals_merge(&section->proposals, least);
    bool is_troubled = has_trouble(&section->proposals);
    for (size_t i = 0; is_troubled && i < section->proposals.count; i++)
        if (section->proposals.items[i].candidate.yields_to_faults)
            section->proposals.items[i].candidate.finding.class = CLASS_CAVEAT;
    section->is_faultless = !is_troubled && too_weak == 0;
    section->diagnosis->too_weak += too_weak;
}

static void advise_if_faultless(Section *section)
{
    for (size_t i = 0; ANALYZERS[i]; i++)
        if (ANALYZERS[i]->needs_no_faults)
            run_analyzer(section, i, section->is_faultless);
}

/* `facts` are the chosen view's, or those of the libraries that stand in for the user's code. */
static void find_leads(Section *section, const Facts *facts, const SampleSet *rest)
{
    IdVector blamed = {0};
    for (size_t i = 0; i < section->proposals.count; i++)
        if (section->proposals.items[i].candidate.owner != NONE)
            VECTOR_PUSH(&blamed, section->proposals.items[i].candidate.owner);
    Candidates candidates = {0};
    Proposals leads = {0};
    /* A head count of goroutines is no cost. */
    if (!view_has_few_samples(facts->view) && facts->selection->metric->type.tasks == TASKS_NONE)
        lead_propose(facts, rest, &blamed, &candidates);
    proposals_add(&leads, &LEAD, facts, &candidates);
    for (size_t i = 0; i < leads.count; i++) {
        proposal_complete(&leads.items[i], section->section, &section->diagnosis->leads);
        /* A library that stands in for the user's code is not in their checkout. */
        Location *blame = &VECTOR_LAST(&section->diagnosis->leads).blame;
        blame->first_party = labels_first_party(section->facts.items[0].labels, blame->function);
        section->facts.items[0].has_notable_lead |=
            VECTOR_LAST(&section->diagnosis->leads).cost.share >= NOTABLE_LEAD_SHARE;
    }
    VECTOR_RELEASE(&leads);
    VECTOR_RELEASE(&blamed);
}

static void describe_the_rest(Section *section)
{
    const Facts *chosen = &section->facts.items[0];
    SampleSet rest = proposals_leave(&section->proposals, chosen);
    Facts stand_in = {0};
    if (chosen->study->stand_in)
        facts_init(&stand_in, chosen->study->stand_in);
    find_leads(section, stand_in.study ? &stand_in : chosen, &rest);
    VECTOR_PUSH(&section->diagnosis->overviews, (Overview){0});
    overview_init(&VECTOR_LAST(&section->diagnosis->overviews), chosen, stand_in.study ? &stand_in : NULL, &rest);
    facts_release(&stand_in);
    sample_set_release(&rest);
}

static void note_found(Diagnosis *diagnosis, const Analyzer *analyzer)
{
    for (size_t i = 0; ANALYZERS[i]; i++)
        diagnosis->checks.items[i].found |= ANALYZERS[i] == analyzer;
}

static void diagnose_study(Diagnosis *diagnosis, size_t index, const DiagnosisOptions *options)
{
    Section section = {.diagnosis = diagnosis, .section = index};
    study_facts_init(&section.facts, diagnosis->studies->items[index], options->traffic);
    find_faults(&section, options->min_confidence);
    describe_the_rest(&section);
    advise_if_faultless(&section);
    for (size_t i = 0; i < section.proposals.count; i++) {
        note_found(diagnosis, section.proposals.items[i].analyzer);
        proposal_complete(&section.proposals.items[i], index, &diagnosis->findings);
    }
    VECTOR_RELEASE(&section.proposals);
    study_facts_release(&section.facts);
}

typedef struct {
    int tier;
    double share;
    Finding finding;
} Ranked;

/* What undermines the recording; faults on the chosen metric; faults on others; caveats; advice. */
static int tier_of(const Diagnosis *diagnosis, const Finding *finding)
{
    const View *chosen = &diagnosis->studies->items[finding->section]->view;
    switch (finding->class) {
    case CLASS_UNDERMINES:
        return 0;
    case CLASS_FAULT:
        return finding->measure.metric == chosen->selection.measure.metric && !view_has_few_samples(chosen) ? 1 : 2;
    case CLASS_CAVEAT:
        return 3;
    default:
        return 4;
    }
}

static double rank_share(const Diagnosis *diagnosis, const Finding *finding)
{
    const Labels *labels = &diagnosis->studies->items[finding->section]->labels;
    bool is_ordinary =
        finding->is_plain || (finding->waste && finding->waste->kind == WASTE_HOTSPOT && !finding->waste->avoidable);
    bool is_test = finding->has_blame && labels_has_role(labels, finding->blame.function, ROLE_TEST);
    bool explains_owner =
        !is_ordinary && !finding->is_one_line && finding->cost.share >= MUCH_OF_OWNER * finding->owner_cost.share;
    double share =
        explains_owner ? fmax(finding->cost.share, PLAIN_RANK * finding->owner_cost.share) : finding->cost.share;
    return share * (is_ordinary ? PLAIN_RANK : 1) * (is_test ? TEST_RANK : 1);
}

static int compare_ranked(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;
    int order = a->tier - b->tier;
    order = order ? order : b->finding.is_fatal - a->finding.is_fatal;
    order = order ? order : compare_numbers(b->share, a->share);
    order = order ? order : compare_numbers(b->finding.confidence, a->finding.confidence);
    return order ? order : slice_compare(buffer_slice(&a->finding.id), buffer_slice(&b->finding.id));
}

static void rank(Diagnosis *diagnosis)
{
    VECTOR(Ranked) ranked = {0};
    for (size_t i = 0; i < diagnosis->findings.count; i++) {
        const Finding *finding = &diagnosis->findings.items[i];
        VECTOR_PUSH(&ranked, (Ranked){tier_of(diagnosis, finding), rank_share(diagnosis, finding), *finding});
    }
    VECTOR_SORT(&ranked, compare_ranked);
    for (size_t i = 0; i < ranked.count; i++)
        diagnosis->findings.items[i] = ranked.items[i].finding;
    VECTOR_RELEASE(&ranked);
}

void diagnosis_init(Diagnosis *diagnosis, const StudyList *studies, const DiagnosisOptions *options)
{
    *diagnosis = (Diagnosis){.studies = studies};

    for (size_t i = 0; ANALYZERS[i]; i++)
        VECTOR_PUSH(&diagnosis->checks, (Check){.analyzer = ANALYZERS[i]->id});
    for (size_t section = 0; section < studies->count; section++)
        diagnose_study(diagnosis, section, options);
    for (size_t i = 0; i < diagnosis->checks.count; i++)
        if (diagnosis->checks.items[i].found)
            diagnosis->checks.items[i].not_checked = NULL;
    rank(diagnosis);
    diagnosis_conclude(diagnosis);
}

/* A symptom with no culprit, such as a busy collector, gives the reader nothing to open. */
static bool stands_for(const Finding *lead, const Finding *finding)
{
    return finding->class == CLASS_FAULT && !finding->fails && finding->is_plain && !finding->has_blame &&
           lead->section == finding->section && lead->blame.first_party && lead->cost.share >= NOTABLE_LEAD_SHARE;
}

static bool goes_before(const Finding *lead, const Finding *finding)
{
    bool is_dwarfed = finding->class == CLASS_FAULT && !finding->fails && lead->section == finding->section &&
                      lead->measure.metric == finding->measure.metric &&
                      lead->cost.share >= DWARFS * finding->cost.share;
    return finding->class == CLASS_ADVICE || is_dwarfed;
}

const Finding *diagnosis_item(const Diagnosis *diagnosis, size_t index)
{
    const Findings *findings = &diagnosis->findings, *leads = &diagnosis->leads;
    for (size_t finding = 0, lead = 0;;) {
        bool is_last_fault = finding + 1 >= findings->count || findings->items[finding + 1].class != CLASS_FAULT;
        bool is_lead = lead < leads->count &&
                       (finding == findings->count || goes_before(&leads->items[lead], &findings->items[finding]) ||
                        (lead == 0 && is_last_fault && stands_for(&leads->items[lead], &findings->items[finding])));
        const Finding *item = is_lead ? &leads->items[lead++] : &findings->items[finding++];
        if (finding + lead > index)
            return item;
    }
}

void diagnosis_release(Diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->overviews.count; i++)
        overview_release(&diagnosis->overviews.items[i]);
    VECTOR_RELEASE(&diagnosis->overviews);
    VECTOR_RELEASE(&diagnosis->checks);
    findings_release(&diagnosis->findings);
    findings_release(&diagnosis->leads);
    buffer_release(&diagnosis->summary);
}
