"""Running a project."""

import json
import os
import time
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any, TypeAlias

from lakepact._client.arguments import (
    Path,
    Switch,
    is_off,
    listed,
    namespace_name,
    optional_ref,
    refuse,
    refuse_args,
)
from lakepact._client.decode import decode
from lakepact._client.lake_results import Namespace, Ref
from lakepact._client.projects import Projects
from lakepact._client.review_results import Diagnostic
from lakepact._client.run_results import RunState

Parameter: TypeAlias = str | int | float | bool | date | datetime | None


class Runs(Projects):
    def run(
        self,
        project_dir: Path | None = None,
        *,
        ref: str | Ref | None = None,
        namespace: str | Namespace | None = None,
        parameters: Mapping[str, Parameter] | None = None,
        cache: Switch = None,
        transaction: Switch = None,
        dry_run: bool | None = None,
        strict: Switch = None,
        preview: str | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
        detach: bool = False,
        select: str | list[str] | None = None,
        each: Mapping[str, str | Iterable[Parameter]] | None = None,
        full_refresh: bool = False,
        allow_breaking: bool = False,
        resume: str | None = None,
        python: Path | None = None,
    ) -> RunState:
        """Checks and runs a project, and publishes all of its tables or none. A failed run raises nothing.

        A parameter that is None keeps its default. The call returns when the run has ended, even with detach.
        each maps one parameter to its values, or to a text such as "2026-01-01..2026-01-31".
        """
        refuse_args(args)
        refuse("a run publishes all of its tables or none", transaction=is_off("transaction", transaction))
        refuse('give an expectation severity="warn" to let it fail', strict=is_off("strict", strict))
        refuse("run on a branch, and query that", preview=preview not in (None, "off"))
        if select == []:
            raise ValueError("select names one or more models, or is None for all")
        folder, catalog = self._project(project_dir)
        values = {name: _text(value) for name, value in (parameters or {}).items() if value is not None}
        began = time.time_ns()
        ended = self._call(
            "run",
            folder,
            catalog=catalog,
            ref=optional_ref(ref),
            namespace=self._chosen_namespace if namespace is None else namespace_name(namespace),
            params="-",
            stdin=json.dumps(values),
            no_cache=is_off("cache", cache),
            dry_run=bool(dry_run),
            select=None if select is None else listed(select),
            each=None if each is None else _each(each),
            full_refresh=full_refresh,
            allow_breaking=allow_breaking,
            resume=resume,
            python=_program(python),
            seconds=client_timeout,
        )
        return decode(
            RunState,
            ended,
            success=ended["status"] in ("published", "dry-run"),
            error=_error(ended),
            job_id=ended["run"] or None,
            commit=ended["commit"] or None,
            branch=ended["branch"] or None,
            started_at_ns=began,
            ended_at_ns=time.time_ns(),
        )


def _program(path: Path | None) -> str | None:
    """A bare name is left for PATH."""
    name = None if path is None else os.fspath(path)
    return os.path.abspath(name) if name and os.sep in name else name


def _text(value: Parameter) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple | set | dict | bytes):
        raise TypeError(f"a parameter is one text, number, boolean, date or time, not {type(value).__name__}")
    return value.isoformat() if isinstance(value, date) else str(value)


def _each(each: Mapping[str, str | Iterable[Parameter]]) -> str:
    if not isinstance(each, Mapping) or len(each) != 1:
        raise ValueError('each has one parameter and its values, as in {"month": [1, 2, 3]}')
    [(name, given)] = each.items()
    if isinstance(given, str):
        return f"{name}={given}"
    texts = ["" if value is None else _text(value) for value in given]
    if any(not text or "," in text or ".." in text or text != text.strip() for text in texts):
        raise ValueError(f'a value of {name} is empty, holds "," or "..", or has a space at an end')
    return f"{name}={','.join(texts)}"


def _error(ended: Mapping[str, Any]) -> str | None:
    """The run's error, with those of the findings and the steps that caused it."""
    findings = [
        decode(Diagnostic, each) for each in ended.get("diagnostics", ()) if each["severity"] == "error"
    ]
    steps = [*ended.get("files", ()), *ended["steps"]]
    failures = [f"{step['model']}: {step['error']}" for step in steps if "error" in step]
    return "\n".join([ended["error"], *map(str, findings), *failures]) if "error" in ended else None
