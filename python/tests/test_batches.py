import datetime as dt
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lakepact._errors import ResultError
from lakepact_worker.outputs import to_arrow


def joined(*batches, shape=None, **declared):
    table = to_arrow(iter(batches), shape, pa.schema(declared)).read_all()
    table.validate(full=True)
    return table


def values(*batches, declared=None, shape=None):
    lists = [[{"x": value} for value in batch] for batch in batches]
    fields = {} if declared is None else {"x": declared}
    return joined(*lists, shape={"struct": {"x": shape}}, **fields)["x"].to_pylist()


def test_a_batch_is_made_only_when_the_one_before_is_read():
    made = []

    def model():
        for n in range(3):
            made.append(n)
            yield [{"n": n}]

    reader = to_arrow(model(), None)
    assert reader.read_next_batch().to_pylist() == [{"n": 0}]
    assert made == [0]


def test_batches_may_be_of_any_kind_and_have_their_columns_in_any_order():
    table = joined(
        pl.DataFrame({"n": [1], "word": ["a"]}),
        pd.DataFrame({"word": pd.Categorical(["b"]), "n": [2]}),
        pa.record_batch({"n": pa.array([3], pa.int8()), "word": ["c"]}),
        [],
        [{"n": 4}],
    )
    assert table.to_pydict() == {"n": [1, 2, 3, 4], "word": ["a", "b", "c", None]}


@pytest.mark.parametrize(
    ("batches", "declared"),
    [
        (([None], ["a"]), pa.string()),
        (([None], [dt.date(2026, 1, 31)]), pa.date32()),
        (([None], [2**40]), pa.int32()),
        (([1], [1.5]), pa.float64()),
        (([Decimal("1.5")], [Decimal("12345678.25")], [3]), pa.decimal128(4, 2)),
        (([[]], [None, [1.5, None]], [[2]]), pa.list_(pa.float64())),
        (([{"a": None}], [None, {"a": "b"}]), pa.struct([("a", pa.string())])),
        (([1.5], [2], [None]), None),
        (([None], [], [None], [1.5], [2]), None),
    ],
)
def test_the_first_batch_leaves_room_for_what_is_declared(batches, declared):
    assert values(*batches, declared=declared) == [value for batch in batches for value in batch]


def test_only_lists_wait_for_a_type_and_only_so_long(monkeypatch):
    with pytest.raises(ResultError, match="declare it in a contract"):
        joined(pa.table({"x": [None]}), pa.table({"x": [1]}))
    monkeypatch.setattr("lakepact_worker.batches._MOST_HELD", 1)
    with pytest.raises(ResultError, match='batch 3 has column "x" as int64'):
        values([None], [None], [1])


def test_dicts_are_maps_in_every_batch():
    got = values([None], [{}], [{"a": 1}], declared=pa.map_(pa.string(), pa.int64()), shape={"map": None})
    assert got == [None, [], [{"key": "a", "value": 1}]]


def test_a_slice_of_lists_keeps_its_own_items():
    lists = pa.table({"x": [[1], None, [2, 3], [4]]}).slice(1, 2)
    assert joined(lists, x=pa.list_(pa.float64()))["x"].to_pylist() == [None, [2, 3]]


@pytest.mark.parametrize(
    "batches",
    [
        ([1], [1.5]),
        ([1], ["2"]),
        (["1"], [2]),
        ([0.5], [2**53 + 1]),
        ([True], [1]),
        ([Decimal("1.5")], [Decimal("1.25")]),
        ([dt.datetime(2026, 1, 1)], [dt.datetime(2026, 1, 1, tzinfo=dt.timezone.utc)]),
        ([dt.date(2026, 1, 1)], [dt.datetime(2026, 1, 1, 12)]),
        ([{"a": 1}], [{"a": 1, "b": 2}]),
        ([[1]], [["1"]]),
    ],
)
def test_no_value_is_changed_to_fit_the_first_batch(batches):
    with pytest.raises(ResultError, match='batch 2 has column "x" as'):
        values(*batches)


def test_columns_that_come_or_go_are_refused():
    one, two = pa.table({"a": [1]}), pa.table({"a": [1], "b": [2]})
    with pytest.raises(ResultError, match='batch 2 has the column "b"'):
        joined(one, two)
    with pytest.raises(ResultError, match='batch 2 lacks the column "b"'):
        joined(two, one)
    with pytest.raises(ResultError, match="in batch 2, the model yielded a value of type dict; yield a"):
        joined(one, {"a": 1})


def test_a_declared_key_may_first_appear_in_a_later_list():
    assert joined([{"a": 1}], [{"a": 2, "b": "x"}], b=pa.string())["b"].to_pylist() == [None, "x"]
    with pytest.raises(ResultError, match='"b" is declared, but no row'):
        joined([{"a": 1}], [{"a": 2}], b=pa.string())


@pytest.mark.parametrize("yields", [0, 1])
def test_rows_that_a_generator_returns_are_not_dropped(yields):
    def model():
        yield from [[{"a": 1}]] * yields
        return [{"a": 2}]

    with pytest.raises(ResultError, match="also returned a value"):
        to_arrow(model(), {"struct": {"a": None}}).read_all()


def test_no_rows_give_the_columns_that_are_known():
    assert joined(shape={"struct": {"a": None}}).schema.names == ["a"]
    assert joined([], pa.table({"b": [1]}).slice(0, 0)).schema == pa.schema({"b": pa.int64()})
    with pytest.raises(ResultError, match="yielded no rows"):
        joined()
