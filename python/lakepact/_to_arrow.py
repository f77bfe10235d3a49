"""Turns columns of other libraries into Arrow, without changing or losing a value."""

import contextlib
import datetime
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from lakepact._errors import ResultError

Shape: TypeAlias = Mapping[str, Any] | None
"""The nesting a contract declares: ``{"struct": {name: shape}}``, ``{"list": shape}`` or ``{"map": shape}``.

It settles what Python's values leave open: whether a dict is a map or a struct, and
which columns an empty list has. It never decides a value's type.
"""


def is_instance(value: object, module: str, name: str) -> bool:
    """An isinstance test that imports nothing: a library not yet loaded made no value."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def kind_of(value: object) -> str:
    """A value's type, for a message."""
    return "None" if value is None else f"a value of type {type(value).__name__}"


def refuse_column_levels(frame: Any) -> None:
    """A pandas frame must have one name for each column."""
    if frame.columns.nlevels > 1:
        raise ResultError("the frame's columns have several levels; give each column one name")


def exportable(series: Any) -> Any:
    """A Polars series in a type that Arrow has."""
    import polars as pl

    kind = type(series.dtype).__name__
    if kind == "Object":  # Arrow would receive the objects' addresses.
        raise ResultError(f'column "{series.name}" holds Python objects; give it a Polars type')
    return series.cast(pl.Decimal(38, 0)) if kind in ("Int128", "UInt128") else series


def from_pandas(name: str, series: Any, shape: Shape) -> Any:
    """A pandas series or index. NaN in a NumPy column is a null."""
    import numpy as np
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
        raise ResultError(f'column "{name}" is {dtype}, which no table can store; convert it')
    if isinstance(dtype, pd.SparseDtype):
        return from_pandas(name, pd.Series(series.array.to_dense()), shape)
    if not isinstance(dtype, np.dtype):
        return _array(name, series.array if hasattr(series.array, "__arrow_array__") else series)
    if dtype.kind in "biuf":
        values = series.to_numpy()
        # The least value is NaN if any is, and NumPy finds that much sooner than PyArrow does.
        has_nan = dtype.kind == "f" and np.isnan(values.min(initial=0))
        return _array(name, series if has_nan else values)
    if dtype.kind != "O":
        return _array(name, series)
    if pd.api.types.infer_dtype(series) in ("string", "bytes", "boolean"):
        with contextlib.suppress(ResultError):  # It takes fewer kinds of value for a null than pandas does.
            return _array(name, series)
    present = [None if gap else value for value, gap in zip(series, series.isna(), strict=True)]
    return from_values(name, present, shape)


def from_values(name: str, values: Sequence[Any], shape: Shape) -> Any:
    _refuse_mixtures(name, values)
    return _array(name, [_with_maps(value, shape) for value in values] if shape else values)


def _array(name: str, values: Any) -> Any:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError) as error:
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
