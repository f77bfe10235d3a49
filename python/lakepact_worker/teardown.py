"""Ends a forked worker without taking Python apart, where nobody could tell the difference.

That would copy each page that the libraries' objects are on, and take longer than a small model does.
"""

import atexit
import contextlib
import gc
import os
import sys
import threading
import time
from collections.abc import Callable

from lakepact_worker import loaded

_MOST_SECONDS = 1
"""A worker that has used more gains little, and a library may have spilled its rows to files."""


def end_after(work: Callable[[], None]) -> None:
    """Does the work and ends the process. It returns if something is left for Python's own exit to finish.

    The objects from before the fork must be frozen.
    """
    modules, files = set(sys.modules), _open_files()
    try:
        work()
        if threading.active_count() == 1 and time.process_time() < _MOST_SECONDS:
            _end_unless_more_than(modules, files)
    finally:
        gc.unfreeze()  # A frozen cycle would keep whatever it refers to from being finalized.


def _end_unless_more_than(modules: set[str], files: set[tuple[str, str]]) -> None:
    atexit._run_exitfuncs()  # It also forgets them, so none runs twice.
    gc.collect()
    if _has_finalizers() or _open_files() - files or any(map(_is_compiled, sys.modules.keys() - modules)):
        return
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(Exception):  # The model may have closed it, or put anything there.
            stream.flush()  # type: ignore[union-attr]
    os._exit(0)


def _has_finalizers() -> bool:
    return any(hasattr(kind, "__del__") for kind in map(type, gc.get_objects()))


def _open_files() -> set[tuple[str, str]]:
    """Each descriptor and what it leads to, but for those by which a library's threads wake each other."""
    found = set()
    for number in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):  # The listing's own is closed by now.
            target = os.readlink(f"/proc/self/fd/{number}")
            if target not in ("anon_inode:[eventpoll]", "anon_inode:[eventfd]"):
                found.add((number, target))
    return found


def _is_compiled(module: str) -> bool:
    """Such a module may have work of its own at exit."""
    return str(loaded.file_of(sys.modules.get(module))).endswith(".so")
