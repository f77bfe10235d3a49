"""Markers: what follows the type in ``Annotated[type, ...]``.

A marker that needs no argument may be written bare, as in ``Annotated[Int64, Unique]``.
A null passes every constraint except ``Required`` and ``PrimaryKey``.
"""

import datetime
import decimal
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from lakepact._schema import ColumnReference

Severity: TypeAlias = Literal["error", "warn"]
"""Whether a failure stops the run, or is only reported."""

_Value: TypeAlias = bool | int | float | str | bytes | decimal.Decimal | datetime.date | datetime.time


@dataclass(frozen=True)
class _Constraint:
    severity: Severity = field(default="error", kw_only=True)


@dataclass(frozen=True)
class Required:
    """The column holds no null. A type without ``| None`` already says so."""


@dataclass(frozen=True)
class PrimaryKey:
    """The columns marked so hold no null, and no two rows agree in all of them."""


@dataclass(frozen=True)
class Unique(_Constraint):
    """No value appears twice."""


@dataclass(frozen=True)
class Finite(_Constraint):
    """No value is NaN or an infinity."""


@dataclass(frozen=True, init=False)
class Enum(_Constraint):
    """Only the listed values appear."""

    values: tuple[_Value, ...]

    def __init__(self, *values: _Value, severity: Severity = "error") -> None:
        super().__init__(severity=severity)
        object.__setattr__(self, "values", values)


@dataclass(frozen=True)
class Range(_Constraint):
    """Values lie between the bounds, which are included. NaN lies in no range."""

    min: _Value | None = None
    max: _Value | None = None


@dataclass(frozen=True)
class Length(_Constraint):
    """Bounds the code points in a string, the bytes in a binary or the items in a list."""

    min: int | None = None
    max: int | None = None


@dataclass(frozen=True)
class Pattern(_Constraint):
    """A regular expression, in RE2 syntax, matches each string from end to end."""

    pattern: str


@dataclass(frozen=True)
class References(_Constraint):
    """Each value is found in a column of another table, or of this one."""

    table: str
    column: str


@dataclass(frozen=True)
class Precision:
    """The digits of a ``Decimal``: how many in all, and how many after the point."""

    precision: int
    scale: int = 0


@dataclass(frozen=True)
class Doc:
    """What the column means. It is stored with the table."""

    text: str


@dataclass(frozen=True)
class Name:
    """The column's real name, where that cannot be a Python attribute."""

    name: str


@dataclass(frozen=True)
class TableField:
    """A column's name, doc and lineage in one marker.

    Lineage is ``Schema["column"]`` or the same as text, where a table may stand
    for the schema: ``"trips['fare']"``.
    """

    name: str | None = None
    doc: str | None = None
    lineage: ColumnReference | str | list[ColumnReference | str] | None = field(default=None, hash=False)
