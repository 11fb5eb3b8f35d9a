#include "compare/statistics.h"

#include <math.h>

#include "base/vector.h"

/* The median size of a standard normal variable. */
static const double NORMAL_MEDIAN_SIZE = 0.6745;

double statistics_mean(Series series)
{
    double sum = 0;
    for (size_t i = 0; i < series.count; i++)
        sum += series.values[i];
    return series.count > 0 ? sum / (double)series.count : 0;
}

double statistics_quantile(Series series, double part)
{
    if (series.count == 0)
        return 0;
    NumberVector sorted = {0};
    for (size_t i = 0; i < series.count; i++)
        VECTOR_PUSH(&sorted, series.values[i]);
    VECTOR_SORT(&sorted, compare_doubles);
    double place = part * (double)(series.count - 1), below = floor(place);
    double low = sorted.items[(size_t)below], high = sorted.items[(size_t)ceil(place)];
    VECTOR_RELEASE(&sorted);
    return place == below ? low : low * (1 - (place - below)) + high * (place - below);
}

double statistics_median(Series series)
{
    return statistics_quantile(series, 0.5);
}

static double sum_of_squares(Series series)
{
    double mean = statistics_mean(series), sum = 0;
    for (size_t i = 0; i < series.count; i++)
        sum += (series.values[i] - mean) * (series.values[i] - mean);
    return sum;
}

double statistics_pooled_variance(Series a, Series b)
{
    size_t count = a.count + b.count;
    return count > 2 ? (sum_of_squares(a) + sum_of_squares(b)) / (double)(count - 2) : 0;
}

double statistics_root_variance(double samples)
{
    return 1 / (4 * fmax(samples, 1));
}

double statistics_robust_deviation(Series series)
{
    double *sizes = memory_alloc(series.count, sizeof *sizes);
    for (size_t i = 0; i < series.count; i++)
        sizes[i] = fabs(series.values[i]);
    double median = statistics_median((Series){sizes, series.count});
    memory_free(sizes);
    return median / NORMAL_MEDIAN_SIZE;
}

void statistics_block_means(Series series, double *means, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t first = i * series.count / count, end = (i + 1) * series.count / count;
        means[i] = statistics_mean((Series){series.values + first, end - first});
    }
}

double statistics_kendall_tau(Series series)
{
    double rises = 0, pairs = 0;
    for (size_t later = 1; later < series.count; later++) {
        for (size_t earlier = 0; earlier < later; earlier++)
            rises += compare_numbers(series.values[later], series.values[earlier]);
        pairs += (double)later;
    }
    return pairs > 0 ? rises / pairs : 0;
}

size_t statistics_best_split(Series series)
{
    double mean = statistics_mean(series), sum = 0, most = -1;
    size_t best = 0;
    for (size_t split = 1; split < series.count; split++) {
        sum += series.values[split - 1] - mean;
        double explained = sum * sum / ((double)split * (double)(series.count - split));
        if (explained > most) {
            most = explained;
            best = split;
        }
    }
    return best;
}

Line statistics_fit_line(const Point *points, size_t count)
{
    double weight = 0, mean_x = 0, mean_y = 0;
    for (const Point *point = points; point < points + count; point++) {
        weight += 1 / point->variance;
        mean_x += point->x / point->variance;
        mean_y += point->y / point->variance;
    }
    mean_x /= weight;
    mean_y /= weight;
    double xx = 0, xy = 0, yy = 0;
    for (const Point *point = points; point < points + count; point++) {
        double x = point->x - mean_x, y = point->y - mean_y;
        xx += x * x / point->variance;
        xy += x * y / point->variance;
        yy += y * y / point->variance;
    }
    return (Line){xy / xx, 1 / sqrt(xx), fmax(0, yy - xy * xy / xx)};
}

Line statistics_fit_series(Series series)
{
    Point *points = memory_alloc(series.count, sizeof *points);
    for (size_t i = 0; i < series.count; i++)
        points[i] = (Point){(double)i, series.values[i], 1};
    Line line = statistics_fit_line(points, series.count);
    line.slope_error *= sqrt(line.squares / (double)(series.count - 2));
    memory_free(points);
    return line;
}
