"""Calls one model or expectation on behalf of the ``lakepact`` executable.

The executable has read the contracts already, and names here only what to call and
with what. It talks through inherited pipes, which leaves standard output to the model:

====  =========================================================
3     the request, as JSON
4     the outcome, as JSON; written last, so its absence means death
5     the output, as an Arrow IPC stream
6...  one Arrow IPC stream for each input
====  =========================================================
"""

import datetime
import json
import os
from collections.abc import Callable
from typing import Any

from lakepact_worker import failures, loaded, project

_REQUEST, _OUTCOME, _OUTPUT, _FIRST_INPUT = 3, 4, 5, 6

_PARSERS: dict[str, Callable[[str], object]] = {
    "secret": str,
    "str": str,
    "int": int,
    "float": float,
    "bool": lambda text: text == "true",
    "date": datetime.date.fromisoformat,
    "timestamp": datetime.datetime.fromisoformat,
}


def main() -> None:
    """Serves one request."""
    _mark_environment()
    _answer()


def main_warm() -> None:
    """Serves each request in a fork of this process."""
    _mark_environment()
    from lakepact_worker import preload

    imports = preload.Imports()
    from lakepact_worker import teardown, warm  # Only here, so that what they import is recorded.

    warm.serve(imports)
    teardown.end_after(_answer)


def _mark_environment() -> None:
    """Makes the client refuse to work here. It must come before any library starts a thread."""
    os.environ["LAKEPACT_IN_MODEL"] = "1"


def _answer() -> None:
    with open(_REQUEST, "rb") as pipe:
        request = json.load(pipe)
    for descriptor in range(_OUTCOME, _FIRST_INPUT + len(request.get("inputs", ()))):
        os.set_inheritable(descriptor, False)
    worker = os.getpid()
    try:
        outcome = _serve(request)
    except BaseException as error:
        if os.getpid() != worker:  # A child that the model forked must not answer for it.
            raise
        outcome = failures.describe(error, request["root"])
    with open(_OUTCOME, "w", encoding="ascii") as answer:
        json.dump(outcome, answer)
    os.close(_OUTPUT)


def _serve(request: dict[str, Any]) -> dict[str, Any]:
    # Before the project joins the path, where its files could shadow what PyArrow imports.
    from lakepact_worker import batches, cluster, inputs, outputs

    spark: dict[str, Any] = request.get("spark") or {}
    session = cluster.join(spark["connection"]) if spark else None
    recorder = loaded.Recorder(request["root"])
    recorder.start()
    project.substitute(request.get("unsaved", {}))
    module = project.load(request["root"], request["file"], request["path"])
    function = getattr(module, request["function"])
    arguments = {each["name"]: _PARSERS[each["type"]](each["text"]) for each in request.get("values", ())}
    for descriptor, each in enumerate(request.get("inputs", ()), start=_FIRST_INPUT):
        arguments[each["name"]] = inputs.receive(descriptor, each["frame"])
    if session:
        arguments |= {name: session.table(view) for name, view in spark["inputs"].items()}
    result = project.call(function, arguments)
    del arguments
    if request["expectation"]:
        return {"status": "ok" if outputs.verdict(result) else "false"}
    if session:
        cluster.send(session, result, request["shape"], batches.declared_in(request), spark["output"])
    else:
        outputs.send(result, request["shape"], batches.declared_in(request), _OUTPUT)
    return {"status": "ok", "loaded": recorder.finish()}
