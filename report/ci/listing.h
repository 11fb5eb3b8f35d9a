/* A diagnosis, a comparison or a trend as CI systems want it: a flat list of findings, each at a place in the
 * repository. */
#ifndef REPORT_CI_LISTING_H
#define REPORT_CI_LISTING_H

#include "report/report.h"

typedef struct {
    const Finding *finding;
    Buffer path;    /* relative to the repository; the profile's own, where the finding has no file */
    bool in_source; /* the path is the finding's */
    uint32_t line;  /* 0 if not known */
    Buffer title;   /* plain text, as are the rest */
    Buffer text;    /* the message, the evidence, the fix and the command that verifies it, a line each */
} Entry;

/* Borrows the result and the options. */
struct Listing {
    const ReportOptions *options;
    const char *job; /* "flamelint", "flamelint diff" or "flamelint trend" */
    Buffer profile;  /* the path of the first input; of a comparison, of the head's */
    Slice name;      /* of that input, without folders; or the command that was recorded */
    Buffer summary;
    bool is_inconclusive;
    VECTOR(Entry) entries; /* worst first */
};

void listing_init_diagnosis(Listing *listing, const Diagnosis *diagnosis, const ReportOptions *options);
void listing_init_comparison(Listing *listing, const Comparison *comparison, const ReportOptions *options);
void listing_init_trend(Listing *listing, const Trend *trend, const ReportOptions *options);
void listing_release(Listing *listing);

/* Replaces `path` with the file's place in the repository, or the best guess at it. False if there is no file. */
bool listing_locate(const Listing *listing, const Location *location, Buffer *path);

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE, SEVERITY_COUNT } Severity;

static inline Severity severity_of(const Finding *finding)
{
    return finding->fails ? SEVERITY_ERROR : finding->class == CLASS_ADVICE ? SEVERITY_NOTE : SEVERITY_WARNING;
}

#endif
