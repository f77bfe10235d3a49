"""The client's runs, jobs, checks and comparisons, and its page of the manual."""

import datetime as dt
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import lakepact as lp
from lakepact import exceptions as e
from lakepact.results import JobState

TOTAL = """-- lakepact: materialization_strategy = REPLACE
-- lakepact: column cents: Annotated[Int64 | None, Range(min=0)]
SELECT sum(cents) AS cents FROM sales
"""


def test_a_run_is_a_result_and_a_job(client, project):
    (project / "total.sql").write_text(TOTAL)
    client.write("sales", [{"cents": 5}])
    good = client.run()
    assert (bool(good), good.job_status, good.error, good.tables) == (True, "SUCCESS", None, ["public.total"])
    commit = next(client.get_commits(filter_by_properties={"bpln_job_id": good.job_id}))
    assert (commit.ref.hash, commit.job_id) == (good.commit, good.job_id)
    assert [client.run(cache=cache).steps[0].status for cache in ("on", "off")] == ["unchanged", "ok"]

    client.write("sales", [{"cents": -9}], mode="append")
    bad = client.run(".")
    violation = bad.steps[0].violations[0]
    assert (bool(bad), bad.job_status, bad.commit) == (False, "FAILED", None)
    assert (violation.column, violation.constraint, violation.samples[0].value) == ("cents", "range", -4)
    assert "cents" in bad.error
    assert client.get_job(bad.job_id).status is JobState.FAIL
    assert [job.id for job in client.get_jobs(filter_by_statuses="FAIL")] == [bad.job_id]
    assert [job.id for job in client.get_jobs(filter_by_ids=[good.job_id])] == [good.job_id]
    assert list(client.get_jobs(filter_by_users="bo")) == []
    with pytest.raises(e.NotFoundError):
        client.get_job("ffffffff")


def test_a_project_that_does_not_check(client, project):
    client.write("sales", [{"cents": 5}])
    (project / "total.sql").write_text("SELECT sents FROM sales\n")
    check, run = client.check(), client.run()
    assert (check.success, check.summary.errors) == (False, 1)
    assert str(check.diagnostics[0]).startswith("total.sql:1:8: error[unknown-column]")
    assert (run.success, run.job_id, run.diagnostics) == (False, None, check.diagnostics)
    assert "sents" in run.error


def test_parameters_arrive_whole(client, project):
    kinds = {"text": "str", "flag": "bool", "day": "date", "n": "int"}
    declared = "".join(f"  {name}: {{type: {kind}}}\n" for name, kind in kinds.items())
    (project / "lakepact.yml").write_text(f"parameters:\n{declared}  kept: {{type: int, default: 3}}\n")
    selected = ", ".join(f'${name} AS "{name}"' for name in [*kinds, "kept"])
    (project / "echo.sql").write_text(f"-- lakepact: materialization_strategy = REPLACE\nSELECT {selected}\n")
    values = {"text": "--a=b,c='d'\n" * 20_000, "flag": False, "day": dt.date(2026, 1, 31), "n": 0}
    assert client.run(parameters={**values, "kept": None}).success
    assert client.scan("echo").to_pylist() == [{**values, "kept": 3}]
    with pytest.raises(lp.LakepactError, match="no parameter"):
        client.run(parameters={**values, "other": 1})


def test_a_write_is_held_to_its_contract(client, project):
    (project / "schemas.py").write_text("""
from typing import Annotated
import lakepact as lp

class Sale(lp.TableSchema):
    cents: Annotated[lp.Int64, lp.Range(min=0)]
    note: Annotated[lp.String, lp.Length(max=2, severity="warn")]
""")
    with pytest.warns(lp.ContractWarning):
        client.write("sales", [{"cents": 1, "note": "long"}], schema="Sale")
    with pytest.raises(lp.ContractError) as raised:
        client.write("sales", [{"cents": -1, "note": ""}], mode="append")
    assert [(v.column, v.constraint) for v in raised.value.violations] == [("cents", "range")]
    assert client.get_table("sales").records == 1


def test_a_model_may_mention_the_client_but_not_use_it(client, project):
    (project / "models.py").write_text("""
import lakepact as lp
from lakepact import Client, exceptions

lake: Client = lp.Client()

@lp.model(materialization_strategy="REPLACE")
def hidden():
    print("about to read")
    return lake.query("SELECT 1 AS n")
""")
    assert client.check().summary.errors == 0
    run = client.run()
    assert "Model inputs" in run.steps[0].error
    assert [line.message for line in run.user_logs] == ["about to read"]
    assert client.get_job_logs(run.job_id) == run.user_logs


def test_a_run_uses_the_clients_lake_or_is_refused(client, project):
    other = project.parent / "other"
    other.mkdir()
    (other / "lakepact.yml").write_text("name: other\n")
    (other / "total.sql").write_text(TOTAL)
    client.write("sales", [{"cents": 5}])
    assert client.run(other).success and client.has_table("total")
    (other / "lakepact.yml").write_text("catalog: own\n")
    with pytest.raises(lp.LakepactError, match="has the catalog"):
        client.run(other)


def test_a_script_for_bauplan_finds_its_projects_tables(project):
    (project / "lakepact.yml").unlink()
    (project / "pipeline").mkdir()
    (project / "pipeline" / "bauplan_project.yml").write_text("project:\n  name: p\n")
    (project / "pipeline" / "total.sql").write_text(TOTAL)
    program = """
import bauplan
client = bauplan.Client()
client.write("sales", [{"cents": 5}])
assert client.run("pipeline", ref="main").job_status == "SUCCESS"
assert client.get_table("total", "main").fqn == "bauplan.total"
try:
    client.create_branch("main", "main")
except bauplan.exceptions.BauplanError:
    print("refused")
"""
    assert python(program) == "refused\n"


def python(program):
    environment = {**os.environ, "PYTHONPATH": str(Path(lp.__file__).parents[1])}
    return subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)


def test_diff(client):
    client.write("t", [{"n": 1}])
    client.write("t", [{"n": 1, "x": 2}] * 2, branch=client.create_branch("dev"), mode="replace")
    diff = client.diff("main", "dev")
    (table,) = diff.tables
    assert (diff.from_.ref, diff.to.ref, table.rows_from, table.rows_to, table.rows) == (
        "main",
        "dev",
        1,
        2,
        None,
    )
    assert [(change.column, change.breaking) for change in table.contract] == [("x", False)]


def test_diff_of_rows(client, project):
    (project / "schemas.py").write_text("""
from typing import Annotated
import lakepact as lp

class Row(lp.TableSchema):
    n: Annotated[lp.Int64, lp.PrimaryKey]
    x: lp.String | None
""")
    client.write("t", [{"n": 1, "x": "a"}], schema="Row")
    client.create_branch("dev")
    client.write("t", [{"n": 1, "x": None}, {"n": 2, "x": "b"}], branch="dev", mode="replace")
    rows = client.diff("main", "dev", rows=True, tables="t", samples=1).tables[0].rows
    assert (rows.added, rows.removed, rows.changed, rows.key) == (1, 0, 1, ["n"])
    assert rows.columns[0].samples == [lp.results.ValueChange({"n": "1"}, "a", None)]
    assert rows.added_samples == [{"n": "2", "x": "b"}]


def test_check_against_a_revision(client, project):
    stored = "-- lakepact: materialization_strategy = REPLACE\n"
    (project / "t.sql").write_text(stored + "SELECT 1 AS a, 2 AS b\n")
    (project / "reader.sql").write_text("SELECT * FROM t\n")
    git = ["git", "-c", "user.name=ana", "-c", "user.email=ana@example.com", "-c", "commit.gpgsign=false"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*git, *words], check=True)
    (project / "t.sql").write_text(stored + "SELECT 1 AS a\n")
    check = client.check(base="HEAD")
    assert (check.success, [found.rule for found in check.diagnostics]) == (False, ["breaking-change"])
    (change,) = check.base.tables[0].contract
    assert (change.column, change.breaking, change.readers) == ("b", True, ["public.reader"])
    allowed = client.check(base="HEAD", allow_breaking=True)
    assert allowed.success and allowed.base.tables[0].contract[0].accepted
    assert client.check().base is None
    with pytest.raises(lp.LakepactError, match="nowhere"):
        client.check(base="nowhere")


def test_the_manuals_examples_print_what_it_says(project):
    page = (Path(__file__).parents[2] / "docs" / "client.md").read_text()
    program, printed = "", ""
    for language, title, body in re.findall(r'(?ms)^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', page):
        if title:
            (project / title).write_text(body)
        elif language == "python":
            program += body
        else:
            printed += body
    assert printed and python(program) == printed
