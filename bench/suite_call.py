"""One call of lakepact.validate beside Pandera, in Polars and pandas, on a small frame and a large one."""

import json

from measure import LAKEPACT, REPOSITORY, Sample, environment, row, timed

FORMS = {
    "plain": "types, nulls, an enum, two ranges",
    "keyed": "the same with a key in no order",
    "checked": "the same with a row check",
    "cast": "the same with a cast",
}
PROOF = "planted errors found"


def main() -> None:
    python = environment("call", "polars", "pandas", "pyarrow", "pandera[polars,pandas]") / "python"
    env = {"PYTHONPATH": str(REPOSITORY / "python"), "LAKEPACT_EXECUTABLE": str(LAKEPACT)}
    for library in ("Polars", "pandas"):
        for rows in (1_000, 6_000_000):
            script = REPOSITORY / "bench" / "peer_call.py"
            output = timed([python, script, library.lower(), str(rows)], proof=PROOF, env=env).output
            for form, took in json.loads(output.split(PROOF)[1].splitlines()[0]).items():
                work = f"`lp.validate`, {rows:,} rows in {library}: {FORMS[form]}"
                row(work, Sample(*took["ours"]), "Pandera", Sample(*took["pandera"]))
