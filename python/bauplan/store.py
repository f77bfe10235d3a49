"""Stands where Bauplan's key-value store would be, to say that there is none."""

from typing import NoReturn


def __getattr__(name: str) -> NoReturn:
    if name.startswith("__"):
        raise AttributeError(name)
    raise NotImplementedError(f"bauplan.store.{name} is not supported; pass data between models as tables")
