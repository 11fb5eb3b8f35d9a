/* Parses the Firefox Profiler's processed JSON into its tables. */
#ifndef FORMATS_FIREFOX_FIREFOX_FILE_H
#define FORMATS_FIREFOX_FIREFOX_FILE_H

#include "formats/firefox/firefox_tables.h"

/* Fills a zeroed file, adds its strings and stacks to the profile, and checks that columns are of one length and that
 * indexes of strings are in range. Release it either way. */
bool firefox_file_read(FirefoxFile *file, Stream *stream, Profile *profile);
void firefox_file_release(FirefoxFile *file);

#endif
