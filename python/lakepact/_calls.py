"""The functions that enforce a contract outside a run. PyArrow is imported at their first use."""

import functools
import inspect
import sys
import warnings
from collections import ChainMap
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar, cast

from lakepact import _quoted, _signature
from lakepact._errors import ContractWarning, SchemaError
from lakepact._schema import TableSchema

if TYPE_CHECKING:
    import pyarrow as pa

_Frame = TypeVar("_Frame")
_Function = TypeVar("_Function", bound=Callable[..., Any])


def validate(frame: _Frame, schema: type[TableSchema]) -> _Frame:
    """Gives a Polars, pandas or PyArrow frame with the schema's columns and types, in the same library.

    It raises ContractError if the frame breaks the contract. The frame that is given is not changed,
    and shares with the result each column that needs no cast. A lazy frame is collected.
    """
    from lakepact import _validate

    found: list[ContractWarning] = []
    result = _validate.validate(frame, schema, "the frame", found)
    _warn(found)
    return cast(_Frame, result)


def arrow_schema(schema: type[TableSchema]) -> "pa.Schema":
    """The declared columns, as validate gives them in a PyArrow table."""
    from lakepact import _validate

    contract = _validate.contract_of(schema)
    if contract.open:
        raise SchemaError(
            f'{contract.name} has no Arrow schema, since column "{contract.open[0]}" has Any; give it a type'
        )
    return contract.schema


def validated(function: _Function) -> _Function:
    """Validates each argument and result that is annotated as ``Annotated[FRAME, Schema]``.

    The function receives the cast frames, and its caller the cast result.
    """
    return cast(_Function, _wrap(function, sys._getframe(1)))


def _wrap(function: Any, definer: FrameType) -> Any:
    if isinstance(function, classmethod | staticmethod):
        return type(function)(_wrap(function.__func__, definer))
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"validated decorates a function or a method, not {function!r}")
    inner = inspect.unwrap(function)
    names = _quoted.mentioned(_signature.annotations_so_far(inner).values(), definer)
    scope = ChainMap(names, getattr(inner, "__globals__", {}))
    # At the first call, when the classes that follow the function exist.
    signature = functools.cache(lambda: _signature.Signature(function, scope))

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        found: list[ContractWarning] = []
        arguments, keywords = signature().arguments(arguments, keywords, found)
        _warn(found)
        result = signature().result(function(*arguments, **keywords), found)
        _warn(found)
        return result

    @functools.wraps(function)
    async def call_async(*arguments: Any, **keywords: Any) -> Any:
        found: list[ContractWarning] = []
        arguments, keywords = signature().arguments(arguments, keywords, found)
        _warn(found)
        result = signature().result(await function(*arguments, **keywords), found)
        _warn(found)
        return result

    return call_async if inspect.iscoroutinefunction(function) else call


def _warn(found: list[ContractWarning]) -> None:
    """Places each warning on the line that called the caller."""
    while found:
        warnings.warn(found.pop(0), stacklevel=3)
