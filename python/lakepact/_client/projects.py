"""Keeps a project that a call names to the client's lake."""

import os

from lakepact._client.arguments import Path
from lakepact._client.base import Base
from lakepact._errors import LakepactError


class Projects(Base):
    def _project(self, project_dir: Path | None) -> tuple[str, str | None]:
        """A project's folder, and the catalog to give it if it would not find the client's itself."""
        folder = self._root if project_dir is None else os.path.abspath(project_dir)
        if folder == self._root or self._catalog:
            return folder, None
        ours = self._call("info")
        theirs = self._call("info", directory=os.path.dirname(folder) if os.path.isfile(folder) else folder)
        if theirs["catalog"] == ours["catalog"]:
            return folder, None
        # A URL that only a project names must not be passed on as the user's choice, which gets credentials.
        if theirs["catalog_unset"] and "://" not in ours["catalog"]:
            return folder, ours["catalog"]
        raise LakepactError(
            f"the project in {theirs['root']} has the catalog {theirs['catalog']}, and this client has "
            f"{ours['catalog']}; use Client(project_dir={theirs['root']!r}), or Client(catalog=...)"
        )
