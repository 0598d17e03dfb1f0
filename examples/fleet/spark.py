"""True fleet percentiles by software version, from `rangekeeper export --to parquet`.

    spark-submit spark.py fleet/

Percentiles cannot be averaged. Histograms can be added, and the percentile is read from their sum,
just as `rangekeeper report fleet/ --group-by label:version` does it.
"""

import sys

from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

KEY = ["version", "kind", "domain", "category", "name"]


def percentiles(table: DataFrame) -> DataFrame:
    """A row for each range and version."""
    # Runs without the label are a group too, and a null would join nothing.
    version = F.coalesce(F.try_element_at("labels", F.lit("version")), F.lit(""))
    ranges = table.where(~F.col("kind").isin("chain", "mark", "counter", "trigger"))
    windows = ranges.withColumns({"version": version, "name": F.coalesce("symbol", "name")})
    totals = windows.groupBy(KEY).agg(
        F.sum("count").alias("count"),
        F.min("min_ns").alias("min_ns"),
        F.max("max_ns").alias("max_ns"),
        F.sum("misses").alias("misses"),
    )

    # A bucket stands for its midpoint, so targets with different precisions merge too.
    middle = F.expr("bucket.low_ns + (bucket.high_ns - bucket.low_ns) DIV 2").alias("middle_ns")
    buckets = windows.select(*KEY, F.explode("buckets").alias("bucket"))
    histogram = buckets.groupBy(*KEY, middle).agg(F.sum("bucket.count").alias("samples"))
    one_range = Window.partitionBy(*KEY)
    so_far, in_all = F.sum("samples").over(one_range.orderBy("middle_ns")), F.sum("samples").over(one_range)
    # Samples that the target had to tally are in the count, but in no histogram.
    ranked = totals.join(histogram.withColumns({"so_far": so_far, "in_all": in_all}), KEY, "left")

    def percentile(percent: int) -> Column:
        is_reached = 100 * F.col("so_far") >= percent * F.col("in_all")
        first = F.min(F.when(is_reached, F.col("middle_ns")))
        return F.when(first.isNotNull(), F.least(F.greatest(first, "min_ns"), "max_ns")).alias(f"p{percent}_ns")

    samples = F.coalesce(F.sum("samples"), F.lit(0)).alias("percentile_samples")
    figures = ranked.groupBy(*KEY, "count", "min_ns", "max_ns", "misses").agg(samples, *map(percentile, [50, 90, 99]))
    columns = ["domain", "name", "count", "percentile_samples", "p50_ns", "p90_ns", "p99_ns", "max_ns", "misses"]
    return figures.select(F.expr("nullif(version, '') AS version"), *columns).orderBy("domain", "name", "version")


if __name__ == "__main__":
    spark = SparkSession.builder.appName("rangekeeper fleet").getOrCreate()
    percentiles(spark.read.parquet(*sys.argv[1:])).show(1000, truncate=False)
