# ruff: noqa: UP006, UP007, UP035, UP045, RUF036
import datetime as dt
import decimal
import enum
import math
import uuid
from typing import Annotated, Any, ClassVar, Dict, Final, List, Literal, NewType, Optional, Union

import lakepact as lp

LIMIT = 10
COLORS = ("red", 'it\'s "green"', "blü\\\n😀")
Money = Annotated[lp.Decimal, lp.Precision(12, 2), lp.Range(min=0)]
Id = NewType("Id", int)


class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"


class Scalars(lp.TableSchema):
    """Every type.

    The second paragraph is indented.
    """

    a: lp.Bool
    b: lp.Int32
    c: lp.Int64 | None
    d: Optional[lp.Float32]
    e: Union[None, lp.Float64]
    f: Annotated[lp.Decimal, lp.Precision(5)]
    g: lp.String
    h: lp.Binary
    i: lp.UUID
    j: lp.Date32
    k: lp.Date64
    m: lp.Time
    n: lp.TimestampMicro
    o: lp.TimestampMicroUTC
    p: lp.TimestampNano
    q: lp.TimestampNanoUTC
    r: lp.Any


class Natives(lp.TableSchema):
    a: bool
    b: Id
    c: float
    d: "str | None"
    e: bytes
    f: uuid.UUID
    g: dt.date
    h: dt.time
    i: Annotated[decimal.Decimal, lp.Precision(9, 3)]
    j: Any
    k: Literal["x", "y", None]
    m: Literal[1, 2] | Literal[3]
    größe: int
    lakepact: int
    builtins: list[int]
    version: ClassVar[int] = 2
    label: Final[str] = "x"
    bare: Final = 1
    unannotated = 3


class Constraints(lp.TableSchema, min_rows=LIMIT * 2):
    LEAST = 3

    id: Annotated[lp.Int64, lp.PrimaryKey, lp.Range(LEAST, 2**63 - 1)]
    part: Annotated[lp.Int32, lp.PrimaryKey(), lp.Enum(-1, 0, 1)]
    color: Annotated[lp.String, lp.Enum(*COLORS, severity="warn"), lp.Length(max=LIMIT + 1)] | None
    size: Annotated[lp.String, lp.Enum(*Size), lp.Unique(severity="warn"), lp.Required]
    price: Annotated[Money, lp.Range(max=decimal.Decimal("99.50"))]
    ratio: Annotated[lp.Float64, lp.Finite, lp.Range(min=-0.25, max=math.inf)]
    code: Annotated[lp.String, lp.Pattern(r"\d+[^\\'\"]"), lp.Doc("A code."), lp.Name("The Code")]
    raw: Annotated[lp.Binary, lp.Enum(b"\xff\x00", b"a")]
    flag: Annotated[lp.Bool, lp.Enum(True)]
    day: Annotated[lp.Date32, lp.Range(dt.date(2020, 1, 2), "2030-01-01")]
    clock: Annotated[lp.Time, lp.Range(max=dt.time(12, 30, 1, 5))]
    local: Annotated[lp.TimestampMicro, lp.Range(min=dt.datetime(2020, 1, 2, 3, 4))]
    at: Annotated[lp.TimestampMicroUTC, lp.Range(dt.datetime(2020, 1, 2, tzinfo=dt.timezone(dt.timedelta(hours=2))))]
    owner: Annotated[lp.Int64, lp.References("people", "id"), Natives["b"], "Natives['b']"]
    other: Annotated[lp.Int64, lp.TableField(name="o", doc="Other.", lineage=[Natives["b"]])]


class Place(lp.TableSchema):
    city: Annotated[str, lp.Length(min=1)]
    later: "Optional[Later]"


class Later(lp.TableSchema):
    n: int


class Nested(lp.TableSchema):
    place: Place | None
    stops: Annotated[list["Place"], lp.Length(max=3)]
    tags: List[Annotated[str, lp.Unique] | None]
    prices: Dict[str, Money | None]
    deep: dict[int, list[list[Any]]]


class Stamped:
    stamp: lp.TimestampMicro


class Base(lp.TableSchema, extra="allow", min_rows=2, checks={"up": "a < b", "small": "a < 9"}):
    a: int
    b: int


class Left(Base, checks={"small": f"a <  {LIMIT} -- replaced"}):
    left: int


class Right(Base, extra="forbid", min_rows=0):
    a: lp.Int32
    right: int


class Diamond(Left, Stamped):
    b: float


class Plain(Base):
    pass
