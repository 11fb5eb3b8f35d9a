/* From the rows of a Firefox Profiler file to the model's stacks, samples and markers. */
#ifndef FORMATS_FIREFOX_FIREFOX_ROWS_H
#define FORMATS_FIREFOX_FIREFOX_ROWS_H

#include "formats/firefox/firefox_tables.h"

/* Adds the tables' functions, frames and stacks to the profile, and fills tables->stacks in place of their columns. */
void firefox_add_stacks(const FirefoxFile *file, FirefoxTables *tables, Profile *profile);

/* A sample of this thread for the stack that a cell refers to, with its state but no weight. */
Sample firefox_sample(const FirefoxFile *file, const FirefoxTables *thread, FirefoxColumn column, size_t row);

/* A time column's cell, in nanoseconds. */
int64_t firefox_time_ns(const FirefoxTables *thread, FirefoxColumn column, size_t row);

int64_t firefox_marker_end_ns(const FirefoxTables *thread, size_t row);
Marker firefox_marker(const FirefoxFile *file, const FirefoxTables *thread, size_t row);
/* Adds the marker with the fields of that row. */
void firefox_add_marker(Profile *profile, Marker marker, const FirefoxTables *thread, size_t row);

/* How many of the thread's samples have lost their stack to a row that is not there, or is out of order. */
size_t firefox_damaged_samples(const FirefoxFile *file, const FirefoxTables *thread);

#endif
