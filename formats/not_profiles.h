/* Files that people take for a profile that flamelint can read, each with the way to get one that it can. */
#ifndef FORMATS_NOT_PROFILES_H
#define FORMATS_NOT_PROFILES_H

#include "base/error.h"

/* Both set the error and return true if they know what the file is. The first goes by magic numbers, and can be asked
 * before any reader; the second goes by text that a profile might quote, and is for what no reader is sure of. */
bool not_profile_by_magic(Slice head, Error *error);
bool not_profile_by_text(Slice head, Error *error);

#endif
