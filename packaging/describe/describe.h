/* A program for the build, never installed: it describes the command line, from the tables that parse it. */
#ifndef PACKAGING_DESCRIBE_DESCRIBE_H
#define PACKAGING_DESCRIBE_DESCRIBE_H

#include "cmd/commands.h"

void describe_man(Buffer *out);
void describe_markdown(Buffer *out);
void describe_bash(Buffer *out);
void describe_zsh(Buffer *out);
void describe_fish(Buffer *out);

/* Appends the names, with the separator between them, and releases them. */
void describe_add_list(TextVector names, const char *separator, Buffer *out);

/* The values that an option takes; none if any text will do. */
TextVector describe_choices(const Option *option);

/* The names of the subcommands whose FOR_ bits are given. The main job has no name, and is left out. */
TextVector describe_subcommands(unsigned bits);

#endif
