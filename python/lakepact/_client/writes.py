"""Putting rows into tables, and taking them out."""

import contextlib
import json
import os
import time
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from lakepact import exceptions as e
from lakepact._client.arguments import Path, listed, optional_ref, pairs, refuse, refuse_args
from lakepact._client.decode import decode
from lakepact._client.lake_results import Branch, Namespace, Table
from lakepact._client.run_results import IMPORT_PREFIX, CompactState, DeleteState, TableDataImportState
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
        quarantine: bool = False,
        max_quarantined: int | str | None = None,
        client_timeout: float | None = None,
    ) -> TableDataImportState:
        """Writes a frame, a reader or a list of dicts in one commit, or changes nothing.

        The options are those of ``lakepact import``, so schema is the name of a contract in the project.
        Rows that break the table's contract raise ContractError, unless quarantine sets them aside.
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
            quarantine=quarantine,
            max_quarantined=max_quarantined,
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
        quarantine: bool = False,
        max_quarantined: int | str | None = None,
        continue_on_error: bool = False,
        import_duplicate_files: bool | None = None,
        best_effort: bool = False,
        preview: str | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
        detach: bool = False,
    ) -> TableDataImportState:
        """Adds the rows of the files that a path, an s3:// URL or a glob names, in one commit or none.

        An append or an upsert passes over the files that the table has loaded, unless import_duplicate_files.
        """
        refuse_args(args)
        refuse(
            "an import takes every file or none, and quarantine=True sets bad rows aside",
            continue_on_error=continue_on_error,
            best_effort=best_effort,
        )
        refuse("import on a branch, and query that", preview=preview not in (None, "off"))
        imported = self._call(
            "import",
            self._table(table, namespace),
            *_files(search_uri),
            ref=optional_ref(branch),
            mode=mode,
            where=where,
            schema=schema,
            once=mode in ("append", "upsert") and not import_duplicate_files,
            quarantine=quarantine,
            max_quarantined=max_quarantined,
            seconds=client_timeout,
            errors=_ERRORS,
        )
        return _imported(imported)

    def delete_rows(
        self,
        table: str | Table,
        where: str,
        *,
        branch: str | Branch | None = None,
        namespace: str | Namespace | None = None,
        dry_run: bool = False,
        commit_body: str | None = None,
        commit_properties: Mapping[str, str] | None = None,
        client_timeout: float | None = None,
    ) -> DeleteState:
        """Removes the rows for which a SQL condition is true, in one commit, or changes nothing."""
        if not isinstance(where, str):
            raise TypeError("where is a SQL condition, as a str")
        deleted = self._call(
            "delete",
            self._table(table, namespace),
            ref=optional_ref(branch),
            where="-",
            stdin=where,
            dry_run=bool(dry_run),
            body=commit_body,
            property=pairs(commit_properties),
            seconds=client_timeout,
            errors=_ERRORS,
        )
        state = decode(DeleteState, deleted, commit=deleted["commit"] or None)
        _warn(state, stacklevel=3)
        return state

    def compact(
        self,
        tables: str | Table | Sequence[str | Table] | None = None,
        *,
        branch: str | Branch | None = None,
        namespace: str | Namespace | None = None,
        commit_body: str | None = None,
        commit_properties: Mapping[str, str] | None = None,
        client_timeout: float | None = None,
    ) -> CompactState:
        """Joins the small files of some tables, or for None of every namespace's, and changes no row."""
        named = [tables] if isinstance(tables, str | Table) else list(tables or ())
        if not named and (tables is not None or namespace is not None):
            raise ValueError("name one or more tables, or give neither tables nor namespace for all")
        compacted = self._call(
            "compact",
            *(self._table(table, namespace) for table in named),
            ref=optional_ref(branch),
            body=commit_body,
            property=pairs(commit_properties),
            seconds=client_timeout,
            errors=_ERRORS,
        )
        return decode(CompactState, compacted, commit=compacted["commit"] or None)


def _terms(partitioned_by: str | Sequence[str] | None) -> str | None:
    return partitioned_by if isinstance(partitioned_by, str | None) else ",".join(partitioned_by)


def _files(search_uri: Path | list[Path]) -> list[str]:
    given: list[Path] = listed(search_uri)
    paths = [os.fspath(each).removeprefix("file://") for each in given]
    if any("://" in path and not path.startswith("s3://") for path in paths):
        raise e.UnsupportedError(
            "search_uri takes local paths, s3:// URLs and globs; copy the files here, "
            "or read them with PyArrow and pass the reader to write"
        )
    return [path if "://" in path else os.path.abspath(path) for path in paths]


def _imported(found: Mapping[str, Any]) -> TableDataImportState:
    job_id = IMPORT_PREFIX + (found["commit"] or f"@{time.time():.6f}")
    state = decode(TableDataImportState, found, commit=found["commit"] or None, job_id=job_id)
    _warn(state, stacklevel=4)
    return state


def _warn(state: TableDataImportState | DeleteState, stacklevel: int) -> None:
    if state.violations:
        message = "; ".join(violation.message for violation in state.violations)
        warnings.warn(ContractWarning(f"{state.table}: {message}", state.violations), stacklevel=stacklevel)
