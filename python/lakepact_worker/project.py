"""Imports the project's files and calls their functions."""

import ast
import importlib
import importlib.machinery as machinery
import importlib.util
import inspect
import linecache
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_PACKAGE = "__project__"
_LIBRARY = Path(__file__).parent.parent
_INSTALLED = (f"{_LIBRARY}/", f"{Path(ast.__file__).parent}/")
_unsaved: dict[str, str] = {}


def owns(root: str, path: str) -> bool:
    """Whether a path is the project's own, and not in an environment kept inside it."""
    place = Path(path)
    if not place.is_relative_to(root) or place.is_relative_to(_LIBRARY):
        return False
    return "site-packages" not in place.relative_to(root).parts and not is_standard_library(path)


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python, to an installed package or to Lakepact."""
    # Texts are compared, since this is asked of every loaded module, and Path is slow.
    return "/site-packages/" in path or "/dist-packages/" in path or path.startswith(_INSTALLED)


def is_standard_library(path: str) -> bool:
    """Whether a file is Python's own."""
    place = Path(path)
    return place.is_relative_to(Path(ast.__file__).parent) and "site-packages" not in place.parts


def substitute(texts: dict[str, str]) -> None:
    """Makes imports and tracebacks take an editor's texts for the files at these paths."""
    for path, text in texts.items():
        _unsaved[path] = text.removeprefix("\ufeff")
        # An entry without a time is never compared with the disk.
        linecache.cache[path] = (len(text), None, _unsaved[path].splitlines(keepends=True), path)


class _FromSource(machinery.SourceFileLoader):
    """Keeps no bytecode. Python would trust it after an edit of equal size within one second."""

    def get_code(self, fullname: str) -> CodeType:
        source = _unsaved[self.path] if self.path in _unsaved else self.get_data(self.path)
        return compile(source, self.path, "exec", dont_inherit=True)


def load(root: str, file: str, path: list[str]) -> ModuleType:
    """Imports a file of the project, with the given folders on ``sys.path``."""

    def find_in_project(folder: str) -> machinery.FileFinder:
        if not owns(root, folder) or not Path(folder).is_dir():
            raise ImportError(folder)
        extensions = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
        return machinery.FileFinder(folder, extensions, (_FromSource, [".py", ".PY"]))

    sys.path_hooks.insert(0, find_in_project)
    sys.path[1:1] = path
    sys.argv = [file]

    source = Path(file)
    parts = source.relative_to(root).with_suffix("").parts if source.is_relative_to(root) else ()
    if _importable(root, source, parts):
        return importlib.import_module(".".join(parts))
    return _load_by_location(root, source, parts or (source.stem,))


def _importable(root: str, source: Path, parts: tuple[str, ...]) -> bool:
    """Whether the file's natural module name leads to it, and its relative imports then work."""
    if not parts or parts[0] in sys.modules or any("." in part for part in parts):
        return False
    top = importlib.util.find_spec(parts[0])
    if top is None:
        return False
    if len(parts) == 1 and top.origin != str(source):
        return False
    if len(parts) > 1 and list(top.submodule_search_locations or ())[:1] != [str(Path(root, parts[0]))]:
        return False
    text = _unsaved[str(source)].encode() if str(source) in _unsaved else source.read_bytes()
    if b"from ." not in text:
        return True
    nodes = ast.walk(ast.parse(text, source))
    return all(node.level < len(parts) for node in nodes if isinstance(node, ast.ImportFrom))


def _load_by_location(root: str, source: Path, parts: tuple[str, ...]) -> ModuleType:
    """Imports the file as part of a package that stands for the project's folder."""
    package = sys.modules[_PACKAGE] = ModuleType(_PACKAGE)
    package.__path__ = [root]
    name = ".".join((_PACKAGE, *(part.replace(".", "_") for part in parts)))
    loader = _FromSource(name, str(source))
    spec = machinery.ModuleSpec(name, loader, origin=str(source))
    spec.has_location = True
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def call(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    """Calls a function with named arguments, also where it takes them only by position."""
    leading = [
        arguments.pop(parameter.name, parameter.default)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind is parameter.POSITIONAL_ONLY
    ]
    return function(*leading, **arguments)
