"""History, merging and reverting."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, Literal

from lakepact import exceptions as e
from lakepact._client.arguments import count, first, optional_ref, pairs, ref_name, refuse, zoned
from lakepact._client.decode import moment
from lakepact._client.failures import CONFLICTS
from lakepact._client.lake_results import Actor, Branch, Commit, DetachedRef, Namespace, Ref, Table
from lakepact._client.refs import Refs
from lakepact._client.tables import Tables

_JOB_PROPERTY = "bpln_job_id"
"""Where a script written for Bauplan looks for a commit's run."""


class Commits(Refs, Tables):
    def get_commits(
        self,
        ref: str | Ref | None = None,
        *,
        filter_by_message: str | None = None,
        filter_by_author_username: str | None = None,
        filter_by_author_name: str | None = None,
        filter_by_author_email: str | None = None,
        filter_by_authored_date: str | datetime | None = None,
        filter_by_authored_date_start_at: str | datetime | None = None,
        filter_by_authored_date_end_at: str | datetime | None = None,
        filter_by_parent_hash: str | None = None,
        filter_by_properties: Mapping[str, str] | None = None,
        filter_by_table: str | Table | None = None,
        filter: str | None = None,
        limit: int | None = None,
    ) -> Iterator[Commit]:
        """The commits behind a ref, newest first. A message or an author is text or a regular expression."""
        refuse("use the filter_by arguments", filter=filter)
        refuse("a commit records only its author's name", filter_by_author_email=filter_by_author_email)
        author = filter_by_author_name or filter_by_author_username
        if filter_by_author_username and filter_by_author_username != author:
            raise ValueError("an author has one name; give filter_by_author_name alone")
        start, end = filter_by_authored_date_start_at, filter_by_authored_date_end_at
        if filter_by_authored_date and (start or end):
            raise ValueError("give filter_by_authored_date or a range of dates, not both")
        properties = dict(filter_by_properties or {})
        run = properties.pop(_JOB_PROPERTY, None)
        log = self._call(
            "log",
            ref=optional_ref(ref),
            limit=1 if limit == 0 else count("limit", limit),
            grep=filter_by_message,
            author=author,
            since=_time(filter_by_authored_date or start),
            until=_time(filter_by_authored_date or end),
            parent=filter_by_parent_hash,
            run=run,
            property=pairs(properties),
            table=None if filter_by_table is None else self._table(filter_by_table, None),
        )
        return first((_commit(log["ref"], each) for each in log["commits"]), limit)

    def merge_branch(
        self,
        source_ref: str | Ref,
        into_branch: str | Branch,
        *,
        commit_message: str | None = None,
        commit_body: str | None = None,
        commit_properties: Mapping[str, str] | None = None,
        replay: bool = False,
        prefer: Literal["source", "target"] | None = None,
        allow_stale: bool = False,
        allow_breaking: bool = False,
    ) -> Branch:
        """The branch after the merge. A message, a body or a property rules out a fast-forward."""
        moved = self._call(
            "merge",
            ref_name(source_ref),
            into=ref_name(into_branch),
            message=commit_message,
            no_ff=bool(commit_message),
            body=commit_body,
            property=pairs(commit_properties),
            replay=replay,
            prefer=prefer,
            allow_stale=allow_stale,
            allow_breaking=allow_breaking,
            errors=dict.fromkeys(CONFLICTS, e.MergeConflictError),
        )
        return Branch(moved["branch"], moved["commit"])

    def revert_table(
        self,
        table: str | Table,
        *,
        namespace: str | Namespace | None = None,
        source_ref: str | Ref,
        into_branch: str | Branch,
        replace: bool | None = None,
        commit_body: str | None = None,
        commit_properties: Mapping[str, str] | None = None,
        cascade: bool = False,
        allow_breaking: bool = False,
    ) -> Branch:
        """Gives a table the version that it has at source_ref. With replace false, it must be absent."""
        name, source, branch = self._table(table, namespace), ref_name(source_ref), ref_name(into_branch)
        if isinstance(source_ref, Branch) and source == branch:  # Only its earlier commit can be meant.
            source = str(source_ref)
        self.get_table(name, source)  # The command would drop a table that the source lacks.
        if replace is False and self.has_table(name, branch):
            message = f"{name} exists on {branch}; pass replace=True"
            raise e.RevertDestinationTableExistsError(message, "table-exists", [name])
        moved = self._call(
            "revert",
            name,
            to=source,
            ref=branch,
            body=commit_body,
            property=pairs(commit_properties),
            cascade=cascade,
            allow_breaking=allow_breaking,
            errors={"protected": e.RevertTableForbiddenError, "unknown-ref": e.BranchNotFoundError},
        )
        return Branch(moved["branch"], moved["commit"])


def _time(value: str | datetime | None) -> str | None:
    return zoned(value).isoformat() if isinstance(value, datetime) else value


def _commit(ref: str, found: Mapping[str, Any]) -> Commit:
    run = found.get("run")
    return Commit(
        ref=DetachedRef(ref.partition("@")[0].partition("~")[0], found["commit"]),
        parent_hashes=found["parents"],
        author=Actor(found["author"]),
        authored_date=moment(found["time"]),
        subject=found["message"],
        body=found.get("body"),
        properties=found.get("properties", {}) | ({_JOB_PROPERTY: run} if run else {}),
        tables=found["tables"],
        job_id=run,
    )
