/* One run of a subcommand: its options, and everything that it loads. It owns all of that, so a subcommand can return
 * at the first error. Nothing here prints. */
#ifndef CMD_INVOCATION_H
#define CMD_INVOCATION_H

#include "os/spool.h"
#include "os/workspace.h"

typedef enum { STATUS_RAN = 0, STATUS_GATE_FAILED = 1, STATUS_CANNOT_RUN = 2 } Status;

/* What the caller of a subcommand knows about its surroundings. */
typedef struct {
    bool is_terminal; /* standard output is one */
    size_t columns;   /* its width; 0 if not known */
    Progress progress;
} Host;

/* Must not move. */
typedef struct {
    const Host *host;
    Options options;
    TextVector command_line; /* all of it, but for the program's name; borrowed */
    TextVector arguments;    /* the words after the subcommand's name */
    Workspace workspace;
    const char *verify; /* as in Display */
    Buffer out;         /* what to print */
    Spool spool;        /* what to print before that, where it was too large to hold */
    Error error;
} Invocation;

void invocation_init(Invocation *invocation, const Host *host);
void invocation_release(Invocation *invocation);

/* All that there is to print. */
Content invocation_output(const Invocation *invocation);
void invocation_drop_output(Invocation *invocation);

/* For a subcommand that runs programs, which may take long: whether -o can be written afterwards. */
bool invocation_check_out_file(Invocation *invocation);
/* Checks the output, and loads the settings, the rules and the source. Call it once, before inputs are added. */
bool invocation_prepare(Invocation *invocation, const Question *question);
/* Asks, appends the report to `out`, and keeps what was accepted. */
Status invocation_answer(Invocation *invocation, const Question *question, const char *subject);
/* Both of those, with the arguments as the profiles. A subject, if there is one, is the first argument. */
Status invocation_ask_of_arguments(Invocation *invocation, const Question *question, const char *subject);

#endif
