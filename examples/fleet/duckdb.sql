-- True fleet percentiles by software version, from `rangekeeper export --to parquet`.
--
--     duckdb < duckdb.sql        (in the folder above fleet/)
--
-- Percentiles cannot be averaged. Histograms can be added, and the percentile is read from their sum,
-- just as `rangekeeper report fleet/ --group-by label:version` does it.
WITH windows AS (
    SELECT labels['version'] AS version, kind, domain, category, coalesce(symbol, name) AS name,
           count, min_ns, max_ns, misses, buckets
    FROM read_parquet('fleet/*.parquet')
    WHERE kind NOT IN ('chain', 'mark', 'counter', 'trigger')
), totals AS (
    SELECT version, kind, domain, category, name,
           sum(count) AS count, min(min_ns) AS min_ns, max(max_ns) AS max_ns, sum(misses) AS misses
    FROM windows
    GROUP BY ALL
), histogram AS (
    -- A bucket stands for its midpoint, so targets with different precisions merge too.
    SELECT version, kind, domain, category, name,
           bucket.low_ns + (bucket.high_ns - bucket.low_ns) // 2 AS middle_ns, sum(bucket.count) AS samples
    FROM (SELECT *, unnest(buckets) AS bucket FROM windows)
    GROUP BY ALL
), ranked AS (
    SELECT *, sum(samples) OVER (one_range ORDER BY middle_ns) AS so_far, sum(samples) OVER one_range AS in_all
    FROM histogram
    WINDOW one_range AS (PARTITION BY version, kind, domain, category, name)
), percentiles AS (
    SELECT version, kind, domain, category, name, sum(samples) AS samples,
           min(middle_ns) FILTER (WHERE 100 * so_far >= 50 * in_all) AS p50_ns,
           min(middle_ns) FILTER (WHERE 100 * so_far >= 90 * in_all) AS p90_ns,
           min(middle_ns) FILTER (WHERE 100 * so_far >= 99 * in_all) AS p99_ns
    FROM ranked
    GROUP BY ALL
)
-- Samples that the target had to tally are in the count, but in no histogram.
SELECT t.version, t.domain, t.name, count, coalesce(samples, 0) AS percentile_samples,
       if(samples > 0, least(greatest(p50_ns, min_ns), max_ns), NULL) AS p50_ns,
       if(samples > 0, least(greatest(p90_ns, min_ns), max_ns), NULL) AS p90_ns,
       if(samples > 0, least(greatest(p99_ns, min_ns), max_ns), NULL) AS p99_ns,
       max_ns, misses
FROM totals AS t
LEFT JOIN percentiles AS p
  -- Runs without the label are a group too.
  ON t.version IS NOT DISTINCT FROM p.version
 AND (t.kind, t.domain, t.category, t.name) = (p.kind, p.domain, p.category, p.name)
ORDER BY t.domain, t.name, t.version;
