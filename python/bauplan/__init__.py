"""Lakepact under Bauplan's name."""

import typing as _typing

import lakepact as _lakepact
from bauplan import store as store
from lakepact import *  # noqa: F403

if _typing.TYPE_CHECKING:
    from bauplan import exceptions as exceptions
    from bauplan import schema as schema
    from bauplan import state as state
    from lakepact import Client as Client
    from lakepact.results import InfoState as InfoState
    from lakepact.results import JobKind as JobKind
    from lakepact.results import JobState as JobState
    from lakepact.results import RefType as RefType
    from lakepact.results import UserInfo as UserInfo
else:
    __all__ = ["Client", "store"]
    __all__ += _lakepact.__all__

    def __dir__() -> list[str]:
        return sorted({*globals(), "Client", "exceptions", "schema", "state"})

    def __getattr__(name: str) -> object:
        """Loads the client at its first use, so that a model does not wait for it."""
        import importlib

        if name == "Client":
            return _lakepact.Client
        if name in ("exceptions", "schema", "state"):
            return importlib.import_module(f"bauplan.{name}")
        if name in ("InfoState", "JobKind", "JobState", "RefType", "UserInfo"):
            return getattr(_lakepact.results, name)
        raise AttributeError(f"module 'bauplan' has no attribute {name!r}")
