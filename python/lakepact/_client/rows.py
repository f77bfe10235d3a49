"""Takes a query's output in each form. Only the process's status shows that all of the rows came."""

import contextlib
import fcntl
import os
import pathlib
import shutil
import sys
import uuid
from collections.abc import Generator
from typing import IO, Any

from lakepact import exceptions as e
from lakepact._client.arguments import Path
from lakepact._client.child import Child

_ERRORS = {
    "error": e.QueryError,
    "refused": e.QueryError,
    "unknown-table": e.QueryTableNotFoundError,
    "no-catalog": e.QueryTableNotFoundError,
}


def table(child: Child) -> Any:
    import pyarrow as pa

    with contextlib.closing(_batches(child)) as batches:
        return pa.Table.from_batches(batches, schema=next(batches))


def reader(child: Child) -> Any:
    import pyarrow as pa

    batches = _batches(child)
    return pa.RecordBatchReader.from_batches(next(batches), batches)


def dicts(child: Child) -> Generator[dict[str, Any], None, None]:
    def each() -> Generator[Any, None, None]:
        with contextlib.closing(_batches(child)) as batches:
            yield next(batches)
            for batch in batches:
                yield from batch.to_pylist()

    rows = each()
    next(rows)  # A wrong query raises at the call, and a generator that has begun can be closed.
    return rows


def save(child: Child, path: Path) -> pathlib.Path:
    with child:
        target = pathlib.Path(path).resolve()
        draft = target.with_name(f".lakepact-{uuid.uuid4().hex}")
        try:
            with open(draft, "xb") as file:
                shutil.copyfileobj(child.output, file)
            child.finish(_ERRORS)
            os.replace(draft, target)
        except OSError as error:
            if error.filename != str(draft):
                raise
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        finally:
            draft.unlink(missing_ok=True)
    return pathlib.Path(path)


def _batches(child: Child) -> Generator[Any, None, None]:
    """The schema, and then each batch."""
    import pyarrow as pa

    with child:
        _widen(child.output)
        broken = None
        try:
            stream = pa.ipc.open_stream(child.output)
            yield stream.schema
            yield from stream
        except (pa.ArrowInvalid, OSError) as error:
            broken = error
        child.finish(_ERRORS)  # The process has the better reason for a stream that breaks off.
        if broken:
            raise broken


def _widen(pipe: IO[bytes]) -> None:
    """With room for a whole batch, the query does not wait for each read."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # A user's pipes share a quota.
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
