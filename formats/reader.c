#include "formats/reader.h"

void reader_warn_skipped(Profile *profile, size_t lines)
{
    profile_warn(profile, "skipped-lines", lines, "Lines that are not part of the profile were skipped.");
}

void reader_warn_cut_short(Profile *profile)
{
    if (!profile_current_run(profile)->cut_short)
        profile_warn(profile, "cut-short", 1, "The file is cut short, and was read as far as it goes.");
    profile_current_run(profile)->cut_short = true;
}

bool reader_is_filler(Slice line)
{
    line = slice_trim(line);
    return line.size == 0 || slice_starts(line, "```") || slice_starts(line, "~~~");
}

bool reader_has_key(Slice head, const char *key)
{
    Slice name = slice_of(key);
    for (size_t at; (at = slice_find(head, name)) != NOT_FOUND;) {
        bool opens = at > 0 && head.data[at - 1] == '"';
        head = slice_from(head, at + name.size);
        if (opens && slice_starts(head, "\"") && slice_starts(slice_trim(slice_from(head, 1)), ":"))
            return true;
    }
    return false;
}
