#include "model/quantity.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    double size;
    const char *suffix;
} Scale;

static const Scale TIMES[] = {{86400e9, " days"}, {3600e9, " h"},      {1e9, " s"},
                              {1e6, " ms"},       {1e3, " \xc2\xb5s"}, {1, " ns"}};
static const Scale SIZES[] = {{1e12, " TB"}, {1e9, " GB"}, {1e6, " MB"}, {1e3, " kB"}, {1, " B"}};
static const Scale LARGE_COUNTS[] = {{1e12, " T"}, {1e9, " G"}, {1e6, " M"}};

/* Counts below this are written out in full. */
static const double LARGE_COUNT = 1e7;

/* Three figures, in the largest scale that fits. */
static Quantity scaled(double value, const Scale *scales, size_t count)
{
    const Scale *scale = scales;
    while (scale < scales + count - 1 && fabs(value) < scale->size * 0.9995)
        scale++;
    value /= scale->size;
    Quantity quantity;
    bool has_four_digits = fabs(value) >= 999.5 && fabs(value) < LARGE_COUNT;
    snprintf(quantity.text, sizeof quantity.text, has_four_digits ? "%.0f%s" : "%.3g%s", value, scale->suffix);
    return quantity;
}

static Quantity count_of(double value)
{
    if (fabs(value) >= LARGE_COUNT)
        return scaled(value, LARGE_COUNTS, COUNT_OF(LARGE_COUNTS));
    Quantity quantity;
    const char *sign = value < 0 ? "-" : "";
    int whole = (int)lround(fabs(value));
    if (whole >= 1000000)
        snprintf(quantity.text, sizeof quantity.text, "%s%d,%03d,%03d", sign, whole / 1000000, whole / 1000 % 1000,
                 whole % 1000);
    else if (whole >= 1000)
        snprintf(quantity.text, sizeof quantity.text, "%s%d,%03d", sign, whole / 1000, whole % 1000);
    else
        snprintf(quantity.text, sizeof quantity.text, "%.3g", value);
    return quantity;
}

Quantity quantity_of(double value, Unit unit)
{
    if (unit == UNIT_COUNT)
        return count_of(value);
    return unit == UNIT_BYTES ? scaled(value, SIZES, COUNT_OF(SIZES)) : scaled(value, TIMES, COUNT_OF(TIMES));
}

Quantity quantity_percent(double share)
{
    double percent = share * 100;
    if (percent > 0 && percent < 0.05)
        return (Quantity){"<0.1%"};
    Quantity quantity;
    snprintf(quantity.text, sizeof quantity.text, fabs(percent) < 9.95 && percent != 0 ? "%.1f%%" : "%.0f%%", percent);
    return quantity;
}

Quantity quantity_counted(double count, const char *noun)
{
    Quantity quantity;
    snprintf(quantity.text, sizeof quantity.text, "%.24s %.32s%s", count_of(round(count)).text, noun,
             round(count) == 1 ? "" : "s");
    return quantity;
}

static bool parse_scaled(Slice text, const Scale *scales, size_t count, double *value)
{
    for (size_t i = 0; i < count; i++) {
        Slice digits = slice_trim(text);
        if (slice_cut_suffix(&digits, scales[i].suffix + 1) && slice_to_number(slice_trim(digits), value)) {
            *value *= scales[i].size;
            return true;
        }
    }
    return false;
}

bool amount_parse(Slice text, Amount *amount)
{
    static const Scale OTHER_TIMES[] = {{60e9, " min"}, {1e3, " us"}};
    static const Scale OTHER_SIZES[] = {{0x1p30, " GiB"}, {0x1p20, " MiB"}, {0x1p10, " KiB"}, {1e3, " KB"}};
    *amount = (Amount){.unit = UNIT_NANOSECONDS, .has_unit = true};
    if (parse_scaled(text, TIMES, COUNT_OF(TIMES), &amount->value) ||
        parse_scaled(text, OTHER_TIMES, COUNT_OF(OTHER_TIMES), &amount->value))
        return true;
    amount->unit = UNIT_BYTES;
    return parse_scaled(text, SIZES, COUNT_OF(SIZES), &amount->value) ||
           parse_scaled(text, OTHER_SIZES, COUNT_OF(OTHER_SIZES), &amount->value);
}

const char *metric_kind_phrase(MetricKind kind)
{
    static const char *const PHRASES[KIND_COUNT] = {"CPU time",  "wall time",  "allocation",
                                                    "live heap", "lock waits", "the profile"};
    return PHRASES[kind];
}
