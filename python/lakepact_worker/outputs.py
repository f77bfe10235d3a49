"""Turns what a function returned into Arrow, without changing or losing a value."""

import datetime
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from lakepact_worker import relations
from lakepact_worker.failures import ResultError

Shape: TypeAlias = Mapping[str, Any] | None
"""The nesting a contract declares: ``{"struct": {name: shape}}``, ``{"list": shape}`` or ``{"map": shape}``.

It settles what Python's values leave open: whether a dict is a map or a struct, and
which columns an empty list has. It never decides a value's type.
"""

_BATCH_ROWS = 128 * 1024


def send(result: object, shape: Shape, descriptor: int) -> None:
    """Writes a model's result to a pipe as an Arrow stream."""
    reader = to_arrow(result, shape)
    # The executable has advice of its own for casts from pandas.
    schema = (
        reader.schema.with_metadata({"pandas": "{}"}) if _is(result, "pandas", "DataFrame") else reader.schema
    )
    # Each slice of a view column would carry all of the column's text.
    step = sys.maxsize if "_view" in schema.to_string(truncate_metadata=True) else _BATCH_ROWS
    with open(descriptor, "wb", closefd=False) as pipe:
        writer = pa.ipc.new_stream(pipe, schema)
        for batch in reader:
            for start in range(0, batch.num_rows, step):
                writer.write_batch(batch.slice(start, min(step, batch.num_rows)))
        writer.close()


def verdict(result: object) -> bool:
    """What an expectation answered. Merely truthy values are refused, since a table is one."""
    if isinstance(result, pa.BooleanScalar):
        return result.as_py() is True
    if isinstance(result, bool) or _is(result, "numpy", "bool_"):
        return bool(result)
    raise ResultError(f"an expectation must return True or False, but this one returned {_kind(result)}")


def to_arrow(result: Any, shape: Shape) -> pa.RecordBatchReader:
    """A model's result as a stream of batches."""
    columns = (shape or {}).get("struct", {})
    if _is(result, "pyspark.sql", "DataFrame"):
        raise ResultError('the model returned a Spark frame; give it engine="spark"')
    if _is(result, "polars", "LazyFrame"):
        result = result.collect()
    if _is(result, "polars", "DataFrame"):
        result = _from_polars(result)
    elif _is(result, "pandas", "DataFrame"):
        result = _from_pandas(result, columns)
    elif _is(result, "duckdb", "DuckDBPyRelation"):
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


def _is(value: object, module: str, name: str) -> bool:
    """An isinstance test that imports nothing: a library not yet loaded made no value."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


def _from_polars(frame: Any) -> pa.Table:
    import polars as pl

    for name, dtype in frame.schema.items():
        if dtype == pl.Object:  # Arrow would receive the objects' addresses.
            raise ResultError(f'column "{name}" holds Python objects; give it a Polars type')
    wide = [name for name, dtype in frame.schema.items() if str(dtype) in ("Int128", "UInt128")]
    return frame.cast(dict.fromkeys(wide, pl.Decimal(38, 0))).to_arrow()


def _from_pandas(frame: Any, columns: Mapping[str, Shape]) -> pa.Table:
    if frame.columns.nlevels > 1:
        raise ResultError("the frame's columns have several levels; give each column one name")
    levels = enumerate(frame.index.names)
    named = [
        (name, frame.index.get_level_values(level))
        for level, name in levels
        if name is not None and name not in frame.columns
    ]
    names, arrays = [], []
    for label, series in (*named, *frame.items()):
        name = str(label)
        if type(series.dtype).__name__ in ("PeriodDtype", "IntervalDtype"):
            raise ResultError(f'column "{name}" is {series.dtype}, which no table can store; convert it')
        if series.dtype == object:
            present = [None if gap else value for value, gap in zip(series, series.isna(), strict=True)]
            arrays.append(_from_values(name, present, columns.get(name)))
        else:
            arrays.append(_array(name, series))
        names.append(name)
    return pa.Table.from_arrays(arrays, names=names)


def _from_rows(rows: list[Any], columns: Mapping[str, Shape]) -> pa.Table:
    for number, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise ResultError(f"item {number} of the returned list is {_kind(row)}, not a dict")
    keys = dict.fromkeys(key for row in rows for key in row) if rows else columns
    arrays = [_from_values(key, [row.get(key) for row in rows], columns.get(key)) for key in keys]
    return pa.Table.from_arrays(arrays, names=[str(key) for key in keys])


def _from_values(name: str, values: Sequence[Any], shape: Shape) -> Any:
    _refuse_mixtures(name, values)
    return _array(name, [_with_maps(value, shape) for value in values] if shape else values)


def _array(name: str, values: Any) -> Any:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise ResultError(f'the values of column "{name}" do not fit one type: {error}') from None


def _refuse_mixtures(name: str, values: Iterable[Any]) -> None:
    """PyArrow would bend these to the type of the first value, dropping a time or a zone."""
    kinds = set()
    for value in values:
        if isinstance(value, datetime.datetime):
            kinds.add("zoneless timestamps" if value.tzinfo is None else "zoned timestamps")
        elif isinstance(value, datetime.date):
            kinds.add("dates")
        elif isinstance(value, datetime.time) and value.tzinfo is not None:
            raise ResultError(f'column "{name}" holds times with a zone, which no table can store')
        elif isinstance(value, str):
            kinds.add("strings")
        elif isinstance(value, bytes):
            kinds.add("bytes")
        elif isinstance(value, int | float):
            kinds.add("numbers")
    if len(kinds) > 1:
        raise ResultError(f'column "{name}" mixes {" and ".join(sorted(kinds))}; convert them to one type')


def _with_maps(value: Any, shape: Shape) -> Any:
    """Rewrites each dict that stands for a map as its list of entries."""
    if not shape:
        return value
    if isinstance(value, Mapping) and "map" in shape:
        return [{"key": key, "value": _with_maps(item, shape["map"])} for key, item in value.items()]
    if isinstance(value, Mapping) and "struct" in shape:
        return {key: _with_maps(item, shape["struct"].get(key)) for key, item in value.items()}
    if isinstance(value, list | tuple) and shape.get("list"):
        return [_with_maps(item, shape["list"]) for item in value]
    return value
