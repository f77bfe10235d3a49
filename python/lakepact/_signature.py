"""Finds the contracts in a function's annotations, and applies them to a call."""

import collections.abc
import inspect
import types
import typing
import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from lakepact import _quoted
from lakepact._errors import ContractWarning, SchemaError
from lakepact._schema import TableSchema

_Check: TypeAlias = Callable[[Any, str, list[ContractWarning]], Any]
"""Takes a value, its name in messages and the warnings so far, and gives the value with its frames cast."""

_DEEPEST = 32
_FRAME_CLASSES = ("DataFrame", "LazyFrame", "RecordBatch", "Table")


def annotations_so_far(function: Any) -> dict[str, Any]:
    try:
        return dict(getattr(function, "__annotations__", {}))
    except NameError:  # From Python 3.14 they may name what is yet to be defined, and keep their own scope.
        return {}


class Signature:
    def __init__(self, function: Callable[..., Any], scope: Mapping[str, Any]) -> None:
        self._signature, self._name = (
            inspect.signature(function),
            getattr(function, "__qualname__", "the function"),
        )
        self._checks: dict[str, _Check] = {}
        annotations = {name: each.annotation for name, each in self._signature.parameters.items()}
        for name, annotation in {**annotations, "return": self._signature.return_annotation}.items():
            try:
                if check := _check_of(annotation, scope, ()) or _warn_if_hidden(annotation, scope):
                    self._checks[name] = check
            except SchemaError as error:
                raise SchemaError(f"cannot validate {self._subject(name)}: {error}") from error.__cause__

    def _subject(self, name: str) -> str:
        return f"the result of {self._name}" if name == "return" else f'the argument "{name}" of {self._name}'

    def arguments(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any], found: list[ContractWarning]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        try:
            bound = self._signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{self._name}() {error}") from None
        for name, value in bound.arguments.items():
            parameter, check = self._signature.parameters[name], self._checks.get(name)
            if check is None or (value is None and parameter.default is None):
                continue
            if parameter.kind is parameter.VAR_POSITIONAL:
                check = _each(check)
            elif parameter.kind is parameter.VAR_KEYWORD:
                check = _each_value(check)
            bound.arguments[name] = check(value, self._subject(name), found)
        return bound.args, bound.kwargs

    def result(self, value: Any, found: list[ContractWarning]) -> Any:
        check = self._checks.get("return")
        return check(value, self._subject("return"), found) if check else value


def _resolve(annotation: Any, scope: Mapping[str, Any]) -> Any:
    for _ in range(_DEEPEST):
        annotation = _quoted.unalias(annotation)
        text = _quoted.text_of(annotation)
        if text is None:
            break
        try:
            annotation = _quoted.evaluate(text, scope, lenient=True)
        except Exception as error:
            if "Annotated" in text:
                raise SchemaError(f"cannot evaluate {text}: {error}") from error
            return Any  # Only a type checker can read it, as with a class that is generic in its stubs alone.
    return annotation


def _check_of(annotation: Any, scope: Mapping[str, Any], within: tuple[Any, ...]) -> _Check | None:
    """None for an annotation that holds no contract. Within are those around it."""
    if any(annotation is outer for outer in within):  # An alias, such as one for JSON, may contain itself.
        return None
    within += (annotation,)
    annotation = _resolve(annotation, scope)
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if len(within) > _DEEPEST or origin in (typing.Literal, collections.abc.Callable, type):
        return None
    if origin is typing.Annotated:
        check = _frame(arguments[1:])
        if check and type(None) in typing.get_args(_resolve(arguments[0], scope)):
            return _unless([None], check)
        return check or _check_of(arguments[0], scope, within)
    inner = [_check_of(each, scope, within) for each in arguments]
    checks = [check for check in inner if check]
    if not checks:
        return None
    if origin in (typing.Union, types.UnionType) and len(checks) == 1:
        others = [_resolve(each, scope) for each, check in zip(arguments, inner, strict=True) if not check]
        return _unless(others, checks[0])
    if origin in (list, collections.abc.Sequence) or (origin is tuple and arguments[-1] is ...):
        return _each(checks[0])
    if origin is tuple:
        return _by_position(inner)
    if origin in (dict, collections.abc.Mapping):
        return _each_value(checks[0])
    if origin in (collections.abc.Iterator, collections.abc.Iterable):
        return _as_they_come(checks[0])
    raise SchemaError(
        "a frame may be optional, or in a list, a tuple, a dict or an iterator; call validate for any other"
    )


def _warn_if_hidden(annotation: Any, scope: Mapping[str, Any]) -> _Check | None:
    """Warns of a frame whose annotation is undefined at run time, and may be an alias with a schema."""
    annotation = _resolve(annotation, scope)
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    members = typing.get_args(annotation) if is_union else (annotation,)
    names = [each.__name__ for each in members if isinstance(each, type)]
    hidden = [each.__name__ for each in members if isinstance(each, _quoted.Undefined)]
    if not hidden or any(name.rpartition(".")[2] in _FRAME_CLASSES for name in names):
        return None

    def apply(value: Any, subject: str, found: list[ContractWarning]) -> Any:
        if type(value).__name__ in _FRAME_CLASSES:
            advice = f'"{hidden[0]}" is not defined at run time; import it outside TYPE_CHECKING'
            found.append(ContractWarning(f"{subject} is not validated, since {advice}"))
        return value

    return apply


def _frame(markers: tuple[Any, ...]) -> _Check | None:
    schemas = [each for each in markers if isinstance(each, type) and issubclass(each, TableSchema)]
    undefined = [each.__name__ for each in markers if isinstance(each, _quoted.Undefined)]
    if undefined and not schemas:
        raise SchemaError(f'"{undefined[0]}" is not defined at run time; import it outside TYPE_CHECKING')
    if len(schemas) > 1:
        raise SchemaError("it has two schemas; give it one, which may derive from both")
    if not schemas:
        return None
    from lakepact import _validate

    return lambda value, subject, found: _validate.validate(value, schemas[0], subject, found)


def _unless(others: list[Any], check: _Check) -> _Check:
    """Lets the other members of a union pass."""
    classes: list[type] = []
    for other in others:
        if typing.get_origin(other) is typing.Annotated:
            other = typing.get_args(other)[0]
        if typing.get_origin(other) is typing.Literal:
            classes += map(type, typing.get_args(other))
        else:
            classes.append(type(None) if other is None else typing.get_origin(other) or other)
    passing = set(classes)
    return lambda value, subject, found: (
        value if passing.intersection(type(value).__mro__) else check(value, subject, found)
    )


def _expect(value: object, kind: type, subject: str, wanted: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{subject} must be {wanted}, not a value of type {type(value).__name__}")


def _each(check: _Check) -> _Check:
    def apply(values: Any, subject: str, found: list[ContractWarning]) -> Any:
        _expect(values, collections.abc.Sequence, subject, "a sequence")
        return _by_position([check] * len(values))(values, subject, found)

    return apply


def _by_position(checks: list[_Check | None]) -> _Check:
    def apply(values: Any, subject: str, found: list[ContractWarning]) -> Any:
        _expect(values, collections.abc.Sequence, subject, "a sequence")
        if len(values) != len(checks):
            raise TypeError(f"{subject} must have {len(checks)} items, not {len(values)}")
        items = [
            check(value, f"item {index} of {subject}", found) if check else value
            for index, (value, check) in enumerate(zip(values, checks, strict=True))
        ]
        return getattr(type(values), "_make", tuple)(items) if isinstance(values, tuple) else items

    return apply


def _each_value(check: _Check) -> _Check:
    def apply(values: Any, subject: str, found: list[ContractWarning]) -> Any:
        _expect(values, Mapping, subject, "a dict")
        return {key: check(value, f"item {key!r} of {subject}", found) for key, value in values.items()}

    return apply


def _as_they_come(check: _Check) -> _Check:
    def items(values: Any, subject: str) -> Any:
        for index, value in enumerate(values):
            found: list[ContractWarning] = []
            value = check(value, f"item {index} of {subject}", found)
            for warning in found:
                warnings.warn(warning, stacklevel=2)
            yield value

    def apply(values: Any, subject: str, found: list[ContractWarning]) -> Any:
        if isinstance(values, collections.abc.Sequence):
            return _each(check)(values, subject, found)
        return items(values, subject)

    return apply
