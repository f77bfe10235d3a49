"""Turns an exception into a report that shows only the user's own code."""

import os
import traceback
from typing import Any

from lakepact._errors import ResultError
from lakepact_worker import project


def describe(error: BaseException, root: str) -> dict[str, Any]:
    """The outcome for an exception."""
    if isinstance(error, ResultError):
        return {"status": "error", "message": str(error)}
    report = traceback.TracebackException.from_exception(error)
    _keep_own_frames(report, root)
    text = str(error).strip().partition("\n")[0]
    return {
        "status": "false" if isinstance(error, AssertionError) else "error",
        "message": type(error).__name__ + (f": {text}" if text else ""),
        "traceback": "".join(report.format()).rstrip(),
        "missing_module": error.name if isinstance(error, ModuleNotFoundError) else None,
    }


def _keep_own_frames(first: traceback.TracebackException, root: str) -> None:
    pending = [first]
    while pending:
        report = pending.pop()
        report.stack[:] = [frame for frame in report.stack if project.owns(root, frame.filename)]
        for frame in report.stack:
            frame.filename = os.path.relpath(frame.filename, root)
        linked = (report.__cause__, report.__context__, *(getattr(report, "exceptions", None) or ()))
        pending.extend(each for each in linked if each is not None)
