"""Lakepact under Bauplan's name. It is on the path only during a run."""

from bauplan import store as store
from lakepact import *  # noqa: F403


class Client:
    """Exists so that a file which mentions the client still imports."""

    def __init__(self, *arguments: object, **options: object) -> None:
        raise NotImplementedError(
            "bauplan.Client is not available in a run; read tables through Model inputs"
        )
