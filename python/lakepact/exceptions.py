"""What the client raises. Each is a LakepactError, whose ``reason`` names the cause."""

from collections.abc import Sequence

from lakepact._errors import ContractError as ContractError
from lakepact._errors import LakepactError as LakepactError


class UnsupportedError(LakepactError, NotImplementedError):
    """The method or the argument needs something that Lakepact does not have. Nothing was done."""

    reason = "unsupported"


class ClientTimeoutError(LakepactError, TimeoutError):
    """The call took longer than its client_timeout, and was stopped."""

    reason = "timeout"


class RequestError(LakepactError):
    """The executable refused a request, or failed at it."""

    def __init__(self, message: str, reason: str = "error", tables: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.reason = reason
        self.tables = list(tables)
        """The tables that a rule of the catalog objects to."""


class BadRequestError(RequestError):
    """A name or an argument cannot be used."""


class InvalidDataError(BadRequestError):
    """The request cannot apply to what is there, or the rows do not suit the table's columns."""


class InvalidRefError(BadRequestError):
    """A ref cannot be used in this way."""


class NotAWriteBranchRefError(InvalidRefError):
    """A tag, a commit or a run's branch cannot be changed."""


class InvalidConditionError(BadRequestError, ValueError):
    """A scan's filter or a where is not one SQL condition, or a delete's does not suit its table."""


class ForbiddenError(RequestError):
    """The branch is protected."""


class DeleteBranchForbiddenError(ForbiddenError):
    """The branch is main, or is protected."""


class RenameBranchForbiddenError(ForbiddenError):
    """The branch is main, or is protected."""


class DeleteTableForbiddenError(ForbiddenError):
    """The table's branch is protected."""


class RevertTableForbiddenError(ForbiddenError):
    """The table's branch is protected."""


class NotFoundError(RequestError):
    """Nothing has that name."""


class RefNotFoundError(NotFoundError):
    """No branch, tag or commit has that name."""


class BranchNotFoundError(RefNotFoundError):
    """No branch has that name."""


class TagNotFoundError(RefNotFoundError):
    """No tag has that name."""


class TableNotFoundError(NotFoundError):
    """The ref has no such table."""


class NamespaceNotFoundError(NotFoundError):
    """The ref has no such namespace."""


class ConflictError(RequestError):
    """The request is at odds with itself or with the lake."""


class NamespaceUnresolvedError(ConflictError):
    """A table's name and the namespace argument disagree."""


class UpdateConflictError(ConflictError):
    """The change would break one of the catalog's guarantees, or lost to another writer."""


class MergeConflictError(UpdateConflictError):
    """The merge is refused."""


class BranchExistsError(UpdateConflictError):
    """A branch or a tag has the new branch's name."""


class TagExistsError(UpdateConflictError):
    """A branch or a tag has the new tag's name."""


class TableExistsError(UpdateConflictError):
    """The branch has that table already."""


class NamespaceExistsError(UpdateConflictError):
    """The ref has that namespace already."""


class NamespaceIsNotEmptyError(UpdateConflictError):
    """The namespace holds a table."""


class RevertDestinationTableExistsError(UpdateConflictError):
    """The branch has the table, and replace is false."""


class QueryError(RequestError):
    """A query is wrong, or failed as it ran."""


class QueryTableNotFoundError(QueryError, TableNotFoundError):
    """A query names a table that the ref lacks."""
