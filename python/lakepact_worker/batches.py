"""Joins the batches that a model yields into one stream, without changing or losing a value.

A stream has one schema, but Python's values and frames each get their own types. So the first
batch with rows decides, with room for what the contract declares, and the others must fit that.
"""

import base64
import itertools
from collections.abc import Callable, Generator, Iterator
from typing import Any, NamedTuple, cast

import pyarrow as pa

from lakepact._errors import ResultError

types = pa.types

# How many bytes of rows may wait for a value that gives an undeclared column its type.
_MOST_HELD = 64 << 20


def declared_in(request: dict[str, Any]) -> Any:
    """The fields whose types a request's contract gives."""
    encoded = request.get("declared")
    return pa.ipc.open_stream(base64.b64decode(encoded)).schema if encoded else ()


def join(batches: Iterator[Any], to_arrow: Callable[[Any], Any], declared: Any) -> pa.RecordBatchReader:
    """One reader for all the batches, which asks for each only once the one before is read."""
    parts = _parts(batches, to_arrow)
    empty = None
    for first in parts:
        if first.batch.num_rows:
            break
        empty = empty or (first if first.batch.num_columns else None)
    else:
        schema = empty.batch.schema if empty else to_arrow([]).schema
        if not schema.names:
            raise ResultError("the model yielded no rows, and no contract says which columns it has")
        return pa.RecordBatchReader.from_batches(schema, [])
    wanted = {field.name: field.type for field in declared}
    fields = [(field.name, _with_room(field.type, wanted.get(field.name))) for field in first.batch.schema]
    if first.is_list:
        fields, parts = _typed_by_later(fields, parts)
    # Only a later list may have a key that the first lacks.
    absent = [name for name in wanted if first.is_list and name not in first.batch.schema.names]
    schema = pa.schema([*fields, *((name, _with_room(pa.null(), wanted[name])) for name in absent)])
    return pa.RecordBatchReader.from_batches(schema, _fitted(first, parts, schema, absent))


class _Part(NamedTuple):
    """Some rows of the batch with this number, which counts from 1."""

    number: int
    batch: Any
    is_list: bool


def _yielded(batches: Iterator[Any]) -> Iterator[Any]:
    """A loop drops what a generator returns, and those rows would be lost."""
    if (yield from cast("Generator[Any, None, object]", batches)) is not None:
        raise ResultError("the model has a yield, and also returned a value; yield those rows too")


def _parts(batches: Iterator[Any], to_arrow: Callable[[Any], Any]) -> Iterator[_Part]:
    for number, each in enumerate(_yielded(batches), start=1):
        try:
            reader = to_arrow(each)
        except ResultError as error:
            problem = (
                str(error).replace("the model returned", "the model yielded").replace("; give a", "; yield a")
            )
            raise ResultError(f"in batch {number}, {problem}") from None
        nothing = [pa.nulls(0, field.type) for field in reader.schema]  # A reader may give no batch at all.
        yield _Part(number, pa.RecordBatch.from_arrays(nothing, schema=reader.schema), False)
        for batch in reader:
            yield _Part(number, batch, isinstance(each, list))


def _typed_by_later(
    fields: list[tuple[str, Any]], parts: Iterator[_Part]
) -> tuple[list[tuple[str, Any]], Iterator[_Part]]:
    """Gives a column of only nulls the type of its first value. Only lists wait, since a frame may change."""
    kinds, held, size = dict(fields), [], 0
    while size < _MOST_HELD and any(map(types.is_null, kinds.values())) and (part := next(parts, None)):
        if not part.batch.num_rows:
            continue
        held.append(part)
        size += part.batch.nbytes + 1024
        for field in part.batch.schema:
            if kinds.get(field.name) == pa.null():
                kinds[field.name] = _with_room(field.type, None)
        if not part.is_list:
            break
    return list(kinds.items()), itertools.chain(held, parts)


def _fitted(part: _Part | None, rest: Iterator[_Part], schema: Any, absent: list[str]) -> Iterator[Any]:
    while part:
        if part.batch.num_rows:
            absent = [name for name in absent if name not in part.batch.schema.names]
            yield _fit(part, schema)
        part = next(rest, None)
    if absent:
        raise ResultError(f'"{absent[0]}" is declared, but no row that the model yielded has it')


def _fit(part: _Part, schema: Any) -> Any:
    batch, names = part.batch, part.batch.schema.names
    if batch.schema == schema:
        return batch
    if names == schema.names:
        columns = batch.columns
    else:
        for name in names:
            if name not in schema.names:
                raise ResultError(
                    f'batch {part.number} has the column "{name}", which the first lacks; '
                    "give it to every batch, or declare it in a contract"
                )
            if names.count(name) > 1:
                raise ResultError(f'batch {part.number} has the column "{name}" twice')
        lacking = [name for name in schema.names if name not in names]
        if lacking and not part.is_list:
            raise ResultError(f'batch {part.number} lacks the column "{lacking[0]}", which the first has')
        columns = [
            pa.nulls(batch.num_rows) if name in lacking else batch.column(name) for name in schema.names
        ]
    arrays = []
    for column, field in zip(columns, schema, strict=True):
        try:
            arrays.append(_cast(column, field.type))
        except (pa.ArrowException, TypeError) as error:
            raise ResultError(
                f'batch {part.number} has column "{field.name}" as {column.type}, which does not fit the '
                f"{field.type} of the first; give it one type in all, or declare it in a contract"
            ) from error
    return pa.RecordBatch.from_arrays(arrays, schema=schema)


def _is_list(kind: Any) -> bool:
    return bool(types.is_list(kind) or types.is_large_list(kind))


def _with_room(got: Any, declared: Any) -> Any:
    """A type for the values of ``got``, and for any others that the declared type would take."""
    if types.is_dictionary(got):
        return _with_room(got.value_type, declared)
    if declared is None:
        return got
    if types.is_map(declared) and not types.is_map(got):  # A dict comes as a list of its entries.
        declared = pa.list_(pa.struct([("key", declared.key_type), ("value", declared.item_type)]))
    if types.is_null(got):
        got = declared
    if _is_list(got) and _is_list(declared):
        return pa.large_list(_with_room(got.value_type, declared.value_type))
    if types.is_struct(got) and types.is_struct(declared):
        wanted, have = {f.name: f.type for f in declared}, {f.name: f.type for f in got}
        return pa.struct([(name, _with_room(kind, wanted.get(name))) for name, kind in have.items()])
    is_exact = types.is_integer(got) or types.is_decimal(got)
    if types.is_decimal(declared) and is_exact and getattr(got, "scale", 0) <= declared.scale:
        return pa.decimal128(38, declared.scale)
    if types.is_float64(declared) and (types.is_integer(got) or types.is_floating(got)):
        return declared
    if types.is_integer(declared) and types.is_signed_integer(got):
        return pa.int64()
    return got


def _cast(values: Any, to: Any) -> Any:
    """Casts within one family of types. PyArrow refuses such a cast if it would change a value."""
    if values.type == to:
        return values
    if types.is_null(values.type):
        return pa.nulls(len(values), to)
    if types.is_dictionary(values.type):
        return _cast(values.dictionary_decode(), to)
    if types.is_struct(values.type) and types.is_struct(to) and to.num_fields:
        have = dict(zip((field.name for field in values.type), values.flatten(), strict=True))
        fields = [_cast(have.pop(field.name, pa.nulls(len(values))), field.type) for field in to]
        if not have:
            return pa.StructArray.from_arrays(fields, fields=list(to), mask=values.is_null())
    elif (_is_list(values.type) or types.is_map(values.type)) and _is_list(to):
        values = pa.concat_arrays([values])  # It leaves out the items of the lists around a slice.
        offsets, items = values.offsets.cast(pa.int64()), _cast(values.values, to.value_type)
        return pa.LargeListArray.from_arrays(offsets, items, mask=values.is_null()).cast(to)
    elif _keeps_values(values.type, to):
        return values.cast(to)
    raise TypeError(f"{values.type} is not of the family of {to}")


def _keeps_values(got: Any, to: Any) -> bool:
    if types.is_integer(got):
        return bool(types.is_integer(to) or types.is_decimal(to) or types.is_floating(to))
    if types.is_floating(got):
        return bool(types.is_floating(to) and to.bit_width >= got.bit_width)
    if types.is_timestamp(got):
        return bool(types.is_timestamp(to) and (got.tz is None) == (to.tz is None))
    families = [{"string", "large_string", "string_view"}, {"binary", "large_binary", "binary_view"}]
    is_same_family = any({str(got), str(to)} <= family for family in families)
    return is_same_family or any(test(got) and test(to) for test in (types.is_decimal, types.is_time))
