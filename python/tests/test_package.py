import subprocess
import sys
from pathlib import Path
from typing import Annotated, Optional, get_type_hints

import pyarrow as pa
import pytest

import lakepact as lp

ROOT = Path(__file__).parent.parent


class Trip(lp.TableSchema, extra="allow", min_rows=1):
    trip_id: Annotated[lp.Int64, lp.PrimaryKey]
    color: Annotated[lp.String, lp.Enum("yellow", "green", severity="warn")] | None
    fare: Optional[Annotated[lp.Decimal, lp.Precision(12, 2), lp.Range(min=0)]]  # noqa: UP045
    stops: Annotated[list[lp.String | None], lp.Length(max=3), lp.TableField(lineage=["a['b']"])] | None


def test_a_model_is_the_function_that_was_written() -> None:
    def first(trips: Annotated[pa.Table, lp.Model("trips", Trip, "fare > 0")]) -> Annotated[pa.Table, Trip]:
        return trips.slice(0, 1)

    decorators = [
        lp.model,
        lp.model("other", materialization_strategy="APPEND", partitioned_by=["day(at)"]),
        lp.expectation,
        lp.expectation(severity="warn"),
        lp.python("3.12", pip={"polars": "1.44.2"}),
        lp.resources(timeout=5, cpus=2),
        lp.extras("anything"),
    ]
    for decorate in decorators:
        assert decorate(first) is first
    assert get_type_hints(first) == {"trips": pa.Table, "return": pa.Table}


def test_a_subscript_names_a_column() -> None:
    assert Trip["fare"] == lp.ColumnReference(Trip, "fare")


def test_bauplan_has_every_name() -> None:
    import bauplan
    from bauplan.standard_expectations import expect_column_no_nulls

    for name in set(lp.__all__) - {"standard_expectations"}:
        assert getattr(bauplan, name) is getattr(lp, name)
    assert expect_column_no_nulls is lp.standard_expectations.expect_column_no_nulls
    assert bauplan.Client is lp.Client
    with pytest.raises(NotImplementedError, match="not supported"):
        from bauplan.store import load_obj  # noqa: F401


def test_importing_needs_no_other_package() -> None:
    subprocess.run([sys.executable, "-S", "-c", "import lakepact"], cwd=ROOT, check=True)


def test_the_client_loads_at_its_first_use_and_without_pyarrow() -> None:
    program = (
        "import sys, bauplan, lakepact; assert 'lakepact._client' not in sys.modules;"
        "bauplan.Client, bauplan.exceptions.BauplanError, bauplan.schema.Branch, bauplan.state.RunState"
    )
    subprocess.run([sys.executable, "-S", "-c", program], cwd=ROOT, check=True)


def test_a_type_checker_knows_the_client(tmp_path: Path) -> None:
    source = tmp_path / "flow.py"
    source.write_text("""
import bauplan
import lakepact as lp
from bauplan.exceptions import BauplanError, TableNotFoundError
from bauplan.schema import JobState

reveal_type(lp.Client().run().steps[0].violations[0].count)
reveal_type(bauplan.Client().get_table("t").fields[0].required)
lp.Clint
""")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", str(source)]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.replace("builtins.", "")
    assert 'Revealed type is "int"' in report
    assert 'Revealed type is "bool"' in report
    assert "flow.py:9: error" in report
    assert "Found 1 error" in report


def test_a_type_checker_sees_through_the_decorators(tmp_path: Path) -> None:
    source = tmp_path / "models.py"
    source.write_text("""
from typing import Annotated
import lakepact as lp

class Row(lp.TableSchema, min_rows=1, checks={"small": "n < 9"}):
    n: Annotated[lp.Int64 | None, lp.Unique, lp.Range(min=0)]

@lp.model(materialization_strategy="REPLACE")
@lp.python("3.12")
def rows(n: Annotated[int, lp.Parameter("n")]) -> Annotated[list[dict[str, int]], Row]:
    return [{"n": n}]

reveal_type(rows)
lp.model(materialization_strategy="REPLACED")

def use(frame: set[bytes]) -> None:
    reveal_type(lp.validate(frame, Row))
    reveal_type(lp.validated(use))

from lakepact import ContractError, ContractWarning, LakepactError, Sample, SchemaError, Violation
from lakepact import arrow_schema, validate, validated
""")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", str(source)]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.replace("builtins.", "")
    assert 'Revealed type is "def (n: int) -> list[dict[str, int]]"' in report
    assert 'Revealed type is "set[bytes]"' in report
    assert 'Revealed type is "def (frame: set[bytes])"' in report
    assert "models.py:14: error" in report
    assert "Found 1 error" in report
