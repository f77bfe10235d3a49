"""Times PyIceberg's upsert of a Parquet file into a table that it has loaded from another."""

import sys
from pathlib import Path

import pyarrow.parquet as pq
from clock import clocked
from pyiceberg.catalog.sql import SqlCatalog


def main(stored: str, changes: str, folder: str) -> None:
    Path(folder).mkdir()
    catalog = SqlCatalog("peer", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}")
    catalog.create_namespace("public")
    rows = pq.read_table(stored)
    table = catalog.create_table("public.trips", rows.schema)
    table.append(rows)
    del rows

    def upsert() -> None:
        print(f"updated {table.upsert(pq.read_table(changes), join_cols=['id']).rows_updated} rows")

    print(clocked(upsert))


if __name__ == "__main__":
    main(*sys.argv[1:])
