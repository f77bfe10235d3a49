"""The client's imports of new files, upserts, deletes, compactions and backfills."""

import datetime as dt
import http.server
import threading

import pytest

import lakepact as lp
from lakepact import exceptions as e
from lakepact.results import EachProgress, JobState, PassedOver, TableChange

SCHEMAS = """from typing import Annotated
import lakepact as lp

class Fare(lp.TableSchema):
    id: Annotated[lp.Int64, lp.PrimaryKey]
    cents: Annotated[lp.Int64, lp.Range(min=0)]
"""

DAYS = """-- lakepact: materialization_strategy = APPEND
-- lakepact: on_violation = quarantine
-- lakepact: max_quarantined = 1
-- lakepact: column n: Annotated[Int64, Range(max=1)]
SELECT range + 1 AS n FROM range(day($day))
"""


def fares(*rows):
    return [{"id": id, "cents": cents} for id, cents in rows]


def test_a_file_is_imported_once_unless_it_is_asked_for_again(client, project):
    (project / "a.csv").write_text("n\n1\n")
    client.create_table("t", "*.csv")
    assert client.import_data("t", "*.csv").rows == 1
    again = client.import_data("t", "*.csv")
    assert (again.success, again.commit, again.rows) == (True, None, 0)
    assert again.passed_over == [PassedOver(str(project / "a.csv"))]
    assert client.get_job(again.job_id).status is JobState.COMPLETE

    (project / "b.csv").write_text("n\n2\n")
    assert client.import_data("t", "*.csv", import_duplicate_files=False).files == [str(project / "b.csv")]
    assert client.import_data("t", "*.csv", import_duplicate_files=True).rows == 2
    assert client.import_data("t", "*.csv", mode="replace").rows == 2
    (project / "b.csv").write_text("n\n2\n3\n")
    with pytest.raises(e.InvalidDataError) as raised:
        client.import_data("t", "*.csv")
    assert (raised.value.reason, client.get_table("t").records) == ("file-changed", 2)


def test_rows_are_upserted_set_aside_deleted_and_compacted(client, project):
    (project / "schemas.py").write_text(SCHEMAS)
    client.write("t", fares((1, 10), (2, 20), (3, 30), (4, 40), (5, 50)), schema="Fare")
    with pytest.raises(e.ContractError):
        client.write("t", fares((1, 11), (2, -1)), mode="upsert", quarantine=True, max_quarantined=0)
    with pytest.warns(lp.ContractWarning):
        state = client.write("t", fares((1, 11), (2, -1)), mode="upsert", quarantine=True, max_quarantined=1)
    assert (state.rows, state.quarantined, state.violations[0].quarantined) == (2, 1, True)
    assert client.scan("t_quarantine", columns=["id", "cents"]).to_pylist() == fares((2, -1))

    counted = client.delete_rows("t", "id > 3", dry_run=True)
    assert (counted.rows, counted.commit) == (2, None)
    longer_than_an_argument = f"id IN (5, 6) -- {'x' * 200_000}"
    deleted = client.delete_rows("t", longer_than_an_argument, commit_properties={"ticket": "8"})
    assert next(client.get_commits(filter_by_properties={"ticket": "8"})).ref.hash == deleted.commit

    [table] = client.compact("t").tables
    assert (table.status, table.files_before, table.files_after, table.rows) == ("compacted", 2, 1, 4)
    assert client.compact().commit is None
    assert client.query("FROM t ORDER BY id").to_pylist() == fares((1, 11), (2, 20), (3, 30), (4, 40))
    for changed in client.diff(deleted.commit, "main", rows=True).tables:
        assert (changed.rows.added, changed.rows.removed, changed.rows.changed) == (0, 0, 0)


def test_a_correction_that_cannot_apply_raises(client):
    client.write("t", fares((1, 10)))
    with pytest.raises(e.InvalidDataError) as raised:
        client.write("t", fares((1, 11)), mode="upsert")
    assert raised.value.reason == "no-key"
    for condition in ("", "absent = 1", "id ="):
        with pytest.raises(e.InvalidConditionError):
            client.delete_rows("t", condition)
    with pytest.raises(e.TableNotFoundError):
        client.delete_rows("absent", "true")
    with pytest.raises(ValueError, match="one or more tables"):
        client.compact([])


def test_a_run_for_each_value(client, project):
    (project / "lakepact.yml").write_text("parameters:\n  day: {type: date}\n")
    (project / "days.sql").write_text(DAYS)
    run = client.run(each={"day": (dt.date(2026, 1, day) for day in (1, 2))})
    assert run.each == EachProgress("day", 2, 2)
    assert run.changes == [TableChange("public.days", 0, 2), TableChange("public.days_quarantine", 0, 1)]
    assert (run.steps[0].values, run.steps[0].quarantined) == (2, 1)

    failed = client.run(each={"day": "2026-02-02..2026-02-04"})
    assert (failed.success, failed.each) == (False, EachProgress("day", 3, 1, "2026-02-03"))
    assert client.run(parameters={"day": dt.date(2026, 3, 1)}).each is None
    for each in ({"day": []}, {"night": [1]}):
        with pytest.raises(e.BadRequestError):
            client.run(each=each)
    for each in ({}, {"day": ["1,2"]}, {"day": ["1..2"]}, {"day": [None]}):
        with pytest.raises(ValueError, match=r"each has one|a value of day"):
            client.run(each=each)


def test_an_s3_url_is_read_by_the_executable(client, monkeypatch):
    asked = []

    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(403)

    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setenv("AWS_REGION", "us-east-1")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            with pytest.raises(e.RequestError, match="cannot list s3://landing/"):
                client.import_data("t", "s3://landing/days/*.csv")
            with pytest.raises(e.BadRequestError) as raised:
                client.import_data("t", "s3://landing/a.csv?version=2")
        finally:
            server.shutdown()
    assert (asked[0].startswith("/landing"), raised.value.reason) == (True, "invalid-url")
