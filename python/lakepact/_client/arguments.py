"""Turns what callers pass into the words of a command."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timezone
from itertools import islice
from typing import Literal, TypeAlias, TypeVar

from lakepact._client.lake_results import DetachedRef, Namespace, Ref
from lakepact.exceptions import UnsupportedError

Path: TypeAlias = str | os.PathLike[str]
Switch: TypeAlias = Literal["on", "off"] | bool | None

_Item = TypeVar("_Item")


def flags(options: Mapping[str, object]) -> Iterator[str]:
    """Each value is joined to its flag, so none is taken for a flag. A list repeats the flag."""
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            yield flag
        elif value is not None and value is not False:
            yield from (f"{flag}={each}" for each in (value if isinstance(value, list) else [value]))


def ref_name(ref: str | Ref) -> str:
    if isinstance(ref, Ref):
        return ref.hash if isinstance(ref, DetachedRef) else ref.name
    if not isinstance(ref, str):
        raise TypeError(f"a ref is a str, a Branch or a Tag, not {type(ref).__name__}")
    if not ref:  # The executable would take it for the default ref.
        raise ValueError("a ref's name cannot be empty")
    return ref


def optional_ref(ref: str | Ref | None) -> str | None:
    return None if ref is None else ref_name(ref)


def namespace_name(namespace: str | Namespace) -> str:
    name = namespace.name if isinstance(namespace, Namespace) else namespace
    if not name:
        raise ValueError("a namespace's name cannot be empty")
    return name


def listed(values: _Item | list[_Item] | tuple[_Item, ...]) -> list[_Item]:
    return list(values) if isinstance(values, list | tuple) else [values]


def pairs(values: Mapping[str, str] | None) -> list[str]:
    if any("=" in name for name in values or ()):
        raise ValueError('the name of a property cannot hold "="')
    return [f"{name}={value}" for name, value in (values or {}).items()]


def is_off(name: str, switch: Switch) -> bool:
    if switch not in ("on", "off", True, False, None):
        raise ValueError(f'{name} is "on" or "off", not {switch!r}')
    return switch in ("off", False)


def zoned(moment: datetime) -> datetime:
    """A time without a zone is in UTC, as it is for the executable."""
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


def count(name: str, value: int | None) -> int | None:
    if value is not None and (value < 0 or isinstance(value, bool)):
        raise ValueError(f"{name} is a number from 0 up, or None for all")
    return value


def first(items: Iterable[_Item], limit: int | None) -> Iterator[_Item]:
    return islice(items, count("limit", limit))


def matches(pattern: str | None, name: str) -> bool:
    """Whether a filter is absent, is the name, or is a regular expression for all of it."""
    try:
        return pattern is None or pattern == name or re.fullmatch(pattern, name) is not None
    except re.error:
        return False


def refuse(why: str, **arguments: object) -> None:
    """Raises if any of the arguments was set, since to pass over it could change the result."""
    for name, value in arguments.items():
        if value:
            raise UnsupportedError(f"the argument {name} is not supported: {why}")


def refuse_args(args: Mapping[str, str] | None) -> None:
    refuse("it is for Bauplan's service", args=args)
