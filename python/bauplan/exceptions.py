"""The client's exceptions under Bauplan's names."""

from lakepact import exceptions as _ours
from lakepact.exceptions import *  # noqa: F403

BauplanError = _ours.LakepactError
BauplanHTTPError = _ours.RequestError
BauplanJobError = BauplanQueryError = _ours.QueryError
ResourceNotFoundError = _ours.NotFoundError
NotABranchRefError = _ours.NotAWriteBranchRefError


# Lakepact raises none of these. They are here so that a handler which names one still imports.
class UnauthorizedError(_ours.RequestError): ...


class MethodNotAllowedError(_ours.RequestError): ...


class ApiRouteError(MethodNotAllowedError): ...


class ApiMethodError(_ours.NotFoundError): ...


class TooManyRequestsError(_ours.RequestError): ...


class InternalError(_ours.RequestError): ...


class BadGatewayError(_ours.RequestError): ...


class ServiceUnavailableError(_ours.RequestError): ...


class GatewayTimeoutError(_ours.RequestError): ...


class CreateBranchForbiddenError(_ours.ForbiddenError): ...


class CreateNamespaceForbiddenError(_ours.ForbiddenError): ...


class CreateTagForbiddenError(_ours.ForbiddenError): ...


class DeleteNamespaceForbiddenError(_ours.ForbiddenError): ...


class DeleteTagForbiddenError(_ours.ForbiddenError): ...


class MergeForbiddenError(_ours.ForbiddenError): ...


class RenameTagForbiddenError(_ours.ForbiddenError): ...


class NotATagRefError(_ours.InvalidRefError): ...


class SameRefError(_ours.InvalidRefError): ...


class BranchHeadChangedError(_ours.UpdateConflictError): ...


class RevertIdenticalTableError(_ours.UpdateConflictError): ...


class NoResultsFoundError(_ours.LakepactError): ...


class InvalidPlanError(_ours.LakepactError): ...


class TableCreatePlanError(_ours.LakepactError): ...


class TableCreatePlanStatusError(TableCreatePlanError): ...


class TableCreatePlanApplyStatusError(_ours.LakepactError): ...
