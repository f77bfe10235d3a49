"""Reading rows. They travel as an Arrow stream, and PyArrow is imported at their first use."""

import pathlib
from collections.abc import Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from lakepact._client import rows
from lakepact._client.arguments import Path, Switch, count, namespace_name, optional_ref, refuse_args
from lakepact._client.base import Base
from lakepact._client.child import Child
from lakepact._client.lake_results import Namespace, Ref, Table

if TYPE_CHECKING:
    import pyarrow as pa


class Queries(Base):
    """No query is cached or queued, so cache and priority change nothing."""

    def query(
        self,
        query: str,
        *,
        ref: str | Ref | None = None,
        max_rows: int | None = None,
        cache: Switch = None,
        namespace: str | Namespace | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
    ) -> "pa.Table":
        """The rows of one read-only query, in DuckDB's SQL."""
        return rows.table(self._query(query, "arrow", ref, max_rows, namespace, args, client_timeout))

    def query_to_reader(
        self,
        query: str,
        *,
        ref: str | Ref | None = None,
        max_rows: int | None = None,
        cache: Switch = None,
        namespace: str | Namespace | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
    ) -> "pa.RecordBatchReader":
        """The rows in batches, as they are computed. Dropping the reader stops the query."""
        return rows.reader(self._query(query, "arrow", ref, max_rows, namespace, args, client_timeout))

    def query_to_generator(
        self,
        query: str,
        *,
        ref: str | Ref | None = None,
        max_rows: int | None = None,
        cache: Switch = None,
        namespace: str | Namespace | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
    ) -> Generator[dict[str, Any], None, None]:
        """The rows one at a time. Closing or dropping the generator stops the query."""
        return rows.dicts(self._query(query, "arrow", ref, max_rows, namespace, args, client_timeout))

    def query_to_parquet_file(
        self,
        path: Path,
        query: str,
        *,
        ref: str | Ref | None = None,
        max_rows: int | None = None,
        cache: Switch = None,
        namespace: str | Namespace | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
    ) -> pathlib.Path:
        """Writes the rows to a file, which a failed query leaves as it was."""
        return rows.save(self._query(query, "parquet", ref, max_rows, namespace, args, client_timeout), path)

    def query_to_csv_file(
        self,
        path: Path,
        query: str,
        *,
        ref: str | Ref | None = None,
        max_rows: int | None = None,
        cache: Switch = None,
        namespace: str | Namespace | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
    ) -> pathlib.Path:
        """Writes the rows to a file, which a failed query leaves as it was."""
        return rows.save(self._query(query, "csv", ref, max_rows, namespace, args, client_timeout), path)

    def query_to_json_file(
        self,
        path: Path,
        query: str,
        *,
        file_format: Literal["json", "jsonl"] = "json",
        ref: str | Ref | None = None,
        max_rows: int | None = None,
        cache: Switch = None,
        namespace: str | Namespace | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
    ) -> pathlib.Path:
        """Writes the rows to a file, which a failed query leaves as it was."""
        if file_format not in ("json", "jsonl"):
            raise ValueError(f'file_format is "json" or "jsonl", not {file_format!r}')
        return rows.save(
            self._query(query, file_format, ref, max_rows, namespace, args, client_timeout), path
        )

    def scan(
        self,
        table: str | Table,
        *,
        ref: str | Ref | None = None,
        columns: Sequence[str] | None = None,
        filters: str | None = None,
        limit: int | None = None,
        cache: Switch = None,
        namespace: str | Namespace | None = None,
        args: Mapping[str, str] | None = None,
        priority: int | None = None,
        client_timeout: float | None = None,
    ) -> "pa.Table":
        """The rows of a table that meet one SQL condition. Each of the columns is a name, and never SQL."""
        if isinstance(columns, str) or (columns is not None and len(columns) == 0):
            raise ValueError("columns is a list of one or more names, or None for all")
        names = None if columns is None or list(columns) == ["*"] else list(columns)
        source = {"table": self._table(table, namespace), "column": names}
        return rows.table(
            self._query(filters or "true", "arrow", ref, limit, namespace, args, client_timeout, source)
        )

    def _query(
        self,
        sql: str,
        form: str,
        ref: str | Ref | None,
        limit: int | None,
        namespace: str | Namespace | None,
        args: Mapping[str, str] | None,
        seconds: float | None,
        source: Mapping[str, Any] | None = None,
    ) -> Child:
        refuse_args(args)
        if not isinstance(sql, str):
            raise TypeError(f"SQL is a str, not {type(sql).__name__}")
        child = self._start(
            "query",
            "-",
            format=form,
            ref=optional_ref(ref),
            limit=count("the limit of rows", limit),
            no_rows=limit == 0,
            namespace=self._namespace if namespace is None else namespace_name(namespace),
            seconds=seconds,
            **(source or {}),
        )
        try:
            child.end_input(sql)
        except BaseException:
            child.close()
            raise
        return child
