"""Wall and processor time inside a Python process, for a script that leaves its set-up out."""

import contextlib
import ctypes
import resource
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

LIBC = ctypes.CDLL(None)


def processor_seconds(pid: int) -> float:
    """The user and system time of a living process, without its children's."""
    clock = ctypes.c_int()
    if LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise ProcessLookupError(pid)
    return time.clock_gettime(clock.value)


def children_seconds() -> float:
    """Counts the children that have ended and those that live on, as the validator of lp.validate does."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    living: list[str] = []
    for thread in Path("/proc/self/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # The thread has just ended.
            living += (thread / "children").read_text().split()
    return ended.ru_utime + ended.ru_stime + sum(processor_seconds(int(pid)) for pid in living)


class Took(NamedTuple):
    seconds: float
    processor: float

    def __str__(self) -> str:
        """The line that measure.self_timed reads."""
        return f"seconds {self.seconds} {self.processor}"


def clocked(call: Callable[[], object]) -> Took:
    children = children_seconds()
    start, own = time.perf_counter(), time.process_time()
    call()
    seconds, own = time.perf_counter() - start, time.process_time() - own
    return Took(seconds, own + children_seconds() - children)


def median(taken: Iterable[Took]) -> Took:
    return Took(*map(statistics.median, zip(*taken, strict=True)))
