"""Joins the Spark session that the executable opened for a step.

Inputs and the output are temporary views in it, so their rows stay on the cluster.
"""

import sys
from typing import Any

from lakepact._to_arrow import Shape
from lakepact_worker import outputs


def join(connection: str) -> Any:
    """The session, which is then also the one that ``SparkSession.active()`` gives."""
    from pyspark.sql import SparkSession

    return SparkSession.builder.remote(connection).getOrCreate()


def send(session: Any, result: Any, shape: Shape, declared: Any, view: str) -> None:
    """Names a model's result. One that is no Spark frame is uploaded first."""
    if not isinstance(result, sys.modules["pyspark.sql"].DataFrame):
        result = session.createDataFrame(outputs.to_arrow(result, shape, declared).read_all())
    result.createOrReplaceTempView(view)
