"""Chooses an exception by the reason that the executable gives."""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

from lakepact import exceptions as e
from lakepact._client.decode import decode
from lakepact._errors import Violation

Errors: TypeAlias = Mapping[str, type[e.RequestError]]
"""The exception for each reason."""

CONFLICTS = ("conflict", "published-only", "never-ahead", "no-new-mismatch", "readers-keep-working")

_USUAL: Errors = {
    **dict.fromkeys(CONFLICTS, e.UpdateConflictError),
    "expired": e.InvalidRefError,
    "file-changed": e.InvalidDataError,
    "file-unrecorded": e.InvalidDataError,
    "invalid": e.InvalidDataError,
    "invalid-argument": e.BadRequestError,
    "invalid-condition": e.InvalidConditionError,
    "invalid-name": e.BadRequestError,
    "invalid-url": e.BadRequestError,
    "namespace-exists": e.NamespaceExistsError,
    "namespace-not-empty": e.NamespaceIsNotEmptyError,
    "no-catalog": e.NotFoundError,
    "no-key": e.InvalidDataError,
    "protected": e.ForbiddenError,
    "quarantine-unfit": e.InvalidDataError,
    "read-only": e.NotAWriteBranchRefError,
    "refused": e.InvalidDataError,
    "table-exists": e.TableExistsError,
    "unknown-namespace": e.NamespaceNotFoundError,
    "unknown-ref": e.RefNotFoundError,
    "unknown-run": e.NotFoundError,
    "unknown-table": e.TableNotFoundError,
}


def parse(line: str) -> dict[str, Any] | None:
    """The failure that a line of standard error states, or None for any other line."""
    try:
        found = json.loads(line)
    except ValueError:
        return None
    return found if isinstance(found, dict) and {"version", "reason", "message"} <= found.keys() else None


def exception(failure: Mapping[str, Any], errors: Errors) -> e.LakepactError:
    """A call's own errors come before the usual ones."""
    message, reason = failure["message"], failure["reason"]
    if reason == "contract":
        return e.ContractError(message, [decode(Violation, each) for each in failure.get("violations", ())])
    return {**_USUAL, **errors}.get(reason, e.RequestError)(message, reason, failure.get("tables", ()))
