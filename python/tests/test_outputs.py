import datetime as dt
import uuid
from decimal import Decimal
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lakepact._errors import ResultError
from lakepact_worker.outputs import Shape, to_arrow, verdict

ID = uuid.UUID("12345678-1234-5678-1234-567812345678")


def rows(result: object, shape: Shape = None) -> Any:
    return to_arrow(result, shape).read_all().to_pylist()


class Streams:
    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.table({"n": [1]}).__arrow_c_stream__()


def test_every_kind_of_result() -> None:
    data = {"n": [1]}
    results = [
        pa.table(data),
        pa.record_batch(data),
        pa.table(data).to_reader(),
        pl.DataFrame(data),
        pl.LazyFrame(data),
        pd.DataFrame(data),
        duckdb.sql("SELECT 1 AS n"),
        [{"n": 1}],
        Streams(),
    ]
    for result in results:
        assert rows(result) == [{"n": 1}]


def test_a_key_that_the_first_row_lacks_is_kept() -> None:
    assert rows([{"a": 1}, {"b": 2}]) == [{"a": 1, "b": None}, {"a": None, "b": 2}]


def test_an_empty_list_has_the_declared_columns() -> None:
    assert to_arrow([], {"struct": {"a": None, "b": None}}).schema.names == ["a", "b"]


def test_the_contract_tells_a_map_from_a_struct() -> None:
    shape = {"struct": {"m": {"list": {"map": None}}, "s": {"struct": {"a": None}}}}
    assert rows([{"m": [{"a": 1}], "s": {"a": 1}}], shape) == [
        {"m": [[{"key": "a", "value": 1}]], "s": {"a": 1}}
    ]


def test_only_a_named_pandas_index_is_a_column() -> None:
    frame = pd.DataFrame({"k": ["a", "b"], "n": [1, 2]})
    assert rows(frame[frame.n > 1]) == [{"k": "b", "n": 2}]
    assert rows(frame.groupby("k").sum()) == rows(frame)
    assert rows(frame.set_index("k", drop=False)) == rows(frame)


def test_missing_pandas_values_are_nulls() -> None:
    frame = pd.DataFrame({"x": [np.nan, 1.0], "o": pd.Series([np.nan, "a"], dtype=object)})
    assert rows(frame) == [{"x": None, "o": None}, {"x": 1.0, "o": "a"}]


def test_wide_polars_integers_keep_their_digits() -> None:
    assert rows(pl.DataFrame({"n": pl.Series([2**100], dtype=pl.Int128)})) == [{"n": Decimal(2**100)}]


def test_a_polars_column_may_have_an_empty_name() -> None:
    assert rows(pl.DataFrame({"": [1], "n": [2]})) == [{"": 1, "n": 2}]


def test_a_relation_keeps_its_uuids_and_names() -> None:
    query = (
        f"SELECT u, [u, NULL] AS l, {{'it''s': u}} AS s, MAP {{'k': u}} AS m FROM (SELECT '{ID}'::UUID AS u)"
    )
    assert rows(duckdb.sql(query)) == [{"u": ID, "l": [ID, None], "s": {"it's": ID}, "m": [("k", ID)]}]
    assert to_arrow(duckdb.sql("SELECT 1 AS a, 2 AS a"), None).schema.names == ["a", "a"]


@pytest.mark.parametrize("value", ["'infinity'::DATE", "['-infinity'::TIMESTAMP]"])
def test_an_infinite_date_in_a_relation_is_refused(value: str) -> None:
    with pytest.raises(Exception, match='"d" holds an infinite'):
        rows(duckdb.sql(f"SELECT {value} AS d"))


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (None, "returned None"),
        (pa.chunked_array([[1]]), "not a table"),
        ([(1, 2)], "item 0 .* not a dict"),
        ([{"x": 1}, {"x": "a"}], "mixes numbers and strings"),
        ([{"x": dt.date(2026, 1, 1)}, {"x": dt.datetime(2026, 1, 1, 9)}], "mixes dates and zoneless"),
        ([{"x": 2**70}], 'column "x" do not fit'),
        (pl.DataFrame({"x": [object()]}), "Python objects"),
        (pd.DataFrame({"x": pd.period_range("2026-01", periods=1, freq="M")}), "no table can store"),
        (duckdb.sql("SELECT '09:00+02'::TIMETZ AS x"), "no table can store"),
    ],
)
def test_refusals(result: object, message: str) -> None:
    with pytest.raises(ResultError, match=message):
        rows(result)


def test_an_expectation_answers_with_a_boolean() -> None:
    assert [verdict(each) for each in (True, np.True_, pa.scalar(True))] == [True] * 3
    assert [verdict(each) for each in (False, np.False_, pa.scalar(False), pa.scalar(None, pa.bool_()))] == [
        False
    ] * 4
    for result in (None, 1, pa.table({"x": [False]})):
        with pytest.raises(ResultError, match="must return True or False"):
            verdict(result)
