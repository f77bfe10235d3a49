"""Evaluates annotations that are strings, as all are under ``from __future__ import annotations``."""

import builtins
import re
import typing
from collections import ChainMap
from collections.abc import Iterable, Mapping
from types import FrameType
from typing import Any

_NAME = re.compile(r"[^\W\d]\w*")


def mentioned(annotations: Iterable[object], frame: FrameType | None) -> dict[str, Any]:
    """What the names in quoted annotations stand for in a frame, which may not outlast them."""
    names = {
        name for annotation in annotations for text in _texts(annotation) for name in _NAME.findall(text)
    }
    if frame is None or not names:
        return {}
    scopes = [frame.f_locals]
    # A class's body sees the function around it.
    while frame.f_back and "__module__" in scopes[-1] and "__qualname__" in scopes[-1]:
        frame = frame.f_back
        scopes.append(frame.f_locals)
    scope = ChainMap(*scopes, frame.f_globals)
    return {name: scope[name] for name in names if name in scope}


def _texts(annotation: object) -> list[str]:
    if text := text_of(annotation):
        return [text]
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return []
    return [text for each in arguments[: 1 if origin is typing.Annotated else None] for text in _texts(each)]


def text_of(annotation: object) -> str | None:
    """The text of a quoted annotation, or None for any other."""
    if isinstance(annotation, typing.ForwardRef):
        return annotation.__forward_arg__
    return annotation if isinstance(annotation, str) else None


class Undefined(type):
    """Stands for a name that does not exist at run time, such as an import under TYPE_CHECKING."""

    def __getattr__(cls, name: str) -> "Undefined":
        if name.startswith("_"):
            raise AttributeError(name)
        return Undefined(f"{cls.__name__}.{name}", (), {})

    def __getitem__(cls, arguments: object) -> "Undefined":
        return cls

    def __call__(cls, *arguments: object, **keywords: object) -> object:
        return object()


def evaluate(text: str, scope: Mapping[str, Any], *, lenient: bool = False) -> Any:
    """The value of an annotation. If lenient, each name that does not exist is an Undefined."""
    names = {}
    for name in _NAME.findall(text):
        if name in scope:
            names[name] = scope[name]
        elif lenient and not hasattr(builtins, name):
            names[name] = getattr(typing, name) if name in typing.__all__ else Undefined(name, (), {})
    return eval(f"({text}\n)", names)


def unalias(annotation: Any) -> Any:
    """What a NewType or a ``type`` statement stands for."""
    while True:
        if isinstance(annotation, typing.NewType):
            annotation = annotation.__supertype__
        elif type(annotation).__name__ == "TypeAliasType":
            annotation = annotation.__value__
        else:
            return annotation
