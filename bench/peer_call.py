"""Times lakepact.validate and its peers in turn on one frame: peer_call.py polars|pandas ROWS.

Each schema is built once. Pandera's errors are eager, and it may change the frame in place of copying it.
"""

import importlib
import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

import dataframely as dy
import numpy as np
import patito as pt
import polars as pl
import pydantic
from clock import Took, clocked, median
from pandera.errors import SchemaError

import lakepact as lp

STATES = ["open", "paid", "shipped", "refunded"]


class Plain(lp.TableSchema):
    id: lp.Int64
    state: Annotated[lp.String, lp.Enum(*STATES)]
    items: Annotated[lp.Int64, lp.Range(1, 50)]
    total: Annotated[lp.Float64, lp.Range(min=0)]
    paid: lp.Float64
    note: lp.String | None


class Keyed(Plain):
    id: Annotated[lp.Int64, lp.PrimaryKey]


class Checked(Plain, checks={"not_overpaid": "paid <= total"}):
    pass


FORMS = {"plain": Plain, "keyed": Keyed, "checked": Checked, "cast": Plain}
PLANTED: dict[str, dict[str, Any]] = {
    "plain": {"state": pl.lit("lost")},
    "keyed": {"id": 0},
    "checked": {"paid": 1e9},
    "cast": {"items": 0},
}


def orders(rows: int) -> pl.DataFrame:
    chance = np.random.default_rng(1)
    total = chance.random(rows) * 500
    return pl.DataFrame(
        {
            "id": chance.permutation(rows),
            "state": pl.Series(STATES).gather(chance.integers(0, len(STATES), rows)),
            "items": chance.integers(1, 51, rows),
            "total": total,
            "paid": total / 2,
            "note": pl.Series(["Leave it with the neighbour", None]).gather(chance.integers(0, 2, rows)),
        }
    )


def with_pandera(library: str, form: str) -> Callable[[Any], Any]:
    pa: Any = importlib.import_module(f"pandera.{library}")
    whole, number = (pl.Int64, pl.Float64) if library == "polars" else ("int64", "float64")
    columns = {
        "id": pa.Column(whole, unique=form == "keyed"),
        "state": pa.Column(str, pa.Check.isin(STATES)),
        "items": pa.Column(whole, pa.Check.in_range(1, 50), coerce=form == "cast"),
        "total": pa.Column(number, pa.Check.ge(0)),
        "paid": pa.Column(number),
        "note": pa.Column(str, nullable=True),
    }
    check = pa.Check(lambda frame: frame["paid"] <= frame["total"])
    if library == "polars":
        check = pa.Check(lambda data: data.lazyframe.select(pl.col("paid") <= pl.col("total")))
    schema = pa.DataFrameSchema(columns, checks=[check] if form == "checked" else None, strict=True)
    # Polars never copies, and a cast in place would leave nothing to cast the next time.
    return partial(schema.validate, inplace=library == "pandas" and form != "cast")


def with_dataframely(form: str) -> Callable[[Any], Any]:
    members: dict[str, Any] = {
        "id": dy.Int64(nullable=False, primary_key=form == "keyed"),
        "state": dy.String(nullable=False, check=lambda states: states.is_in(STATES)),
        "items": dy.Int64(nullable=False, min=1, max=50),
        "total": dy.Float64(nullable=False, min=0, allow_inf=True, allow_nan=True),
        "paid": dy.Float64(nullable=False, allow_inf=True, allow_nan=True),
        "note": dy.String(nullable=True),
    }
    if form == "checked":
        members["not_overpaid"] = dy.rule()(lambda _: pl.col("paid") <= pl.col("total"))
    metaclass: Any = type(dy.Schema)
    return partial(metaclass("Order", (dy.Schema,), members).validate, cast=form == "cast")


def with_patito(form: str) -> Callable[[Any], Any]:
    state: Any = Literal["open", "paid", "shipped", "refunded"]
    check = pl.col("paid") <= pl.col("total") if form == "checked" else None
    model = pydantic.create_model(
        "Order",
        __base__=pt.Model,
        id=(int, pt.Field(unique=form == "keyed")),
        state=(state, pt.Field(dtype=pl.String)),
        items=(int, pt.Field(dtype=pl.Int64, ge=1, le=50)),
        total=(float, pt.Field(ge=0)),
        paid=(float, pt.Field(constraints=check)),
        note=(str | None, ...),
    )
    return lambda frame: model.validate(frame.cast({"items": pl.Int64}) if form == "cast" else frame)


def refuses(call: Callable[[Any], Any], frame: Any) -> bool:
    try:
        call(frame)
    except (lp.ContractError, SchemaError, dy.exc.ValidationError, pt.DataFrameValidationError):
        return True
    return False


def compare(library: str, form: str, rows: pl.DataFrame) -> dict[str, Took]:
    if form == "cast":
        rows = rows.cast({"items": pl.Int32})
    planted = rows.head(1).with_columns(id=-1).with_columns(**PLANTED[form]).cast(rows.schema)
    good, bad = (
        each.to_pandas() if library == "pandas" else each for each in (rows, pl.concat([rows, planted]))
    )
    calls: dict[str, Callable[[Any], Any]] = {
        "ours": partial(lp.validate, schema=FORMS[form]),
        "Pandera": with_pandera(library, form),
    }
    if library == "polars":
        calls |= {"dataframely": with_dataframely(form), "Patito": with_patito(form)}
    if not all(refuses(call, bad) for call in calls.values()):
        raise SystemExit("a planted error was missed")
    times: dict[str, list[Took]] = {name: [] for name in calls}
    for _ in range(200 if rows.height < 100_000 else 7):
        for name, call in calls.items():
            times[name].append(clocked(partial(call, good)))
    return {name: median(taken) for name, taken in times.items()}


def main() -> None:
    library, rows = sys.argv[1], orders(int(sys.argv[2]))
    print("planted errors found", json.dumps({form: compare(library, form, rows) for form in FORMS}))


if __name__ == "__main__":
    main()
