"""Takes the frames of each library apart into Arrow columns, and puts them together again."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import pyarrow as pa

from lakepact import _to_arrow
from lakepact._to_arrow import Shape, is_instance


class Frame(Protocol):
    """A frame's columns, known by position."""

    names: list[str]
    rows: int

    def prepare(self, position: int, shape: Shape) -> Any:
        """A column, ready for to_arrow. It raises ResultError if Arrow cannot hold it."""

    def to_arrow(self, prepared: list[Any]) -> list[Any]: ...

    def differs(self, position: int, array: Any) -> bool:
        """Whether the library has the column in another type than the array shows."""

    def rebuild(self, order: list[int], cast: Mapping[int, Any], declared: Mapping[int, pa.Field]) -> Any:
        """A new frame with the columns in this order, of which some are replaced."""


def of(frame: object, is_wanted: Callable[[str], bool]) -> Frame | None:
    """None for what is no frame. A level of a pandas index is a column if its name is wanted."""
    if is_instance(frame, "polars", "DataFrame") or is_instance(frame, "polars", "LazyFrame"):
        return Polars(frame)
    if is_instance(frame, "pandas", "DataFrame"):
        return Pandas(frame, is_wanted)
    return Arrow(frame) if isinstance(frame, pa.Table | pa.RecordBatch) else None


class Arrow:
    def __init__(self, table: Any) -> None:
        self._table = table
        self.names: list[str] = table.schema.names
        self.rows: int = table.num_rows

    def prepare(self, position: int, shape: Shape) -> Any:
        return self._table.column(position)

    def to_arrow(self, prepared: list[Any]) -> list[Any]:
        return prepared

    def differs(self, position: int, array: Any) -> bool:
        return False

    def rebuild(self, order: list[int], cast: Mapping[int, Any], declared: Mapping[int, pa.Field]) -> Any:
        schema, fields, columns = self._table.schema, [], []
        if not order:
            return self._table
        for position in order:
            column = cast[position] if position in cast else self._table.column(position)
            field = schema.field(position).with_type(column.type)
            fields.append(field.with_nullable(declared.get(position, field).nullable))
            is_split = isinstance(self._table, pa.RecordBatch) and isinstance(column, pa.ChunkedArray)
            columns.append(column.combine_chunks() if is_split else column)
        metadata = dict(schema.metadata or {})
        if cast:  # It would turn a column back to its old type in to_pandas.
            metadata.pop(b"pandas", None)
        return type(self._table).from_arrays(columns, schema=pa.schema(fields, metadata or None))


class Polars:
    def __init__(self, frame: Any) -> None:
        import polars

        self._pl: Any = polars
        self._is_lazy = isinstance(frame, polars.LazyFrame)
        self._frame = frame.collect() if self._is_lazy else frame
        self._columns = self._frame.get_columns()
        self.names: list[str] = self._frame.columns
        self.rows: int = self._frame.height
        self._changed: set[int] = set()

    def prepare(self, position: int, shape: Shape) -> Any:
        series = _to_arrow.exportable(self._columns[position])
        if series is not self._columns[position]:
            self._changed.add(position)
        return series

    def to_arrow(self, prepared: list[Any]) -> list[Any]:
        # The newest level leaves text as Polars keeps it, so nothing is copied.
        return list(self._assemble(prepared).to_arrow(compat_level=self._pl.CompatLevel.newest()).columns)

    def differs(self, position: int, array: Any) -> bool:
        return position in self._changed

    def rebuild(self, order: list[int], cast: Mapping[int, Any], declared: Mapping[int, pa.Field]) -> Any:
        columns = list(self._columns)
        for position, array in cast.items():
            columns[position] = self._pl.from_arrow(array, rechunk=False).alias(self.names[position])
        frame = self._assemble([columns[position] for position in order])
        return frame.lazy() if self._is_lazy else frame

    def _assemble(self, columns: list[Any]) -> Any:
        if len(columns) == len(self._columns) and all(map(operator.is_, columns, self._columns)):
            return self._frame.clone()
        return self._pl.DataFrame({series.name: series for series in columns})


class Pandas:
    def __init__(self, frame: Any, is_wanted: Callable[[str], bool]) -> None:
        import pandas

        _to_arrow.refuse_column_levels(frame)
        self._pd, self._frame = pandas, frame
        self.names = [str(label) for label in frame.columns.tolist()]
        self.rows = len(frame)
        self._width = len(self.names)
        self._levels: dict[int, int] = {}
        for level, name in enumerate(frame.index.names):
            if name is not None and is_wanted(str(name)) and str(name) not in self.names[: self._width]:
                self._levels[len(self.names)] = level
                self.names.append(str(name))
        self._columns = [series for _, series in frame.items()]
        self._columns += [frame.index.get_level_values(level) for level in self._levels.values()]

    def prepare(self, position: int, shape: Shape) -> Any:
        return _to_arrow.from_pandas(self.names[position], self._columns[position], shape)

    def to_arrow(self, prepared: list[Any]) -> list[Any]:
        return prepared

    def differs(self, position: int, array: Any) -> bool:
        return self._columns[position].dtype.kind == "O" and _has_numpy_type(array.type)

    def rebuild(self, order: list[int], cast: Mapping[int, Any], declared: Mapping[int, pa.Field]) -> Any:
        frame = self._frame.copy(deep=False)
        values = {
            position: self._values(array, self._columns[position].dtype) for position, array in cast.items()
        }
        for position in values.keys() - self._levels.keys():
            # With its type stated, pandas infers no other.
            frame.isetitem(position, self._pd.Series(values[position], frame.index, values[position].dtype))
        if cast_levels := {self._levels[at]: values[at] for at in values.keys() & self._levels.keys()}:
            frame.index = self._index(frame.index, cast_levels)
        order = [position for position in order if position < self._width]
        return frame if order == sorted(order) else frame.take(order, axis=1)

    def _index(self, index: Any, cast: Mapping[int, Any]) -> Any:
        levels: Sequence[Any] = [
            self._pd.Index(cast[level], name=name) if level in cast else index.get_level_values(level)
            for level, name in enumerate(index.names)
        ]
        return (
            self._pd.MultiIndex.from_arrays(levels) if isinstance(index, self._pd.MultiIndex) else levels[0]
        )

    def _values(self, array: Any, old: Any) -> Any:
        """Keeps a column's kind of type: Arrow's, pandas' nullable ones, or NumPy's."""
        pd, kind = self._pd, array.type
        if isinstance(old, pd.ArrowDtype):
            return pd.arrays.ArrowExtensionArray(array)
        if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
            return pd.arrays.ArrowExtensionArray(array)
        was_nullable = pd.api.types.is_extension_array_dtype(old) and old.kind in "iufb"
        needs_nullable = array.null_count > 0 and not pa.types.is_floating(kind)
        if str(kind) in _NULLABLE and (was_nullable or needs_nullable):
            return pd.api.types.pandas_dtype(_NULLABLE[str(kind)]).__from_arrow__(array)
        values = array.to_pandas().array
        # PyArrow may give its own memory, which cannot be written to.
        return values.copy() if _has_numpy_type(kind) else values


_NULLABLE = {"int32": "Int32", "int64": "Int64", "float": "Float32", "double": "Float64", "bool": "boolean"}


def _has_numpy_type(kind: pa.DataType) -> bool:
    return str(kind) in _NULLABLE or pa.types.is_timestamp(kind)
