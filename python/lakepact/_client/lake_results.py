"""Refs, commits and tables, as the client returns them."""

import enum
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar
from uuid import UUID


class RefType(enum.Enum):
    BRANCH = "branch"
    TAG = "tag"
    DETACHED = "detached"


@dataclass(frozen=True)
class Ref:
    """A name, and the commit that it had when it was read. Its text, ``name@hash``, names that commit."""

    type: ClassVar[RefType]
    name: str
    hash: str

    def __str__(self) -> str:
        return f"{self.name}@{self.hash}" if self.hash else self.name


@dataclass(frozen=True)
class Branch(Ref):
    """As an argument it means the branch as it is then. Its hash is empty while there is no catalog."""

    type = RefType.BRANCH


@dataclass(frozen=True)
class Tag(Ref):
    type = RefType.TAG


@dataclass(frozen=True)
class DetachedRef(Ref):
    """A commit. Its name is that of the ref where it was found."""

    type = RefType.DETACHED


@dataclass(frozen=True)
class Actor:
    name: str
    email: str | None = None


@dataclass(frozen=True)
class Commit:
    ref: DetachedRef
    parent_hashes: list[str]
    author: Actor
    authored_date: datetime
    subject: str
    body: str | None
    properties: dict[str, str]
    tables: list[str]
    """Those that it changed from its first parent."""
    job_id: str | None
    """The run that made it."""

    @property
    def message(self) -> str:
        return f"{self.subject}\n\n{self.body}" if self.body else self.subject

    @property
    def authors(self) -> list[Actor]:
        return [self.author]

    @property
    def committer(self) -> Actor:
        return self.author

    @property
    def committed_date(self) -> datetime:
        return self.authored_date

    @property
    def parent_ref(self) -> DetachedRef | None:
        return DetachedRef(self.ref.name, self.parent_hashes[0]) if self.parent_hashes else None

    @property
    def parent_merge_ref(self) -> DetachedRef | None:
        return DetachedRef(self.ref.name, self.parent_hashes[1]) if len(self.parent_hashes) > 1 else None


@dataclass(frozen=True)
class Namespace:
    name: str


@dataclass(frozen=True)
class TableField:
    id: int
    name: str
    type: str
    """As Iceberg writes it, such as ``long`` or ``decimal(12, 2)``."""
    required: bool


@dataclass(frozen=True)
class PartitionField:
    name: str
    transform: str


@dataclass(frozen=True)
class Table:
    name: str
    namespace: str
    records: int
    fields: list[TableField]
    partitions: list[PartitionField]
    size: int | None
    """The bytes of its files, if its writer recorded them."""
    id: UUID
    last_updated_at: datetime
    metadata_location: str
    current_schema_id: int
    current_snapshot_id: int | None
    snapshots: int
    properties: dict[str, str] = field(repr=False)

    @property
    def fqn(self) -> str:
        return f"{self.namespace}.{self.name}"

    def is_managed(self) -> bool:
        return True

    def is_external(self) -> bool:
        return False


@dataclass(frozen=True)
class UserInfo:
    """Both names are the author that commits record."""

    username: str
    full_name: str


@dataclass(frozen=True)
class InfoState:
    client_version: str
    user: UserInfo
    project_dir: str
    catalog: str
    """A folder, or a URL without its password."""
    namespace: str
    ref: str
    """Where a call works that names no ref."""
    organization: None = None
    runners: tuple[()] = ()
