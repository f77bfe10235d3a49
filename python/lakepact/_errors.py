"""Exceptions and warnings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


class LakepactError(Exception):
    """Lakepact could not do, or refused to do, what it was asked."""

    reason: str = "error"
    """A word for the cause that stays the same from release to release, such as ``unknown-table``."""


class SchemaError(LakepactError):
    """A class or an annotation does not state a valid contract."""


class ResultError(LakepactError):
    """Some values cannot be made into a table. The message says what to change."""


@dataclass(frozen=True)
class Sample:
    """One offending value."""

    row: int
    """The row's position, counting from 1."""
    value: Any
    """As JSON holds it, so a date or a decimal is text. It is a list for a rule on several columns."""
    key: Any = None
    """The row's primary key, where it is known."""


@dataclass(frozen=True)
class Violation:
    """One broken constraint."""

    column: str
    """A name, a path such as ``place.city``, or ``a, b`` for a rule on two columns."""
    constraint: str
    """A marker's name in lower case, ``check``, ``min_rows``, ``type``, ``missing`` or ``extra``."""
    count: int
    """How many values or rows offend. A fault of the columns or of the whole table counts once."""
    message: str
    samples: tuple[Sample, ...] = ()
    check: str | None = None
    """The name of a row check."""
    warn: bool = False
    """Whether the constraint has ``severity="warn"``."""
    quarantined: bool = field(default=False, repr=False)
    """Whether a write set the offending rows aside."""


class ContractError(LakepactError):
    """A frame breaks its contract. ``violations`` has every broken constraint, warnings included."""

    reason = "contract"

    def __init__(self, message: str, violations: Sequence[Violation] = ()) -> None:
        super().__init__(message)
        self.violations = list(violations)


class ContractWarning(UserWarning):
    """A frame breaks only constraints with ``severity="warn"``, or a constraint was not checked."""

    def __init__(self, message: str, violations: Sequence[Violation] = ()) -> None:
        super().__init__(message)
        self.violations = list(violations)
