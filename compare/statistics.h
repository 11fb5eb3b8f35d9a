/* The statistics behind `diff` and `trend`. These know nothing of profiles, and hold no thresholds. */
#ifndef COMPARE_STATISTICS_H
#define COMPARE_STATISTICS_H

#include <stddef.h>

/* Some numbers, borrowed. */
typedef struct {
    const double *values;
    size_t count;
} Series;

/* Each is 0 for an empty series. */
double statistics_mean(Series series);
double statistics_median(Series series);
/* `part` is from 0, for the least, to 1. Between two values it interpolates. */
double statistics_quantile(Series series, double part);

/* The standard deviation of values about 0, from their median size, so that a few wild ones do not count. */
double statistics_robust_deviation(Series series);
/* Fills `means` with those of `count` consecutive blocks of nearly equal length. The series is at least that long. */
void statistics_block_means(Series series, double *means, size_t count);

/* The variance within two groups, about their own means; 0 unless one of them has two values. */
double statistics_pooled_variance(Series a, Series b);

/* The variance of the square root of a share that was estimated from so many samples. Unlike the share's own, it is
 * much the same for every small share. */
double statistics_root_variance(double samples);

/* From -1 for a series that always falls, to 1 for one that always rises. */
double statistics_kendall_tau(Series series);
/* Where a second level starts, such that two levels fit the series best; 0 if it has under two values. */
size_t statistics_best_split(Series series);

typedef struct {
    double x, y;
    double variance; /* of y */
} Point;

typedef struct {
    double slope, slope_error;
    double squares; /* the sum of the squared residuals, each over its variance */
} Line;

/* By weighted least squares. The points need two different x. The slope's error follows from their variances. */
Line statistics_fit_line(const Point *points, size_t count);
/* Against 0, 1, 2..., with variances of 1. The slope's error follows from the residuals, so it needs three values. */
Line statistics_fit_series(Series series);

#endif
