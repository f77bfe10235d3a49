"""Putting rows into tables."""

import contextlib
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from lakepact import exceptions as e
from lakepact._client.arguments import Path, listed, optional_ref, refuse, refuse_args
from lakepact._client.decode import decode
from lakepact._client.lake_results import Branch, Namespace, Table
from lakepact._client.run_results import TableDataImportState
from lakepact._client.tables import Tables
from lakepact._errors import ContractWarning

_ERRORS = {"unknown-ref": e.BranchNotFoundError}


class Writes(Tables):
    def write(
        self,
        table: str | Table,
        frame: object,
        *,
        branch: str | Branch | None = None,
        mode: str = "create",
        namespace: str | Namespace | None = None,
        where: str | None = None,
        schema: str | None = None,
        partitioned_by: str | Sequence[str] | None = None,
        client_timeout: float | None = None,
    ) -> TableDataImportState:
        """Writes a frame, a reader or a list of dicts in one commit, or changes nothing.

        The options are those of ``lakepact import``, so schema is the name of a contract in the project.
        Rows that break the table's contract raise ContractError.
        """
        from lakepact import _stream

        if not isinstance(schema, str | None):
            raise TypeError("schema is the name of a contract in the project, as a str")
        reader = _stream.of(frame, None, "write was given")
        if _stream.drops_labels(frame):
            message = (
                "the frame's index has no name, so it is not written; name it with rename_axis to keep it"
            )
            warnings.warn(message, stacklevel=2)
        with self._start(
            "import",
            self._table(table, namespace),
            "-",
            ref=optional_ref(branch),
            mode=mode,
            where=where,
            schema=schema,
            partitioned_by=_terms(partitioned_by),
            seconds=client_timeout,
        ) as child:
            with contextlib.suppress(BrokenPipeError):  # The executable says why it stopped reading.
                _stream.write(reader, child)
            return _imported(json.loads(child.finish(_ERRORS)))

    def create_table(
        self,
        table: str | Table,
        search_uri: Path | list[Path],
        *,
        branch: str | Branch | None = None,
        namespace: str | Namespace | None = None,
        partitioned_by: str | Sequence[str] | None = None,
        replace: bool | None = None,
        schema: str | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
    ) -> Table:
        """Makes an empty table with the columns of the files that a path or a glob names."""
        refuse_args(args)
        made = self._call(
            "import",
            self._table(table, namespace),
            *_files(search_uri),
            ref=optional_ref(branch),
            mode="replace" if replace else "create",
            no_rows=True,
            schema=schema,
            partitioned_by=_terms(partitioned_by or ""),
            seconds=client_timeout,
            errors=_ERRORS,
        )
        return self.get_table(made["table"], made["commit"])

    def import_data(
        self,
        table: str | Table,
        search_uri: Path | list[Path],
        *,
        branch: str | Branch | None = None,
        namespace: str | Namespace | None = None,
        mode: str = "append",
        where: str | None = None,
        schema: str | None = None,
        continue_on_error: bool = False,
        import_duplicate_files: bool | None = None,
        best_effort: bool = False,
        preview: str | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
        detach: bool = False,
    ) -> TableDataImportState:
        """Adds the rows of the files that a path or a glob names, in one commit, or changes nothing."""
        refuse_args(args)
        refuse(
            "an import takes every row or none", continue_on_error=continue_on_error, best_effort=best_effort
        )
        refuse("an import keeps no list of its files", import_duplicate_files=import_duplicate_files is False)
        refuse("import on a branch, and query that", preview=preview not in (None, "off"))
        imported = self._call(
            "import",
            self._table(table, namespace),
            *_files(search_uri),
            ref=optional_ref(branch),
            mode=mode,
            where=where,
            schema=schema,
            seconds=client_timeout,
            errors=_ERRORS,
        )
        return _imported(imported)


def _terms(partitioned_by: str | Sequence[str] | None) -> str | None:
    return partitioned_by if isinstance(partitioned_by, str | None) else ",".join(partitioned_by)


def _files(search_uri: Path | list[Path]) -> list[str]:
    given: list[Path] = listed(search_uri)
    paths = [os.fspath(each).removeprefix("file://") for each in given]
    if any("://" in path for path in paths):
        raise e.UnsupportedError(
            "search_uri takes local paths and globs; copy the files here, "
            "or read them with PyArrow and pass the reader to write"
        )
    return [os.path.abspath(path) for path in paths]


def _imported(found: Mapping[str, Any]) -> TableDataImportState:
    state = decode(TableDataImportState, found)
    if state.violations:
        message = "; ".join(violation.message for violation in state.violations)
        warnings.warn(ContractWarning(f"{state.table}: {message}", state.violations), stacklevel=3)
    return state
