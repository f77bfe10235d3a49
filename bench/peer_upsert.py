"""Times PyIceberg's upsert of a Parquet file into a table that it has loaded from another."""

import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog


def main(stored: str, changes: str, folder: str) -> None:
    Path(folder).mkdir()
    catalog = SqlCatalog("peer", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}")
    catalog.create_namespace("public")
    rows = pq.read_table(stored)
    table = catalog.create_table("public.trips", rows.schema)
    table.append(rows)
    del rows
    start = time.perf_counter()
    result = table.upsert(pq.read_table(changes), join_cols=["id"])
    print(f"updated {result.rows_updated} in seconds {time.perf_counter() - start}")


if __name__ == "__main__":
    main(*sys.argv[1:])
