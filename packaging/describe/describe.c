#include "packaging/describe/describe.h"

#include <stdio.h>

static const struct {
    const char *name;
    void (*write)(Buffer *out);
} FORMS[] = {
    {"man", describe_man}, {"markdown", describe_markdown}, {"bash", describe_bash},
    {"zsh", describe_zsh}, {"fish", describe_fish},
};

void describe_add_list(TextVector names, const char *separator, Buffer *out)
{
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(out, "%s%s", i ? separator : "", names.items[i]);
    VECTOR_RELEASE(&names);
}

TextVector describe_choices(const Option *option)
{
    TextVector names = {0};
    if (option->list_choices)
        option->list_choices(&names);
    return names;
}

TextVector describe_subcommands(unsigned bits)
{
    TextVector names = {0};
    for (size_t i = 0; COMMANDS[i]; i++)
        if (COMMANDS[i]->name && (COMMANDS[i]->bit & bits))
            VECTOR_PUSH(&names, COMMANDS[i]->name);
    return names;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < COUNT_OF(FORMS); i++) {
        if (strcmp(argv[1], FORMS[i].name) != 0)
            continue;
        Buffer out = {0};
        FORMS[i].write(&out);
        bool written = fputs(buffer_text(&out), stdout) >= 0 && fflush(stdout) == 0;
        buffer_release(&out);
        return written ? 0 : 1;
    }
    fputs("Usage: describe man|markdown|bash|zsh|fish\n", stderr);
    return 2;
}
