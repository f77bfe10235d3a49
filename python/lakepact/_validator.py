"""Keeps validator processes running, and talks to them. internal/framecheck describes the messages."""

import atexit
import contextlib
import json
import mmap
import os
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from typing import IO, Any, TypeAlias, TypeVar, cast

import pyarrow as pa

from lakepact import _executable
from lakepact._errors import LakepactError

_PROTOCOL = 1
_SIZES = struct.Struct("<QQ")
_KEPT_BYTES = 32 << 20
"""A shared file that has grown past this is emptied after its table."""

Reply: TypeAlias = tuple[dict[str, Any], pa.Buffer]
_Result = TypeVar("_Result")


class _EndedError(LakepactError):
    """The process went away before it answered."""


def _nameless_file() -> IO[bytes]:
    if sys.platform == "linux" and hasattr(os, "memfd_create"):  # It is never written to a disk.
        return open(os.memfd_create("lakepact"), "r+b", buffering=0)
    return tempfile.TemporaryFile(buffering=0)


def _write_stream(sink: pa.NativeFile, table: pa.Table) -> int:
    with pa.ipc.new_stream(sink, table.schema, options=_PLAIN_STREAM) as writer:
        writer.write_table(table)
    return int(sink.tell())


_PLAIN_STREAM = pa.ipc.IpcWriteOptions(allow_64bit=True)


class _SharedFile:
    """Memory that both processes map."""

    def __init__(self) -> None:
        self.file = _nameless_file()
        self._memory = pa.py_buffer(b"")

    def fill(self, table: pa.Table) -> int:
        size = _write_stream(pa.MockOutputStream(), table)
        if size > self._memory.size:
            room = size + size // 4
            self.file.truncate(room)
            self._memory = pa.py_buffer(mmap.mmap(self.file.fileno(), room))
        return _write_stream(pa.FixedSizeBufferWriter(self._memory), table)

    def trim(self) -> None:
        if self._memory.size > _KEPT_BYTES:
            self._memory = pa.py_buffer(b"")
            self.file.truncate(0)

    def close(self) -> None:
        self._memory = pa.py_buffer(b"")
        self.file.close()


class Validator:
    """One process, which serves one thread at a time. It ends when its input closes."""

    def __init__(self) -> None:
        self._executable = _executable.find()
        self._shared, self._errors = (_SharedFile(), _SharedFile()), _nameless_file()
        descriptors = [shared.file.fileno() for shared in self._shared]
        files = ",".join(map(str, descriptors))
        try:
            self._process = subprocess.Popen(
                [self._executable, "frame-validator", f"--protocol={_PROTOCOL}", f"--files={files}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                bufsize=0,  # A forked child then has nothing to flush, and no lock to wait for.
                pass_fds=descriptors,
                start_new_session=True,  # Ctrl-C is for Python to handle.
            )
        except OSError as error:
            self._close_files()
            raise LakepactError(f"cannot start {self._executable}: {error.strerror}") from None
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(Any, self._process.stdout)

    def ask(self, request: dict[str, Any], body: bytes = b"") -> Reply:
        self._send(request, body)
        return self._receive()

    def validate(self, request: dict[str, Any], pieces: Iterable[tuple[pa.Table, bool]]) -> list[Reply]:
        """Sends each piece, which says whether it is the last, and gives the replies."""
        replies, sent = [], 0
        for table, last in pieces:
            if sent >= len(self._shared):
                replies.append(self._receive())
            file = sent % len(self._shared)
            self._send({**request, "file": file, "size": self._shared[file].fill(table), "last": last})
            request, sent = {"op": "piece"}, sent + 1
        replies += [self._receive() for _ in range(sent - len(replies))]
        for shared in self._shared:
            shared.trim()
        return replies

    def _send(self, request: dict[str, Any], body: bytes = b"") -> None:
        head = json.dumps(request).encode()
        rest = memoryview(_SIZES.pack(len(head), len(body)) + head + body)
        try:
            while rest:
                rest = rest[self._input.write(rest) :]
        except BrokenPipeError:
            raise self._ended() from None

    def _receive(self) -> Reply:
        head, body = _SIZES.unpack(self._read(_SIZES.size))
        return json.loads(self._read(head).to_pybytes()), self._read(body)

    def _read(self, size: int) -> pa.Buffer:
        buffer = pa.allocate_buffer(size)
        rest = memoryview(buffer)
        while rest:
            count = self._output.readinto(rest)
            if not count:
                raise self._ended()
            rest = rest[count:]
        return buffer

    def _ended(self) -> _EndedError:
        status = self._process.wait()
        how = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
        said = os.pread(self._errors.fileno(), 2000, 0).decode(errors="replace").strip()
        if "unknown command" in said:
            said = "it is older than this Python package; install both from one wheel"
        return _EndedError(f"the validator, {self._executable}, {how}" + (f": {said}" if said else ""))

    def is_running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self.release()

    def release(self) -> None:
        """Closes this process's side, and leaves the validator alone."""
        self._input.close()
        self._output.close()
        self._close_files()
        self._process.poll()  # In a forked child, this tells Popen that it has nothing to wait for.

    def _close_files(self) -> None:
        self._errors.close()
        for shared in self._shared:
            shared.close()


class _Pool:
    """Lends each thread a validator. There are a few at most, since each uses every processor."""

    def __init__(self) -> None:
        self.turns = threading.BoundedSemaphore(4)
        self.idle: list[Validator] = []
        self.all: set[Validator] = set()

    def take(self) -> Validator:
        with contextlib.suppress(IndexError):
            while not (validator := self.idle.pop()).is_running():
                self.drop(validator)
            return validator
        validator = Validator()
        self.all.add(validator)
        return validator

    def drop(self, validator: Validator) -> None:
        validator.stop()
        self.all.discard(validator)

    def lend(self, work: Callable[[Validator], _Result]) -> _Result:
        with self.turns:
            validator = self.take()
            try:
                result = work(validator)
            except BaseException:  # An interrupt too leaves it in the middle of a conversation.
                self.drop(validator)
                raise
            self.idle.append(validator)
            return result


_pool = _Pool()


def use(work: Callable[[Validator], _Result]) -> _Result:
    """Calls work with a validator, and with one more if that process ends."""
    with contextlib.suppress(_EndedError):
        return _pool.lend(work)
    try:
        return _pool.lend(work)
    except _EndedError as error:
        raise LakepactError(str(error)) from None


@atexit.register
def _stop_idle() -> None:
    with contextlib.suppress(IndexError):
        while True:
            _pool.drop(_pool.idle.pop())


def _leave_to_parent() -> None:
    global _pool
    inherited, _pool = _pool, _Pool()
    for validator in inherited.all:
        validator.release()


os.register_at_fork(after_in_child=_leave_to_parent)
