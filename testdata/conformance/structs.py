from typing import Annotated

from lakepact import Int32, Range, String, TableSchema, Unique


class Point(TableSchema):
    x: Annotated[Int32, Range(min=0)]
    label: String | None


class Tagged(TableSchema):
    tags: list[Annotated[String, Unique]]
