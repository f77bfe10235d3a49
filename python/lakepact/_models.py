"""Decorators and inputs. Each decorator hands back the very function it was given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar, overload

from lakepact._markers import Severity
from lakepact._schema import TableSchema

ModelMaterializationStrategy: TypeAlias = Literal[
    "NONE", "REPLACE", "APPEND", "OVERWRITE_PARTITIONS", "MERGE"
]
ModelCacheStrategy: TypeAlias = Literal["NONE", "DEFAULT"]

_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Model:
    """Binds a function's parameter to a table or to another model's output.

    ``projection_schema`` picks the columns and states what is expected of them;
    ``columns`` picks them by name alone. ``filter`` is a SQL condition and may use
    ``$parameters``. ``ref`` reads the table from another branch, tag or commit.
    """

    name: str
    projection_schema: type[TableSchema] | None = None
    filter: str | None = None
    _: KW_ONLY
    columns: Sequence[str] | None = field(default=None, hash=False)
    ref: str | None = None
    connector: str | None = None
    connector_config_key: str | None = None
    connector_config_uri: str | None = None


@dataclass(frozen=True)
class Parameter:
    """Binds a function's parameter to a parameter of the project."""

    param_name: str


def _unchanged(function: _Function) -> _Function:
    return function


@overload
def model(name: _Function, /) -> _Function: ...
@overload
def model(
    name: str | None = None,
    *,
    materialization_strategy: ModelMaterializationStrategy | None = None,
    partitioned_by: str | Sequence[str] | None = None,
    overwrite_filter: str | None = None,
    delete_when: str | None = None,
    on_violation: Literal["fail", "quarantine"] | None = None,
    max_quarantined: int | str | None = None,
    full_refresh: Literal["allow", "never"] | None = None,
    cache_strategy: ModelCacheStrategy | None = None,
    engine: str | None = None,
    columns: Sequence[str] | None = None,
    internet_access: bool | None = None,
) -> Callable[[_Function], _Function]: ...
def model(name: Any = None, **options: Any) -> Any:
    """Marks a function as a model, whose table is named after it unless ``name`` is given.

    The output is stored only if ``materialization_strategy`` says how.
    """
    return name if callable(name) else _unchanged


@overload
def expectation(name: _Function, /) -> _Function: ...
@overload
def expectation(
    name: str | None = None, *, severity: Severity = "error"
) -> Callable[[_Function], _Function]: ...
def expectation(name: Any = None, **options: Any) -> Any:
    """Marks a function that has to return ``True`` before the run may publish."""
    return name if callable(name) else _unchanged


def python(
    version: str | None = None, pip: Mapping[str, str] | None = None
) -> Callable[[_Function], _Function]:
    """Gives the function an environment of its own: ``python("3.12", pip={"polars": "1.44.2"})``."""
    return _unchanged


def resources(*, timeout: float | None = None, **ignored: object) -> Callable[[_Function], _Function]:
    """Stops the function after ``timeout`` seconds. Other limits have no effect."""
    return _unchanged


def extras(*ignored: object) -> Callable[[_Function], _Function]:
    """Accepted so that Bauplan projects run. It has no effect."""
    return _unchanged
