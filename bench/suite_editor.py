"""The p95 of an edit's diagnostics and of completion, over LSP, at 10,000 models and at 100."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import synthetic
from clock import processor_seconds
from commands import CACHE
from measure import LAKEPACT, WORK, Sample, row, sized

# Enough that the collector runs several times among them.
KEYSTROKES = sized(1000, 20)
# How many models share a schema, and how many make a chain.
AFFECTED = 100


class Editor:
    def __init__(self, root: Path) -> None:
        environment = {**os.environ, "LAKEPACT_CACHE_DIR": str(CACHE)}
        self.server = subprocess.Popen(
            [LAKEPACT, "lsp"], cwd=root, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.count = 0
        self.call("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
        self.send("initialized", {})

    def send(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        assert self.server.stdin
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def wait(self, wanted: Callable[[dict[str, Any]], bool]) -> str:
        assert self.server.stdout
        while True:
            length = int(self.server.stdout.readline().split()[1])
            self.server.stdout.readline()
            text = self.server.stdout.read(length).decode()
            if wanted(json.loads(text)):
                return text

    def call(self, method: str, params: object) -> str:
        self.count += 1
        self.send(method, params, id=self.count)
        return self.wait(lambda reply: reply.get("id") == self.count)

    def open(self, file: Path) -> str:
        text = file.read_text()
        self.send(
            "textDocument/didOpen", {"textDocument": {"uri": file.as_uri(), "version": 0, "text": text}}
        )
        self.complete(file, text, "")
        return text

    def edit(self, file: Path, text: str) -> None:
        self.count += 1
        document = {"uri": file.as_uri(), "version": self.count}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def change(self, file: Path, text: str) -> str:
        self.edit(file, text)
        return self.wait(lambda note: note.get("params", {}).get("version") == self.count)

    def close(self) -> None:
        self.call("shutdown", None)
        self.send("exit", None)
        self.server.wait()

    def complete(self, file: Path, text: str, after: str) -> str:
        before = text[: text.index(after) + len(after)]
        position = {"line": before.count("\n"), "character": len(before.rpartition("\n")[2])}
        return self.call(
            "textDocument/completion", {"textDocument": {"uri": file.as_uri()}, "position": position}
        )


def p95(editor: Editor, action: Callable[[], tuple[str, str]]) -> Sample:
    """An action gives the server's answer, and what that must hold. Processor time is the server's mean."""
    seconds, before = [], processor_seconds(editor.server.pid)
    for _ in range(KEYSTROKES):
        start = time.perf_counter()
        answer, proof = action()
        seconds.append(time.perf_counter() - start)
        if proof not in answer:
            raise SystemExit(f"the server did not say {proof!r}:\n{answer[:2000]}")
    return Sample(
        statistics.quantiles(seconds, n=20)[-1], (processor_seconds(editor.server.pid) - before) / KEYSTROKES
    )


def keystroke(editor: Editor, file: Path, template: str) -> tuple[str, str]:
    name = f"slip{time.time_ns()}"
    return editor.change(file, template.replace("{}", name)), name


def far_keystroke(editor: Editor, file: Path, template: str, files: int) -> tuple[str, str]:
    """Waits until so many files have a diagnostic that names what was typed."""
    name = f"slip{time.time_ns()}"
    editor.edit(file, template.replace("{}", name))

    def names_it(note: dict[str, Any]) -> bool:
        return any(name in found["message"] for found in note.get("params", {}).get("diagnostics", ()))

    return [editor.wait(names_it) for _ in range(files)][-1], name


def typing_in(size: int) -> dict[str, Sample]:
    steps = synthetic.pipeline(size)
    files = (
        synthetic.for_lakepact(steps, 5) | synthetic.sharing_a_schema(AFFECTED) | synthetic.chain(AFFECTED)
    )
    root = synthetic.write(WORK / "editor" / str(size), files)
    plain = next(s for s in steps[size // 2 :] if s.shape == synthetic.SHAPES[0] and s.number % 5 != 1)
    query, function = root / f"{plain.stem}.sql", root / f"{steps[size // 2].stem}.py"
    editor = Editor(root)
    sql, python = editor.open(query), editor.open(function)
    took = {
        "Completing a column": p95(editor, lambda: (editor.complete(query, sql, "WHERE u"), "units")),
        "Completing a table": p95(editor, lambda: (editor.complete(query, sql, "FROM s"), "step")),
    }
    draft = "SELECT units, u"
    editor.change(query, draft)
    took["Completing before FROM"] = p95(editor, lambda: (editor.complete(query, draft, draft), "units"))
    for work, file, text, old, typed in (
        ("a column in SQL", query, sql, "WHERE units", "WHERE {}"),
        ("a table in SQL", query, sql, f"FROM {plain.left}", "FROM {}"),
        ("a column in Python", function, python, '"units")', '"{}")'),
    ):
        took[f"Edit to diagnostics: {work}"] = p95(
            editor, partial(keystroke, editor, file, text.replace(old, typed))
        )
        editor.change(file, text)
    for work, file, old, reached in (
        (f"a schema that {AFFECTED} models share", root / "schemas.py", "memo", AFFECTED),
        (f"the top of a chain of {AFFECTED} models", root / "chain" / "link0.sql", "spare", 1),
    ):
        text = editor.open(file)
        far = partial(far_keystroke, editor, file, text.replace(old, "{}"), reached)
        took[f"Edit to diagnostics: {work}"] = p95(editor, far)
        editor.change(file, text)
    editor.close()
    return took


def main() -> None:
    small, large = typing_in(100), typing_in(sized(10_000, 200))
    for work, took in large.items():
        row(work, took, "the same at 100", small[work])
