"""Branches and tags."""

from collections.abc import Iterator
from typing import TypeVar

from lakepact import exceptions as e
from lakepact._client.arguments import first, matches, optional_ref, ref_name
from lakepact._client.base import Base
from lakepact._client.failures import Errors
from lakepact._client.lake_results import Branch, Ref, Tag

_Named = TypeVar("_Named", Branch, Tag)

_MISSING = {Branch: e.BranchNotFoundError, Tag: e.TagNotFoundError}
_TAKEN = {Branch: e.BranchExistsError, Tag: e.TagExistsError}


class Refs(Base):
    def get_branches(
        self, *, name: str | None = None, user: str | None = None, limit: int | None = None
    ) -> Iterator[Branch]:
        """The branches whose names hold name or match it, and start with user and a dot."""
        prefix = f"{user}." if user else ""
        return first((each for each in self._refs(Branch, name) if each.name.startswith(prefix)), limit)

    def get_branch(self, branch: str | Branch) -> Branch:
        return self._ref(Branch, branch)

    def has_branch(self, branch: str | Branch) -> bool:
        return ref_name(branch) in {each.name for each in self._refs(Branch)}

    def create_branch(
        self, branch: str | Branch, from_ref: str | Ref | None = None, *, if_not_exists: bool = False
    ) -> Branch:
        return self._create_ref(Branch, branch, from_ref, if_not_exists)

    def rename_branch(self, branch: str | Branch, new_branch: str | Branch) -> Branch:
        return self._rename_ref(Branch, branch, new_branch)

    def delete_branch(self, branch: str | Branch, *, if_exists: bool = False) -> bool:
        """Whether there was a branch to delete."""
        return self._delete_ref(Branch, branch, if_exists)

    def get_tags(self, *, filter_by_name: str | None = None, limit: int | None = None) -> Iterator[Tag]:
        """The tags whose names hold filter_by_name or match it."""
        return first(self._refs(Tag, filter_by_name), limit)

    def get_tag(self, tag: str | Tag) -> Tag:
        return self._ref(Tag, tag)

    def has_tag(self, tag: str | Tag) -> bool:
        return ref_name(tag) in {each.name for each in self._refs(Tag)}

    def create_tag(
        self, tag: str | Tag, from_ref: str | Ref | None = None, *, if_not_exists: bool = False
    ) -> Tag:
        return self._create_ref(Tag, tag, from_ref, if_not_exists)

    def rename_tag(self, tag: str | Tag, new_tag: str | Tag) -> Tag:
        return self._rename_ref(Tag, tag, new_tag)

    def delete_tag(self, tag: str | Tag, *, if_exists: bool = False) -> bool:
        """Whether there was a tag to delete."""
        return self._delete_ref(Tag, tag, if_exists)

    def _refs(self, kind: type[_Named], part: str | None = None) -> list[_Named]:
        refs = [kind(each["name"], each["commit"]) for each in self._call(f"{kind.type.value} list")["refs"]]
        return [ref for ref in refs if not part or part in ref.name or matches(part, ref.name)]

    def _ref(self, kind: type[_Named], ref: str | Ref) -> _Named:
        name = ref_name(ref)
        for each in self._refs(kind):
            if each.name == name:
                return each
        raise _MISSING[kind](f"no {kind.type.value} is named {name!r}", "unknown-ref")

    def _create_ref(
        self, kind: type[_Named], ref: str | Ref, from_ref: str | Ref | None, if_not_exists: bool
    ) -> _Named:
        name, errors = ref_name(ref), {"ref-exists": _TAKEN[kind], "invalid-name": e.InvalidRefError}
        try:
            made = self._call(f"{kind.type.value} create", name, ref=optional_ref(from_ref), errors=errors)
        except _TAKEN[kind]:
            for each in self._refs(kind) if if_not_exists else ():
                if each.name == name:
                    return each
            raise
        return kind(made["name"], made["commit"])

    def _rename_ref(self, kind: type[_Named], ref: str | Ref, new: str | Ref) -> _Named:
        errors = _errors(kind, e.RenameBranchForbiddenError)
        renamed = self._call(f"{kind.type.value} rename", ref_name(ref), ref_name(new), errors=errors)
        return kind(renamed["name"], renamed["commit"])

    def _delete_ref(self, kind: type[_Named], ref: str | Ref, if_exists: bool) -> bool:
        errors = _errors(kind, e.DeleteBranchForbiddenError)
        try:
            self._call(f"{kind.type.value} delete", ref_name(ref), errors=errors)
        except e.RefNotFoundError:
            if if_exists:
                return False
            raise
        return True


def _errors(kind: type[Branch] | type[Tag], protected: type[e.ForbiddenError]) -> Errors:
    return {
        "unknown-ref": _MISSING[kind],
        "no-catalog": _MISSING[kind],
        "ref-exists": _TAKEN[kind],
        "invalid-name": e.InvalidRefError,
        "protected": protected,
    }
