/* One rule pack, parsed and checked. docs/rules.md defines the format. Its strings belong to its JSON document. */
#ifndef RULES_PACK_H
#define RULES_PACK_H

#include "base/streams/document.h"
#include "rules/matcher.h"
#include "rules/vocabulary.h"

enum { PACK_VERSION = 1 };

/* Known waste, and its fix. */
typedef struct {
    const char *rule_id;
    WasteKind kind;
    Strategy strategy;
    const char *what; /* "compiles a regular expression"; may be NULL, except for set-up and hotspots */
    const char *advice;
    bool avoidable;  /* it is never the work that a program is for */
    bool grows;      /* it scans or copies, which is quadratic in a loop over the same data */
    bool throws;     /* it builds or throws an exception, of the kind that the runtime counts */
    Pattern *unless; /* source that shows the advice to be followed already; may be NULL */
} Waste;

/* What a costly line of source shows. */
typedef struct {
    const char *id;
    Pattern *pattern, *unless; /* the second may be NULL */
    Pattern *unless_declared;  /* for the declaration of the pattern's group `subject`; may be NULL */
    bool needs_loop;
    bool grows; /* in a loop over the same data, it is quadratic */
    Strategy strategy;
    const char *what, *advice;
} LineRule;

typedef struct {
    const char *id;
    const char *runtime; /* that it claims the function for; NULL if it does not */
    Origin origin;
    const char *package;
    RoleSet does, under, not_under;
    bool leaf, libraries_only;
    VECTOR(Waste) waste;
    json_t *matches, *spares;
} Rule;

typedef struct {
    Pattern *pattern;
    Origin origin;
    const char *package;
} Root;

typedef struct {
    TextVector names;
    Role role; /* a call; ROLE_DISPATCH for a request, ROLE_GC, ROLE_DRIVER_WAIT for a wait, or ROLE_RESULT_BUILDING for
                  records */
    const char *text, *arguments, *count; /* names of payload fields, or NULL */
    json_t *skip;                         /* field name to a string or a list of strings, or NULL */
    json_t *cached; /* field name to how its value starts when a cache answered the call, or NULL */
    Waste repeats;  /* for calls that repeat earlier ones; its advice may be NULL */
} MarkerRule;

typedef VECTOR(Pattern *) PatternList;

/* What holds for a runtime as a whole. */
typedef struct {
    const char *title;        /* for reports; NULL in a pack that only adds to a runtime */
    bool is_machine_code;     /* its names are linker symbols, and its stacks are unwound */
    bool has_bare_names;      /* its profilers give functions no file */
    bool paths_name_packages; /* even a relative path tells a library from the user's code */
} RuntimeTraits;

typedef struct {
    json_t *document;
    const char *runtime;
    RuntimeTraits traits;
    VECTOR(Rule) rules; /* numbered as in the matcher */
    Matcher matcher;
    VECTOR(Root) roots;
    VECTOR(MarkerRule) markers;
    VECTOR(LineRule) lines;
    PatternList strip, volatile_parts, loops, plugins, templates, qualifiers, shorten;
    json_t *replacements; /* text in a name to the text that rules see; may be NULL */
    json_t *advice;
} Pack;

/* Takes the document. NULL, with an error that names the rule and the reason, if the pack is bad or the document NULL.
 */
Pack *pack_new(json_t *document, Error *error);
void pack_free(Pack *pack);

static inline bool pack_is_for(const Pack *pack, const char *runtime)
{
    return strcmp(pack->runtime, runtime) == 0;
}

bool line_rule_matches(const LineRule *rule, Slice line);

/* Compiles each expression and appends it. */
bool pattern_list_add(PatternList *patterns, const TextVector *expressions, Error *error);
void pattern_list_release(PatternList *patterns);

#endif
