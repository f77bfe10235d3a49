"""Starts `lakepact serve` for the scripts that drive it with another engine."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator


def lakepact(*args: str, status: int = 0, **env: str) -> str:
    done = subprocess.run(
        ["lakepact", *args], capture_output=True, text=True, env=os.environ | env, check=False
    )
    assert done.returncode == status, f"lakepact {args} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def query(sql: str, ref: str = "main") -> list[str]:
    """Returns the rows as CSV lines."""
    return lakepact("query", sql, "--format", "csv", "--ref", ref).splitlines()[1:]


@contextlib.contextmanager
def serving(*args: str, **env: str) -> Iterator[str]:
    """Yields the server's URL, and expects it to end cleanly."""
    command = ["lakepact", "serve", "--listen", "127.0.0.1:0", *args]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | env) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0
