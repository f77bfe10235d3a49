"""What every suite shares: peers' environments, timing, and the rows of the table."""

import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clock import LIBC

REPOSITORY = Path(__file__).resolve().parent.parent
WORK = Path(os.environ.get("LAKEPACT_BENCH_DIR", REPOSITORY / ".tools" / "bench"))
LAKEPACT = WORK / "bin" / "lakepact"
RUNS = int(os.environ.get("LAKEPACT_BENCH_RUNS", "5"))

Command = Sequence[str | Path]


HEADER = "| Work | Lakepact | Beside | That | Wall time | Processor time |\n|---|---|---|---|---|---|"
PR_SET_CHILD_SUBREAPER = 36


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return f"{seconds * 1000:.2f} ms"
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


@dataclass(frozen=True)
class Sample:
    """One measurement, or the medians of several. What was not measured is 0."""

    seconds: float
    processor: float = 0
    megabytes: float = 0
    output: str = ""

    def __str__(self) -> str:
        text = duration(self.seconds)
        if self.processor:
            text += f" ({duration(self.processor)})"
        return f"{text}, {self.megabytes:.0f} MB" if self.megabytes else text


def timed(
    command: Command, *, proof: str, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Sample:
    """Runs a command, whose output must hold proof that it did the work. No other child may be running."""
    # A process that the command does not wait for becomes our child, so that its time counts too.
    LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=cwd, env={**os.environ, **(env or {})}, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        usages = [usage]
        with contextlib.suppress(ChildProcessError):
            while True:
                usages.append(os.wait3(0)[2])
        log.seek(0)
        output = log.read()
    if proof not in output:
        raise SystemExit(f"{command[0]} did not print {proof!r}:\n{output[-2000:]}")
    processor = sum(each.ru_utime + each.ru_stime for each in usages)
    return Sample(seconds, processor, max(each.ru_maxrss for each in usages) / 1024, output)


def self_timed(sample: Sample) -> Sample:
    """Takes the times from a last line "seconds WALL PROCESSOR", for a program that leaves its set-up out."""
    seconds, processor = sample.output.rsplit("seconds ", 1)[1].split()[:2]
    return replace(sample, seconds=float(seconds), processor=float(processor))


def medians(contenders: Mapping[str, Callable[[], Sample]], runs: int = RUNS) -> dict[str, Sample]:
    """Measures the contenders in turn, so that a drift in the machine's speed falls on all alike."""
    samples: dict[str, list[Sample]] = {name: [] for name in contenders}
    for _ in range(runs):
        for name, measure in contenders.items():
            samples[name].append(measure())
    return {
        name: Sample(
            statistics.median(s.seconds for s in taken),
            statistics.median(s.processor for s in taken),
            statistics.median(s.megabytes for s in taken),
        )
        for name, taken in samples.items()
    }


def ratio(ours: float, theirs: float, less: str) -> str:
    """less is the word for our having taken less."""
    if not (ours and theirs):
        return ""
    if 0.95 < ours / theirs < 1.05:
        return "the same"
    return f"{theirs / ours:.1f} times {less}" if ours < theirs else f"{ours / theirs:.2f} times as much"


def cells(*texts: object) -> None:
    print("| " + " | ".join(map(str, texts)) + " |", flush=True)


def row(work: str, ours: Sample, beside: str, theirs: Sample) -> None:
    """Prints a row of the table."""
    wall, processor = (
        ratio(ours.seconds, theirs.seconds, "faster"),
        ratio(ours.processor, theirs.processor, "less"),
    )
    cells(work, ours, beside, theirs, wall, processor)


VERSIONS: dict[str, str] = {}


def environment(name: str, *packages: str) -> Path:
    """Installs packages in an environment of their own, and returns its bin folder."""
    uv, home = WORK / "tools" / "bin" / "uv", WORK / "peers" / name
    python = home / "bin" / "python"
    if not python.exists():
        subprocess.run([uv, "venv", "-q", home], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", python, *packages], check=True)
    frozen = subprocess.run(
        [uv, "pip", "freeze", "-q", "--python", python], check=True, capture_output=True, text=True
    )
    wanted = {package.split("[")[0].split("==")[0] for package in packages}
    VERSIONS[name] = ", ".join(
        line.replace("==", " ") for line in frozen.stdout.split() if line.split("==")[0] in wanted
    )
    return home / "bin"


def built(package: str) -> Path:
    """Builds one of the Go programs under bench/."""
    program = WORK / "bin" / package
    subprocess.run(["go", "build", "-o", program, f"./bench/{package}"], cwd=REPOSITORY, check=True)
    return program


RELEASE = "fdde259"


def released() -> Path:
    """Builds the last release from Git's history."""
    program, source = WORK / "bin" / f"lakepact-{RELEASE}", WORK / RELEASE
    if not program.exists():
        source.mkdir(exist_ok=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=REPOSITORY, check=True, capture_output=True)
        subprocess.run(["tar", "-x"], cwd=source, input=archive.stdout, check=True)
        subprocess.run(["go", "build", "-o", program, "./cmd/lakepact"], cwd=source, check=True)
    return program
