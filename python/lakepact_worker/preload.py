"""Imports libraries ahead of a fork, and tells whether a fork then behaves as a fresh process does."""

import builtins
import contextlib
import functools
import importlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_POLARS_START = "__register_startup_deps"


class Imports:
    """What this process imports beyond what a fresh worker has when it loads the project."""

    def __init__(self) -> None:
        # The top-level modules that were looked for. A project's file of such a name would have been taken.
        self.names: set[str] = set()
        self._postponed: list[Callable[[], object]] = []
        self._printed, output = os.pipe()
        os.set_blocking(output, False)  # Nothing reads it, so it may fill.
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        from lakepact_worker import batches, cluster, inputs, outputs  # noqa: F401

        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, _path: Sequence[str] | None, _target: object = None) -> None:
        """Notes a name, and leaves the finding to Python."""
        self.names.add(name.partition(".")[0])

    def stop_recording(self) -> None:
        """Stops noting what is imported and printed."""
        sys.meta_path.remove(self)
        os.close(self._printed)

    def load(self, libraries: Sequence[str]) -> bool:
        """Imports libraries. False means that they printed, or left a thread or an open file."""
        import select  # Only here, so that its name is noted.

        with self._postponing_polars():
            for library in libraries:
                importlib.import_module(library)
        printed, _, _ = select.select([self._printed], [], [], 0)
        return not printed and _own_descriptors() <= 2 and _threads_allow_fork()

    def resume(self) -> None:
        """Does in a worker what the imports do once for each process."""
        for start in self._postponed:
            start()
        if "numpy.random" in sys.modules:  # Python's own generator is seeded by each fork.
            sys.modules["numpy.random"].seed()
        if self._postponed:
            _wait_for_threads()

    @contextlib.contextmanager
    def _postponing_polars(self) -> Iterator[None]:
        """Holds back the call by which Polars starts a thread, since a fork would lack that thread.

        The call is private. A Polars that starts the thread otherwise fails ``load``, and is not forked.
        """
        plain = builtins.__import__

        def postponing(name: str, *arguments: Any, **options: Any) -> Any:
            module = plain(name, *arguments, **options)
            if name != "polars._plr" or arguments[2:3] != ((_POLARS_START,),):
                return module
            start = getattr(module, _POLARS_START)

            def postpone(*given: Any) -> None:
                self._postponed.append(functools.partial(start, *given))

            return SimpleNamespace(**{_POLARS_START: postpone})

        builtins.__import__ = postponing
        try:
            yield
        finally:
            builtins.__import__ = plain


def _own_descriptors() -> int:
    """How many descriptors this process opened, with the socket for steps and the pipe for prints."""
    count = 0
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):  # The listing's own is closed by now.
            count += not os.get_inheritable(int(name))
    return count


def _threads_allow_fork() -> bool:
    """Whether a fork leaves no thread but jemalloc's, which prepares for forks. OpenBLAS ends its own."""
    child = os.fork()
    if child == 0:
        os._exit(0)
    os.waitpid(child, 0)
    for _ in range(20):  # A thread takes a moment to name itself, or to go.
        with contextlib.suppress(OSError):
            names = [(task / "comm").read_text() for task in Path("/proc/self/task").iterdir()]
            if len(names) - names.count("jemalloc_bg_thd\n") == 1:
                return True
        time.sleep(0.01)
    return False


def _wait_for_threads() -> None:
    """Waits up to a second, until no other thread is at work.

    Polars' thread reads the environment as it starts, and may crash if a variable is set meanwhile.
    In a fresh process, the rest of the import gives it that time.
    """
    deadline = time.monotonic() + 1
    while time.monotonic() < deadline:
        others = set(os.listdir("/proc/self/task")) - {str(os.getpid())}
        if not any(map(_is_at_work, others)):
            return
        time.sleep(0.0002)


def _is_at_work(task: str) -> bool:
    try:
        status = Path("/proc/self/task", task, "status").read_bytes()
    except OSError:  # It has ended.
        return False
    return b"State:\tR" in status or b"State:\tD" in status
