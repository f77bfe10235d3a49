"""Records the user's files that a call loads, since a change to one may change its rows."""

import functools
import hashlib
import os
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from lakepact_worker import project


class Recorder:
    """Sees the project's files that are opened for reading, and the imports that find nothing."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._digests: dict[str, str] = {}
        self._thread = threading.local()

    def start(self) -> None:
        """Begins to record. Python cannot remove an audit hook, so this lasts until the process ends."""
        sys.addaudithook(self._audit)
        sys.meta_path.append(self)
        # Python has no audit event for a test of whether a file exists.
        for owner, name in ((os.path, "exists"), (os.path, "isfile"), (Path, "exists"), (Path, "is_file")):
            setattr(owner, name, self._noting(getattr(owner, name)))

    def _noting(self, test: Callable[..., bool]) -> Callable[..., bool]:
        """Wraps a test of a path, so that it notes the paths that the project's own code asks about."""

        @functools.wraps(test)
        def noted(path: Any, *arguments: Any, **options: Any) -> bool:
            if isinstance(path, (str, bytes, os.PathLike)) and project.owns(
                self._root, sys._getframe(1).f_code.co_filename
            ):
                self._note(os.path.abspath(os.fsdecode(path)))
            return test(path, *arguments, **options)

        return noted

    def finish(self) -> dict[str, str]:
        """Maps each path from the project's folder to its SHA-256, or to "" if there is no such file."""
        for module in list(sys.modules.values()):
            file = file_of(module)
            if isinstance(file, str) and os.path.isabs(file) and not project.is_installed(file):
                self._note(file)
        return {os.path.relpath(path, self._root): digest for path, digest in self._digests.copy().items()}

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> None:
        """Notes where a missing module could appear. Python asks here only if all other finders fail."""
        if not project.owns(self._root, _importer(sys._getframe(1))):
            return
        for folder in path or sys.path:
            module = os.path.abspath(os.path.join(folder, name.rpartition(".")[2]))
            if project.owns(self._root, module):
                self._note(module + ".py")
                self._note(os.path.join(module, "__init__.py"))

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or getattr(self._thread, "reading", False):
            return
        file, _, flags = arguments
        if isinstance(file, int) or flags & (os.O_WRONLY | os.O_TRUNC):
            return
        path = os.path.abspath(os.fsdecode(file))
        if project.is_installed(path) or "__pycache__" in path:
            return
        # Libraries read the system's files, whose changes say nothing of a model's rows.
        if project.owns(self._root, path) or self._is_opened_by_project(sys._getframe(1)):
            self._note(path)

    def _is_opened_by_project(self, frame: FrameType | None) -> bool:
        """Whether the project's code opens a file, directly or through the standard library."""
        while frame and project.is_standard_library(frame.f_code.co_filename):
            frame = frame.f_back
        return frame is not None and project.owns(self._root, frame.f_code.co_filename)

    def _note(self, path: str) -> None:
        if path in self._digests:
            return
        self._thread.reading = True
        try:
            self._digests[path] = _digest(path)
        finally:
            self._thread.reading = False


def _digest(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    digest = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError:
        return ""
    return digest.hexdigest()


def file_of(module: object) -> object:
    """The ``__file__`` of an entry of ``sys.modules``, which can be anything."""
    if not issubclass(type(module), ModuleType):
        return None
    # Asking a lazy module for an attribute would import it.
    return object.__getattribute__(module, "__dict__").get("__file__")


def _importer(frame: FrameType | None) -> str:
    """The file whose import led to this frame."""
    while frame and str(frame.f_globals.get("__name__")).startswith(("importlib", "_frozen_importlib")):
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""
