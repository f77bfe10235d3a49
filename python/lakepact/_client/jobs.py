"""The catalog's record of runs, as jobs."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from typing import Any

from lakepact._client.arguments import first, listed, zoned
from lakepact._client.base import Base
from lakepact._client.decode import decode, moment
from lakepact._client.run_results import IMPORT_PREFIX, Job, JobKind, JobLogEvent, JobState, Step, logs_of
from lakepact.exceptions import UnsupportedError

_STATES = {
    "running": JobState.RUNNING,
    "published": JobState.COMPLETE,
    "dry-run": JobState.COMPLETE,
    "failed": JobState.FAIL,
    "resumed": JobState.FAIL,
    "interrupted": JobState.ABORT,
}


class Jobs(Base):
    def get_job(self, job_id: str) -> Job:
        """A run or, by the job_id of its result, an import."""
        if not job_id.startswith(IMPORT_PREFIX):
            return _job(self._call("runs", job_id))
        made = job_id.removeprefix(IMPORT_PREFIX)
        if made.startswith("@"):
            user, when = self.info().user.username, datetime.fromtimestamp(float(made[1:]), timezone.utc)
            return Job(job_id, JobKind.TABLE_IMPORT, JobState.COMPLETE, "unchanged", user, when, when, None)
        commit = self._call("log", ref="@" + made, limit=1)["commits"][0]
        user, when = commit["author"], moment(commit["time"])
        return Job(job_id, JobKind.TABLE_IMPORT, JobState.COMPLETE, "published", user, when, when, None)

    def get_jobs(
        self,
        *,
        filter_by_current_user: bool = True,
        filter_by_ids: str | Job | list[str] | list[Job] | None = None,
        filter_by_users: str | list[str] | None = None,
        filter_by_kinds: str | JobKind | list[str] | list[JobKind] | None = None,
        filter_by_statuses: str | JobState | list[str] | list[JobState] | None = None,
        filter_by_created_after: datetime | None = None,
        filter_by_created_before: datetime | None = None,
        limit: int | None = None,
        all_users: bool = False,
    ) -> Iterator[Job]:
        """The runs, newest first. They are the current author's, unless an argument says otherwise."""
        if filter_by_users is None and filter_by_current_user and not all_users:
            filter_by_users = self.info().user.username
        if filter_by_kinds is not None and _keys(filter_by_kinds, lower=True) - {JobKind.RUN.value}:
            raise UnsupportedError("only runs are listed as jobs; get_commits has the imports")
        jobs = [_job(each) for each in self._call("runs", limit=0)["runs"]]
        if filter_by_ids is not None:
            ids = _keys(filter_by_ids)
            jobs = [job for job in jobs if job.id in ids]
        if filter_by_users is not None:
            users = _keys(filter_by_users)
            jobs = [job for job in jobs if job.user in users]
        if filter_by_statuses is not None:
            states = set(map(JobState, _keys(filter_by_statuses, lower=True)))
            jobs = [job for job in jobs if job.status in states]
        if filter_by_created_after is not None:
            jobs = [job for job in jobs if job.created_at > zoned(filter_by_created_after)]
        if filter_by_created_before is not None:
            jobs = [job for job in jobs if job.created_at < zoned(filter_by_created_before)]
        return first(jobs, limit)

    def get_job_logs(self, job: str | Job) -> list[JobLogEvent]:
        """What a run's steps printed."""
        job_id = job.id if isinstance(job, Job) else job
        steps = [] if job_id.startswith(IMPORT_PREFIX) else self._call("runs", job_id)["steps"]
        return logs_of([decode(Step, step) for step in steps])


def _keys(values: Any, *, lower: bool = False) -> set[str]:
    """The ids of jobs, the values of enums, and texts."""
    keys = {each.id if isinstance(each, Job) else getattr(each, "value", each) for each in listed(values)}
    return {key.lower() for key in keys} if lower else keys


def _job(run: Mapping[str, Any]) -> Job:
    return Job(
        id=run["run"],
        kind=JobKind.RUN,
        status=_STATES.get(run["status"], JobState.OTHER),
        human_readable_status=run["status"],
        user=run.get("author", ""),
        started_at=moment(run["began"]),
        finished_at=moment(run["ended"]) if "ended" in run else None,
        error_message=run.get("error"),
    )
