from __future__ import annotations

import asyncio
import inspect
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Optional

import polars as pl
import pytest

import lakepact as lp

if TYPE_CHECKING:
    import pandas as pd
    from elsewhere import Hidden, HiddenCounts


class Count(lp.TableSchema):
    n: Annotated[lp.Int64, lp.Range(min=0)]


Counts = Annotated[pl.DataFrame, Count]
Tree = dict[str, "Tree"] | list["Tree"] | tuple["Tree", "Tree"] | int
GOOD, BAD = pl.DataFrame({"n": [1]}, {"n": pl.Int8}), pl.DataFrame({"n": [-1]})


def test_arguments_and_results_are_cast_and_named():
    @lp.validated
    def lower(counts: Counts, /, by: int = 1, *, hint: pd.Series[int] | Tree = 0) -> Counts:
        """Lowers."""
        assert counts["n"].dtype == pl.Int64
        return counts.select((pl.col("n") - by).cast(pl.Int32))

    assert lower(GOOD).schema == {"n": pl.Int64}
    assert (lower.__doc__, list(inspect.signature(lower).parameters)) == ("Lowers.", ["counts", "by", "hint"])
    with pytest.raises(lp.ContractError, match=r'the argument "counts" of .*lower breaks the contract Count'):
        lower(BAD)
    with pytest.raises(lp.ContractError, match=r"the result of .*lower breaks"):
        lower(GOOD, by=2)
    with pytest.raises(TypeError, match="not None"):
        lower(None)


def test_methods_coroutines_and_local_schemas():
    class Local(Count):
        pass

    class Shop:
        @lp.validated
        async def fetch(self: Shop, counts: Annotated[pd.DataFrame, Local]) -> Counts:
            return BAD

        @lp.validated
        @classmethod
        def above(cls, counts: Counts) -> Shop:
            return cls()

        @staticmethod
        @lp.validated
        def below(counts: Annotated[pl.DataFrame, Later]):
            pass

    assert inspect.iscoroutinefunction(Shop.fetch)
    with pytest.raises(lp.ContractError, match="the result"):
        asyncio.run(Shop.above(GOOD).fetch(GOOD))
    for call in (lambda frame: asyncio.run(Shop().fetch(frame)), Shop.above, Shop().below):
        with pytest.raises(lp.ContractError, match="the argument"):
            call(BAD)


class Later(Count):
    pass


def test_optional_frames_and_collections():
    @lp.validated
    def many(
        a: Optional[Counts] = None,  # noqa: UP045
        b: Annotated[pl.DataFrame | None, Count] = GOOD,
        c: list[Counts] | str = "",
        *d: Counts,
        e: tuple[int, Counts] = (0, GOOD),
        **f: Counts,
    ) -> Iterator[Counts]:
        yield from (*d, BAD)

    results = many(None, None, "path", GOOD, e=(1, GOOD), other=GOOD)
    assert next(results).schema == {"n": pl.Int64}
    with pytest.raises(lp.ContractError, match="item 1 of the result"):
        next(results)
    for keywords in ({"a": BAD}, {"b": BAD}, {"c": [GOOD, BAD]}, {"e": (0, BAD)}, {"other": BAD}):
        with pytest.raises(lp.ContractError):
            many(**keywords)


def test_a_contract_that_cannot_be_applied_is_refused():
    @lp.validated
    def hidden(counts: Annotated[pl.DataFrame, Hidden]): ...

    @lp.validated
    def unordered(counts: set[Counts]): ...

    with pytest.raises(lp.SchemaError, match='"Hidden" is not defined at run time'):
        hidden(GOOD)
    with pytest.raises(lp.SchemaError, match="call validate"):
        unordered(set())


@pytest.mark.filterwarnings("error")
def test_an_alias_that_only_type_checkers_see_is_warned_of():
    @lp.validated
    def hidden(counts: HiddenCounts | None, plain: pd.DataFrame, other: Hidden): ...

    hidden(None, BAD, 1)
    with pytest.warns(lp.ContractWarning, match='"counts" .* is not validated, since "HiddenCounts"'):
        hidden(BAD, BAD, 1)
