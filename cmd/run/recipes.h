/* Which runtime a command is of, and which profilers suit it. The knowledge is data, in cmd/recipes/, and is built into
 * the binary: no file of the user's adds to it. */
#ifndef CMD_RUN_RECIPES_H
#define CMD_RUN_RECIPES_H

#include "base/embedded.h"
#include "base/pattern.h"
#include "base/streams/document.h"

/* The files of cmd/recipes/. */
extern const Embedded RECIPE_FILES[];

typedef struct {
    const char *name;
    Pattern *programs;       /* their base names; NULL for the last runtime, which takes the rest */
    const char *subcommand;  /* the word that must follow the program; may be NULL */
    Pattern *signature;      /* in the first bytes of a program that was compiled for it; may be NULL */
    TextVector profilers;    /* best first */
    Pattern *helper_threads; /* the runtime's own compilers and collectors; may be NULL */
    json_t *appends;         /* to environment variables, so that a repeated run is not taken from a cache; or NULL */
    Pattern *fixed_time;     /* command lines that take as long however fast the code is; may be NULL */
    const char *fixed_work;  /* what to do about those */
} Runtime;

typedef struct {
    json_t *document;
    Pattern *wrappers; /* programs that run the one that their arguments name */
    VECTOR(Runtime) runtimes;
} Recipes;

void recipes_init(Recipes *recipes);
void recipes_release(Recipes *recipes);

/* Looks through wrappers and scripts. The command is to be run in that folder. */
const Runtime *recipes_runtime_of(const Recipes *recipes, const TextVector *command, const char *folder);

#endif
