#include "cmd/commands.h"

static Status run(Invocation *invocation)
{
    if (!invocation_study(invocation, 0))
        return STATUS_CANNOT_RUN;
    DiagnosisOptions options = invocation_diagnosis_options(invocation);
    Diagnosis diagnosis;
    diagnosis_init(&diagnosis, &invocation->studies, &options);
    findings_quote(&diagnosis.findings, &invocation->checkout);
    invocation_output(invocation)->diagnosis(&diagnosis, &invocation->report_options, &invocation->out);
    diagnosis_release(&diagnosis);
    return STATUS_RAN;
}

const Command ANALYZE_COMMAND = {
    .usage = "[OPTIONS] PROFILE...",
    .summary = "Rank what is wrong. Several files, a folder, an archive or - for standard input are merged.",
    .bit = FOR_ANALYZE,
    .run = run};
