"""The base class of contracts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ColumnReference:
    """What ``Schema["column"]`` gives. As a marker, it claims lineage from that column."""

    schema: type
    column: str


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
        extra: Literal["allow", "forbid"] = "forbid",
        min_rows: int = 0,
        checks: Mapping[str, str] | None = None,
    ) -> None:
        super().__init_subclass__()
