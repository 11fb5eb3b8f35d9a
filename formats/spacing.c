#include "formats/spacing.h"

#include "base/vector.h"

static int compare_gaps(const void *a, const void *b)
{
    return compare_numbers(*(const double *)a, *(const double *)b);
}

double spacing_median(Spacing *spacing, double if_empty)
{
    vector_sort(spacing->gaps, spacing->count, sizeof *spacing->gaps, compare_gaps);
    return spacing->count ? spacing->gaps[(spacing->count - 1) / 2] : if_empty;
}
