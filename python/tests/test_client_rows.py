"""Rows to and from the client, and the life of the process that carries them."""

import datetime as dt
import json
import os
import signal
import subprocess
import sys
import threading
import uuid
from decimal import Decimal
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import lakepact as lp
from lakepact import exceptions as e

ENDLESS = "FROM range(1_000_000_000_000)"
SILENT = "SELECT sum(hash(range)) FROM range(1_000_000_000_000)"
FAILS_LATE = "SELECT if(range < 2_000_000, range, error('gave up')) AS n FROM range(3_000_000)"
BATCH = pa.record_batch({"n": range(100_000)})


@pytest.fixture
def children(monkeypatch):
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.environment = options.get("env")
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


def test_each_kind_of_frame_comes_back_as_it_went(client):
    rows = [{"n": 1, "text": "a", "x": 0.5}, {"n": 2, "text": None, "x": None}]
    table = pa.Table.from_pylist(rows)
    frames = [
        rows,
        table,
        table.to_reader(),
        pl.DataFrame(rows).lazy(),
        pl.DataFrame(rows).cast({"text": pl.Categorical}),
        pd.DataFrame(rows, index=[7, 3]),
        pd.DataFrame(rows).set_index("n"),
    ]
    for frame in frames:
        assert client.write("t", frame, mode="replace").rows == 2
        assert client.query("FROM t").to_pylist() == rows
    with pytest.raises(lp.LakepactError, match="write was given a value of type str"):
        client.write("t", "rows.csv")


def test_values_keep_their_types(client):
    row = {
        "big": 2**63 - 1,
        "price": Decimal("1.10"),
        "at": dt.datetime(2026, 1, 1, 0, 0, 0, 1, dt.timezone.utc),
        "id": uuid.UUID(int=7),
        "nested": [{"a": b"\xff"}],
    }
    client.write("t", [row])
    assert list(client.query_to_generator("FROM t")) == [row]


def test_more_rows_than_a_pipe_holds_pass_from_a_query_to_a_write(client):
    assert client.write("t", client.query_to_reader("SELECT range AS n FROM range(500_000)")).rows == 500_000
    assert client.query("FROM t")["n"].to_pylist() == list(range(500_000))
    with pytest.raises(e.TableExistsError):
        client.write("t", pa.Table.from_batches([BATCH] * 20))


def test_limits_and_empty_results(client):
    for limit in (0, 3):
        table = client.query(ENDLESS, max_rows=limit)
        assert (table.num_rows, table.column_names) == (limit, ["range"])
    assert client.query("SELECT 1 AS n WHERE false").schema.names == ["n"]


def test_sql_longer_than_an_argument(client):
    assert client.query(f"-- a comment\nSELECT length('{'é' * 200_000}') AS n").to_pylist() == [
        {"n": 200_000}
    ]


def test_scan_takes_names_and_one_condition(client):
    client.write("t", [{'a", 1 AS "b': 1, "x, y": 2, "n": 1}, {'a", 1 AS "b': 3, "x, y": 4, "n": 2}])
    found = client.scan("t", columns=["x, y", 'a", 1 AS "b'], filters="n > 1 OR ')' = '' -- why")
    assert found.to_pylist() == [{"x, y": 4, 'a", 1 AS "b': 3}]
    for condition in ("true) UNION ALL FROM t WHERE (true", "true; SELECT 1", "true LIMIT 1"):
        with pytest.raises(e.InvalidConditionError):
            client.scan("t", filters=condition)
    with pytest.raises(e.QueryError):
        client.scan("t", columns=["n + 1"])
    with pytest.raises(e.TableNotFoundError, match="nothing"):
        client.scan("nothing")


def test_files(client, project):
    sql, rows = "SELECT range AS n FROM range(2)", [{"n": 0}, {"n": 1}]
    assert pq.read_table(client.query_to_parquet_file("a.parquet", sql)).to_pylist() == rows
    assert client.query_to_csv_file("a.csv", sql).read_text() == "n\n0\n1\n"
    assert json.loads(client.query_to_json_file("a.json", sql).read_text()) == rows
    lines = client.query_to_json_file("a.jsonl", sql, file_format="jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == rows
    before = sorted(project.iterdir())
    with pytest.raises(e.QueryError):
        client.query_to_csv_file("a.csv", FAILS_LATE)
    assert (project / "a.csv").read_text() == "n\n0\n1\n"
    assert sorted(project.iterdir()) == before


def test_a_file_that_cannot_be_written_is_named(client, project):
    with pytest.raises(FileNotFoundError, match=r"'absent/a\.csv'"):
        client.query_to_csv_file("absent/a.csv", "SELECT 1")


@pytest.mark.filterwarnings("error")
def test_an_unnamed_index_of_labels_is_not_dropped_in_silence(client):
    frame = pd.DataFrame({"n": [1, 2]}, index=pd.date_range("2026-01-01", periods=2))
    with pytest.warns(UserWarning, match="rename_axis"):
        client.write("days", frame)
    client.write("numbered", frame.reset_index(drop=True).iloc[[1, 0]])
    client.write("named", frame.rename_axis("day"))
    assert client.scan("named").column_names == ["day", "n"]


def test_a_type_that_no_table_holds_is_the_querys_fault(client):
    with pytest.raises(e.QueryError, match=r'(?s)^Arrow and Parquet results.*"waited" is INTERVAL'):
        client.query("SELECT INTERVAL 1 DAY AS waited")


def test_a_query_that_fails_half_way_raises(client):
    with pytest.raises(e.QueryError, match="gave up"):
        client.query(FAILS_LATE)
    reader = client.query_to_reader(FAILS_LATE)
    assert reader.read_next_batch().num_rows > 0
    with pytest.raises(e.QueryError, match="gave up"):
        reader.read_all()


def test_a_query_whose_process_dies_raises(client, children):
    reader = client.query_to_reader(ENDLESS)
    children[-1].kill()
    with pytest.raises(lp.LakepactError, match="signal 9"):
        reader.read_all()


def test_a_write_whose_source_fails_commits_nothing(client):
    def batches():
        yield BATCH
        raise KeyError("the source broke")

    with pytest.raises(KeyError, match="the source broke"):
        client.write("t", pa.RecordBatchReader.from_batches(BATCH.schema, batches()))
    assert not client.has_table("t")


def test_a_write_whose_python_is_killed_commits_nothing(client):
    # The executable inherits the pipe, so reading it to its end waits for the executable too.
    ours, theirs = os.pipe()
    program = f"""
import os, subprocess, lakepact, pyarrow as pa
start = subprocess.Popen
subprocess.Popen = lambda *a, pass_fds, **o: start(*a, pass_fds=[*pass_fds, {theirs}], **o)
batch = pa.record_batch({{"n": range(100_000)}})
def batches():
    yield batch
    os.kill(os.getpid(), 9)
lakepact.Client().write("t", pa.RecordBatchReader.from_batches(batch.schema, batches()))
"""
    environment = {**os.environ, "PYTHONPATH": str(Path(lp.__file__).parents[1])}
    assert (
        subprocess.run([sys.executable, "-c", program], env=environment, pass_fds=[theirs]).returncode == -9
    )
    os.close(theirs)
    with open(ours, "rb") as pipe:
        pipe.read()
    assert not client.has_table("t")


def test_dropping_a_generator_or_a_reader_ends_the_query(client, children):
    next(client.query_to_generator(ENDLESS))
    client.query_to_generator(ENDLESS)
    client.query_to_reader(ENDLESS)
    assert [child.returncode for child in children] == [1, 1, 1]


def test_a_timeout_ends_the_process(client, children):
    with pytest.raises(e.ClientTimeoutError):
        client.query(SILENT, client_timeout=0.5)

    def batches():
        while True:
            yield BATCH.slice(0, 1)

    with pytest.raises(e.ClientTimeoutError):
        client.write("t", pa.RecordBatchReader.from_batches(BATCH.schema, batches()), client_timeout=0.5)
    assert [child.returncode for child in children] in ([1, 1], [1, 2])
    assert not client.has_table("t")


def test_an_interrupt_ends_the_process(client, children):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        client.query(SILENT)
    signal.signal(signal.SIGINT, previous)
    assert children[0].returncode == 1


def test_secrets_stay_off_the_command_line(project, children, monkeypatch):
    monkeypatch.setenv("BAUPLAN_API_KEY", "key-123")
    client = lp.Client(api_key="key-123", catalog="postgres://ana:word-456@127.0.0.1/lake")
    assert "word-456" not in repr([client, client.info(), [child.args for child in children]])
    assert "key-123" not in repr([vars(client), [(child.args, child.environment) for child in children]])
