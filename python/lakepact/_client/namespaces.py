"""Namespaces. One that is created belongs to the whole catalog, and makes no commit."""

from collections.abc import Iterator, Mapping

from lakepact import exceptions as e
from lakepact._client.arguments import first, matches, namespace_name, optional_ref, refuse
from lakepact._client.base import Base
from lakepact._client.lake_results import Branch, Namespace, Ref

_NO_COMMIT = "a change to a namespace makes no commit"


class Namespaces(Base):
    def get_namespaces(
        self, ref: str | Ref | None = None, *, filter_by_name: str | None = None, limit: int | None = None
    ) -> Iterator[Namespace]:
        names = self._call("namespace list", ref=optional_ref(ref))["namespaces"]
        return first((Namespace(name) for name in names if matches(filter_by_name, name)), limit)

    def has_namespace(self, namespace: str | Namespace, ref: str | Ref | None = None) -> bool:
        return Namespace(namespace_name(namespace)) in self.get_namespaces(ref)

    def get_namespace(self, namespace: str | Namespace, ref: str | Ref | None = None) -> Namespace:
        name = namespace_name(namespace)
        if not self.has_namespace(name, ref):
            raise e.NamespaceNotFoundError(f"no namespace is named {name!r}", "unknown-namespace")
        return Namespace(name)

    def create_namespace(
        self,
        namespace: str | Namespace,
        branch: str | Branch | None = None,
        *,
        commit_body: str | None = None,
        commit_properties: Mapping[str, str] | None = None,
        if_not_exists: bool = False,
    ) -> Namespace:
        """A table can be written to any namespace without this."""
        refuse(_NO_COMMIT, commit_body=commit_body, commit_properties=commit_properties)
        name, errors = namespace_name(namespace), {"unknown-ref": e.BranchNotFoundError}
        try:
            self._call("namespace create", name, ref=optional_ref(branch), errors=errors)
        except e.NamespaceExistsError:
            if not if_not_exists:
                raise
        return Namespace(name)

    def delete_namespace(
        self,
        namespace: str | Namespace,
        branch: str | Branch | None = None,
        *,
        if_exists: bool = False,
        commit_body: str | None = None,
        commit_properties: Mapping[str, str] | None = None,
    ) -> Branch:
        """It must hold no table on the branch. It stays on the branches where it holds one."""
        refuse(_NO_COMMIT, commit_body=commit_body, commit_properties=commit_properties)
        errors = {"unknown-ref": e.BranchNotFoundError, "no-catalog": e.NamespaceNotFoundError}
        try:
            at = self._call(
                "namespace delete", namespace_name(namespace), ref=optional_ref(branch), errors=errors
            )
        except e.NamespaceNotFoundError:
            if not if_exists:
                raise
            at = self._call("namespace list", ref=optional_ref(branch))
        return Branch(at["ref"], at["commit"])
