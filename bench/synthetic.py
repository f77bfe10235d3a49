"""Writes one pipeline of any size, with a contract on every model, for Lakepact and for its peers.

No two queries or contracts are alike, so no cache can stand in for the work. The last model
reads a column that is not there, which a tool must find to have its time counted.
"""

import json
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

PLANTED = "no_such_column"
SHARED = [
    ("account", "BIGINT", "Int64"),
    ("region", "VARCHAR", "String"),
    ("price", "DOUBLE", "Float64"),
    ("units", "BIGINT", "Int64"),
    ("sold", "TIMESTAMP", "TimestampMicro"),
    ("memo", "VARCHAR", "String"),
]
SHAPES = [
    """SELECT account, region, price + {n} AS price, units, sold, memo, price / {n} AS own{n}
FROM {left} WHERE units < {n}""",
    """SELECT a.account, a.region, coalesce(b.price, a.price) AS price, a.units, a.sold, b.memo,
  a.price * b.price + {n} AS own{n}
FROM {left} a LEFT JOIN {right} b ON a.account = b.account""",
    """SELECT account, max(region) AS region, avg(price) AS price, count(*) AS units, min(sold) AS sold,
  min(memo) AS memo, sum(price) - {n} AS own{n}
FROM {left} GROUP BY account""",
    """WITH latest AS (SELECT *, rank() OVER (PARTITION BY account ORDER BY sold DESC) AS age FROM {left})
SELECT account, CASE WHEN units < {n} THEN region ELSE 'any' END AS region, price, units, sold,
  lower(memo) AS memo, price * age AS own{n}
FROM latest WHERE age = 1""",
]
POLARS = """import typing

import lakepact as lp
import polars as pl


class Step{n}(lp.TableSchema):
{fields}


@lp.model()
def step{n}(
    sales: typing.Annotated[pl.DataFrame, lp.Model("{left}")],
) -> typing.Annotated[pl.DataFrame, Step{n}]:
    small = sales.filter(pl.col("units") < {n})
    return small.select("account", "region", "price", "units", "sold", "memo", own{n}=pl.col("price") / {n})
"""
SALES = "SELECT 1::BIGINT AS account, 'north' AS region, 9.5::DOUBLE AS price, 3::BIGINT AS units,\n" + (
    "  TIMESTAMP '2026-03-01 08:00:00' AS sold, 'gift' AS memo\n"
)


@dataclass(frozen=True)
class Step:
    number: int
    left: str
    right: str
    shape: str

    @property
    def columns(self) -> list[tuple[str, str, str]]:
        return [*SHARED, (f"own{self.number}", "DOUBLE", "Float64")]

    @property
    def stem(self) -> str:
        return f"models/part{self.number // 100}/step{self.number}"

    def sql(self, spelling: str = "{}") -> str:
        return (
            self.shape.format(
                n=self.number, left=spelling.format(self.left), right=spelling.format(self.right)
            )
            + "\n"
        )


def pipeline(size: int, *, planted: bool = True) -> list[Step]:
    """Each step reads from the 200 before it, so the graph is both wide and deep."""
    dice = random.Random(size)

    def earlier(number: int) -> str:
        chosen = dice.randrange(max(0, number - 200), number)
        return f"step{chosen}" if chosen else "sales"

    last = SHAPES[0].replace("units <", f"{PLANTED} <") if planted else SHAPES[0]
    return [
        Step(n, earlier(n), earlier(n), last if n == size else dice.choice(SHAPES))
        for n in range(1, size + 1)
    ]


def write(folder: Path, files: dict[str, str]) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def for_lakepact(steps: list[Step], python_every: int = 0) -> dict[str, str]:
    files = {
        "lakepact.yml": "files:\n  sales: sales.csv\n",
        "sales.csv": "account,region,price,units,sold,memo\n"
        "1,north,9.5,3,2026-03-01 08:00:00,gift\n"
        "2,south,4.25,1,2026-03-02 09:30:00,\n",
    }
    for step in steps:
        if python_every and step.number % python_every == 1:
            fields = "\n".join(f"    {name}: lp.{kind} | None" for name, _, kind in step.columns)
            files[step.stem + ".py"] = POLARS.format(n=step.number, left=step.left, fields=fields)
        else:
            directives = "".join(
                f"-- lakepact: column {name}: {kind} | None\n" for name, _, kind in step.columns
            )
            files[step.stem + ".sql"] = directives + step.sql()
    return files


def sharing_a_schema(count: int) -> dict[str, str]:
    """Models that all name one class as their contract."""
    fields = "".join(f"    {name}: lp.{kind} | None\n" for name, _, kind in SHARED)
    files = {"schemas.py": "import lakepact as lp\n\n\nclass Sale(lp.TableSchema):\n" + fields}
    for n in range(count):
        files[f"shared/share{n}.sql"] = (
            "-- lakepact: output_schema = Sale\n"
            f"SELECT account, region, price + {n} AS price, units, sold, memo FROM sales WHERE units < {n}\n"
        )
    return files


def chain(length: int) -> dict[str, str]:
    """Models with no contract, each passing on all the columns of the last, and then one with a contract."""
    files = {"chain/link0.sql": "SELECT *, 1 AS spare FROM sales\n"}
    for n in range(1, length):
        files[f"chain/link{n}.sql"] = f"SELECT * REPLACE (price + {n} AS price) FROM link{n - 1}\n"
    columns = [*SHARED, ("spare", "INTEGER", "Int32")]
    directives = "".join(f"-- lakepact: column {name}: {kind} | None\n" for name, _, kind in columns)
    files["chain/chain_end.sql"] = directives + f"SELECT * FROM link{length - 1}\n"
    return files


def for_sqlmesh(steps: list[Step]) -> dict[str, str]:
    config = {
        "gateways": {
            "local": {
                "connection": {"type": "duckdb", "connector_config": {"autoinstall_known_extensions": False}}
            }
        },
        "model_defaults": {"dialect": "duckdb"},
        "disable_anonymized_analytics": True,
        "linter": {"enabled": True, "rules": ["ambiguousorinvalidcolumn"]},
    }
    files = {"config.yaml": json.dumps(config), "models/sales.sql": "MODEL (name shop.sales);\n" + SALES}
    for step in steps:
        columns = ", ".join(f"{name} {kind}" for name, kind, _ in step.columns)
        files[step.stem + ".sql"] = f"MODEL (name shop.step{step.number}, columns ({columns}));\n" + step.sql(
            "shop.{}"
        )
    return files


def for_sqlbuild(steps: list[Step]) -> dict[str, str]:
    files = {
        "sqlbuild_project.toml": 'name = "shop"\nadapter = "duckdb"\ndefault_target = "dev"\n'
        '[connections.local]\ndatabase = "shop.duckdb"\n'
        '[targets.dev]\nconnection = "local"\nschema = "main"\n',
        "models/sales.sql": 'MODEL (description "Sales", materialized table);\n' + SALES,
    }
    for step in steps:
        columns = ", ".join(f"{name} (type {kind})" for name, kind, _ in step.columns)
        header = (
            f'MODEL (description "A step", materialized table, contract enforced, columns ({columns}));\n'
        )
        files[step.stem + ".sql"] = header + step.sql('__ref("{}")')
    return files


def dbt_project(database: str) -> dict[str, str]:
    """The settings of a dbt project whose models are tables in DuckDB."""
    project = {
        "name": "shop",
        "profile": "shop",
        "flags": {"send_anonymous_usage_stats": False},
        "models": {"+materialized": "table"},
    }
    output = {
        "type": "duckdb",
        "path": database,
        "threads": 4,
        "config_options": {"autoinstall_known_extensions": False},
    }
    return {
        "dbt_project.yml": json.dumps(project),
        "profiles.yml": json.dumps({"shop": {"target": "dev", "outputs": {"dev": output}}}),
    }


def for_dbt(steps: list[Step]) -> dict[str, str]:
    files = dbt_project("shop.duckdb") | {"models/sales.sql": SALES}
    for step in steps:
        columns = [{"name": name, "data_type": kind} for name, kind, _ in step.columns]
        model = {"name": f"step{step.number}", "config": {"contract": {"enforced": True}}, "columns": columns}
        files[step.stem + ".sql"] = step.sql("{{{{ ref('{}') }}}}")
        files[step.stem + ".yml"] = json.dumps({"models": [model]})
    return files


def as_json(steps: list[Step]) -> dict[str, str]:
    """The bare tables and queries, for a peer that is only a library."""
    tables = {"sales": SHARED, **{f"step{step.number}": step.columns for step in steps}}
    schema = {table: {name: kind for name, kind, _ in columns} for table, columns in tables.items()}
    return {"work.json": json.dumps({"tables": schema, "queries": [step.sql() for step in steps]})}
