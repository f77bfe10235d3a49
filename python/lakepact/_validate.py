"""Has the executable judge a frame. It gets only the columns in which it could find a fault."""

import functools
import weakref
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from lakepact import _frames, _source, _validator
from lakepact._errors import (
    ContractError,
    ContractWarning,
    LakepactError,
    ResultError,
    Sample,
    SchemaError,
    Violation,
)
from lakepact._schema import TableSchema
from lakepact._to_arrow import Shape, kind_of

_PIECE_ROWS = 256 * 1024
_WITHOUT_VIEWS = {pa.string_view().id: pa.large_string(), pa.binary_view().id: pa.large_binary()}


class Contract:
    """What the executable has said of a class."""

    def __init__(self, schema: type[TableSchema]) -> None:
        source, name = _source.of(schema)
        self.name, self.request = schema.__name__, {"source": source, "name": name}
        reply, body = _validator.use(lambda validator: validator.ask({"op": "read", **self.request}))
        if "error" in reply:
            faults = reply["error"].split("\n")
            listed = f" {faults[0]}" if len(faults) == 1 else "".join(f"\n  {fault}" for fault in faults)
            raise SchemaError(f"{self.name} is not a valid schema:{listed}")
        self.schema = pa.ipc.open_stream(body).schema
        self.fields = {field.name: field for field in self.schema}
        self.shapes = {field.name: _shape(field.type) for field in self.schema}
        self.open: list[str] = reply["class"]["open"]
        self.unchecked: list[str] = reply["class"]["unchecked"]
        self._checked = {name.lower() for name in reply["class"]["checked"]}
        self.plan = functools.lru_cache(64)(self._plan)

    def wants(self, column: str) -> bool:
        return column in self.fields or column.lower() in self._checked

    def _plan(self, serialized: bytes, exact: bool) -> list[dict[str, Any]]:
        request = {"op": "plan", "exact": exact, **self.request}
        reply, _ = _validator.use(lambda validator: validator.ask(request, serialized))
        if "error" in reply:
            raise LakepactError(f"cannot validate against {self.name}: {reply['error']}")
        return list(reply.get("plan", ()))


_contracts: weakref.WeakKeyDictionary[type, Contract] = weakref.WeakKeyDictionary()


def contract_of(schema: object) -> Contract:
    if not isinstance(schema, type) or not issubclass(schema, TableSchema) or schema is TableSchema:
        given = repr(schema) if isinstance(schema, type) else f"a value of type {type(schema).__name__}"
        raise SchemaError(f"a schema is a class that derives from lakepact.TableSchema, not {given}")
    if schema not in _contracts:
        _contracts[schema] = Contract(schema)
    return _contracts[schema]


def _shape(kind: pa.DataType) -> Shape:
    if pa.types.is_struct(kind):
        return {"struct": {field.name: _shape(field.type) for field in kind}}
    if pa.types.is_map(kind):
        return {"map": _shape(kind.item_type)}
    return {"list": _shape(kind.value_type)} if pa.types.is_list(kind) else None


def validate(given: object, schema: object, subject: str, warnings: list[ContractWarning]) -> Any:
    """Gives the cast frame, and adds to warnings. The subject names the frame in messages."""
    contract = contract_of(schema)
    frame, table = _take_apart(given, contract, subject)
    steps = contract.plan(table.schema.serialize().to_pybytes(), isinstance(frame, _frames.Arrow))
    declared = {at: contract.fields[name] for at, name in enumerate(frame.names) if name in contract.fields}
    columns = table.columns
    to_cast = [at for at in declared if steps[at]["cast"] or frame.differs(at, columns[at])]
    returned = [
        at
        for at in to_cast
        if frame.names[at] in contract.open or not _is_plain_cast(columns[at].type, declared[at].type)
    ]
    sent = [
        at
        for at, step in enumerate(steps)
        if at in returned
        or step["send"] == "always"
        or (step["send"] == "if-nulls" and columns[at].null_count)
    ]
    request = {
        "op": "validate",
        "skipped": [frame.names[at] for at in declared.keys() - set(sent)],
        "returned": [frame.names[at] for at in returned],
        **contract.request,
    }
    replies = _validator.use(lambda validator: validator.validate(request, _pieces(table.select(sent))))
    _report(replies[-1][0], contract, subject, warnings)

    cast = {at: columns[at].cast(declared[at].type, safe=False) for at in to_cast if at not in returned}
    parts = [pa.ipc.open_stream(body).read_all() for _, body in replies if body.size]
    for index, at in enumerate(returned):
        chunks = [chunk for part in parts for chunk in part.column(index).chunks]
        cast[at] = pa.chunked_array(chunks, chunks[0].type if chunks else declared[at].type)
    positions = {name: at for at, name in enumerate(frame.names)}
    order = [positions[name] for name in contract.fields]
    order += [at for at in range(len(frame.names)) if at not in declared]
    return frame.rebuild(order, cast, declared)


def _take_apart(given: object, contract: Contract, subject: str) -> tuple[_frames.Frame, pa.Table]:
    """The table has nulls in place of each column whose values the contract says nothing of."""
    try:
        frame = _frames.of(given, contract.wants)
    except ResultError as error:
        raise _unreadable([Violation("", "type", 1, str(error))], contract, subject) from None
    if frame is None:
        raise TypeError(
            f"{subject} must be a Polars or pandas frame or a PyArrow table, not {kind_of(given)}"
        )
    prepared, faults = {}, []
    for at, name in enumerate(frame.names):
        try:
            if contract.wants(name):
                prepared[at] = frame.prepare(at, contract.shapes.get(name))
        except ResultError as error:
            faults.append(Violation(name, "type", 1, str(error)))
    if faults:
        raise _unreadable(faults, contract, subject)
    arrays = dict(zip(prepared, frame.to_arrow(list(prepared.values())), strict=True))
    nulls = pa.Array.from_buffers(pa.null(), frame.rows, [None])
    if isinstance(frame, _frames.Pandas):
        # pandas makes floats of a column that has no value, whatever it is meant to hold.
        blank = [at for at, array in arrays.items() if array.null_count == frame.rows]
        arrays |= {at: nulls for at in blank if _is_retyped(frame.names[at], arrays[at], contract)}
    # One more column keeps the count of rows where the frame has none.
    columns = [arrays.get(at, nulls) for at in range(len(frame.names) + 1)]
    metadata = {"producer": "pandas"} if isinstance(frame, _frames.Pandas) else None
    table = pa.Table.from_arrays(columns, [*frame.names, ""], metadata=metadata)
    return frame, table.remove_column(len(frame.names))


def _is_retyped(name: str, array: Any, contract: Contract) -> bool:
    """Whether an array of floats is for a column of another type."""
    has_type = name in contract.fields and name not in contract.open
    return has_type and array.type == pa.float64() and contract.fields[name].type != pa.float64()


def _unreadable(faults: list[Violation], contract: Contract, subject: str) -> ContractError:
    text = "\n\n".join(f"error[type]: {fault.message}" for fault in faults)
    return ContractError(f"{subject} breaks the contract {contract.name}\n\n{text}", faults)


def _is_plain_cast(source: pa.DataType, target: pa.DataType) -> bool:
    """Whether PyArrow's cast has only one possible result for values that the validator has passed."""
    if pa.types.is_dictionary(source):
        return bool(source.value_type in (pa.string(), pa.large_string()) and target == pa.string())
    if pa.types.is_decimal(source):
        return bool(pa.types.is_decimal128(source) and pa.types.is_decimal128(target))
    is_plain = pa.types.is_primitive
    return bool(is_plain(source) and is_plain(target) and not pa.types.is_float16(source))


def _pieces(table: pa.Table) -> Iterator[tuple[pa.Table, bool]]:
    """Slices that need little shared memory, each with whether it is the last."""
    step, views = _PIECE_ROWS, []
    for at, column in enumerate(table.columns):
        # A slice carries its column's whole dictionary, or all the text that its views point into.
        if pa.types.is_dictionary(column.type):
            step = max([step, *(len(chunk.dictionary) for chunk in column.chunks)])
        elif column.type.id in _WITHOUT_VIEWS:
            if any(text and text.size for chunk in column.chunks for text in chunk.buffers()[2:]):
                views.append(at)
        elif pa.types.is_nested(column.type) and "_view" in str(column.type):
            step = max([step, *map(len, column.chunks)])
    for start in range(0, max(table.num_rows, 1), step):
        piece = table.slice(start, min(step, table.num_rows - start))
        for at in views:
            column = piece.column(at)
            piece = piece.set_column(at, piece.field(at).name, column.cast(_WITHOUT_VIEWS[column.type.id]))
        yield piece, start + step >= table.num_rows


def _report(reply: dict[str, Any], contract: Contract, subject: str, warnings: list[ContractWarning]) -> None:
    if "error" in reply:
        raise LakepactError(f"cannot validate {subject} against {contract.name}: {reply['error']}")
    violations = [
        Violation(**{**found, "samples": tuple(Sample(**sample) for sample in found["samples"])})
        for found in reply["report"]["violations"]
    ]
    message = f"{subject} breaks the contract {contract.name}\n\n{reply.get('text')}"
    if not all(violation.warn for violation in violations):
        raise ContractError(message, violations)
    if violations:
        warnings.append(ContractWarning(message, violations))
    for reference in contract.unchecked:
        warnings.append(
            ContractWarning(f"{reference} of {contract.name} is not checked, since validate reads no catalog")
        )
