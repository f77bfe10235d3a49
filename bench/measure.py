"""What every suite shares: peers' environments, timing, and the rows of the table."""

import contextlib
import functools
import hashlib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clock import LIBC

REPOSITORY = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("LAKEPACT_BENCH_DIR", REPOSITORY / ".tools" / "bench")).resolve()
LAKEPACT = TOOLS / "bin" / "lakepact"
RUNS = int(os.environ.get("LAKEPACT_BENCH_RUNS", "5"))
TINY = bool(os.environ.get("LAKEPACT_BENCH_TINY"))
WORK = TOOLS / "tiny" if TINY else TOOLS

Command = Sequence[str | Path]


HEADER = "| Work | Lakepact | Beside | That | Wall time | Processor time |\n|---|---|---|---|---|---|"
PR_SET_CHILD_SUBREAPER = 36


def sized(full: int, tiny: int) -> int:
    """A tiny run shows that a suite works. Its rows keep their names, and their figures mean nothing."""
    return tiny if TINY else full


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


def lakepact(folder: Path, *arguments: str | Path, proof: str) -> Sample:
    return timed([LAKEPACT, *arguments], cwd=folder, proof=proof)


def self_timed(sample: Sample) -> Sample:
    """Takes the times from a last line "seconds WALL PROCESSOR", for a program that leaves its set-up out."""
    seconds, processor = sample.output.rsplit("seconds ", 1)[1].split()[:2]
    return replace(sample, seconds=float(seconds), processor=float(processor))


def medians(contenders: Mapping[str, Callable[[], Sample]], runs: int = RUNS) -> dict[str, Sample]:
    """Measures the contenders in turn, so that a drift in the machine's speed falls on all alike."""
    samples: dict[str, list[Sample]] = {name: [] for name in contenders}
    for _ in range(runs):
        for name, measure in contenders.items():
            os.sync()  # What one side left unflushed is not written in the other's time.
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


def kept(folder: Path, recipe: str, make: Callable[[Path], object]) -> Path:
    """Has make fill an empty folder, unless an earlier run has done so by the same recipe."""
    stamp = folder.with_name(folder.name + ".recipe")
    if not (folder.exists() and stamp.exists() and stamp.read_text() == recipe):
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make(folder)
        stamp.write_text(recipe)
    return folder


@functools.cache
def this_build() -> str:
    """The recipe of a lake, since another build may lay out its files otherwise."""
    with LAKEPACT.open("rb") as program:
        return hashlib.file_digest(program, "sha256").hexdigest()


VERSIONS: set[str] = set()


def environment(name: str, *packages: str) -> Path:
    """Installs packages, with their bytecode, in an environment of their own, and returns its bin folder."""
    tools = TOOLS / "cpython" / "bin"

    def install(home: Path) -> None:
        subprocess.run([tools / "uv", "venv", "-q", "--python", tools / "python", home], check=True)
        options = ["-q", "--only-binary", ":all:", "--compile-bytecode", "--python", str(home)]
        subprocess.run([tools / "uv", "pip", "install", *options, *packages], check=True)

    home = kept(TOOLS / "environments" / name, " ".join(packages), install)
    wanted = {package.split("[")[0].split("==")[0] for package in packages}
    for folder in home.glob("lib/*/site-packages/*.dist-info"):
        installed = folder.stem.replace("-", " ").replace("_", "-")
        if installed.split()[0] in wanted:
            VERSIONS.add(installed)
    return home / "bin"


def built(package: str) -> Path:
    """Builds one of the Go programs under bench/."""
    program = TOOLS / "bin" / package
    subprocess.run(["go", "build", "-o", program, f"./bench/{package}"], cwd=REPOSITORY, check=True)
    return program


RELEASE = "fdde259"


def released() -> Path:
    """Builds the last release from Git's history."""
    program = TOOLS / "bin" / f"lakepact-{RELEASE}"
    if not program.exists():
        archive = subprocess.run(["git", "archive", RELEASE], cwd=REPOSITORY, check=True, capture_output=True)
        with tempfile.TemporaryDirectory() as source:
            subprocess.run(["tar", "-x"], cwd=source, input=archive.stdout, check=True)
            subprocess.run(["go", "build", "-o", program, "./cmd/lakepact"], cwd=source, check=True)
    return program
