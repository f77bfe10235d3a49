"""Hands over what a function returned."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from lakepact import _stream
from lakepact._errors import ResultError
from lakepact._to_arrow import Shape, is_instance, kind_of
from lakepact_worker import batches


def send(result: object, shape: Shape, declared: Any, descriptor: int) -> None:
    """Writes a model's result to a pipe as an Arrow stream."""
    reader = to_arrow(result, shape, declared)
    with open(descriptor, "wb", closefd=False) as pipe:
        _stream.write(reader, pipe)


def verdict(result: object) -> bool:
    """What an expectation answered. Merely truthy values are refused, since a table is one."""
    if isinstance(result, pa.BooleanScalar):
        return result.as_py() is True
    if isinstance(result, bool) or is_instance(result, "numpy", "bool_"):
        return bool(result)
    raise ResultError(f"an expectation must return True or False, but this one returned {kind_of(result)}")


def to_arrow(result: Any, shape: Shape, declared: Any = ()) -> pa.RecordBatchReader:
    """A model's result as a stream of batches. ``declared`` has the fields whose types its contract gives."""
    if isinstance(result, Iterator) and not hasattr(result, "__arrow_c_stream__"):
        return batches.join(result, lambda each: _one_to_arrow(each, shape), declared)
    return _one_to_arrow(result, shape)


def _one_to_arrow(result: Any, shape: Shape) -> pa.RecordBatchReader:
    if is_instance(result, "pyspark.sql", "DataFrame"):
        raise ResultError('the model returned a Spark frame; give it engine="spark"')
    return _stream.of(result, shape, "the model returned")
