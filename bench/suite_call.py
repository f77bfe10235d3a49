"""One call of lakepact.validate beside its fastest peer, in Polars and pandas, at two sizes."""

import json

from measure import LAKEPACT, REPOSITORY, Sample, environment, row, sized, timed

FORMS = {
    "plain": "types, nulls, an enum, two ranges",
    "keyed": "the same with a key in no order",
    "checked": "the same with a row check",
    "cast": "the same with a cast",
}
PACKAGES = ["polars", "pandas", "pyarrow", "pandera[polars,pandas]", "dataframely", "patito"]
PROOF = "planted errors found"


def main() -> None:
    python = environment("call", *PACKAGES) / "python"
    env = {"PYTHONPATH": str(REPOSITORY / "python"), "LAKEPACT_EXECUTABLE": str(LAKEPACT)}
    for library in ("Polars", "pandas"):
        for rows in (sized(1000, 10), sized(6_000_000, 100_000)):
            script = REPOSITORY / "bench" / "peer_call.py"
            output = timed([python, script, library.lower(), str(rows)], proof=PROOF, env=env).output
            for form, took in json.loads(output.split(PROOF)[1].splitlines()[0]).items():
                work = f"`lp.validate`, {rows:,} rows in {library}: {FORMS[form]}"
                ours, fastest = took.pop("ours"), min(took, key=took.get)
                row(work, Sample(*ours), fastest, Sample(*took[fastest]))
