"""One process of the executable, which never outlives the call that started it."""

import collections
import contextlib
import io
import logging
import os
import subprocess
import threading
from collections.abc import Mapping, Sequence
from typing import IO, Any, cast

from lakepact._client import failures
from lakepact._errors import LakepactError
from lakepact.exceptions import ClientTimeoutError

_GRACE_SECONDS = 5
"""How long a process that was told to stop may tidy up, before it is killed."""

_log = logging.getLogger("lakepact")


class Child(io.RawIOBase):
    """What is written to it goes to the process's standard input. Closing it stops the process."""

    def __init__(
        self, executable: str, arguments: Sequence[str], variables: Mapping[str, str], timeout: float | None
    ) -> None:
        self._timeout, self._timed_out = timeout, False
        self._last_lines: collections.deque[str] = collections.deque(maxlen=20)
        self._ended, self._stop_lock = threading.Event(), threading.Lock()
        environment = {**os.environ, **variables}
        environment.pop("BAUPLAN_API_KEY", None)
        # The process stops when this pipe is written to or closed, and so also when Python is killed.
        their_stop, our_stop = os.pipe()
        our_log, their_log = os.pipe()
        self._stop_pipe = io.FileIO(our_stop, "w")
        self._logger = threading.Thread(target=self._read_log, args=[our_log], daemon=True)
        self._logger.start()
        try:
            self._process = subprocess.Popen(
                [executable, "--error-format=json", f"--stop-with={their_stop}", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=their_log,
                pass_fds=[their_stop],
                env=environment,
            )
        except OSError as error:
            raise LakepactError(f"cannot start {executable}: {error.strerror}") from None
        finally:
            os.close(their_stop)
            os.close(their_log)
        self.output = cast(IO[bytes], self._process.stdout)
        # With this taken from it, communicate only reads.
        self._input, self._process.stdin = cast(io.BufferedWriter, self._process.stdin), None
        if timeout is not None:
            threading.Thread(target=self._watch, daemon=True).start()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self._timed_out:
            raise BrokenPipeError
        return self._input.write(data)

    def end_input(self, text: str = "") -> None:
        if self._input.closed:
            return
        # A process that has stopped reading says why as it ends.
        with contextlib.suppress(BrokenPipeError), self._input:
            self._input.write(text.encode())

    def finish(self, errors: failures.Errors, *, takes_findings: bool = False) -> bytes:
        """The rest of the output, once the process has succeeded. A failed check or run gives findings."""
        self.end_input()
        output = self.output.read()
        status = self._process.wait()
        self._logger.join()
        if status == 0:
            return output
        if self._timed_out:
            raise ClientTimeoutError(f"lakepact was stopped after the client_timeout of {self._timeout} s")
        failure = failures.parse(self._last_lines[-1]) if self._last_lines else None
        if failure:
            raise failures.exception(failure, errors)
        if status == 1 and output and takes_findings:
            return output
        ending = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
        raise LakepactError("\n".join([f"lakepact {ending}", *self._last_lines]))

    def close(self) -> None:
        if self.closed:
            return
        super().close()
        try:
            if hasattr(self, "_input"):
                self._stop()
        finally:
            self._ended.set()
            with self._stop_lock:
                self._stop_pipe.close()

    def _stop(self) -> None:
        try:
            self._ask_to_stop()
            self._input.raw.close()  # Unlike the buffer's own close, it waits for no reader.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.communicate(timeout=_GRACE_SECONDS)
        finally:
            self._process.kill()
            self._process.wait()
            self.output.close()

    def _ask_to_stop(self) -> None:
        with self._stop_lock, contextlib.suppress(BrokenPipeError):
            if not self._stop_pipe.closed and self._process.poll() is None:
                self._stop_pipe.write(b".")

    def _watch(self) -> None:
        if self._ended.wait(self._timeout):
            return
        self._timed_out = True
        self._ask_to_stop()
        if not self._ended.wait(_GRACE_SECONDS):
            self._process.kill()

    def _read_log(self, descriptor: int) -> None:
        with open(descriptor, encoding="utf-8", errors="replace", newline="\n") as lines:
            for line in map(str.rstrip, lines):
                self._last_lines.append(line)
                if line and not failures.parse(line):
                    _log.log(logging.WARNING if line.startswith("warning: ") else logging.INFO, "%s", line)
