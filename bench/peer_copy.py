"""Copies a Parquet file to zstd Parquet, unchecked: peer_copy.py duckdb|pyarrow SOURCE TARGET."""

import sys


def with_duckdb(source: str, target: str) -> None:
    import duckdb

    copied = duckdb.execute(
        "COPY (FROM read_parquet($source)) TO $target (COMPRESSION zstd)",
        {"source": source, "target": target},
    )
    print(copied.fetchall()[0][0], "rows")


def with_pyarrow(source: str, target: str) -> None:
    from pyarrow import parquet

    parquet.write_table(parquet.read_table(source), target, compression="zstd")
    print(parquet.read_metadata(target).num_rows, "rows")


if __name__ == "__main__":
    {"duckdb": with_duckdb, "pyarrow": with_pyarrow}[sys.argv[1]](*sys.argv[2:])
