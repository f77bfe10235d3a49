"""Where a client works, and how it calls the executable."""

import json
import os
import sys
from typing import Any

from lakepact import _executable
from lakepact._client.arguments import Path, flags, namespace_name, refuse
from lakepact._client.child import Child
from lakepact._client.failures import Errors
from lakepact._client.lake_results import InfoState, Namespace, Table, UserInfo
from lakepact.exceptions import NamespaceUnresolvedError, UnsupportedError


class Base:
    def __init__(
        self,
        profile: str | None = None,
        api_key: str | None = None,
        client_timeout: float | None = None,
        config_file_path: str | None = None,
        *,
        project_dir: Path = ".",
        catalog: Path | None = None,
        namespace: str | None = None,
    ) -> None:
        """Finds the project at or above project_dir. There is no service, so api_key is dropped."""
        refuse(
            "name the lake with project_dir= or catalog=",
            profile=profile not in (None, "default"),
            config_file_path=config_file_path,
        )
        self._executable = os.path.abspath(_executable.find())
        self._timeout = client_timeout
        self._catalog = os.fspath(catalog or os.environ.get("LAKEPACT_CATALOG", "")) or None
        if self._catalog and "://" not in self._catalog:
            self._catalog = os.path.abspath(self._catalog)
        self._root = os.path.abspath(project_dir)
        place = self._call("info")
        self._root = place["root"]
        self._chosen_namespace = None if namespace is None else namespace_name(namespace)
        # A script written for Bauplan lies beside its projects, whose tables are in that namespace.
        is_for_bauplan = not place["file"] and "bauplan" in sys.modules
        self._namespace: str = namespace or ("bauplan" if is_for_bauplan else place["namespace"])

    def __repr__(self) -> str:
        return f"lakepact.Client(project_dir={self._root!r})"

    def info(self, *, client_timeout: float | None = None) -> InfoState:
        """The project, catalog, namespace, ref and author that calls use."""
        place = self._call("info", seconds=client_timeout)
        user = UserInfo(place["author"], place["author"])
        return InfoState(place["release"], user, self._root, place["catalog"], self._namespace, place["ref"])

    def _start(self, command: str, /, *words: str, seconds: float | None = None, **options: object) -> Child:
        if "LAKEPACT_IN_MODEL" in os.environ and command != "info":
            raise UnsupportedError(
                "a model cannot use the client, since a run must know all that it reads and writes; "
                "read tables through Model inputs"
            )
        # Others can see a command line, and a catalog's URL may hold a password.
        variables = {"LAKEPACT_CATALOG": self._catalog or ""}
        options = {"directory": self._root, "format": "json"} | options
        arguments = [*command.split(), *flags(options), "--", *words]
        return Child(self._executable, arguments, variables, self._timeout if seconds is None else seconds)

    def _call(
        self,
        command: str,
        /,
        *words: str,
        errors: Errors | None = None,
        seconds: float | None = None,
        stdin: str = "",
        **options: object,
    ) -> Any:
        """A command's JSON. Each further keyword is one of its flags."""
        with self._start(command, *words, seconds=seconds, **options) as child:
            child.end_input(stdin)
            return json.loads(child.finish(errors or {}, takes_findings=command in ("check", "run")))

    def _table(self, table: str | Table, namespace: str | Namespace | None) -> str:
        """A table's full name."""
        name = table.fqn if isinstance(table, Table) else table
        wanted = None if namespace is None else namespace_name(namespace)
        if "." not in name:
            return f"{wanted or self._namespace}.{name}"
        if wanted and not name.startswith(wanted + "."):
            message = f"the table {name} is not in the namespace {wanted}; name the namespace once"
            raise NamespaceUnresolvedError(message, "invalid-name")
        return name
