"""Checking a project, and comparing two refs."""

from lakepact._client.arguments import Path, listed, optional_ref, ref_name
from lakepact._client.decode import decode
from lakepact._client.lake_results import Ref
from lakepact._client.projects import Projects
from lakepact._client.review_results import CheckResult, DiffResult


class Review(Projects):
    def check(
        self,
        project_dir: Path | None = None,
        *,
        ref: str | Ref | None = None,
        base: str | None = None,
        allow_breaking: bool = False,
        strict: bool = False,
        offline: bool = False,
        client_timeout: float | None = None,
    ) -> CheckResult:
        """Checks a project without running it, also against the git revision base. Findings raise nothing."""
        if base == "":
            raise ValueError("base is a git revision, and cannot be empty")
        folder, catalog = self._project(project_dir)
        found = self._call(
            "check",
            folder,
            catalog=catalog,
            ref=optional_ref(ref),
            base=base,
            allow_breaking=allow_breaking,
            offline=offline,
            seconds=client_timeout,
        )
        summary = found["summary"]
        return decode(CheckResult, found, success=not (summary["errors"] or (strict and summary["warnings"])))

    def diff(
        self,
        from_ref: str | Ref,
        to_ref: str | Ref | None = None,
        *,
        rows: bool = False,
        tables: str | list[str] | None = None,
        samples: int | None = None,
        client_timeout: float | None = None,
    ) -> DiffResult:
        """How the tables and their contracts differ between two refs, and with rows, their rows."""
        if tables == []:
            raise ValueError("tables names one or more tables, or is None for all")
        found = self._call(
            "diff",
            ref_name(from_ref),
            ref=optional_ref(to_ref),
            rows=rows,
            table=None if tables is None else [self._table(name, None) for name in listed(tables)],
            samples=samples,
            seconds=client_timeout,
        )
        return decode(DiffResult, found)
