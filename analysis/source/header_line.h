/* Tells the line that defines a function from one that calls it, by the few shapes that languages share. */
#ifndef ANALYSIS_SOURCE_HEADER_LINE_H
#define ANALYSIS_SOURCE_HEADER_LINE_H

#include "analysis/source/source_text.h"

/* The name of the function whose definition starts on the line; empty if none does. */
Slice header_line_name(const SourceText *text, uint32_t number);
/* Takes lines of native code up to the next that may start a definition, and returns its name; empty at the end. It is
 * far quicker, and also gives the names in many calls. */
Slice header_line_guess_next(Slice *text, bool is_rust);

/* Replaces `word` with what a function is called where it is defined, or a closure's maker is. It is empty for a
 * function that has no name there.
 *
 *     shop::Cart<int>::total      total         com.shop.Cart.<init>        Cart
 *     shop.(*Cart).Total.func1    Total         block in Cart#empty?        empty
 *     (anonymous)   <module> */
void header_word_of(const PackList *packs, Slice function, Buffer *word);
/* The same for its class or namespace. */
void header_qualifier_of(const PackList *packs, Slice function, Buffer *word);

#endif
