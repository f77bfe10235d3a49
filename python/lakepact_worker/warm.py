"""Imports libraries once, and forks a worker for each step. It is used on Linux only.

The first process holds what every worker imports. It forks one more for each list of libraries that
a model's file begins with, and that one forks the workers. Neither runs the project's code, or reads
a request or a row, so no worker inherits anything from another.

Descriptor 3 is a socket of packets. Each is a ``Step`` as JSON, and carries these descriptors:

====  ==================================================================================
0     a socket, on which the worker says ``started`` and its parent then gives its wait
      status; closing it kills the worker
1     the log
2...  the worker's pipes
====  ==================================================================================

A step is refused by closing them all, and the executable then starts a fresh process for it.
"""

import contextlib
import fcntl
import gc
import json
import os
import selectors
import signal
import socket
from collections.abc import Iterator
from typing import NamedTuple

from lakepact_worker import leading, preload

_CHANNEL = 3
_LONGEST_PACKET, _MOST_DESCRIPTORS = 1 << 16, 253


class Step(NamedTuple):
    """The part of a call that holds no values. ``file`` is "" if its text is not the one on disk."""

    root: str
    file: str
    path: list[str]
    group: int


def serve(imports: preload.Imports) -> None:
    """Returns only in a worker, whose descriptors are then those of a fresh one."""
    channel = socket.socket(fileno=_CHANNEL)
    channel.set_inheritable(False)
    if not imports.load(()):
        os._exit(0)
    channel, libraries = _route(channel)
    if libraries and not imports.load(libraries):
        os._exit(0)
    imports.stop_recording()
    gc.freeze()  # A collection in a worker would copy every page that holds an object.
    step, descriptors = _fork_workers(channel, imports)
    os.setpgid(0, step.group)
    os.write(descriptors[0], b"started")
    os.close(descriptors[0])
    _place([descriptors[1], descriptors[1], *descriptors[2:]])
    imports.resume()  # Last, since a library's thread opens files, whose numbers must stay its own.


def _receive(channel: socket.socket) -> tuple[bytes, list[int]]:
    packet, descriptors, _, _ = socket.recv_fds(channel, _LONGEST_PACKET, _MOST_DESCRIPTORS)
    return packet, descriptors


def _route(channel: socket.socket) -> tuple[socket.socket, tuple[str, ...]]:
    """Passes each step on to the process for its libraries. Returns in each such process as it begins."""
    routes: dict[tuple[str, ...], socket.socket] = {}
    children = []
    while True:
        packet, descriptors = _receive(channel)
        if not packet:
            break
        step = Step(**json.loads(packet))
        libraries = leading.libraries(step.root, step.file, step.path)
        if libraries not in routes:
            routes[libraries], far = socket.socketpair(type=socket.SOCK_SEQPACKET)
            child = os.fork()
            if child == 0:
                for each in (channel, *routes.values()):
                    each.close()
                _close(descriptors)
                return far, libraries
            children.append(child)
            far.close()
        with contextlib.suppress(OSError):  # That process has ended, so the step is refused.
            socket.send_fds(routes[libraries], [packet], descriptors)
        _close(descriptors)
    for child in children:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    os._exit(0)


def _fork_workers(channel: socket.socket, imports: preload.Imports) -> tuple[Step, list[int]]:
    """Forks for each step, and reports how each worker ends. Returns in each worker."""
    watchers: dict[int, int] = {}
    with channel, _child_exits() as exits, selectors.PollSelector() as selector:
        selector.register(channel, selectors.EVENT_READ)
        selector.register(exits, selectors.EVENT_READ)
        while True:
            ready, _ = selector.select()[0]
            if ready.data:  # The executable wants this worker gone.
                selector.unregister(ready.fd)
                os.kill(ready.data, signal.SIGKILL)
            elif ready.fd == exits:
                os.read(exits, 4096)
                _report_exits(watchers, selector)
            else:
                packet, descriptors = _receive(channel)
                if not packet:
                    os._exit(0)
                step = Step(**json.loads(packet))
                if imports.names & leading.modules_in(step.path):
                    _close(descriptors)
                    continue
                worker = os.fork()
                if worker == 0:
                    _close(list(watchers.values()))
                    return step, descriptors
                watchers[worker] = descriptors[0]
                selector.register(descriptors[0], selectors.EVENT_READ, worker)
                _close(descriptors[1:])


def _report_exits(watchers: dict[int, int], selector: selectors.BaseSelector) -> None:
    for worker in list(watchers):
        ended, status = os.waitpid(worker, os.WNOHANG)
        if ended:
            watcher = watchers.pop(worker)
            if watcher in selector.get_map():
                selector.unregister(watcher)
            with contextlib.suppress(OSError):  # The executable has stopped waiting.
                os.write(watcher, str(status).encode())
            os.close(watcher)


@contextlib.contextmanager
def _child_exits() -> Iterator[int]:
    """A pipe that becomes readable when a child ends."""
    readable, writable = os.pipe()
    os.set_blocking(writable, False)
    handler = signal.signal(signal.SIGCHLD, lambda *_: None)
    wakeup = signal.set_wakeup_fd(writable)
    yield readable
    signal.set_wakeup_fd(wakeup)
    signal.signal(signal.SIGCHLD, handler)
    _close([readable, writable])


def _place(descriptors: list[int]) -> None:
    """Renumbers descriptors from 1."""
    above = [fcntl.fcntl(each, fcntl.F_DUPFD, len(descriptors) + 1) for each in descriptors]
    _close(list(set(descriptors)))
    for number, each in enumerate(above, start=1):
        os.dup2(each, number)
    _close(above)


def _close(descriptors: list[int]) -> None:
    for each in descriptors:
        os.close(each)
