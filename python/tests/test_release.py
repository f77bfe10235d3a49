import importlib
import inspect
import os
from pathlib import Path

PINNED = Path(__file__).parents[2] / "testdata" / "release" / "python-names.txt"
MODULES = ["lakepact", "lakepact.standard_expectations", "bauplan", "bauplan.standard_expectations"]


def arguments(name, value):
    """Each way to pass an argument, and which arguments may be left out."""
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return
    for position, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name} takes {'*' if parameter.kind is parameter.VAR_POSITIONAL else '**'}"
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} at {position}"
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{name} takes {parameter.name}="
        if parameter.default is not parameter.empty:
            yield f"{name} does without {parameter.name}"


def surface():
    for module in map(importlib.import_module, MODULES):
        for name, value in inspect.getmembers(module):
            is_ours = str(getattr(value, "__module__", "")).startswith(("lakepact", "bauplan"))
            if name in getattr(module, "__all__", ()) or (is_ours and not name.startswith("_")):
                yield f"{module.__name__}.{name}"
                if is_ours and module.__name__.startswith("lakepact"):
                    yield from arguments(f"{module.__name__}.{name}", value)


def test_released_names_and_arguments_stay():
    today = set(surface())
    if os.environ.get("LAKEPACT_PIN_RELEASE"):
        PINNED.write_text("".join(line + "\n" for line in sorted(today)))
    assert set(PINNED.read_text().splitlines()) - today == set()


def test_a_star_import_brings_in_only_released_names():
    released = PINNED.read_text().splitlines()
    for module in ("lakepact", "lakepact.standard_expectations"):
        starred = importlib.import_module(module).__all__
        assert [name for name in starred if f"{module}.{name}" not in released] == []
