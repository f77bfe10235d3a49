"""Copies a Parquet file to zstd Parquet, unchecked: peer_copy.py duckdb|polars SOURCE TARGET."""

import sys

# The level at which Lakepact compresses. Both libraries default to a slower one.
LEVEL = 1


def with_duckdb(source: str, target: str) -> None:
    import duckdb

    copied = duckdb.connect(config={"autoinstall_known_extensions": False}).execute(
        f"COPY (FROM read_parquet($source)) TO $target (COMPRESSION zstd, COMPRESSION_LEVEL {LEVEL})",
        {"source": source, "target": target},
    )
    print(copied.fetchall()[0][0], "rows")


def with_polars(source: str, target: str) -> None:
    import polars as pl

    rows = pl.read_parquet(source)
    rows.write_parquet(target, compression="zstd", compression_level=LEVEL)
    print(rows.height, "rows")


if __name__ == "__main__":
    {"duckdb": with_duckdb, "polars": with_polars}[sys.argv[1]](*sys.argv[2:])
