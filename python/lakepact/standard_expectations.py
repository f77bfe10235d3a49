"""Ready-made tests of one column, for use inside an expectation.

Each takes a PyArrow table and answers with a plain ``bool``.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa

__all__ = [
    "expect_column_accepted_values",
    "expect_column_all_null",
    "expect_column_all_unique",
    "expect_column_equal_concatenation",
    "expect_column_mean_greater_or_equal_than",
    "expect_column_mean_greater_than",
    "expect_column_mean_smaller_or_equal_than",
    "expect_column_mean_smaller_than",
    "expect_column_no_nulls",
    "expect_column_not_unique",
    "expect_column_some_null",
]


def _compute(function: str, *arguments: Any, **options: Any) -> Any:
    # Imported late, so that `import lakepact` works without PyArrow.
    import pyarrow.compute

    return getattr(pyarrow.compute, function)(*arguments, **options)


def _values(table: pa.Table, name: str) -> Any:
    column = table[name]
    if hasattr(column.type, "index_type"):
        # A dictionary can hide nulls and repeats among its values.
        return column.cast(column.type.value_type)
    return column


def _mean(table: pa.Table, name: str) -> float:
    """The mean of no values is NaN, which fails every comparison."""
    mean = _compute("mean", _values(table, name).cast("float64", safe=False)).as_py()
    return math.nan if mean is None else float(mean)


def expect_column_no_nulls(table: pa.Table, column_name: str) -> bool:
    """No value is null."""
    return not _values(table, column_name).null_count


def expect_column_some_null(table: pa.Table, column_name: str) -> bool:
    """One value or more is null."""
    return not expect_column_no_nulls(table, column_name)


def expect_column_all_null(table: pa.Table, column_name: str) -> bool:
    """There is nothing but nulls."""
    return bool(_values(table, column_name).null_count == len(table))


def expect_column_all_unique(table: pa.Table, column_name: str) -> bool:
    """No value repeats. Unlike with the ``Unique`` marker, two nulls are a repeat."""
    return len(_values(table, column_name).unique()) == len(table)


def expect_column_not_unique(table: pa.Table, column_name: str) -> bool:
    """Some value repeats. Two nulls are a repeat."""
    return not expect_column_all_unique(table, column_name)


def expect_column_accepted_values(
    table: pa.Table, column_name: str, accepted_values: Iterable[object]
) -> bool:
    """Only the given values appear. Nulls pass if ``None`` is among them."""
    return set(_values(table, column_name).unique().to_pylist()) <= set(accepted_values)


def expect_column_equal_concatenation(
    table: pa.Table, target_column: str, columns: Sequence[str], separator: str = ""
) -> bool:
    """In each row, the target is the text of ``columns`` joined by ``separator``.

    A row with a null in any of these columns is passed over.
    """
    if not columns:
        raise ValueError("name one column or more to join")
    target, *parts = (_values(table, name).cast("string") for name in (target_column, *columns))
    joined = _compute("binary_join_element_wise", *parts, separator)
    return not _compute("any", _compute("not_equal", target, joined)).as_py()


def expect_column_mean_greater_than(table: pa.Table, column_name: str, value: float) -> bool:
    """The mean, nulls aside, is above ``value``."""
    return _mean(table, column_name) > value


def expect_column_mean_greater_or_equal_than(table: pa.Table, column_name: str, value: float) -> bool:
    """The mean, nulls aside, is ``value`` or above."""
    return _mean(table, column_name) >= value


def expect_column_mean_smaller_than(table: pa.Table, column_name: str, value: float) -> bool:
    """The mean, nulls aside, is below ``value``."""
    return _mean(table, column_name) < value


def expect_column_mean_smaller_or_equal_than(table: pa.Table, column_name: str, value: float) -> bool:
    """The mean, nulls aside, is ``value`` or below."""
    return _mean(table, column_name) <= value
