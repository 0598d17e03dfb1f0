#include "output.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void check_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    _Exit(EXIT_FAILURE);
}

void print_figure(const char *name, double value)
{
    printf("figure\t%s\t%f\n", name, value);
}

static int ascending(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

void print_series(const char *name, const char *part, uint32_t *values, size_t count, double scale)
{
    if (count == 0)
        return;
    qsort(values, count, sizeof *values, ascending);
    printf("series\t%s/%s", name, part);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && values[next] == values[first])
            next++;
        printf("\t%.3f:%zu", values[first] * scale, next - first);
    }
    printf("\n");
}

void expect_in_log(const char *prefix, int rows, uint64_t count, enum path path)
{
    static const char *const paths[] = {"any", "queue", "tally"};
    printf("expect\t%s\t%d\t%" PRIu64 "\t%s\n", prefix, rows, count, paths[path]);
}
