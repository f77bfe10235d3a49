"""Validates lineitem with another library: peer_validate.py LIBRARY plain|keyed|shuffled FOLDER."""

import sys
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import polars as pl
from clock import clocked, median

KEY = ["l_orderkey", "l_linenumber"]
ENUMS = {
    "l_returnflag": ["A", "N", "R"],
    "l_shipmode": ["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"],
}
RANGES = {"l_quantity": (Decimal(1), Decimal(50)), "l_discount": (Decimal(0), Decimal(1))}

Count = Callable[[pl.DataFrame], int]
"""Validates a frame, and returns how many checks failed."""


def with_pandera(types: pl.Schema, *, keyed: bool) -> Count:
    import pandera.polars as pa
    from pandera.errors import SchemaErrors

    checks = {name: pa.Check.isin(words) for name, words in ENUMS.items()}
    checks |= {name: pa.Check.in_range(*bounds) for name, bounds in RANGES.items()}
    columns = {name: pa.Column(dtype, checks.get(name)) for name, dtype in types.items()}
    schema = pa.DataFrameSchema(columns, unique=KEY if keyed else None, strict=True)

    def count(frame: pl.DataFrame) -> int:
        try:
            schema.validate(frame, lazy=True)
        except SchemaErrors as errors:
            return len(errors.schema_errors)
        return 0

    return count


def with_dataframely(types: pl.Schema, *, keyed: bool) -> Count:
    import dataframely as dy

    def column(name: str, dtype: pl.DataType) -> Any:
        if name in ENUMS:
            return dy.String(nullable=False, check=lambda values: values.is_in(ENUMS[name]))
        if dtype.is_decimal():
            low, high = RANGES.get(name, (None, None))
            return dy.Decimal(15, 2, nullable=False, min=low, max=high)
        plain = {pl.Int64: dy.Int64, pl.String: dy.String, pl.Date: dy.Date}[dtype.base_type()]
        return plain(nullable=False, primary_key=keyed and name in KEY)

    metaclass: Any = type(dy.Schema)
    schema = metaclass("Lineitem", (dy.Schema,), {name: column(name, dtype) for name, dtype in types.items()})

    def count(frame: pl.DataFrame) -> int:
        return 0 if schema.is_valid(frame) else len(schema.filter(frame)[1].counts())

    return count


def with_patito(types: pl.Schema, *, keyed: bool) -> Count:
    import patito as pt
    import pydantic

    def field(name: str, dtype: pl.DataType) -> Any:
        if name in ENUMS:
            literal: Any = Literal
            return literal[tuple(ENUMS[name])], pt.Field(dtype=dtype)
        plain = {pl.Int64: int, pl.Decimal: Decimal, pl.String: str, pl.Date: date}[dtype.base_type()]
        low, high = RANGES.get(name, (None, None))
        unique = pl.struct(KEY).is_unique() if keyed and name == KEY[0] else None
        return plain, pt.Field(dtype=dtype, ge=low, le=high, constraints=unique)

    fields = {name: field(name, dtype) for name, dtype in types.items()}
    model = pydantic.create_model("Lineitem", __base__=pt.Model, **fields)

    def count(frame: pl.DataFrame) -> int:
        try:
            model.validate(frame)
        except pt.DataFrameValidationError as error:
            return len(error.errors())
        return 0

    return count


def main() -> None:
    library, form, folder = sys.argv[1:]
    names = ("shuffled" if form == "shuffled" else "lineitem", "planted")
    good, bad = (pl.read_parquet(Path(folder) / f"{name}.parquet") for name in names)
    count = {"pandera": with_pandera, "dataframely": with_dataframely, "patito": with_patito}[library](
        good.schema, keyed=form != "plain"
    )

    def passes() -> None:
        if count(good):
            raise SystemExit("the valid table failed")

    took = median(clocked(passes) for _ in range(5))
    print(f"{good.height} rows pass, {count(pl.concat([good, bad]))} planted errors found")
    print(took)


if __name__ == "__main__":
    main()
