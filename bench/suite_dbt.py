"""A dbt project of 1,000 models: a cold check beside `dbt parse`, and an edit beside a native one."""

import json
from functools import partial
from pathlib import Path

import synthetic
from measure import RUNS, WORK, Sample, environment, medians, row, timed
from suite_check import cold
from suite_editor import Editor, keystroke, p95

HOME = WORK / "dbt"
SIZE = 1000


def project(steps: list[synthetic.Step]) -> dict[str, str]:
    """Each model calls a macro, so that each must be aligned with its compiled SQL."""
    files = synthetic.for_dbt(steps)
    files["macros/own.sql"] = "{% macro own(number) %}own{{ number }}{% endmacro %}\n"
    for step in steps:
        name = step.stem + ".sql"
        files[name] = files[name].replace(f"own{step.number}", f"{{{{ own({step.number}) }}}}")
    return files


def beside_parse(dbt: Path, root: Path) -> None:
    def parse(*flags: str) -> Sample:
        sample = timed([dbt, "parse", "--target-path", "parsed", *flags], cwd=root, proof="perf_info.json")
        if len(json.loads((root / "parsed" / "manifest.json").read_text())["nodes"]) != SIZE + 1:
            raise SystemExit("dbt did not parse every model")
        return sample

    took = medians(
        {
            "ours": partial(cold, root),
            "`dbt parse`": partial(parse, "--no-partial-parse"),
            "`dbt parse` again, with nothing changed": parse,
        },
        min(RUNS, 3),
    )
    for peer in list(took)[1:]:
        row("Cold check, 1,000 dbt models", took["ours"], peer, took[peer])


def typing_in(root: Path, step: synthetic.Step, table: str) -> dict[str, Sample]:
    """table is the text before the name of the table that the step reads."""
    editor, file = Editor(root), root / f"{step.stem}.sql"
    text = editor.open(file)
    took = {"Completing a column": p95(editor, lambda: (editor.complete(file, text, "WHERE u"), "units"))}
    for work, old, typed in (
        ("a column", "WHERE units", "WHERE {}"),
        ("a table", table + step.left, table + "{}"),
    ):
        took[f"Edit to diagnostics: {work}"] = p95(
            editor, partial(keystroke, editor, file, text.replace(old, typed))
        )
        editor.change(file, text)
    editor.close()
    return took


def main() -> None:
    steps, dbt = synthetic.pipeline(SIZE), environment("dbt", "dbt-core==1.11.*", "dbt-duckdb") / "dbt"
    root = synthetic.write(HOME / "dbt", project(steps))
    timed([dbt, "compile"], cwd=root, proof=f"Found {SIZE + 1} models")
    beside_parse(dbt, root)
    step = next(s for s in steps[SIZE // 2 :] if s.shape == synthetic.SHAPES[0])
    native = typing_in(synthetic.write(HOME / "native", synthetic.for_lakepact(steps)), step, "FROM ")
    for work, took in typing_in(root, step, "ref('").items():
        row(f"{work}, p95 at 1,000 dbt models", took, "the same in a native model", native[work])
