from decimal import Decimal
from typing import Any

import pyarrow as pa
import pytest

from lakepact import standard_expectations as standard

CODED_REPEAT = pa.DictionaryArray.from_arrays([0, 1], ["a", "a"])
CODED_NULL = pa.DictionaryArray.from_arrays([0], pa.array([None], pa.string()))
NO_ROWS = pa.array([], pa.int64())


@pytest.mark.parametrize(
    ("name", "values", "arguments", "holds"),
    [
        ("no_nulls", [1, 2], (), True),
        ("no_nulls", [1, None], (), False),
        ("no_nulls", CODED_NULL, (), False),
        ("some_null", [1, None], (), True),
        ("some_null", NO_ROWS, (), False),
        ("all_null", [None, None], (), True),
        ("all_null", [1, None], (), False),
        ("all_unique", [1, 2, None], (), True),
        ("all_unique", [1, None, None], (), False),
        ("all_unique", CODED_REPEAT, (), False),
        ("not_unique", [1, 1], (), True),
        ("not_unique", NO_ROWS, (), False),
        ("accepted_values", ["a", "b"], (["a", "b", "c"],), True),
        ("accepted_values", ["a", None], (["a"],), False),
        ("accepted_values", ["a", None], (["a", None],), True),
        ("accepted_values", NO_ROWS, ([1],), True),
        ("mean_greater_than", [1, 3, None], (2,), False),
        ("mean_greater_than", [Decimal(1), Decimal(2)], (1.4,), True),
        ("mean_greater_or_equal_than", [1, 3], (2,), True),
        ("mean_greater_or_equal_than", NO_ROWS, (0,), False),
        ("mean_smaller_than", [1, 3], (2,), False),
        ("mean_smaller_than", [Decimal(1), Decimal(2)], (1.6,), True),
        ("mean_smaller_or_equal_than", [1, 3], (2,), True),
        ("mean_smaller_or_equal_than", [1, 4], (2,), False),
    ],
)
def test_one_column(name: str, values: Any, arguments: tuple[Any, ...], holds: bool) -> None:
    assert getattr(standard, f"expect_column_{name}")(pa.table({"x": values}), "x", *arguments) is holds


def test_concatenation() -> None:
    table = pa.table({"key": ["a-1", "b-2", "?"], "letter": ["a", "b", None], "n": [1, 2, 3]})
    assert standard.expect_column_equal_concatenation(table, "key", ["letter", "n"], "-") is True
    assert standard.expect_column_equal_concatenation(table, "key", ["letter", "n"]) is False
