"""The results of runs and imports."""

import enum
from dataclasses import dataclass, field
from datetime import datetime

from lakepact._client.review_results import Diagnostic
from lakepact._errors import Violation


@dataclass(frozen=True)
class StepViolation(Violation):
    input: str | None = None
    """The input that broke what the step requires of it, or None for the step's output."""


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
"""An import's job id is this and its commit."""


@dataclass(frozen=True)
class TableDataImportState:
    """The commit that a write made. One that fails raises instead."""

    table: str
    branch: str
    commit: str
    mode: str
    rows: int
    violations: list[Violation]
    """Those of severity ``warn``."""
    detected: list[str]
    success: bool = True
    job_status: str = "SUCCESS"
    error: str | None = None

    @property
    def job_id(self) -> str:
        return IMPORT_PREFIX + self.commit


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
