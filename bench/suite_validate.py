"""Validating TPC-H lineitem in memory beside other libraries, and a unique key at ten times the size."""

import subprocess
from functools import partial

from measure import (
    REPOSITORY,
    RUNS,
    WORK,
    Command,
    Sample,
    built,
    environment,
    kept,
    medians,
    row,
    self_timed,
    sized,
    timed,
)
from tpch import ROWS, SCALE

HOME = WORK / "validate"
PEERS = {"pandera": "Pandera on Polars", "dataframely": "dataframely", "patito": "Patito"}
# The planted errors are a value outside an enum, one outside a range, a null and a repeated key.
FORMS = {
    "plain": ("types, nulls, two enums, two ranges", 3),
    "keyed": ("the same with its two-column key, which ascends", 4),
    "shuffled": ("the same with its key, and the rows shuffled", 4),
}


def proved(command: Command, proof: str) -> Sample:
    return self_timed(timed(command, proof=proof))


def main() -> None:
    driver = built("validate")
    kept(HOME, SCALE, lambda folder: subprocess.run([driver, "generate", folder, SCALE], check=True))
    python = environment("validate", "polars", "pandera[polars]", "dataframely", "patito") / "python"
    for form, (work, errors) in FORMS.items():
        commands: dict[str, Command] = {"ours": [driver, form, HOME]}
        commands |= {
            name: [python, REPOSITORY / "bench" / "peer_validate.py", peer, form, HOME]
            for peer, name in PEERS.items()
        }
        proof = f"{ROWS} rows pass, {errors} planted errors found"
        # Each process gives the median of five validations, and its memory includes the table.
        took = medians(
            {name: partial(proved, command, proof) for name, command in commands.items()}, min(RUNS, 3)
        )
        for name in PEERS.values():
            row(f"Validating `lineitem`: {work}", took["ours"], name, took[name])
    took = medians(
        {
            size: partial(proved, [driver, "unique", str(millions)], f"row {millions}000000: 0")
            for size, millions in {"small": sized(6, 1), "large": sized(60, 2)}.items()
        }
    )
    row("A unique key on 60M rows, in 256 MiB", took["large"], "the same on 6M", took["small"])
