"""TPC-H at scale 1, as Parquet files and in a lake, and a run on that lake."""

import os
import shutil
import subprocess
from pathlib import Path

from commands import cold
from measure import TINY, WORK, Sample, built, kept, lakepact, sized, this_build
from synthetic import write

HOME = WORK / "run"
SCALE, ROWS = "0.1" if TINY else "1", sized(6_001_215, 600_572)


def data() -> Path:
    return kept(
        HOME / "data", SCALE, lambda folder: subprocess.run([built("tpc"), "h", folder, SCALE], check=True)
    )


def lake() -> Path:
    def load(folder: Path) -> None:
        for file in data().glob("*.parquet"):
            lakepact(folder, "import", "--catalog", folder, file.stem, file, proof="Imported")

    return kept(HOME / "lake", f"{SCALE} {this_build()}", load)


def link_data(source: str, target: str) -> object:
    return (os.link if source.endswith(".parquet") else shutil.copy)(source, target)


def run(files: dict[str, str], *options: str | Path, proof: str) -> Sample:
    """A first run of a project, on a copy of the lake. The time includes its check and its commit."""
    project = write(HOME / "project", files)
    shutil.copytree(lake(), project / ".lakepact", copy_function=link_data)
    sample = cold(project, "run", *options, proof=proof)
    if " published " not in sample.output:
        raise SystemExit(f"the run did not publish:\n{sample.output}")
    return sample
