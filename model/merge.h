/* Adding one profile to another. */
#ifndef MODEL_MERGE_H
#define MODEL_MERGE_H

#include "model/profile.h"

/* Whether the two default metrics measure the same thing in the same unit, so that their sum means something. */
bool profile_can_merge(const Profile *a, const Profile *b);

/* Both must be finished, and able to merge. The default metrics are added together whatever their names; other metrics
 * are matched by name. `from` is unchanged. */
void profile_merge(Profile *into, const Profile *from);

#endif
