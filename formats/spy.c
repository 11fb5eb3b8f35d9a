#include "formats/spy.h"

static bool starts_with_digit(Slice text)
{
    return text.size > 0 && is_digit(text.data[0]);
}

bool spy_read_pseudo_frame(Slice text, SpyThread *thread)
{
    if (slice_cut_prefix(&text, "thread (")) {
        if (!starts_with_digit(text))
            return false;
        slice_take_until(&text, ')');
        slice_cut_prefix(&text, ": ");
        thread->name = text;
        return true;
    }
    if (!slice_cut_prefix(&text, "process ") || !starts_with_digit(text))
        return false;
    slice_take_until(&text, '"');
    slice_cut_suffix(&text, "\"");
    thread->process = text;
    return true;
}

FrameId spy_add_python_frame(Profile *profile, FunctionText text, uint32_t line)
{
    if (text.file.size == 0 && spy_read_pseudo_frame(text.name, &(SpyThread){0}))
        return NONE;
    /* With --native, a stripped function is its address, and its file is the shared object. */
    uint64_t address;
    if (slice_starts(text.name, "0x") && slice_to_hex(text.name, &address))
        text = (FunctionText){.name = text.name, .module = text.file, .flags = FUNCTION_UNRESOLVED};
    return profile_add_frame(profile, profile_add_function(profile, &text), line, false);
}

void spy_clean_ruby_function(FunctionText *text)
{
    if (slice_cut_suffix(&text->name, " [c function]") || slice_is(text->file, "(unknown)") ||
        slice_is(text->file, "unknown"))
        text->file = slice_of("");
    if (slice_is(text->name, "(unknown)"))
        text->flags |= FUNCTION_UNRESOLVED;
}
