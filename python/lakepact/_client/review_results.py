"""The results of check and diff. Their fields are the keys of the commands' JSON."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Position:
    """A line and a column in characters, both from 1."""

    line: int
    col: int


@dataclass(frozen=True)
class Diagnostic:
    rule: str
    severity: str
    message: str
    model: str
    column: str
    file: str
    start: Position
    end: Position
    help: str | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.start.line}:{self.start.col}: {self.severity}[{self.rule}]: {self.message}"


@dataclass(frozen=True)
class CheckSummary:
    models: int
    errors: int
    warnings: int
    columns: int
    columns_unchecked: int
    constraints: int
    constraints_proved: int


@dataclass(frozen=True)
class ContractChange:
    change: str
    breaking: bool
    column: str | None = None
    from_: str | None = None
    to: str | None = None
    accepted: bool = False
    readers: list[str] = field(default_factory=list)
    """In a check against a base, those that a breaking change affects."""


@dataclass(frozen=True)
class BaseTable:
    """How a stored table's contract differs from the base's."""

    name: str
    change: str
    breaking: bool
    contract: list[ContractChange]
    readers: list[str]
    accepted: bool = False
    unchecked: str | None = None


@dataclass(frozen=True)
class Downstream:
    name: str
    reads: list[str]


@dataclass(frozen=True)
class BaseReport:
    """The comparison with a git revision."""

    revision: str
    commit: str
    compared: int
    unchecked: int
    breaking: bool
    tables: list[BaseTable]
    downstream: list[Downstream]
    unread: list[str]


@dataclass(frozen=True)
class CheckResult:
    """It is true if it succeeded."""

    success: bool
    diagnostics: list[Diagnostic]
    summary: CheckSummary
    base: BaseReport | None = None

    def __bool__(self) -> bool:
        return self.success


@dataclass(frozen=True)
class ValueChange:
    """One row's values in a column, as text."""

    key: dict[str, str | None]
    old: str | None
    new: str | None


@dataclass(frozen=True)
class ColumnChange:
    name: str
    changed: int
    samples: list[ValueChange]


@dataclass(frozen=True)
class Rename:
    from_: str
    to: str


@dataclass(frozen=True)
class RowDiff:
    added: int
    removed: int
    changed: int
    key: list[str]
    """The columns that rows were matched by. With none they were matched whole."""
    repeated_keys: int
    columns: list[ColumnChange]
    only_from: list[str]
    only_to: list[str]
    renamed: list[Rename]
    added_samples: list[dict[str, str | None]]
    removed_samples: list[dict[str, str | None]]


@dataclass(frozen=True)
class TableDiff:
    name: str
    change: str
    side: str
    rows_from: int | None
    rows_to: int | None
    contract: list[ContractChange]
    breaking: bool
    breaks: list[str]
    unvalidated: bool = False
    draft: bool = False
    rows: RowDiff | None = None


@dataclass(frozen=True)
class RefAt:
    ref: str
    commit: str


@dataclass(frozen=True)
class DiffResult:
    from_: RefAt
    to: RefAt
    breaking: bool
    tables: list[TableDiff]
