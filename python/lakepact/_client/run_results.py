"""The results of runs and writes."""

import enum
from dataclasses import dataclass, field
from datetime import datetime

from lakepact._client.review_results import Diagnostic
from lakepact._errors import Violation


@dataclass(frozen=True)
class StepViolation(Violation):
    input: str | None = None
    """The input that broke what the step requires of it, or None for the step's output."""
    value: str | None = None
    """The NAME=VALUE of ``each`` for which it was found."""


@dataclass(frozen=True)
class Step:
    """One model, expectation or load of a file."""

    model: str
    kind: str
    status: str
    rows: int
    seconds: float
    violations: list[StepViolation]
    warnings: list[str]
    error: str | None = None
    log: str = ""
    quarantined: int = 0
    """How many rows were set aside."""
    value: str | None = None
    """The NAME=VALUE of ``each`` at which it stopped."""
    values: int = 0
    """How many values of ``each`` it ran for."""


@dataclass(frozen=True)
class TableChange:
    """A table's number of rows before and after a run."""

    table: str
    rows_before: int
    rows_after: int


@dataclass(frozen=True)
class EachProgress:
    """How far a run for each value of a parameter came."""

    parameter: str
    count: int
    done: int
    stopped: str | None = None
    """The value that was begun and not finished."""


@dataclass(frozen=True)
class JobLogEvent:
    """A line that a step printed."""

    message: str
    step: str


def logs_of(steps: list[Step]) -> list[JobLogEvent]:
    return [JobLogEvent(line, step.model) for step in steps for line in step.log.splitlines()]


@dataclass(frozen=True)
class RunState:
    """How a run ended. It is true if it succeeded."""

    success: bool
    status: str
    """``published``, ``dry-run``, ``failed``, ``interrupted``, or ``unknown`` if the catalog went away."""
    error: str | None
    job_id: str | None
    """None if the check stopped it."""
    target: str
    commit: str | None
    tables: list[str]
    """Those that the commit changed."""
    changes: list[TableChange]
    each: EachProgress | None
    steps: list[Step]
    files: list[Step]
    diagnostics: list[Diagnostic]
    warnings: list[str]
    branch: str | None
    """The run's own branch, which keeps the finished tables of a failed run."""
    started_at_ns: int = field(repr=False)
    ended_at_ns: int = field(repr=False)

    def __bool__(self) -> bool:
        return self.success

    @property
    def job_status(self) -> str:
        return "SUCCESS" if self.success else "FAILED"

    @property
    def duration_ns(self) -> int:
        return self.ended_at_ns - self.started_at_ns

    @property
    def duration(self) -> float:
        return self.duration_ns / 1e9

    @property
    def user_logs(self) -> list[JobLogEvent]:
        return logs_of(self.steps)


IMPORT_PREFIX = "import/"
"""An import's job id is this and its commit or, if it made none, an @ and its time in seconds."""


@dataclass(frozen=True)
class PassedOver:
    """A file that the table had loaded."""

    file: str
    copy_of: str | None = None
    """The file with the same content, if that was loaded under another path."""


@dataclass(frozen=True)
class TableDataImportState:
    """The commit that a write made. One that fails raises instead."""

    table: str
    branch: str
    commit: str | None
    """None if no file was new."""
    job_id: str
    mode: str
    rows: int
    """How many were read, with those that were set aside."""
    files: list[str]
    passed_over: list[PassedOver]
    violations: list[Violation]
    """Those of severity ``warn``, and those of the rows that were set aside."""
    detected: list[str]
    quarantined: int = 0
    success: bool = True
    job_status: str = "SUCCESS"
    error: str | None = None


@dataclass(frozen=True)
class DeleteState:
    """The rows that a condition matched."""

    table: str
    branch: str
    commit: str | None
    """None after a dry run, and if no row matched."""
    dry_run: bool
    rows: int
    violations: list[Violation]
    """Those of severity ``warn``."""


@dataclass(frozen=True)
class CompactedTable:
    """A table's files before and after a compaction."""

    table: str
    status: str
    """``compacted``, ``unchanged``, or ``skipped`` with a reason."""
    rows: int
    files_before: int
    files_after: int
    delete_files_before: int
    delete_files_after: int
    reason: str | None = None


@dataclass(frozen=True)
class CompactState:
    """What a compaction did to each table."""

    branch: str
    commit: str | None
    """None if no table was compacted."""
    tables: list[CompactedTable]


class JobKind(enum.Enum):
    RUN = "run"
    TABLE_IMPORT = "table_import"


class JobState(enum.Enum):
    NOT_STARTED = "not_started"
    RUNNING = "running"
    COMPLETE = "complete"
    FAIL = "fail"
    ABORT = "abort"
    OTHER = "other"


@dataclass(frozen=True)
class Job:
    id: str
    kind: JobKind
    status: JobState
    human_readable_status: str
    user: str
    started_at: datetime
    finished_at: datetime | None
    error_message: str | None

    @property
    def created_at(self) -> datetime:
        return self.started_at
