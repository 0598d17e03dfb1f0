/* What a benchmark tells `cargo xtask bench`: lines of tab-separated fields on standard output. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ends the program if a condition that its figures rest on is false. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
__attribute__((noreturn)) void check_failed(const char *file, int line, const char *condition);

void print_figure(const char *name, double value);

/* Prints the distribution "name/part": each value times `scale`, and its count. Sorts the values. */
void print_series(const char *name, const char *part, uint32_t *values, size_t count, double scale);

/* The way that samples must have taken from their thread to the collector. */
enum path { ANY_PATH, QUEUE_PATH, TALLY_PATH };

/* Has the log checked: `rows` ranges have names that begin with `prefix`, and `count` samples in all. */
void expect_in_log(const char *prefix, int rows, uint64_t count, enum path path);

#ifdef __cplusplus
}
#endif

#endif
