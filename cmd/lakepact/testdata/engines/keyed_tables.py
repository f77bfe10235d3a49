"""Upserts, deletes, compacts and merges at random, and compares what Lakepact and another engine read with a dict."""

import io
import json
import math
import random
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow.parquet as pq
from serving import lakepact

# A key has one of these forms. Each is a list of columns, with their types and values.
KEYS = [
    [("id", "Int64", "BIGINT", range(24))],
    [("code", "String", "VARCHAR", ["", "a", "A", "a b", "é"]), ("id", "Int32", "INTEGER", range(6))],
    [("size", "Float64", "DOUBLE", [math.nan, math.inf, 0.0, *(n / 4 for n in range(1, 20))])],
]
CONDITIONS = {
    "fare = 1": lambda day, fare: fare == 1,
    "fare > 2 AND day = 0": lambda day, fare: fare is not None and fare > 2 and day == 0,
    "fare IS NULL AND day <> 1": lambda day, fare: fare is None and day != 1,
}


@dataclass
class Branch:
    """Rows map a key's text to a day and a fare. Keys and conditions are those of the writes that the other branch lacks."""

    name: str
    rows: dict
    keys: set = field(default_factory=set)
    conditions: set = field(default_factory=set)


class Table:
    def __init__(self, seed, engine):
        self.rng, self.engine, self.name, self.log = random.Random(seed), engine, f"keyed{seed}", []
        self.key = KEYS[seed % len(KEYS)]
        self.names = [name for name, *_ in self.key]
        self.partitioning = self.rng.choice(["day", "day", "bucket(2, day)", ""])
        self.main = Branch("main", {})
        self.merge_model(self.main, self.some_keys(18))
        self.fork()

    def do(self, *args, status=0):
        self.log.append(" ".join(args))
        return lakepact(*args, status=status)

    def fork(self):
        self.main = Branch("main", self.main.rows)
        self.side, self.base = Branch(f"{self.name}-{len(self.log)}", dict(self.main.rows)), dict(self.main.rows)
        self.do("branch", "create", self.side.name)

    def some_keys(self, count=2):
        return sorted({tuple(str(self.rng.choice(values)) for *_, values in self.key) for _ in range(count)})

    def some_values(self, branch, key):
        """Now and then, those that the row has already."""
        new = (self.rng.randrange(3), self.rng.choice([None, 0, 1, 2, 3, 4]))
        return branch.rows.get(key, new) if self.rng.random() < 0.2 else new

    def merge_model(self, branch, keys=None):
        rows = {key: None if self.rng.random() < 0.25 else self.some_values(branch, key) for key in keys or self.some_keys()}
        lines = ["materialization_strategy = MERGE", "delete_when = day IS NULL"]
        lines += [f"partitioned_by = {self.partitioning}"] * bool(self.partitioning)
        lines += [f"column {name}: Annotated[{kind}, PrimaryKey]" for name, kind, *_ in self.key]
        lines += ["column day: Int32", "column fare: Int32 | None"]
        selects = []
        for key, values in rows.items():
            cells = [f"'{text}'::{sql} AS {name}" for text, (name, _, sql, _) in zip(key, self.key, strict=True)]
            cells += [f"{'NULL' if n is None else n}::INTEGER AS {name}" for n, name in zip(values or (None, None), ("day", "fare"), strict=True)]
            selects.append("SELECT " + ", ".join(cells))
        Path(f"{self.name}.sql").write_text("".join(f"-- lakepact: {line}\n" for line in lines) + " UNION ALL ".join(selects))
        self.log.append(str(rows))
        self.do("run", "--select", self.name, "--ref", branch.name)
        branch.keys |= rows.keys()
        branch.rows = {key: values for key, values in (branch.rows | rows).items() if values}

    def load(self, branch, keys, mode):
        rows = {key: self.some_values(branch, key) for key in keys}
        lines = [",".join([*(f'"{text}"' for text in key), *("" if n is None else str(n) for n in values)]) for key, values in rows.items()]
        Path("rows.csv").write_text("\n".join([",".join([*self.names, "day", "fare"]), *lines]) + "\n")
        self.log.append(str(rows))
        self.do("import", self.name, "rows.csv", "--mode", mode, "--empty-text", "keep", "--ref", branch.name)
        branch.rows = branch.rows | rows

    def upsert(self, branch):
        keys = self.some_keys()
        self.load(branch, keys, "upsert")
        branch.keys |= set(keys)

    def append(self, branch):
        if keys := [key for key in self.some_keys(3) if key not in branch.rows]:
            self.load(branch, keys, "append")

    def delete(self, branch):
        condition = self.rng.choice(list(CONDITIONS))
        gone = {key for key, values in branch.rows.items() if CONDITIONS[condition](*values)}
        result = json.loads(self.do("delete", self.name, "--where", condition, "--ref", branch.name, "--format", "json"))
        assert result["rows"] == len(gone), result
        branch.rows = {key: values for key, values in branch.rows.items() if key not in gone}
        branch.conditions |= {condition} if gone else set()

    def compact(self, branch):
        (result,) = json.loads(self.do("compact", self.name, "--ref", branch.name, "--format", "json"))["tables"]
        assert result["files_after"] <= 3, result
        assert result["delete_files_after"] == 0, result

    def collect(self, _):
        self.do("gc", "--keep", "0s", "--grace", "0s")

    def changed(self, branch):
        return {key for key in branch.rows.keys() | self.base.keys() if branch.rows.get(key) != self.base.get(key)}

    def claims(self, one, other):
        changed = self.changed(other)
        rows = [rows[key] for key in changed for rows in (self.base, other.rows) if key in rows]
        by_key = (one.keys | self.changed(one)) & (other.keys | changed)
        return bool(by_key) or any(CONDITIONS[condition](*values) for condition in one.conditions for values in rows)

    def merge(self, target):
        source = self.side if target is self.main else self.main
        if self.claims(source, target) or self.claims(target, source):
            self.do("merge", source.name, "--into", target.name, "--replay", status=1)
            self.do("branch", "delete", self.side.name)
            self.fork()
            return
        self.do("merge", source.name, "--into", target.name, "--replay")
        rows = target.rows | {key: source.rows.get(key) for key in self.changed(source)}
        target.rows, self.base = {key: values for key, values in rows.items() if values}, dict(source.rows)
        source.keys, source.conditions = set(), set()

    def compare(self, branch):
        command = ["lakepact", "query", f"FROM {self.name}", "--format", "parquet", "--ref", branch.name]
        own = pq.read_table(io.BytesIO(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)).to_pylist()
        for reader, rows in [("Lakepact", own)] + ([("the engine", self.engine.rows(self))] if branch.name == "main" else []):
            got = [(tuple(str(row[name]) for name in self.names), (row["day"], row["fare"])) for row in rows]
            assert len(got) == len(branch.rows) and dict(got) == branch.rows, f"on {branch.name}, {reader} reads\n{got}\nnot\n{branch.rows}"


def check(engine, seed):
    Path("lakepact.yml").touch()
    table = Table(seed, engine)
    steps = [table.merge_model, table.upsert, table.append, table.delete, table.compact] * 2 + [table.collect]
    try:
        for step in [step for _ in range(4) for step in [*table.rng.choices(steps, k=4), table.merge]]:
            branch = table.rng.choice([table.main, table.side])
            step(branch)
            table.compare(table.main if branch.name == "main" else table.side)
    except Exception as error:
        error.add_note("\n".join([f"with seed {seed}, after:", *table.log]))
        raise
