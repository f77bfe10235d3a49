"""Finds the libraries that a file imports before any of the project's code has run.

Only those can be imported ahead, since other code might change the settings that they read.
"""

import ast
import contextlib
import functools
import os
import sys
import warnings
from pathlib import Path

_PRELOADED = {"pandas", "polars"}
# Importing these changes nothing that the others read.
_NEUTRAL = {"bauplan", "duckdb", "lakepact", "numpy", "pyarrow", *sys.stdlib_module_names}


def libraries(root: str, file: str, path: list[str]) -> tuple[str, ...]:
    """The libraries worth importing ahead of a file, in its order."""
    source = Path(file)
    packages = [folder / "__init__.py" for folder in reversed(source.parents) if folder.is_relative_to(root)]
    try:
        names = [
            name
            for each in (*filter(Path.exists, packages), source)
            for name in _first_imports(each.read_bytes())
        ]
    except (OSError, SyntaxError, ValueError):  # The worker reports it.
        return ()
    known = (_PRELOADED | _NEUTRAL) - modules_in(path)
    found: dict[str, None] = {}
    for name in names:
        if name not in known:
            break
        if name in _PRELOADED:
            found[name] = None
    return tuple(found)


def modules_in(path: list[str]) -> set[str]:
    """The names that an import finds in these folders, rather than among the libraries."""
    names = set()
    for folder in path:
        with contextlib.suppress(OSError):
            for entry in os.listdir(folder):
                is_package = os.path.exists(os.path.join(folder, entry, "__init__.py"))
                if is_package or entry.lower().endswith((".py", ".pyc", ".so")):
                    names.add(entry.partition(".")[0])
    return names


@functools.cache
def _first_imports(text: bytes) -> list[str]:
    """The top-level modules that a text begins by importing, and then "" if it does anything else."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The worker gives them.
        statements = ast.parse(text).body
    names = []
    for statement in statements:
        match statement:
            case ast.Import(names=aliases):
                names += [alias.name.partition(".")[0] for alias in aliases]
            case ast.ImportFrom(module=str(module), level=0):
                names.append(module.partition(".")[0])
            case ast.Expr(value=ast.Constant()):
                pass
            case _:
                return [*names, ""]
    return names
