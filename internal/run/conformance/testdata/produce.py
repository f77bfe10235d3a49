"""Gives each case's input in every engine's terms.

It reads the cases as JSON. It writes what each Python library returns to FOLDER/ENGINE-NUMBER,
through the worker's own conversion, and prints as JSON each SQL dialect's queries,
and why an engine cannot produce an input.
"""

import base64
import decimal
import json
import sys
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from lakepact_worker import outputs

HUGEINT = pa.opaque(pa.binary(16), "hugeint", "DuckDB")
NAMED = "null int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 date32 date64 uuid"
NAMED += " string large_string string_view binary large_binary binary_view"
TYPES = {name: getattr(pa, name)() for name in NAMED.split()} | {
    "bool": pa.bool_(),
    "json": pa.json_(),
    "hugeint": HUGEINT,
    "interval": pa.month_day_nano_interval(),
    "decimal": lambda p, s: (pa.decimal128 if p <= 38 else pa.decimal256)(p, s),
    "fixed": pa.binary,
    "time": lambda unit: (pa.time32 if unit in ("s", "ms") else pa.time64)(unit),
    "timestamp": pa.timestamp,
    "list": pa.list_,
    "fixed_list": pa.list_,
    "large_list": pa.large_list,
    "list_view": pa.list_view,
    "map": pa.map_,
    "struct": lambda **fields: pa.struct(fields),
    "dictionary": lambda values: pa.dictionary(pa.int8(), values),
    "runs": lambda values: pa.run_end_encoded(pa.int32(), values),
}
LISTS = (pa.ListType, pa.LargeListType, pa.ListViewType, pa.FixedSizeListType)
BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())


class Cannot(Exception):
    """The engine has no way to produce this input, for the reason given."""


def python_value(value, t):
    if value is None:
        return None
    if t == HUGEINT:
        raise Cannot("Arrow has no 128-bit integer")
    if value in ("infinity", "-infinity"):
        raise Cannot("Arrow has no infinite date or timestamp")
    if isinstance(t, pa.MapType):
        return [(python_value(e["key"], t.key_type), python_value(e["value"], t.item_type)) for e in value]
    if isinstance(t, LISTS):
        return [python_value(item, t.value_type) for item in value]
    if pa.types.is_struct(t):
        return {field.name: python_value(value[field.name], field.type) for field in t}
    if pa.types.is_floating(t):
        return t.to_pandas_dtype()(value)
    if pa.types.is_decimal(t):
        return decimal.Decimal(value)
    if t == pa.uuid():
        return uuid.UUID(value).bytes
    if t in BYTES or pa.types.is_fixed_size_binary(t):
        return base64.b64decode(value)
    if pa.types.is_temporal(t):
        unit = getattr(t, "unit", "D" if t == pa.date32() else "ms")
        text = "1970-01-01 " + value if pa.types.is_time(t) else value.removesuffix("Z")
        return int(np.datetime64(text, unit).astype("int64"))
    return value


def arrow_array(values, t):
    if pa.types.is_run_end_encoded(t):
        return pc.run_end_encode(arrow_array(values, t.value_type))
    if t == pa.date64():  # which PyArrow would round to midnight
        return arrow_array(values, pa.timestamp("ms")).view(t)
    return pa.array([python_value(value, t) for value in values], t)


def numpy_frame(table):
    frame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_nested(column.type):
            raise Cannot("NumPy has no nested types")
        if frame[name].isna().sum() != column.null_count:
            raise Cannot("NumPy cannot tell NaN from null")
    return frame


def polars_frame(table):
    if any(pa.types.is_decimal256(t) or pa.types.is_interval(t) for t in table.schema.types):
        raise Cannot("Polars has no 256-bit decimal and no interval")
    return pl.from_arrow(table)


LIBRARIES = {
    "pyarrow": lambda table: table,
    "polars": polars_frame,
    "pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "numpy": numpy_frame,
}

SHARED = {
    "bool": "BOOLEAN", "int8": "TINYINT", "int16": "SMALLINT", "int32": "INTEGER", "int64": "BIGINT",
    "float": "FLOAT", "double": "DOUBLE", "string": "STRING", "date32[day]": "DATE",
}  # fmt: skip


class DuckDB:
    names = SHARED | {
        "uint8": "UTINYINT", "uint16": "USMALLINT", "uint32": "UINTEGER", "uint64": "UBIGINT", "binary": "BLOB",
        str(HUGEINT): "HUGEINT", str(pa.uuid()): "UUID", str(pa.json_()): "JSON", "month_day_nano_interval": "INTERVAL",
        "time64[us]": "TIME", "time64[ns]": "TIME_NS", "timestamp[s]": "TIMESTAMP_S", "timestamp[us]": "TIMESTAMP",
        "timestamp[ns]": "TIMESTAMP_NS", "zoned": "TIMESTAMPTZ", "dictionary": "ENUM('a', 'b', 'unused')",
    }  # fmt: skip
    types = {"list": "{}[]", "fixed_list": "{}[{}]", "map": "MAP({}, {})", "struct": "STRUCT({})"}
    values = {"list": "[{}]", "map": "map([{}], [{}])", "struct": "{{{}}}", "field": "'{}': {}"}

    def text(self, text):
        return "'" + text.replace("'", "''") + "'"


class Spark:
    names = SHARED | {"binary": "BINARY", "timestamp[us]": "TIMESTAMP_NTZ", "zoned": "TIMESTAMP_LTZ"}
    names["month_day_nano_interval"] = "INTERVAL DAY"
    types = {"list": "ARRAY<{}>", "map": "MAP<{}, {}>", "struct": "STRUCT<{}>"}
    values = {"list": "array({})", "map": "map_from_arrays(array({}), array({}))"}
    values |= {"struct": "named_struct({})", "field": "'{}', {}"}

    def text(self, text):
        return f"decode(X'{text.encode().hex()}', 'UTF-8')"


def sql_type(dialect, t):
    if isinstance(t, pa.MapType):
        return dialect.types["map"].format(sql_type(dialect, t.key_type), sql_type(dialect, t.item_type))
    if pa.types.is_list(t):
        return dialect.types["list"].format(sql_type(dialect, t.value_type))
    if pa.types.is_fixed_size_list(t) and "fixed_list" in dialect.types:
        return dialect.types["fixed_list"].format(sql_type(dialect, t.value_type), t.list_size)
    if pa.types.is_struct(t):
        return dialect.types["struct"].format(", ".join(f"{f.name} {sql_type(dialect, f.type)}" for f in t))
    if pa.types.is_decimal128(t):
        return f"DECIMAL({t.precision}, {t.scale})"
    name = "zoned" if str(t).startswith("timestamp[us, tz") else str(t).partition("<values")[0]
    if name not in dialect.names:
        kind = "hugeint" if t == HUGEINT else getattr(t, "extension_name", name.partition("<")[0])
        raise Cannot(f"it has no type for {kind}")
    return dialect.names[name]


def sql_value(dialect, value, t):
    def each(values, t):
        return ", ".join(sql_value(dialect, item, t) for item in values)

    if t == pa.null():
        return "NULL"
    if value is None:
        sql = "NULL"
    elif isinstance(t, pa.MapType):
        keys, items = [e["key"] for e in value], [e["value"] for e in value]
        sql = dialect.values["map"].format(each(keys, t.key_type), each(items, t.item_type))
    elif isinstance(t, LISTS):
        sql = dialect.values["list"].format(each(value, t.value_type))
    elif pa.types.is_struct(t):
        fields = [dialect.values["field"].format(f.name, sql_value(dialect, value[f.name], f.type)) for f in t]
        sql = dialect.values["struct"].format(", ".join(fields))
    elif t in BYTES:
        sql = f"unhex('{base64.b64decode(value).hex()}')"
    elif value in ("infinity", "-infinity") and isinstance(dialect, Spark):
        raise Cannot("it has no infinite date or timestamp")
    else:
        sql = dialect.text(str(value))
    return f"CAST({sql} AS {sql_type(dialect, t)})"


def sql_query(dialect, columns):
    def row(values):
        pairs = zip(columns, values, strict=True)
        return ", ".join(f"{sql_value(dialect, value, t)} AS {name}" for (name, t, _), value in pairs)

    rows = [f"SELECT {row(values)}" for values in zip(*(values for _, _, values in columns), strict=True)]
    return " UNION ALL ".join(rows) or f"SELECT {row([None] * len(columns))} LIMIT 0"


def write_stream(path, convert, columns):
    table = pa.table({name: arrow_array(values, t) for name, t, values in columns})
    try:
        result = convert(table)
    except (pa.ArrowException, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise Cannot("it refuses the Arrow table") from error
    with open(path, "wb") as stream:
        outputs.send(result, None, (), stream.fileno())


def produce(number, case):
    columns = [(c["name"], eval(c["type"], dict(TYPES)), c["values"]) for c in case]
    queries, cannot = {}, {}
    for engine in [*DIALECTS, *LIBRARIES]:
        try:
            if engine in DIALECTS:
                queries[engine] = sql_query(DIALECTS[engine], columns)
            else:
                write_stream(Path(sys.argv[1], f"{engine}-{number}"), LIBRARIES[engine], columns)
        except Cannot as reason:
            cannot[engine] = str(reason)
    return {"queries": queries, "cannot": cannot}


DIALECTS = {"duckdb": DuckDB(), "spark": Spark()}
json.dump([produce(number, case) for number, case in enumerate(json.load(sys.stdin))], sys.stdout)
