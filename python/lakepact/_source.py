"""Writes a class as Python text in which every value is a constant.

The executable reads that text as it reads a project's files, so a class has one meaning.
"""

import dataclasses
import datetime
import decimal
import enum
import inspect
import keyword
import math
import numbers
import re
import sys
import types
import typing
import uuid
from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from lakepact import _markers, _quoted
from lakepact._errors import SchemaError
from lakepact._schema import ColumnReference, Definition, TableSchema

_MODULES = ("builtins", "datetime", "decimal", "lakepact", "typing", "uuid")
_DEEPEST = 200


def of(schema: type[TableSchema]) -> tuple[str, str]:
    """The text of a module, and the schema's name in it."""
    module = _Module()
    try:
        name = module.add(schema)
    except SchemaError as error:
        raise SchemaError(f"{schema.__name__} is not a valid schema: {error}") from error.__cause__
    return "\n".join([f"import {', '.join(_MODULES)}", *module.lines, ""]), name


def _is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier() and not keyword.iskeyword(text)


class _Module:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[type, str] = {}
        self._unfinished: set[type] = set()

    def add(self, cls: type) -> str:
        if cls in self._unfinished:
            raise SchemaError(f"{cls.__name__} contains itself, which no stored type can")
        if cls in self._names:
            return self._names[cls]
        name = cls.__name__ if _is_name(cls.__name__) else "Schema"
        while name in _MODULES or name in self._names.values():
            name += "_"
        self._names[cls] = name
        self._unfinished.add(cls)
        definition = vars(cls).get("__lakepact__") or Definition({}, {})
        header = [
            "lakepact.TableSchema" if base is TableSchema else self.add(base)
            for base in cls.__bases__
            if base.__module__ not in ("builtins", "typing", "abc") or issubclass(base, TableSchema)
        ]
        header += [f"{option}={_constant(value)}" for option, value in definition.options.items()]
        body = [
            repr(cls.__doc__) if isinstance(cls.__doc__, str) else "pass",
            *self._columns(cls, definition),
        ]
        self.lines += [f"class {name}({', '.join(header)}):", *(f"    {line}" for line in body)]
        self._unfinished.remove(cls)
        return name

    def _columns(self, cls: type, definition: Definition) -> list[str]:
        module = getattr(sys.modules.get(cls.__module__), "__dict__", {})
        scope = ChainMap(dict(vars(cls)), dict(definition.names), module)
        try:
            annotations = inspect.get_annotations(cls)
        except NameError as error:  # From Python 3.14 they are evaluated here.
            raise SchemaError(str(error)) from error
        lines = []
        for attribute, annotation in annotations.items():
            if attribute.startswith("__") and attribute.endswith("__"):
                continue
            try:
                written = self._type(annotation, scope, 0)
            except SchemaError as error:
                raise SchemaError(f'column "{attribute}": {error}') from error.__cause__
            if _is_name(attribute):
                lines.append(f"{attribute}: {written}")
            else:
                if not re.search(r"lakepact\.(Name|TableField)\(name=", written):
                    written = f"typing.Annotated[{written}, lakepact.Name({attribute!r})]"
                lines.append(f"_{attribute.encode().hex()}_: {written}")
        return lines

    def _type(self, annotation: Any, scope: Mapping[str, Any], depth: int) -> str:
        if depth > _DEEPEST:
            raise SchemaError("this type contains itself")
        annotation = _quoted.unalias(annotation)
        if (text := _quoted.text_of(annotation)) is not None:
            return self._quoted(text, scope, depth)
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if origin is typing.ClassVar or annotation in (typing.ClassVar, typing.Final, typing.TypeAlias):
            return "typing.ClassVar"
        if origin is typing.Final:
            return self._type(arguments[0], scope, depth + 1)
        if origin is typing.Annotated:
            markers = [marker for marker in map(_marker, arguments[1:]) if marker]
            inner = self._type(arguments[0], scope, depth + 1)
            return f"typing.Annotated[{inner}, {', '.join(markers)}]" if markers else inner
        if origin is typing.Literal:
            return f"typing.Literal[{', '.join(map(_constant, arguments))}]"
        if origin in (typing.Union, types.UnionType, list, dict) and arguments:
            outer = f"builtins.{origin.__name__}" if origin in (list, dict) else "typing.Union"
            return f"{outer}[{', '.join(self._type(each, scope, depth + 1) for each in arguments)}]"
        return self._plain_type(annotation)

    def _quoted(self, text: str, scope: Mapping[str, Any], depth: int) -> str:
        if re.match(r"\s*(\w+\.)?ClassVar\b", text):  # It declares no column, and need not evaluate.
            return "typing.ClassVar"
        try:
            annotation = _quoted.evaluate(text, scope)
        except Exception as error:
            raise SchemaError(f"cannot evaluate {text}: {error}") from error
        return self._type(annotation, scope, depth + 1)

    def _plain_type(self, annotation: Any) -> str:
        if annotation is None or annotation is type(None):
            return "None"
        if annotation is typing.Any:
            return "typing.Any"
        if isinstance(annotation, type) and typing.get_origin(annotation) is None:
            if issubclass(annotation, TableSchema) and annotation is not TableSchema:
                return self.add(annotation)
            package = annotation.__module__.partition(".")[0]
            if package in _MODULES:
                return f"{package}.{annotation.__name__}"
        raise SchemaError(
            f"{annotation!r} is not a column type; use one of Lakepact's, such as Int64 or list[String]"
        )


def _marker(marker: Any) -> str | None:
    """None for a claim of lineage, which says nothing of the rows."""
    kind = marker if isinstance(marker, type) else type(marker)
    if isinstance(marker, ColumnReference):
        return None
    if isinstance(marker, str):
        return None if re.fullmatch(r"""[^[]+\[\s*(['"]).+\1\s*\]\s*""", marker) else repr(marker)
    if kind.__name__ == "Doc" and hasattr(marker, "documentation"):  # that of typing_extensions
        return f"lakepact.Doc({_constant(marker.documentation)})"
    if kind.__module__ != _markers.__name__:
        raise SchemaError(f"{marker!r} is not a marker; use Lakepact's, such as Range(min=0)")
    if marker is kind:
        return f"lakepact.{kind.__name__}"
    given = {field.name: getattr(marker, field.name) for field in dataclasses.fields(marker)}
    given.pop("lineage", None)
    arguments = [_constant(value) for value in given.pop("values", ())]
    arguments += [f"{name}={_constant(value)}" for name, value in given.items() if value is not None]
    return f"lakepact.{kind.__name__}({', '.join(arguments)})"


def _constant(value: Any) -> str:
    if isinstance(value, enum.Enum):
        return _constant(value.value)
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        # A float32's and a datetime64's item is another number than the one that it shows.
        if value.dtype.kind == "f":
            return _number(float(str(value)))
        return _constant(str(value) if value.dtype.kind == "M" else value.item())
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, str):
        return str.__repr__(value)
    if isinstance(value, bytes):
        return bytes.__repr__(value)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, float | decimal.Decimal):
        return _number(value)
    if isinstance(value, datetime.date | datetime.time):
        kind = next(k for k in (datetime.datetime, datetime.date, datetime.time) if isinstance(value, k))
        return f"datetime.{kind.__name__}.fromisoformat({value.isoformat()!r})"
    if isinstance(value, uuid.UUID):
        return repr(str(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_constant(key)}: {_constant(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple | set | frozenset):
        return f"[{', '.join(map(_constant, value))}]"
    raise SchemaError(f"{value!r} is not a string, a number, a boolean, a date or a time")


def _number(value: float | decimal.Decimal) -> str:
    if math.isnan(value):
        raise SchemaError("NaN cannot be a bound or an allowed value")
    if math.isinf(value):
        return f"builtins.float('{float(value)}')"
    return float.__repr__(value) if isinstance(value, float) else f"decimal.Decimal('{value}')"
