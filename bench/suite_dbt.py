"""A dbt project of 1,000 models: a cold check beside `dbt parse`, and an edit beside a native one."""

import json
from functools import partial
from pathlib import Path

import synthetic
from commands import ONE_ERROR, cold, dbt_environment
from measure import WORK, Sample, kept, medians, row, sized, timed
from suite_editor import Editor, keystroke, p95

HOME = WORK / "dbt"
SIZE = sized(1000, 20)


def project(steps: list[synthetic.Step]) -> dict[str, str]:
    """Each model calls a macro, so that each must be aligned with its compiled SQL."""
    files = synthetic.for_dbt(steps)
    files["macros/own.sql"] = "{% macro own(number) %}own{{ number }}{% endmacro %}\n"
    for step in steps:
        name = step.stem + ".sql"
        files[name] = files[name].replace(f"own{step.number}", f"{{{{ own({step.number}) }}}}")
    return files


def compiled(dbt: Path, files: dict[str, str]) -> Path:
    def compile_all(root: Path) -> None:
        synthetic.write(root, files)
        timed([dbt, "compile"], cwd=root, proof=f"Found {SIZE + 1} models")
        parse(dbt, root)

    return kept(HOME / "dbt", json.dumps(files), compile_all)


def parse(dbt: Path, root: Path) -> Sample:
    """It has a folder of its own, and so leaves the compiled project as it is."""
    sample = timed([dbt, "parse", "--target-path", "parsed"], cwd=root, proof="perf_info.json")
    if len(json.loads((root / "parsed" / "manifest.json").read_text())["nodes"]) != SIZE + 1:
        raise SystemExit("dbt did not parse every model")
    return sample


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
    steps, dbt = synthetic.pipeline(SIZE), dbt_environment() / "dbt"
    root = compiled(dbt, project(steps))
    checks = medians(
        {"ours": partial(cold, root, "check", proof=ONE_ERROR), "dbt": partial(parse, dbt, root)}
    )
    peer = "`dbt parse` with nothing changed, which checks no columns"
    row("Cold check, 1,000 dbt models", checks["ours"], peer, checks["dbt"])
    step = next(s for s in steps[SIZE // 2 :] if s.shape == synthetic.SHAPES[0])
    native = typing_in(synthetic.write(HOME / "native", synthetic.for_lakepact(steps)), step, "FROM ")
    for work, took in typing_in(root, step, "ref('").items():
        row(f"{work}, p95 at 1,000 dbt models", took, "the same in a native model", native[work])
