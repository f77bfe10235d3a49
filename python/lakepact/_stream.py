"""Turns a frame of any library into a stream of Arrow batches, without changing or losing a value."""

import sys
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from lakepact import _relations
from lakepact._errors import ResultError
from lakepact._to_arrow import (
    Shape,
    exportable,
    from_pandas,
    from_values,
    is_instance,
    kind_of,
    refuse_column_levels,
)

_BATCH_ROWS = 128 * 1024


def write(reader: pa.RecordBatchReader, pipe: Any) -> None:
    """Writes an IPC stream. One whose reader fails gets no end marker, so the executable refuses it."""
    # Each slice of a view column would carry all of the column's text.
    step = sys.maxsize if "_view" in reader.schema.to_string(truncate_metadata=True) else _BATCH_ROWS
    writer = pa.ipc.new_stream(pipe, reader.schema)
    for batch in reader:
        for start in range(0, batch.num_rows, step):
            writer.write_batch(batch.slice(start, min(step, batch.num_rows)))
        pipe.flush()  # The next batch may be long in coming.
    writer.close()


def of(result: Any, shape: Shape, origin: str) -> pa.RecordBatchReader:
    """A frame's batches. An error starts with origin, as in "the model returned"."""
    columns = (shape or {}).get("struct", {})
    if is_instance(result, "polars", "LazyFrame"):
        result = result.collect()
    if is_instance(result, "polars", "DataFrame"):
        result = _from_polars(result)
    elif is_instance(result, "pandas", "DataFrame"):
        result = _from_pandas(result, columns)
    elif is_instance(result, "duckdb", "DuckDBPyRelation"):
        result = _relations.to_arrow(result)
    elif isinstance(result, list):
        result = _from_rows(result, columns)
    elif isinstance(result, pa.RecordBatch):
        result = pa.Table.from_batches([result])

    if isinstance(result, pa.Table):
        return result.to_reader()
    if isinstance(result, pa.RecordBatchReader):
        return result
    if hasattr(result, "__arrow_c_stream__"):
        try:
            return pa.RecordBatchReader.from_stream(result)
        except pa.ArrowInvalid as error:
            raise ResultError(f"{origin} {kind_of(result)}, which is not a table: {error}") from None
    raise ResultError(
        f"{origin} {kind_of(result)}; give a PyArrow table, a Polars or pandas frame, "
        "a DuckDB relation or a list of dicts"
    )


def drops_labels(frame: Any) -> bool:
    """Whether an unnamed level of a pandas index, which is left out, holds more than row numbers."""
    if not is_instance(frame, "pandas", "DataFrame") or frame.empty:
        return False
    levels = enumerate(frame.index.names)
    return any(
        name is None and frame.index.get_level_values(at).dtype.kind not in "iu" for at, name in levels
    )


def _from_polars(frame: Any) -> pa.Table:
    import polars as pl

    return pl.DataFrame({series.name: exportable(series) for series in frame.get_columns()}).to_arrow()


def _from_pandas(frame: Any, columns: Mapping[str, Shape]) -> pa.Table:
    refuse_column_levels(frame)
    levels = enumerate(frame.index.names)
    named = [
        (name, frame.index.get_level_values(level))
        for level, name in levels
        if name is not None and name not in frame.columns
    ]
    labelled = [(str(label), series) for label, series in (*named, *frame.items())]
    arrays = [from_pandas(name, series, columns.get(name)) for name, series in labelled]
    # The executable has advice of its own for casts from pandas.
    return pa.Table.from_arrays(arrays, names=[name for name, _ in labelled], metadata={"pandas": "{}"})


def _from_rows(rows: list[Any], columns: Mapping[str, Shape]) -> pa.Table:
    for number, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise ResultError(f"item {number} of the list is {kind_of(row)}, not a dict")
    keys = dict.fromkeys(key for row in rows for key in row) if rows else columns
    arrays = [from_values(key, [row.get(key) for row in rows], columns.get(key)) for key in keys]
    return pa.Table.from_arrays(arrays, names=[str(key) for key in keys])
