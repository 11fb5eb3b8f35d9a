#include "formats/pprof/pprof_places.h"

#include "formats/reader.h"

enum { LOOK_AHEAD = 8 };

bool pprof_places_add_mapping(PprofPlaces *places, uint64_t id, Slice module)
{
    if (key_table_add(&places->mapping_ids, id) < places->modules.count)
        return false;
    VECTOR_PUSH(&places->modules, module);
    return true;
}

bool pprof_places_add_function(PprofPlaces *places, uint64_t id, FunctionText text)
{
    if (key_table_add(&places->function_ids, id) < places->functions.count)
        return false;
    VECTOR_PUSH(&places->functions, text);
    VECTOR_PUSH(&places->known, (PprofKnown){NONE, NONE});
    return true;
}

void pprof_places_add_location(PprofPlaces *places, const Pprof__Location *location)
{
    for (size_t i = 0; i == 0 || i < location->n_line; i++) {
        const Pprof__Line *line = i < location->n_line ? location->line[i] : &(Pprof__Line){0};
        VECTOR_PUSH(&places->lines, (PprofLine){.location = location->id,
                                                .mapping = location->mapping_id,
                                                .function = line->function_id,
                                                .address = location->address,
                                                .line = reader_line_number(line->line),
                                                .is_innermost = i == 0,
                                                .inlined = i + 1 < location->n_line || location->inlined});
    }
}

static void look_ahead(const PprofPlaces *places, const Profile *profile, const PprofLine *line)
{
    uint32_t function = key_table_find(&places->function_ids, line->function);
    if (function != NONE && places->known.items[function].id != NONE)
        profile_expect_frame(profile, places->known.items[function].id, line->line);
}

/* `function` is the line's row of the functions, or NONE. */
static FrameId add_frame(PprofPlaces *places, PprofBuilder *builder, const PprofLine *line, uint32_t function)
{
    /* pprof itself takes a mapping that is not there as none. */
    uint32_t mapping = key_table_find(&places->mapping_ids, line->mapping);
    PprofKnown *known = function == NONE ? NULL : &places->known.items[function];
    if (known && known->id != NONE && known->mapping == mapping)
        return profile_add_frame(builder->profile, known->id, line->line, line->inlined);
    FunctionText text = known ? places->functions.items[function] : (FunctionText){0};
    text.module = mapping == NONE ? slice_of("") : places->modules.items[mapping];
    FrameId frame = pprof_builder_frame(builder, text, line->address, line->line, line->inlined);
    if (known && text.name.size > 0)
        *known = (PprofKnown){builder->profile->frames.items[frame].function, mapping};
    return frame;
}

PlacesDamage pprof_places_build(PprofPlaces *places, PprofBuilder *builder)
{
    for (size_t i = 0; i < places->lines.count && stream_ok(builder->stream); i++) {
        const PprofLine *line = &places->lines.items[i];
        if (i + LOOK_AHEAD < places->lines.count)
            look_ahead(places, builder->profile, line + LOOK_AHEAD);
        if (line->is_innermost && !pprof_builder_add_location(builder, line->location))
            return PLACES_REPEAT_LOCATION;
        uint32_t function = key_table_find(&places->function_ids, line->function);
        if (function == NONE && line->function != 0)
            return PLACES_LACK_FUNCTION;
        pprof_builder_extend_location(builder, add_frame(places, builder, line, function));
    }
    return PLACES_WHOLE;
}

void pprof_places_release(PprofPlaces *places)
{
    key_table_release(&places->mapping_ids);
    key_table_release(&places->function_ids);
    VECTOR_RELEASE(&places->modules);
    VECTOR_RELEASE(&places->functions);
    VECTOR_RELEASE(&places->known);
    VECTOR_RELEASE(&places->lines);
}
