/* How far a reported time may be from the GPU's own. An H200 is 3 to 5 us above it; the rest is space for slower GPUs. */
#include "rig.h"

#include <inttypes.h>
#include <stdio.h>

/* Events and %globaltimer each tick about once a microsecond on GPUs before Hopper. */
#define BELOW_NS MICROSECONDS(3)
/* An event pair also holds the GPU's own work to start and to retire a kernel. */
#define ABOVE_NS MICROSECONDS(30)
/* And either way, one part in so many. */
#define RATE_ERROR 200

void expect_between(const char *list, const char *row, const char *field, uint64_t reference, uint64_t low, uint64_t high)
{
    printf("expect\t%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", list, row, field, reference, low, high);
}

void expect_exactly(const char *list, const char *row, const char *field, uint64_t value)
{
    expect_between(list, row, field, value, value, value);
}

void expect_launches(const char *row, uint64_t launches)
{
    expect_exactly("gpu", row, "launches", launches);
    expect_exactly("gpu", row, "count", launches);
}

void expect_time(const char *list, const char *row, const char *field, uint64_t timer_ns, uint64_t parts, uint64_t waiting_ns)
{
    uint64_t below = parts * BELOW_NS + timer_ns / RATE_ERROR;
    uint64_t above = parts * ABOVE_NS + timer_ns / RATE_ERROR + waiting_ns;
    expect_between(list, row, field, timer_ns, timer_ns > below ? timer_ns - below : 0, timer_ns + above);
}

void expect_kernel(enum kernel kernel, struct times times, uint64_t waiting_ns)
{
    const char *row = kernel_names[kernel];
    expect_launches(row, times.count);
    expect_time("gpu", row, "min_ns", times.min_ns, 1, 0);
    expect_time("gpu", row, "mean_ns", times.total_ns / times.count, 1, waiting_ns);
}
