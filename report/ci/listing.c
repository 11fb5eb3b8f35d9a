#include "report/ci/listing.h"

#include "report/common/markup.h"
#include "report/common/sentences.h"

enum { LONGEST_PATH = 1024 };

/* "/app/lib/cart.rb", "file:///app/lib/cart.rb" and "C:\app\lib\cart.rb" all give "app/lib/cart.rb". */
static void guess_relative(Slice file, Buffer *path)
{
    Buffer clean = {0};
    text_add_clean(&clean, file, LONGEST_PATH);
    for (size_t i = 0; i < clean.size; i++)
        if (clean.data[i] == '\\')
            clean.data[i] = '/';
    buffer_truncate(path, 0);
    for (Slice rest = buffer_slice(&clean); rest.size > 0;) {
        Slice part = slice_take_until(&rest, '/');
        if (part.size == 0 || slice_is(part, ".") || slice_is(part, "..") || (path->size == 0 && slice_ends(part, ":")))
            continue;
        buffer_add_text(path, path->size ? "/" : "");
        buffer_add(path, part);
    }
    buffer_release(&clean);
}

bool listing_locate(const Listing *listing, const Location *location, Buffer *path)
{
    Buffer found = {0};
    bool is_found =
        location->first_party && checkout_find(listing->options->checkout, location->file, location->name, &found);
    guess_relative(is_found ? buffer_slice(&found) : location->file, path);
    buffer_release(&found);
    return path->size > 0;
}

static void describe(const Finding *finding, const ReportOptions *options, Buffer *text)
{
    Buffer prose = {0};
    markup_add_prose(text, buffer_slice(&finding->message));
    for (size_t i = 0; i < finding->remarks.count; i++) {
        prose_printf(&prose, "%s: %s", finding->remarks.items[i].label, buffer_text(&finding->remarks.items[i].prose));
        markup_flush(text, "\n", &prose, "");
    }
    buffer_add(&prose, buffer_slice(&finding->advice));
    markup_flush(text, "\nFix: ", &prose, "");
    if (finding->class == CLASS_FAULT) {
        write_verify_command(finding, options, &prose);
        buffer_add_text(text, "\nVerify: ");
        markup_add_code(text, buffer_slice(&prose));
    }
    buffer_printf(text, "\nId: %s", buffer_text(&finding->id));
    buffer_release(&prose);
}

static void add_entries(Listing *listing, const Findings *findings)
{
    Buffer prose = {0};
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        Entry entry = {.finding = finding};
        entry.in_source = finding->has_blame && listing_locate(listing, &finding->blame, &entry.path);
        if (entry.in_source)
            entry.line = finding->blame.line;
        else
            buffer_add(&entry.path, buffer_slice(&listing->profile));
        say_title(finding, &prose);
        markup_flush(&entry.title, "", &prose, "");
        describe(finding, listing->options, &entry.text);
        VECTOR_PUSH(&listing->entries, entry);
    }
    buffer_release(&prose);
}

static void start(Listing *listing, const Profile *profile, Slice summary)
{
    Location file = {.file = profile_string(profile, profile->runs.items[0].file), .first_party = true};
    if (!listing_locate(listing, &file, &listing->profile))
        buffer_add_text(&listing->profile, "profile");
    listing->name = profile->runs.items[0].is_command ? file.file : slice_base_name(buffer_slice(&listing->profile));
    markup_add_prose(&listing->summary, summary);
}

void listing_init_diagnosis(Listing *listing, const Diagnosis *diagnosis, const ReportOptions *options)
{
    *listing = (Listing){options, "flamelint", .is_inconclusive = diagnosis->verdict == VERDICT_INCONCLUSIVE};
    start(listing, diagnosis->studies->items[0]->profile, buffer_slice(&diagnosis->summary));
    add_entries(listing, &diagnosis->findings);
}

void listing_init_comparison(Listing *listing, const Comparison *comparison, const ReportOptions *options)
{
    *listing =
        (Listing){options, comparison_job(comparison), .is_inconclusive = comparison->verdict == CHANGE_INCONCLUSIVE};
    start(listing, comparison->sides[SIDE_HEAD].whole->profile, buffer_slice(&comparison->summary));
    add_entries(listing, &comparison->regressions);
    add_entries(listing, &options->gate->head_findings);
}

void listing_init_trend(Listing *listing, const Trend *trend, const ReportOptions *options)
{
    *listing = (Listing){options, "flamelint trend", .is_inconclusive = trend->verdict == TREND_INCONCLUSIVE};
    start(listing, trend->study->profile, buffer_slice(&trend->summary));
    add_entries(listing, &trend->findings);
}

void listing_release(Listing *listing)
{
    for (size_t i = 0; i < listing->entries.count; i++) {
        buffer_release(&listing->entries.items[i].path);
        buffer_release(&listing->entries.items[i].title);
        buffer_release(&listing->entries.items[i].text);
    }
    VECTOR_RELEASE(&listing->entries);
    buffer_release(&listing->profile);
    buffer_release(&listing->summary);
}
