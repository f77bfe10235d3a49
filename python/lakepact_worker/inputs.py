"""Gives each input the type that its parameter asks for."""

from typing import Any

import pyarrow as pa


def receive(descriptor: int, frame: str) -> Any:
    """Reads the Arrow stream on a pipe as the named kind of frame."""
    # The reader owns the pipe from here on, and may outlive this call.
    reader = pa.ipc.open_stream(open(descriptor, "rb"))  # noqa: SIM115
    if frame == "pyarrow.RecordBatchReader":
        return reader
    table = reader.read_all()
    if frame == "pandas.DataFrame":
        import pandas as pd

        # NumPy columns would turn integers into floats wherever one is null.
        return table.to_pandas(types_mapper=pd.ArrowDtype)
    if frame in ("polars.DataFrame", "polars.LazyFrame"):
        import polars as pl

        eager = pl.DataFrame(table)
        return eager.lazy() if frame == "polars.LazyFrame" else eager
    return table
