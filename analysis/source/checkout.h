/* The way from the paths in a profile to the files of the user's source. */
#ifndef ANALYSIS_SOURCE_CHECKOUT_H
#define ANALYSIS_SOURCE_CHECKOUT_H

#include "analysis/source/listing.h"
#include "analysis/source/source_text.h"
#include "base/executor.h"

/* A line that may start a function's definition. */
typedef struct {
    uint32_t hash; /* of the name */
    StringId file; /* in the listing */
} Header;

typedef VECTOR(Header) HeaderList;

/* Set the first three, and zero the rest. A zeroed checkout holds nothing. */
typedef struct {
    SourceProvider provider;
    bool is_implied; /* nobody named it, so it may be of another program, and is used only where it fits the profile */
    Executor *executor; /* borrowed; may be NULL */

    /* The rest is filled in when first needed. */
    SourceListing listing;
    StringTable opened;
    StringTable embedded;       /* those of the opened paths whose text came with the profile */
    VECTOR(SourceText *) texts; /* numbered like the opened paths */
    VECTOR(bool) is_skimmed;    /* by listed file: whether it has been searched for the headers of native code */
    HeaderList headers;
} Checkout;

void checkout_release(Checkout *checkout);

/* Adds a file that a source map holds, under the path that the profile has for it. It is the very text that was built,
 * so it comes before the provider's. The first text for a path stands. */
void checkout_embed(Checkout *checkout, Slice path, Slice content);

static inline bool checkout_is_empty(const Checkout *checkout)
{
    return !checkout->provider.resolve && checkout->embedded.strings.count == 0;
}

/* Replaces `path` with that of a function's file: relative to the checkout, with slashes, and links resolved. False if
 * no file fits, or several fit equally well.
 *
 *     /app/lib/cart.rb   example.com/shop/lib/cart.go   C:\shop\lib\cart.js      lib/cart.*
 *     cart.py                                                                   src/shop/cart.py
 *     no file, and the name com.shop.Cart$Line.total                            src/main/java/com/shop/Cart.java */
bool checkout_find(Checkout *checkout, Slice file, Slice function, Buffer *path);

/* The same for the file that a script was compiled from: src/cart.ts, for /app/dist/cart.js. */
bool checkout_find_uncompiled(Checkout *checkout, Slice file, Buffer *path);

/* The same for a function that is taken for a library's. `file` is the library's own path for it. Only a whole path or
 * a tracked class will do, since names such as utils.py are everywhere, and builds unpack their libraries. */
bool checkout_find_library(Checkout *checkout, Slice file, Slice function, Buffer *path);

/* The text of a path that was found. It has no lines if the file cannot be read or is not text. It lasts as long as the
 * checkout. */
const SourceText *checkout_text(Checkout *checkout, Slice path);

#endif
