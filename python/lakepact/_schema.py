"""The base class of contracts."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from lakepact import _quoted


@dataclass(frozen=True)
class ColumnReference:
    """What ``Schema["column"]`` gives. As a marker, it claims lineage from that column."""

    schema: type
    column: str


@dataclass(frozen=True)
class Definition:
    """What a class statement said that its annotations do not keep."""

    options: Mapping[str, object]
    names: Mapping[str, Any]
    """What the names in its quoted annotations stood for."""


class _SchemaType(type):
    # On the metaclass, since type checkers read a subscript through
    # __class_getitem__ as a type argument and would reject the string.
    def __getitem__(cls, column: str) -> ColumnReference:
        return ColumnReference(cls, column)


class TableSchema(metaclass=_SchemaType):
    """A contract: each annotated attribute is a column, and the docstring describes the table.

    ``class S(TableSchema, extra="allow")`` lets undeclared columns through, and
    ``min_rows=N`` refuses a table with fewer rows. ``checks={"leaves_later": "leaves > arrives"}``
    names SQL conditions that no row may make false.
    """

    def __init_subclass__(
        cls,
        *,
        extra: Literal["allow", "forbid"] | None = None,
        min_rows: int | None = None,
        checks: Mapping[str, str] | None = None,
    ) -> None:
        super().__init_subclass__()
        frame = sys._getframe(1)
        while frame.f_back and frame.f_code.co_name in ("__init_subclass__", "__new__", "new_class"):
            frame = frame.f_back
        options = {
            "extra": extra,
            "min_rows": min_rows,
            "checks": dict(checks) if isinstance(checks, Mapping) else checks,
        }
        # It has no annotation, which get_type_hints would list among the columns.
        cls.__lakepact__ = Definition(  # type: ignore[attr-defined]
            {name: value for name, value in options.items() if value is not None},
            _quoted.mentioned(vars(cls).get("__annotations__", {}).values(), frame),
        )
