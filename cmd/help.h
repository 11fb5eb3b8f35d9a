/* --help and --version, from the tables of subcommands and options. */
#ifndef CMD_HELP_H
#define CMD_HELP_H

#include "base/buffer.h"

void help_write(Buffer *out);
void help_write_version(Buffer *out);

#endif
