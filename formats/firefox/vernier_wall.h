/* Wall time and markers of a Vernier recording.
 *
 * Its weights are ticks of a length that is not stored, so time comes from the samples' timestamps. The collector has
 * no samples, only markers, which every thread repeats: each pause is taken out of the sample that it interrupted in
 * the thread that was running, and added there in STATE_GC. */
#ifndef FORMATS_FIREFOX_VERNIER_WALL_H
#define FORMATS_FIREFOX_VERNIER_WALL_H

#include "formats/firefox/firefox_tables.h"

/* The threads must have their stacks and tracks. */
void vernier_add_wall_time(const FirefoxFile *file, Stream *stream, Profile *profile);

#endif
