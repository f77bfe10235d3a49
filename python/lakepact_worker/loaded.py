"""Records the user's files that a call loads, since a change to one may change its rows."""

import hashlib
import os
import sys
import threading
from collections.abc import Sequence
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

    def finish(self) -> dict[str, str]:
        """Maps each path from the project's folder to its SHA-256, or to "" if there is no such file."""
        for module in list(sys.modules.values()):
            file = _file_of(module)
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
        if project.owns(self._root, path) and "__pycache__" not in path:
            self._note(path)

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


def _file_of(module: object) -> object:
    if not issubclass(type(module), ModuleType):
        return None
    # Asking a lazy module for an attribute would import it.
    return object.__getattribute__(module, "__dict__").get("__file__")


def _importer(frame: FrameType | None) -> str:
    """The file whose import led to this frame."""
    while frame and str(frame.f_globals.get("__name__")).startswith(("importlib", "_frozen_importlib")):
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""
