"""Prints the instances, style and name of each range in an SQLite export of Nsight Systems.

Its own report `nvtx_sum` counts a range once for each thread that has created the domain.
"""

import sqlite3
import sys

PUSH_POP, START_END, DOMAIN = 59, 60, 75

QUERY = f"""
WITH events AS (
    SELECT eventType, domainId, end, coalesce(value, text, '') AS name
    FROM NVTX_EVENTS LEFT JOIN StringIds ON textId = id
), domains AS (
    SELECT DISTINCT domainId, name AS domain FROM events WHERE eventType = {DOMAIN}
)
SELECT count(*), iif(eventType = {PUSH_POP}, 'PushPop', 'StartEnd'), coalesce(domain, '') || ':' || name
FROM events LEFT JOIN domains USING (domainId)
WHERE eventType IN ({PUSH_POP}, {START_END}) AND end IS NOT NULL
GROUP BY 2, 3
"""

for row in sqlite3.connect(sys.argv[1]).execute(QUERY):
    print(*row)
