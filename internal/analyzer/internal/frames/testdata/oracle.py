"""Runs functions on the real libraries and describes what they return.

The first line of standard input lists the inputs; each later one is a function.
Each is run on data without nulls, with nulls, with one row of nulls, and with no rows.
A column may bring its own values for each of those.
"""

import datetime
import decimal
import json
import math
import sys
import warnings
from collections.abc import Callable
from typing import Any

import pandas as pd
import polars as pl
import pyarrow as pa

from lakepact_worker.outputs import to_arrow

TYPES = {
    "Bool": pa.bool_(),
    "Int8": pa.int8(),
    "UInt8": pa.uint8(),
    "Int32": pa.int32(),
    "Int64": pa.int64(),
    "Float32": pa.float32(),
    "Float64": pa.float64(),
    "String": pa.string(),
    "Date32": pa.date32(),
    "TimestampMicro": pa.timestamp("us"),
    "TimestampMicroUTC": pa.timestamp("us", "UTC"),
    "Decimal(15,2)": pa.decimal128(15, 2),
    "Decimal(10,4)": pa.decimal128(10, 4),
    "List(Int64)": pa.list_(pa.int64()),
    "Struct(x Int64,y String)": pa.struct([("x", pa.int64()), ("y", pa.string())]),
}
NAMES = {
    "bool": "Bool",
    "float": "Float32",
    "double": "Float64",
    "date32[day]": "Date32",
    "time64[ns]": "TimeNano",
    "time64[us]": "Time",
}
UNITS = {"s": "Second", "ms": "Milli", "us": "Micro", "ns": "Nano"}
KINDS: dict[str, Callable[[pa.Table], Any]] = {
    "arrow": lambda table: table,
    "reader": lambda table: table.to_reader(),
    "polars": pl.DataFrame,
    "lazy": lambda table: pl.DataFrame(table).lazy(),
    "pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}


def sample(kind: str, number: int, awkward: bool) -> Any:
    """A value of a type. Awkward ones are what turns into a null or a NaN."""
    if kind.startswith("Float"):
        return [0.0, math.nan, math.inf, -math.inf, -1.5][number % 5] if awkward else number + 0.5
    if kind == "String":
        return ["", "nan", "x y", "1", "NaT"][number % 5] if awkward else str(number + 1)
    if kind.startswith("Decimal"):
        return decimal.Decimal(number + 1) / 4
    if kind == "Date32":
        return datetime.date(1995, 3, 1 + number)
    if kind.startswith("Timestamp"):
        return datetime.datetime(1995, 3, 1 + number, 12)
    if kind.startswith("List"):
        return [[], [None], [number]][number % 3] if awkward else [number, 1]
    if kind.startswith("Struct"):
        return {"x": number, "y": None if awkward else "y"}
    return number % 2 == 0 if kind == "Bool" else number + (not awkward)


def table(columns: list[dict[str, Any]], variant: str, shift: int) -> pa.Table:
    numbers = {"clean": [0, 1, 1, 3], "nulls": [0, 0, 1, 2, 3, 4, 6], "lonely": [1], "empty": []}[variant]
    arrays = {}
    for place, column in enumerate(columns):
        values = [sample(column["type"], number + shift, variant == "nulls") for number in numbers]
        if column["nullable"] and variant != "clean":
            values = [None if row in (place % len(values), 5) else value for row, value in enumerate(values)]
        if column["values"]:
            values = column["values"][variant]
        kind = TYPES[column["type"]]
        # JSON has no infinity and no decimal, so a number may come as text.
        is_text = any(isinstance(value, str) for value in values)
        arrays[column["name"]] = pa.array(values, pa.string() if is_text else kind).cast(kind)
    return pa.table(arrays)


def type_name(kind: Any) -> str:
    if pa.types.is_dictionary(kind):
        return type_name(kind.value_type)
    if pa.types.is_decimal(kind):
        return f"Decimal({kind.precision},{kind.scale})"
    if pa.types.is_timestamp(kind):
        return "Timestamp" + UNITS[kind.unit] + ("UTC" if kind.tz else "")
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return f"List({type_name(kind.value_type)})"
    if pa.types.is_struct(kind):
        return "Struct(" + ",".join(f"{field.name} {type_name(field.type)}" for field in kind) + ")"
    name = (
        str(kind)
        .removeprefix("large_")
        .removesuffix("_view")
        .removesuffix("[us]" if "dur" in str(kind) else "")
    )
    return NAMES.get(name, name.capitalize().replace("Uint", "UInt").partition("[")[0])


def cells(column: Any) -> list[str]:
    """A text for each row that differs where the values do, and is empty for a null."""
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.int32() if column.type.bit_width == 32 else pa.int64())
    return ["" if v is None else repr(v) for v in column.to_pylist()]


def describe(result: pa.Table) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "type": type_name(column.type),
            "null": column.null_count > 0,
            "values": []
            if pa.types.is_temporal(column.type)
            else [str(v) for v in column.drop_null().to_pylist()],
            "cells": cells(column),
        }
        for name, column in zip(result.column_names, result.columns, strict=True)
    ]


def main() -> None:
    warnings.simplefilter("ignore")
    answers, sys.stdout = sys.stdout, sys.stderr
    inputs = json.loads(sys.stdin.readline())
    variants = {
        variant: [table(columns, variant, shift % 2) for shift, columns in enumerate(inputs)]
        for variant in ("clean", "nulls", "lonely", "empty")
    }
    prepared = {
        (kind, variant): [make(t) for t in tables]
        for kind, make in KINDS.items()
        for variant, tables in variants.items()
    }
    for line in sys.stdin:
        case, runs = json.loads(line), []
        names: dict[str, Any] = {}
        exec(case["source"], names)
        for variant, tables in variants.items():
            frames = prepared[case["kind"], variant]
            if case["kind"] == "pandas":
                frames = [frame.copy() for frame in frames]
            elif case["kind"] == "reader":
                frames = [t.to_reader() for t in tables]
            try:
                result = to_arrow(names["model"](*frames, n=2, word="1"), None).read_all()
                runs.append({"data": variant, "columns": describe(result)})
            except (Exception, pl.exceptions.PanicException) as error:
                runs.append({"data": variant, "error": f"{type(error).__name__}: {error}"[:200]})
                if variant == "clean" and not case["thorough"]:
                    break
        print(json.dumps(runs), file=answers)


main()
