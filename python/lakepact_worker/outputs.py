"""Turns what a function returned into Arrow, without changing or losing a value."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from lakepact._to_arrow import Shape as Shape
from lakepact._to_arrow import exportable, from_pandas, from_values, is_instance
from lakepact_worker import batches, relations
from lakepact_worker.failures import ResultError

_BATCH_ROWS = 128 * 1024


def send(result: object, shape: Shape, declared: Any, descriptor: int) -> None:
    """Writes a model's result to a pipe as an Arrow stream."""
    reader = to_arrow(result, shape, declared)
    # The executable has advice of its own for casts from pandas.
    schema = (
        reader.schema.with_metadata({"pandas": "{}"})
        if is_instance(result, "pandas", "DataFrame")
        else reader.schema
    )
    # Each slice of a view column would carry all of the column's text.
    step = sys.maxsize if "_view" in schema.to_string(truncate_metadata=True) else _BATCH_ROWS
    with open(descriptor, "wb", closefd=False) as pipe:
        writer = pa.ipc.new_stream(pipe, schema)
        for batch in reader:
            for start in range(0, batch.num_rows, step):
                writer.write_batch(batch.slice(start, min(step, batch.num_rows)))
            pipe.flush()  # The next batch may be long in coming.
        writer.close()


def verdict(result: object) -> bool:
    """What an expectation answered. Merely truthy values are refused, since a table is one."""
    if isinstance(result, pa.BooleanScalar):
        return result.as_py() is True
    if isinstance(result, bool) or is_instance(result, "numpy", "bool_"):
        return bool(result)
    raise ResultError(f"an expectation must return True or False, but this one returned {_kind(result)}")


def to_arrow(result: Any, shape: Shape, declared: Any = ()) -> pa.RecordBatchReader:
    """A model's result as a stream of batches. ``declared`` has the fields whose types its contract gives."""
    if isinstance(result, Iterator) and not hasattr(result, "__arrow_c_stream__"):
        return batches.join(result, lambda each: _one_to_arrow(each, shape), declared)
    return _one_to_arrow(result, shape)


def _one_to_arrow(result: Any, shape: Shape) -> pa.RecordBatchReader:
    columns = (shape or {}).get("struct", {})
    if is_instance(result, "pyspark.sql", "DataFrame"):
        raise ResultError('the model returned a Spark frame; give it engine="spark"')
    if is_instance(result, "polars", "LazyFrame"):
        result = result.collect()
    if is_instance(result, "polars", "DataFrame"):
        result = _from_polars(result)
    elif is_instance(result, "pandas", "DataFrame"):
        result = _from_pandas(result, columns)
    elif is_instance(result, "duckdb", "DuckDBPyRelation"):
        result = relations.to_arrow(result)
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
            raise ResultError(f"the model returned {_kind(result)}, which is not a table: {error}") from None
    raise ResultError(
        f"the model returned {_kind(result)}; return a PyArrow table, a Polars or pandas frame, "
        "a DuckDB relation or a list of dicts"
    )


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


def _from_polars(frame: Any) -> pa.Table:
    import polars as pl

    return pl.DataFrame({series.name: exportable(series) for series in frame.get_columns()}).to_arrow()


def _from_pandas(frame: Any, columns: Mapping[str, Shape]) -> pa.Table:
    if frame.columns.nlevels > 1:
        raise ResultError("the frame's columns have several levels; give each column one name")
    levels = enumerate(frame.index.names)
    named = [
        (name, frame.index.get_level_values(level))
        for level, name in levels
        if name is not None and name not in frame.columns
    ]
    labelled = [(str(label), series) for label, series in (*named, *frame.items())]
    arrays = [from_pandas(name, series, columns.get(name)) for name, series in labelled]
    return pa.Table.from_arrays(arrays, names=[name for name, _ in labelled])


def _from_rows(rows: list[Any], columns: Mapping[str, Shape]) -> pa.Table:
    for number, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise ResultError(f"item {number} of the returned list is {_kind(row)}, not a dict")
    keys = dict.fromkeys(key for row in rows for key in row) if rows else columns
    arrays = [from_values(key, [row.get(key) for row in rows], columns.get(key)) for key in keys]
    return pa.Table.from_arrays(arrays, names=[str(key) for key in keys])
