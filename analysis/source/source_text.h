/* A file of source code as lines, and its shape as far as indentation shows it. That works alike for every language
 * that people indent, with no parser. Lines are numbered from 1. */
#ifndef ANALYSIS_SOURCE_SOURCE_TEXT_H
#define ANALYSIS_SOURCE_SOURCE_TEXT_H

#include "rules/subjects.h"

typedef struct {
    Buffer content;
    VECTOR(Slice) lines; /* without their line ends or trailing blanks */
} SourceText;

/* Splits `content`, once it has been filled. */
void source_text_split(SourceText *text);
void source_text_release(SourceText *text);

static inline Slice source_line(const SourceText *text, uint32_t number)
{
    return text->lines.items[number - 1];
}

static inline uint32_t source_line_count(const SourceText *text)
{
    return (uint32_t)text->lines.count;
}

size_t source_indentation(Slice line);
bool source_is_code(Slice line); /* neither blank nor a comment */
/* Where the word stands in the line as a whole identifier; or NOT_FOUND. */
size_t source_find_word(Slice line, Slice word);
/* Whether the line has the word outside its strings, or in one after a brace, where it may be interpolated. */
bool source_uses_word(Slice line, Slice word);

/* The last line of the block that opens on this one. */
uint32_t source_block_end(const SourceText *text, uint32_t header);
/* The nearest line above that is indented less, and no earlier than `first`; or 0. */
uint32_t source_enclosing_line(const SourceText *text, uint32_t line, uint32_t first);
bool source_is_loop(const PackList *packs, Slice line);
/* Appends the line, trimmed, and after a space each of the few that finish it: the rest of a call's arguments, or the
 * one statement of a loop, without its braces. */
void source_add_statement(const PackList *packs, const SourceText *text, uint32_t line, Buffer *statement);
/* Whether the line assigns to something that a condition above it, from `first` on, has tested: it fills a cache. */
bool source_fills_cache(const SourceText *text, uint32_t line, uint32_t first);
/* The nearest line above that declares or assigns to the name, or else the first below; 0 if there is none. The
 * function starts on `first`, which declares its parameters. */
uint32_t source_find_declaration(const SourceText *text, Slice name, uint32_t line, uint32_t first);
/* The first line after that one which holds `part`; 0 if none does. */
uint32_t source_next_line_with(const SourceText *text, Slice part, uint32_t after);

#endif
