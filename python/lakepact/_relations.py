"""Exports a DuckDB relation by its own types, which DuckDB's Arrow export blurs."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from lakepact._errors import ResultError

# Arrow would get these without their offset, or as raw bytes.
_UNSTORABLE = {"time with time zone", "bit", "bignum", "uhugeint"}
_NESTED = {"list", "array", "map", "struct"}


def to_arrow(relation: Any) -> pa.RecordBatchReader:
    """Streams the relation. UUIDs stay UUIDs, and an infinite date is an error."""
    names, types = relation.columns, relation.types
    selected = [
        f"{_exported(f'#{number}', dtype, name, 0)} AS c{number}"
        for number, (name, dtype) in enumerate(zip(names, types, strict=True), start=1)
    ]
    reader = pa.RecordBatchReader.from_stream(relation.project(", ".join(selected)))
    columns = list(zip(names, reader.schema.types, types, strict=True))
    sized = pa.schema((name, _with_uuids(arrow, dtype, pa.binary(16))) for name, arrow, dtype in columns)
    schema = pa.schema((name, _with_uuids(arrow, dtype, pa.uuid())) for name, arrow, dtype in columns)

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in reader:
            steps = zip(batch.columns, sized.types, schema.types, strict=True)
            yield pa.RecordBatch.from_arrays(
                [each.cast(first).cast(then) for each, first, then in steps], schema=schema
            )

    return pa.RecordBatchReader.from_batches(schema, batches())


def _children(dtype: Any) -> list[tuple[str, Any]]:
    if dtype.id not in _NESTED:
        return []
    return list(dtype.children[:1] if dtype.id == "array" else dtype.children)


def _exported(value: str, dtype: Any, column: str, depth: int) -> str:
    """SQL for a value in a form that survives the export."""
    if dtype.id in _UNSTORABLE:
        raise ResultError(f'column "{column}" holds {dtype}, which no table can store; cast it')
    if dtype.id == "uuid":
        return f"unhex(replace({value}::VARCHAR, '-', ''))"
    if dtype.id == "date" or dtype.id.startswith("timestamp"):
        message = _text(f'column "{column}" holds an infinite {dtype}, which no table can store')
        return f"CASE WHEN isinf({value}) THEN error({message}) ELSE {value} END"

    item = f"item{depth}"
    children = _children(dtype)
    if dtype.id in ("list", "array"):
        inner = _exported(item, children[0][1], column, depth + 1)
        return value if inner == item else f"list_transform({value}, lambda {item}: {inner})"
    holder = item if dtype.id == "map" else value
    fields = {name: f"struct_extract({holder}, {_text(name)})" for name, _ in children}
    changed = {name: _exported(fields[name], child, column, depth + 1) for name, child in children}
    if changed == fields:
        return value
    struct = "{" + ", ".join(f"{_text(name)}: {sql}" for name, sql in changed.items()) + "}"
    if dtype.id == "map":
        return f"map_from_entries(list_transform(map_entries({value}), lambda {item}: {struct}))"
    return f"CASE WHEN {value} IS NOT NULL THEN {struct} END"


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _with_uuids(arrow: Any, dtype: Any, uuid: Any) -> Any:
    """The exported type, with ``uuid`` wherever DuckDB had a UUID."""
    if dtype.id == "uuid":
        return uuid
    if "UUID" not in str(dtype) or dtype.id not in _NESTED:
        return arrow
    children = [child for _, child in _children(dtype)]
    if dtype.id == "struct":
        pairs = zip(arrow, children, strict=True)
        return pa.struct([field.with_type(_with_uuids(field.type, child, uuid)) for field, child in pairs])
    if dtype.id == "map":
        key, value = children
        return pa.map_(_with_uuids(arrow.key_type, key, uuid), _with_uuids(arrow.item_type, value, uuid))
    return pa.list_(_with_uuids(arrow.value_type, children[0], uuid))
