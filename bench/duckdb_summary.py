"""Count the orders on standard input by status with DuckDB, and print the groups as Sluice does."""

import json

import duckdb

# With the columns named, DuckDB guesses no schema and builds none of the other fields.
QUERY = """
SELECT status, count(*), sum(retries)
FROM read_ndjson('/dev/stdin', columns = {status: 'TEXT', retries: 'INT'})
GROUP BY status ORDER BY count(*) DESC, status
"""


def main() -> None:
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    for status, count, retries in database.execute(QUERY).fetchall():
        print(json.dumps({"by": [status], "count": count, "stats": {"sum:$.retries": retries}}))


if __name__ == "__main__":
    main()
