import datetime as dt
import json
import os
import pickle
import random
import subprocess
import traceback
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Annotated, get_type_hints

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import lakepact as lp
from lakepact import _validate

pytestmark = pytest.mark.filterwarnings("error")


def schema(columns, **options):
    return type("Made", (lp.TableSchema,), {"__annotations__": columns}, **options)


def faults(frame, contract):
    with pytest.raises(lp.ContractError) as raised:
        lp.validate(frame, contract)
    return [(each.constraint, each.column, each.count) for each in raised.value.violations]


class Sale(lp.TableSchema, checks={"ships_later": "shipped >= sold"}):
    id: Annotated[lp.Int64, lp.PrimaryKey]
    shop: Annotated[lp.String, lp.Enum("north", "south")]
    sold: lp.Int64
    shipped: lp.Int64 | None
    note: lp.String


SALES = pa.table(
    {
        "note": ["a", "b"],
        "id": pa.array([1, 2], pa.int32()),
        "shop": ["north", "south"],
        "sold": [1, 5],
        "shipped": [1, 6],
    }
)
LIBRARIES = {
    "arrow": lambda table: table,
    "batch": lambda table: pa.record_batch([c.combine_chunks() for c in table.columns], schema=table.schema),
    "polars": pl.DataFrame,
    "lazy": lambda table: pl.DataFrame(table).lazy(),
    "pandas": lambda table: table.to_pandas(),
    "pandas-arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}
each_library = pytest.mark.parametrize("make", LIBRARIES.values(), ids=LIBRARIES)


def as_arrow(frame):
    return pa.table(frame.collect() if isinstance(frame, pl.LazyFrame) else frame)


@each_library
@pytest.mark.parametrize("rows", [0, 2])
def test_the_result_is_cast_and_in_the_same_library(make, rows):
    given = make(SALES.slice(0, rows))
    result = lp.validate(given, Sale)
    assert type(result) is type(given)
    assert as_arrow(result).column_names == ["id", "shop", "sold", "shipped", "note"]
    assert as_arrow(result).to_pylist() == SALES.slice(0, rows).to_pylist()
    assert (as_arrow(result)["id"].type, as_arrow(given)["id"].type) == (pa.int64(), pa.int32())


@each_library
def test_every_violation_is_reported(make):
    bad = {"id": [1, 1], "shop": ["east", "north"], "sold": [3, 1], "shipped": [2, 1], "note": ["a", None]}
    assert set(faults(make(pa.table({**bad, "more": [1, 2]})), Sale)) == {
        ("extra", "more", 1),
        ("primarykey", "id", 1),
        ("enum", "shop", 1),
        ("required", "note", 1),
        ("check", "shipped, sold", 1),
    }
    assert faults(make(SALES.drop_columns("note")), Sale) == [("missing", "note", 1)]


def test_an_error_has_samples_and_survives_pickling():
    with pytest.raises(lp.LakepactError) as raised:
        lp.validate(SALES.set_column(2, "shop", [["north", "west"]]), Sale)
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.violations[0].samples == (lp.Sample(row=2, value="west", key=2),)
    assert str(error) == (
        "the frame breaks the contract Sale\n\n"
        'error[enum]: "shop" has 1 value failing Enum("north", "south")\n'
        '  row 2: "west" (key 2)'
    )


class Point(lp.TableSchema):
    x: lp.Int64
    y: lp.String | None


NOON = dt.datetime(2026, 1, 2, 12)
CASTS = [
    (lp.Int32, pa.array([1, None], pa.uint64())),
    (lp.Int64, pa.array([Decimal(7), None])),
    (lp.Float64, pa.array([2**53, None])),
    (lp.Float64, pa.array([0.1, None], pa.float32())),
    (lp.Float64, pa.array([Decimal("0.3"), None])),
    (Annotated[lp.Decimal, lp.Precision(12, 2)], pa.array([Decimal("1.5"), None])),
    (Annotated[lp.Decimal, lp.Precision(12, 2)], pa.array([15, None], pa.int32())),
    (lp.Bool, pa.array([None, None])),
    (lp.String, pa.array(["a", None]).dictionary_encode()),
    (lp.String, pa.array(["longer than twelve bytes", None], pa.string_view())),
    (lp.Binary, pa.array([b"ab", None], pa.binary(2))),
    (lp.UUID, pa.array([uuid.UUID(int=5).bytes, None])),
    (lp.Date32, pa.array([NOON.date(), None])),
    (lp.Time, pa.array([NOON.time(), None], pa.time32("s"))),
    (lp.TimestampMicro, pa.array([NOON, None], pa.timestamp("ns"))),
    (lp.TimestampMicroUTC, pa.array([NOON, None], pa.timestamp("ms", "Europe/Paris"))),
    (list[lp.Int64], pa.array([[1], None], pa.list_(pa.int8()))),
    (list[lp.String], pa.array([["longer than twelve bytes"], None])),
    (dict[lp.String, lp.Int64], pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int32()))),
    (Point, pa.array([{"y": "a", "x": 1}, None], pa.struct({"y": pa.string(), "x": pa.int32()}))),
]


@pytest.mark.parametrize(("declared", "values"), CASTS, ids=[str(values.type) for _, values in CASTS])
def test_each_cast_is_the_validators(declared, values, monkeypatch):
    contract, table = schema({"x": declared | None}), pa.table({"x": values})
    result = lp.validate(table, contract)
    result.validate(full=True)
    assert result.schema == lp.arrow_schema(contract)
    assert lp.validate(table.slice(0, 0), contract).schema == result.schema
    for make in (pl.DataFrame, LIBRARIES["pandas-arrow"]):
        assert lp.validate(as_arrow(lp.validate(make(table), contract)), contract)["x"] == result["x"]
    assert lp.validate(pl.DataFrame(table), contract).schema == pl.DataFrame(result).schema
    monkeypatch.setattr(_validate, "_is_plain_cast", lambda source, target: False)
    assert lp.validate(table, contract) == result


def test_a_column_that_needs_no_cast_is_not_copied():
    contract = schema({"a": lp.Int64, "b": Annotated[lp.Float64, lp.Finite]})
    numbers = np.arange(9.0)
    columns = {"a": np.arange(9, dtype="int32"), "b": numbers}
    for frame in (pa.table(columns), pl.DataFrame(columns), pd.DataFrame(columns, copy=False)):
        assert np.shares_memory(lp.validate(frame, contract)["b"].to_numpy(), numbers)


def test_pandas_keeps_its_index_and_its_kind_of_types():
    contract = schema({"a": lp.Int64, "b": lp.Int64 | None, "c": lp.Int64 | None, "d": lp.String})
    index = pd.Index(["x", "x"], name="label")
    columns = {"a": np.int8([1, 2]), "b": pd.array([1, 2], "Int8"), "c": np.array([2**60 + 1, None])}
    given = pd.DataFrame({**columns, "d": pd.Categorical(["p", "q"])}, index)
    given.attrs["source"] = "till"
    result = lp.validate(given, contract)
    assert [str(dtype) for dtype in result.dtypes] == ["int64", "Int64", "Int64", "str"]
    assert (result.index.equals(index), result.attrs, result["c"].iloc[0]) == (True, given.attrs, 2**60 + 1)
    result.iloc[0, 0] = result.iloc[0, 1] = 9
    assert given.iloc[0, :2].tolist() == [1, 1]


def test_a_declared_level_of_the_index_is_a_column():
    contract = schema({"id": Annotated[lp.Int64, lp.Unique], "n": lp.Int64})
    flat = pd.DataFrame({"id": np.int32([1, 2]), "other": ["a", "b"], "n": [3, 4]})
    result = lp.validate(flat.set_index(["other", "id"]), contract)
    pd.testing.assert_frame_equal(result, flat.astype({"id": "int64"}).set_index(["other", "id"]))
    assert faults(pd.DataFrame({"n": [1, 2]}, pd.Index([5, 5], name="id")), contract) == [("unique", "id", 1)]


def test_what_pandas_holds_loosely():
    number = schema({"x": lp.Float64})
    assert faults(pd.DataFrame({"x": [1.0, np.nan]}), number) == [("required", "x", 1)]
    assert faults(pd.DataFrame({"x": [1.0, "a"]}), number) == [("type", "x", 1)]
    assert faults(pd.DataFrame([[1.0, 2.0]], columns=["x", "x"]), number) == [("extra", "x", 1)]
    text = pd.DataFrame({"x": ["a", np.nan, pd.NA, None]}, dtype=object)
    assert faults(text, schema({"x": lp.String})) == [("required", "x", 3)]
    mapped = lp.validate(pd.DataFrame({"x": [{"a": 1}]}), schema({"x": dict[str, int]}))
    assert mapped["x"].tolist() == [[("a", 1)]]
    with pytest.raises(lp.ContractError, match="missing value turns integers into floats"):
        lp.validate(pd.DataFrame({"x": [1, None]}), schema({"x": lp.Int64 | None}))


@pytest.mark.parametrize("kind", [lp.String, lp.Int64, lp.Float64, lp.Bool, lp.TimestampMicro, lp.Any])
def test_a_blank_pandas_column_fits_any_type(kind):
    blank = pd.DataFrame({"x": [np.nan, np.nan]})
    assert lp.validate(blank, schema({"x": kind | None}))["x"].isna().tolist() == [True, True]
    assert lp.validate(blank[:0], schema({"x": kind})).shape == (0, 1)


def test_a_blank_pandas_column_is_cast_and_judged():
    blank = pd.DataFrame({"x": [np.nan]})
    assert lp.validate(blank, schema({"x": lp.Int64 | None}))["x"].dtype == "Int64"
    assert lp.validate(blank, schema({"x": lp.Float64 | None}))["x"].dtype == "float64"
    assert lp.validate(blank, schema({"x": lp.Any | None}))["x"].dtype == "float64"
    assert faults(blank, schema({"x": lp.String})) == [("required", "x", 1)]
    checked = schema({"y": lp.Int64}, extra="allow", checks={"low": "x < y"})
    assert lp.validate(blank.assign(y=1), checked)["x"].dtype == "float64"


def test_sparse_columns_and_broken_text():
    sparse = pd.DataFrame({"x": pd.arrays.SparseArray([1, 0, 0])})
    assert lp.validate(sparse, schema({"x": lp.Int64}))["x"].tolist() == [1, 0, 0]
    assert faults(sparse, schema({"x": Annotated[lp.Int64, lp.Range(min=1)]})) == [("range", "x", 2)]
    assert faults(pd.DataFrame({"x": ["\ud800"]}, dtype=object), schema({"x": lp.String})) == [
        ("type", "x", 1)
    ]


def test_a_partial_contract_leaves_other_columns_as_they_are():
    contract = schema({"a": lp.Int64, "any": lp.Any}, extra="allow", checks={"above": "a > B"})
    others = {"any": pl.Series([1], dtype=pl.Int8), "wait": [dt.timedelta(1)], "thing": [object()]}
    frame = pl.DataFrame({"b": [1], **others, "a": [2]})
    assert lp.validate(frame, contract).schema == frame.select("a", "any", "b", "wait", "thing").schema
    assert faults(frame.with_columns(b=5), contract) == [("check", "a, b", 1)]
    assert faults(frame, schema({"thing": lp.String}, extra="allow")) == [("type", "thing", 1)]


def test_rows_are_counted_when_no_column_is_sent():
    contract = schema({"a": lp.Int64}, min_rows=100_000)
    assert lp.validate(pl.DataFrame({"a": range(100_000)}), contract).height == 100_000
    assert faults(pl.DataFrame({"a": range(99_999)}), contract) == [("min_rows", "", 1)]
    assert faults(pl.DataFrame(), schema({"a": lp.Int64})) == [("missing", "a", 1)]


def test_pieces_are_judged_as_one_table(monkeypatch):
    monkeypatch.setattr(_validate, "_PIECE_ROWS", 2)
    words = pa.chunked_array([pa.array([word] * 2).dictionary_encode() for word in "aaaba"])
    assert faults(pa.table({"x": words}), schema({"x": Annotated[str, lp.Enum("a")]})) == [("enum", "x", 2)]
    texts = pl.DataFrame({"x": [f"longer than twelve bytes {n % 8}" for n in range(9)]})
    assert faults(texts, schema({"x": Annotated[str, lp.Unique]})) == [("unique", "x", 1)]
    lists = pl.DataFrame({"x": [[n] for n in range(9)]}, {"x": pl.List(pl.Int8)})
    assert lp.validate(lists, schema({"x": list[int]}))["x"].to_list() == [[n] for n in range(9)]
    failing = schema({"x": str}, checks={"number": "x::INT > 0"})
    with pytest.raises(lp.LakepactError, match='cannot judge the check "number"'):
        lp.validate(texts, failing)
    assert faults(pl.DataFrame({"x": ["1", "0"]}), failing) == [("check", "x", 1)]


def test_sending_fewer_columns_changes_no_report(tmp_path):
    chance = random.Random(7)
    declared = ["int", "lp.Int32", "float", "str", "list[int]", "lp.Date32", "Annotated[int, lp.Unique]"]
    values = [[1, 2], [1, None], [2**60 + 1] * 2, [0.5, None], ["a", "b"], [None, None], [[1], [None]]]
    columns = {f"c{n}": chance.choice(declared) + chance.choice(["", " | None"]) for n in range(300)}
    arrays = {name: pa.array(chance.choice(values)) for name in columns}
    arrays["c0"], columns["c0"] = pa.array([1, 2**31 - 1], pa.date32()), "lp.Date32"
    arrays["c1"], columns["c1"] = pa.array(["a", None]).dictionary_encode("encode"), "str"
    lines = "".join(f"    {name}: {annotation}\n" for name, annotation in columns.items())
    text = f"from typing import Annotated\nimport lakepact as lp\nclass Wide(lp.TableSchema):\n{lines}"
    (tmp_path / "wide.py").write_text(text)
    (tmp_path / "lakepact.yml").write_text("")
    table, scope = pa.table(arrays), {}
    with pa.ipc.new_file(tmp_path / "rows.arrow", table.schema) as file:
        file.write_table(table)
    command = [os.environ["LAKEPACT_EXECUTABLE"], "validate", "rows.arrow", "--schema=Wide", "--format=json"]
    report = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)
    exec(text, scope)
    expected = [(each["constraint"], each["column"], each["count"]) for each in report["violations"]]
    assert faults(table, scope["Wide"]) == expected


def test_warnings_and_references_let_the_frame_pass():
    frame = pl.DataFrame({"x": [1, 1]})
    with pytest.warns(lp.ContractWarning, match="1 repeated value") as caught:
        assert lp.validate(frame, schema({"x": Annotated[int, lp.Unique(severity="warn")]})).equals(frame)
    assert (caught[0].filename, caught[0].message.violations[0].warn) == (__file__, True)
    with pytest.warns(lp.ContractWarning, match=r'References.*people.* on "x" of Made is not checked'):
        lp.validate(frame, schema({"x": Annotated[int, lp.References("people", "id")]}))


def test_constraints_may_be_computed():
    def bounded(most):
        class Bounded(lp.TableSchema):
            x: "Annotated[float, lp.Range(max=most)]"

        return Bounded

    frame = pl.DataFrame({"x": [0.1, 2.0]})
    contracts = [bounded(most) for most in (np.float32(0.1), np.int8(1), Decimal("1.5"))]
    assert [faults(frame, each) for each in contracts] == [[("range", "x", 1)]] * 3
    spaced = schema({"a b": Annotated[str, lp.Enum(*np.array(["p"]))], "class": int})
    assert faults(pl.DataFrame({"a b": ["q"], "class": [1]}), spaced) == [("enum", "a b", 1)]
    since = schema({"at": Annotated[lp.TimestampNano, lp.Range(min=pd.Timestamp(5))]})
    assert faults(pd.DataFrame({"at": pd.to_datetime([4, 5])}), since) == [("range", "at", 1)]
    assert list(get_type_hints(Point)) == ["x", "y"]


@pytest.mark.parametrize(
    ("contract", "message"),
    [
        (dict, "derives from lakepact.TableSchema"),
        (schema({"x": pl.Int64}), 'column "x": Int64 is not a column type'),
        (schema({"x": dt.datetime}), 'column "x": .*TimestampMicro'),
        (schema({"x": lp.Decimal}), 'column "x": a Decimal needs its precision'),
        (schema({"x": Annotated[str, lp.Range(min=1)]}), "Range needs a number"),
        (schema({"x": Annotated[str, lp.Enum(["a"])]}), "one by one"),
        (schema({"x": Annotated[float, lp.Range(min=float("nan"))]}), "NaN"),
        (schema({"x": Annotated[int, 5]}), "5 is not a marker"),
        (schema({"x": "Nowhere"}), "name 'Nowhere' is not defined"),
        (schema({"x": int}, extra="alow"), "alow"),
        (schema({"x": int}, checks={"c": "y > 0"}), '"y"'),
        (schema({"x": int}, checks={"c": "x + 1"}), "true or false"),
    ],
)
def test_a_bad_schema_is_explained(contract, message):
    with pytest.raises(lp.SchemaError, match=message):
        lp.validate(pl.DataFrame({"x": [1]}), contract)


def test_what_is_no_frame_is_refused():
    with pytest.raises(TypeError, match="the frame must be a Polars or pandas frame"):
        lp.validate([{"x": 1}], Point)


def test_arrow_schema():
    point = pa.struct([pa.field("x", pa.int64(), nullable=False), pa.field("y", pa.string())])
    assert lp.arrow_schema(schema({"at": Point | None})) == pa.schema({"at": point})
    with pytest.raises(lp.SchemaError, match='column "x" has Any'):
        lp.arrow_schema(schema({"x": list[lp.Any]}))


def test_the_manuals_example_fails_as_it_says():
    page = (Path(__file__).parents[2] / "docs" / "validate.md").read_text()
    with pytest.raises(lp.ContractError) as raised:
        exec(page.split("```python\n")[1].split("```")[0], {})
    assert "".join(traceback.format_exception_only(raised.value)) in page
