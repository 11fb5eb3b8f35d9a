/* Which files may define a function of native code, where a profile gives only its name. */
#ifndef ANALYSIS_SOURCE_NATIVE_FILES_H
#define ANALYSIS_SOURCE_NATIVE_FILES_H

#include "analysis/source/checkout.h"

/* Replaces `files` with ids in the checkout's listing, each once. Some may only call the function. A large checkout is
 * not read whole: only its shallowest files are, and those that are named after the function or `qualifier`, its class.
 */
void native_files_find(Checkout *checkout, Slice word, Slice qualifier, Among among, IdVector *files);

#endif
