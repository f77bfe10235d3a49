"""Makes typed results of the executable's JSON."""

import dataclasses
import functools
import types
import typing
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def decode(kind: type[_Result], found: Mapping[str, Any], /, **given: Any) -> _Result:
    """Fills a dataclass from the keys that its fields name. A field ``from_`` takes the key ``from``."""
    for name, hint in _hints(typing.cast(type, kind)).items():
        if name not in given and found.get(name.rstrip("_")) is not None:
            given[name] = _value(hint, found[name.rstrip("_")])
        elif name not in given and not hasattr(kind, name):
            container = typing.get_origin(hint)  # The executable leaves out an empty list.
            given[name] = container() if container in (list, dict) else None
    return kind(**given)


def moment(text: str) -> datetime:
    # Python 3.10's fromisoformat takes neither a "Z" nor a short fraction.
    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%S.%f%z" if "." in text else "%Y-%m-%dT%H:%M:%S%z")


@functools.cache
def _hints(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _value(hint: Any, value: Any) -> Any:
    container = typing.get_origin(hint)
    if container is types.UnionType:
        return _value(typing.get_args(hint)[0], value)
    if container in (list, tuple):
        return container(_value(typing.get_args(hint)[0], item) for item in value)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return decode(hint, value)
    return moment(value) if hint is datetime else value
