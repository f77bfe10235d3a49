"""The validator's process: threads, forks, interrupts and endings."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pytest

import lakepact as lp
from lakepact import _executable, _validate, _validator


class Count(lp.TableSchema):
    n: Annotated[lp.Int64, lp.Range(min=0)]


def negatives(count):
    try:
        lp.validate(pa.table({"n": [-1] * count + [1] * 9}), Count)
    except lp.ContractError as error:
        return error.violations[0].count
    return 0


def process():
    negatives(0)
    return _validator._pool.idle[-1]._process


def test_one_process_serves_call_after_call():
    assert process() is process()


def test_each_thread_gets_its_own_answers():
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(negatives, range(200))) == list(range(200))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_leaves_its_parents_validator_alone():
    parents, child = process(), os.fork()
    if child == 0:
        try:
            os._exit(process() is parents or any(negatives(n) != n for n in range(50)))
        finally:
            os._exit(2)
    assert [negatives(n) for n in range(50, 100)] == list(range(50, 100))
    assert os.waitpid(child, 0)[1] == 0
    assert process() is parents


def between_pieces(monkeypatch, happen):
    def pieces(table):
        yield table.slice(0, 1), False
        happen()
        yield table.slice(1), True

    monkeypatch.setattr(_validate, "_pieces", pieces)


def test_an_interrupt_spoils_no_later_call(monkeypatch):
    first = process()
    between_pieces(monkeypatch, lambda: signal.default_int_handler(signal.SIGINT, None))
    with pytest.raises(KeyboardInterrupt):
        negatives(5)
    monkeypatch.undo()
    assert (first.returncode, negatives(2)) == (-signal.SIGKILL, 2)


def test_a_process_that_dies_is_replaced(monkeypatch):
    idle = process()
    idle.terminate()
    idle.wait()
    between_pieces(monkeypatch, process().kill)
    assert negatives(3) == 3


def test_an_executable_that_is_missing_or_fails(monkeypatch, tmp_path):
    monkeypatch.setattr(_validator, "_pool", _validator._Pool())
    monkeypatch.setattr(_validator, "_PROTOCOL", 0)
    with pytest.raises(lp.LakepactError, match=r"ended with status 2: .*install both from one wheel"):
        negatives(0)
    monkeypatch.setenv("LAKEPACT_EXECUTABLE", str(tmp_path / "absent"))
    with pytest.raises(lp.LakepactError, match="which is not a program"):
        negatives(0)
    monkeypatch.delenv("LAKEPACT_EXECUTABLE")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(lp.LakepactError, match="cannot find the lakepact executable"):
        negatives(0)


def test_the_wheels_executable_comes_before_the_one_on_the_path(monkeypatch, tmp_path):
    for folder in ("bin", "path", "lib/lakepact-1.dist-info"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "lakepact").touch(0o755)
    monkeypatch.delenv("LAKEPACT_EXECUTABLE")
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    assert _executable.find() == str(tmp_path / "path/lakepact")
    (tmp_path / "lib/lakepact-1.dist-info/RECORD").write_text("../bin/lakepact,,\n")
    monkeypatch.syspath_prepend(tmp_path / "lib")
    assert Path(_executable.find()).resolve() == tmp_path / "bin/lakepact"


def test_python_exits_quietly_and_leaves_no_process():
    script = "import test_validator; print(test_validator.process().pid)"
    tests = Path(__file__).parent
    environment = {**os.environ, "PYTHONPATH": str(tests)}
    command = [sys.executable, "-X", "dev", "-c", script]
    ended = subprocess.run(command, cwd=tests.parent, env=environment, capture_output=True, check=True)
    assert ended.stderr == b""
    with pytest.raises(ProcessLookupError):
        os.kill(int(ended.stdout), 0)


def test_the_validator_ends_with_its_input():
    validator = _validator.Validator()
    validator.release()
    assert validator._process.wait(30) == 0
