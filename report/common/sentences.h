/* The sentences that every output for people shares. Each function appends prose (base/prose.h). */
#ifndef REPORT_COMMON_SENTENCES_H
#define REPORT_COMMON_SENTENCES_H

#include "report/report.h"

/* "`a.json`", or "`a.json` and 2 more files" */
void say_files(const StudyList *studies, Buffer *prose);
/* "Ruby, wall time, 1.57 s, 2,900 samples, 1 request. Set aside: 40% idle." `requests` is 0 if not known. */
/* `calls` may be NULL. */
void say_profile(const Study *study, const CallTotals *calls, Buffer *prose);
void say_warning(const Study *study, const Warning *warning, Buffer *prose);

/* "N+1 query: do it cheaper" */
void say_heading(const Finding *finding, Buffer *prose);
/* "N+1 query in `Cart#total`" */
void say_title(const Finding *finding, Buffer *prose);
/* "Removing it all would make this 1.9× faster. Confidence: high (markers counted the calls)." */
void say_assessment(const Finding *finding, const ReportOptions *options, Buffer *prose);
/* "`Cart#total` > (9 activerecord frames) > `PG::Connection#exec`" */
void say_path(const Finding *finding, Buffer *prose);

/* Not prose: "47%", or "+12%" for a change. */
Quantity finding_share(const Finding *finding);

/* "sql 41%, templates 20%, gc 9%" */
void say_categories(const Study *study, const Overview *overview, Buffer *prose);
/* "`Page#sidebar` 38%, `Page#header` 12%" */
void say_phases(const Study *study, const Overview *overview, Buffer *prose);
void say_named_costs(const Study *study, const NamedCosts *costs, Buffer *prose);
/* What to do when none of the code is recognised as the user's; nothing otherwise. */
void say_own_code(const Study *study, const Overview *overview, Buffer *prose);
/* "Not checked: comb (needs a wall-time profile)." */
void say_not_checked(const Diagnosis *diagnosis, Buffer *prose);
/* "Checked, nothing found: ... Not checked: ..." */
void say_checks(const Diagnosis *diagnosis, Buffer *prose);

/* The shell command that shows a finding's evidence. It is plain text, not prose. */
void write_verify_command(const Finding *finding, const ReportOptions *options, Buffer *text);

#endif
