/* The mappings, functions and locations of a binary pprof file, and the frames that they make.
 *
 * Locations are kept as they are met, while the rest of the file is still being inflated. They become the builder's
 * once the others have all been added. A zeroed one is empty and ready. */
#ifndef FORMATS_PPROF_PPROF_PLACES_H
#define FORMATS_PPROF_PPROF_PLACES_H

#include "formats/pprof/pprof.pb-c.h"
#include "formats/pprof/pprof_builder.h"

/* One frame of a location, by the file's own ids. */
typedef struct {
    uint64_t location, mapping, function, address;
    uint32_t line;
    bool is_innermost, inlined;
} PprofLine;

/* What one of the file's functions last became. It is apart from the text so that all of them fit in the cache. */
typedef struct {
    FunctionId id; /* NONE at first, and for one with no name, which is called by its address */
    uint32_t mapping;
} PprofKnown;

typedef struct {
    KeyTable mapping_ids, function_ids;
    VECTOR(Slice) modules;          /* by mapping */
    VECTOR(FunctionText) functions; /* by function */
    VECTOR(PprofKnown) known;       /* likewise */
    VECTOR(PprofLine) lines;
} PprofPlaces;

/* These borrow the texts, and give false if the id is taken. */
bool pprof_places_add_mapping(PprofPlaces *places, uint64_t id, Slice module);
bool pprof_places_add_function(PprofPlaces *places, uint64_t id, FunctionText text);

void pprof_places_add_location(PprofPlaces *places, const Pprof__Location *location);

typedef enum { PLACES_WHOLE, PLACES_REPEAT_LOCATION, PLACES_LACK_FUNCTION } PlacesDamage;

/* It stops at the first damage, or when the builder's stream fails. */
PlacesDamage pprof_places_build(PprofPlaces *places, PprofBuilder *builder);
void pprof_places_release(PprofPlaces *places);

#endif
