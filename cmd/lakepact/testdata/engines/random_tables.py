"""Writes random tables, and compares what Lakepact and another engine read with a list of rows.

An engine has the methods `rows`, `matches` and `change`, and `eagerness`, how often it makes that change.
`lacks` names the kinds that it cannot read, and the pairs of a kind and a transform, value, operator or wider kind that it gets wrong by itself.
"""

import datetime as dt
import io
import math
import operator
import random
import subprocess
import uuid
from dataclasses import dataclass
from decimal import Context, Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from serving import lakepact


@dataclass
class Kind:
    type: pa.DataType
    values: list
    transforms: tuple = ("identity",)
    wider: str = ""


def decimals(precision, scale, wider=""):
    limit = 10**precision - 1
    unscaled = [n for n in (0, 1, -1, 127, 128, -128, -129, 255, -256, 32768) if abs(n) < limit] + [limit, -(limit // 2)]
    return Kind(pa.decimal128(precision, scale), [Decimal(n).scaleb(-scale, Context(38)) for n in unscaled], CUT, wider)


HASHED = ("identity", "bucket")
CUT = (*HASHED, "truncate")
DATED = (*HASHED, "year", "month", "day")
EPOCH = dt.datetime(1970, 1, 1)
MOMENTS = [EPOCH + dt.timedelta(microseconds=n) for n in (0, 1, -1, -3600 * 10**6, -86400 * 10**6, -86400 * 10**6 - 1, 86400 * 10**6 - 1)]
MOMENTS += [dt.datetime(1900, 3, 1), dt.datetime(2024, 2, 29, 23, 59, 59, 999999), dt.datetime(2026, 1, 1)]
FLOATS = [0.0, -0.0, 0.5, -1.5, 2.0**100, math.inf, -math.inf, math.nan]
KINDS = {
    "bool": Kind(pa.bool_(), [False, True]),
    "int": Kind(pa.int32(), [0, 1, -1, 9, -10, 255, 2**31 - 1, -(2**31) + 99], CUT, "long"),
    "long": Kind(pa.int64(), [0, 1, -1, 10, -11, 2**53 + 1, 2**63 - 1, -(2**63) + 99], CUT),
    "float": Kind(pa.float32(), FLOATS, wider="double"),
    "double": Kind(pa.float64(), [*FLOATS, 0.1, -1e300]),
    "whole": decimals(10, 0),
    "price": decimals(5, 2, "total"),
    "total": decimals(18, 2, "vast"),
    "vast": decimals(38, 2),
    "string": Kind(pa.string(), ["", "", " ", "a", "ab", "b", "it's", "null", "a/b=c%20", "é" * 40, "é" * 40 + "z", "\uffee", "😀", "😀😁"], CUT),
    "binary": Kind(pa.binary(), [b"", b"", b"\0", b"\0\1", b"a", b"\x7f", b"\x80\x80", b"\xff" * 70], CUT),
    "uuid": Kind(pa.uuid(), [uuid.UUID(int=n) for n in (0, 1, 2**63, 2**127 - 1, 2**127, 2**128 - 1)], HASHED),
    "date": Kind(pa.date32(), [moment.date() for moment in MOMENTS] + [dt.date(1, 1, 2), dt.date(9999, 12, 30)], DATED),
    "time": Kind(pa.time64("us"), [moment.time() for moment in MOMENTS], HASHED),
    "timestamp": Kind(pa.timestamp("us"), MOMENTS, (*DATED, "hour")),
    "instant": Kind(pa.timestamp("us", "UTC"), [moment.replace(tzinfo=dt.UTC) for moment in MOMENTS], (*DATED, "hour")),
}
OPERATORS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass
class Column:
    """One value of a kind, or several in a struct, a list or a map."""

    name: str
    kind: str
    shape: str
    values: list

    @property
    def path(self):
        """The way to the value that partitions and filters can use, if there is one."""
        return {"plain": (self.name,), "struct": (self.name, "v")}.get(self.shape)

    def value(self, rng):
        one, some = rng.choice(self.values), rng.choices(self.values, k=rng.randrange(3))
        nested = {"struct": {"n": 1, "v": one}, "list": some, "map": [(str(i), value) for i, value in enumerate(some)]}
        if self.shape == "plain":
            return one
        return nested[self.shape] if rng.random() < 0.8 else None

    def array(self, values):
        def shaped(t):
            return {"plain": t, "struct": pa.struct({"n": pa.int64(), "v": t}), "list": pa.list_(t), "map": pa.map_(pa.string(), t)}[self.shape]

        if self.kind == "uuid":
            return pa.array([None if value is None else value.bytes for value in values], pa.binary(16)).cast(pa.uuid())
        return pa.array(values, shaped(KINDS[self.kind].type))


@dataclass
class Filter:
    column: Column
    operator: str
    operands: list

    def passes(self, row):
        """Is None where engines rightly differ: on NaN, and on the sign of zero."""
        value = row.get(self.column.name)
        if value is not None and self.column.shape == "struct":
            value = value["v"]
        if self.operator.endswith("NULL"):
            return (value is None) == (self.operator == "IS NULL")
        if value is None:
            return False
        if isinstance(value, float) and (math.isnan(value) or (value == 0 and 0 in self.operands)):
            return None
        return value in self.operands if self.operator == "IN" else OPERATORS[self.operator](value, self.operands[0])

    def sql(self, quote, literal):
        operands = ", ".join(literal(operand, self.column.kind) for operand in self.operands)
        return f"{'.'.join(quote + name + quote for name in self.column.path)} {self.operator} {operands and f'({operands})'}"

    def __str__(self):
        return self.sql('"', duckdb_literal)


def duckdb_literal(value, kind):
    if isinstance(value, bytes):
        return f"unhex('{value.hex()}')"
    return "'" + str(value).replace("'", "''") + "'"


def comparable(value):
    match value:
        case dict():
            return {key: comparable(item) for key, item in value.items()}
        case list() | tuple():
            return [comparable(item) for item in value]
        case dt.datetime():
            return value.isoformat()
        case float() | Decimal() | uuid.UUID():
            return str(value)
    return value


class Table:
    def __init__(self, seed, engine):
        self.rng, self.engine, self.name = random.Random(seed), engine, f"t{seed}"
        self.columns, self.rows, self.serial, self.log = [], [], 0, []

    def add_column(self):
        rng = self.rng
        kind = rng.choice([kind for kind in KINDS if kind not in self.engine.lacks] + ["string", "int"])
        shape = "plain" if kind == "uuid" else rng.choice(["plain"] * 5 + ["struct", "struct", "list", "map"])
        name = rng.choice([name for name in ("a", "b", "c", "A b", "1st", "é", "a_bucket", "b_truncate", "d", "e") if name not in self.names()])
        self.columns.append(Column(name, kind, shape, []))

    def names(self):
        return [column.name for column in self.columns]

    def usable(self, kind, choices):
        return [choice for choice in choices if (kind, choice) not in self.engine.lacks]

    def partitioning(self):
        terms = {}
        for column in self.rng.sample(self.columns, min(len(self.columns), self.rng.choice([0, 1, 2, 2, 3]))):
            if column.path:
                transform = self.rng.choice(self.usable(column.kind, KINDS[column.kind].transforms))
                width = f"{self.rng.choice([1, 2, 7, 16])}, " if transform in ("bucket", "truncate") else ""
                terms[column.name] = f"{transform}({width}{'.'.join(column.path)})"
        return ["--partitioned-by", ", ".join(terms.values())]

    def filter(self):
        columns = [column for column in self.columns if column.path]
        column = self.rng.choice(columns or [Column("id", "long", "plain", [])])
        operands = [value for value in self.usable(column.kind, KINDS[column.kind].values) if value == value]
        op = self.rng.choice(self.usable(column.kind, [*OPERATORS, "=", "=", "IN", "IS NULL", "IS NOT NULL"]))
        return Filter(column, op, [] if op.endswith("NULL") else self.rng.sample(operands, 2 if op == "IN" else 1))

    def new_rows(self):
        # Few values at a time, so that a file's or a manifest's bounds leave many out.
        for column in self.columns:
            column.values = self.rng.choices([*self.usable(column.kind, KINDS[column.kind].values), None, None], k=self.rng.choice([1, 2, 4]))
        first, self.serial = self.serial, self.serial + self.rng.choice([0, 1, 5, 9, 9])
        return [{"id": i} | {column.name: column.value(self.rng) for column in self.columns} for i in range(first, self.serial)]

    def store(self, rows, *options):
        arrays = {column.name: column.array([row[column.name] for row in rows]) for column in self.columns}
        pq.write_table(pa.table({"id": pa.array([row["id"] for row in rows], pa.int64())} | arrays), "rows.parquet")
        self.log.append(f"import {options} {[(c.name, c.kind, c.shape) for c in self.columns]} {rows}")
        lakepact("import", self.name, "rows.parquet", *options)
        self.rows += rows

    def replace(self):
        self.columns, self.rows = [column for column in self.columns if self.rng.random() < 0.5], []
        while len(self.columns) < 3:
            self.add_column()
        self.store(self.new_rows(), "--mode", "replace", *self.partitioning())

    def append(self, *options):
        self.store(self.new_rows(), "--mode", "append", *options)

    def repartition(self):
        self.append(*self.partitioning())

    def evolve(self):
        for column in self.columns:
            wider = KINDS[column.kind].wider
            if wider and self.usable(column.kind, [wider]):
                column.kind = wider
        self.add_column()
        self.append()

    def overwrite(self):
        where, rows = self.filter(), self.new_rows()
        while any(where.passes(row) is None for row in self.rows + rows):
            where = self.filter()
        self.rows = [row for row in self.rows if not where.passes(row)]
        self.store([row for row in rows if where.passes(row)], "--mode", "overwrite", "--where", str(where))

    def delete(self):
        remainder = self.rng.randrange(4)
        self.log.append(f"delete id % 4 = {remainder}")
        lakepact("delete", self.name, "--where", f"id % 4 = {remainder}")
        self.rows = [row for row in self.rows if row["id"] % 4 != remainder]

    def compact(self, *options):
        self.log.append(f"compact {options}")
        lakepact("compact", self.name, *options)

    def merge(self):
        branch = f"{self.name}-{len(self.log)}"
        lakepact("branch", "create", branch)
        self.append("--ref", branch)
        self.append()
        for ref in self.rng.sample([branch, "main"], self.rng.randrange(3)):
            self.compact("--ref", ref)
        lakepact("merge", branch, "--into", "main", "--replay")

    def change_from_outside(self):
        self.log.append(self.engine.change(self))

    def compare(self):
        def listed(rows):
            return [comparable({name: row.get(name) for name in ["id", *self.names()]}) for row in sorted(rows, key=lambda row: row["id"])]

        own = subprocess.run(["lakepact", "query", f"FROM {self.name}", "--format", "parquet"], stdout=subprocess.PIPE, check=True).stdout
        for reader, rows in [("Lakepact", pq.read_table(io.BytesIO(own)).to_pylist()), ("the engine", self.engine.rows(self))]:
            assert listed(rows) == listed(self.rows), f"{reader} reads\n{listed(rows)}\nnot\n{listed(self.rows)}"
        filters = [self.filter() for _ in range(8)]
        for where, found in zip(filters, self.engine.matches(self, filters), strict=True):
            unsure = {row["id"] for row in self.rows if where.passes(row) is None}
            got, want = sorted(i for i in found if i not in unsure), sorted(row["id"] for row in self.rows if where.passes(row))
            assert got == want, f"{where} finds {got}, not {want}"


def check(engine, seed):
    table = Table(seed, engine)
    steps = [table.append, table.repartition, table.evolve, table.overwrite, table.overwrite, table.merge, table.replace, table.delete, table.compact]
    try:
        for step in [table.replace, *table.rng.choices(steps + [table.change_from_outside] * engine.eagerness, k=4)]:
            step()
            table.compare()
    except Exception as error:
        error.add_note("\n".join([f"with seed {seed}, after:", *table.log]))
        raise
