"""Listing, describing and deleting tables."""

from collections.abc import Iterator, Mapping
from typing import Any
from uuid import UUID

from lakepact import exceptions as e
from lakepact._client.arguments import first, matches, namespace_name, optional_ref, pairs, ref_name
from lakepact._client.base import Base
from lakepact._client.decode import decode, moment
from lakepact._client.lake_results import Branch, Namespace, Ref, Table

_TABLES_PER_CALL = 200


class Tables(Base):
    def get_tables(
        self,
        ref: str | Ref | None = None,
        *,
        filter_by_name: str | None = None,
        filter_by_namespace: str | Namespace | None = None,
        limit: int | None = None,
    ) -> Iterator[Table]:
        """The tables of every namespace, as of one commit. A filter is a name or a regular expression."""
        namespace = None if filter_by_namespace is None else namespace_name(filter_by_namespace)
        listing = self._call("tables", ref=optional_ref(ref))
        parts = (each["name"].split(".") for each in listing["tables"])
        kept = (
            f"{space}.{name}"
            for space, name in parts
            if matches(namespace, space) and matches(filter_by_name, name)
        )
        return self._details(list(first(kept, limit)), listing["commit"])

    def get_table(
        self, table: str | Table, ref: str | Ref | None = None, *, namespace: str | Namespace | None = None
    ) -> Table:
        return next(self._details([self._table(table, namespace)], optional_ref(ref)))

    def has_table(
        self, table: str | Table, ref: str | Ref | None = None, *, namespace: str | Namespace | None = None
    ) -> bool:
        try:
            self.get_table(table, ref, namespace=namespace)
        except e.TableNotFoundError:
            return False
        return True

    def delete_table(
        self,
        table: str | Table,
        branch: str | Branch,
        *,
        namespace: str | Namespace | None = None,
        if_exists: bool = False,
        commit_body: str | None = None,
        commit_properties: Mapping[str, str] | None = None,
    ) -> Branch:
        """The branch without the table."""
        try:
            at = self._call(
                "drop",
                self._table(table, namespace),
                ref=ref_name(branch),
                body=commit_body,
                property=pairs(commit_properties),
                errors={
                    "no-catalog": e.TableNotFoundError,
                    "unknown-ref": e.BranchNotFoundError,
                    "protected": e.DeleteTableForbiddenError,
                },
            )
        except e.TableNotFoundError:
            if not if_exists:
                raise
            at = self._call("tables", ref=ref_name(branch))
        return Branch(ref_name(branch), at["commit"])

    def _details(self, names: list[str], ref: str | None) -> Iterator[Table]:
        for start in range(0, len(names), _TABLES_PER_CALL):
            some = names[start : start + _TABLES_PER_CALL]
            details = self._call("tables", *some, ref=ref, errors={"no-catalog": e.TableNotFoundError})
            yield from map(_table, details["tables"])


def _table(found: Mapping[str, Any]) -> Table:
    namespace, name = found["name"].split(".")
    return decode(
        Table,
        found,
        name=name,
        namespace=namespace,
        records=found["rows"],
        size=found["bytes"],
        id=UUID(found["uuid"]),
        last_updated_at=moment(found["updated"]),
        current_schema_id=found["schema_id"],
        current_snapshot_id=found["snapshot_id"],
    )
