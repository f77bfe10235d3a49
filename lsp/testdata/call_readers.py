"""Calls Python models on given rows, all in one process, and prints each result's rows.

A run would start an interpreter for each, which takes a second.
"""

import contextlib
import json
import runpy
import sys
from typing import Any

import pandas as pd
import polars as pl
import pyarrow as pa

FRAMES = {
    "arrow": lambda table: table,
    "polars": pl.from_arrow,
    "pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}


def call(question: dict[str, Any]) -> dict[str, Any]:
    model = runpy.run_path(question["file"])[question["name"]]
    tables = [pa.Table.from_pylist(given["Rows"]).select(given["Names"]) for given in question["inputs"]]
    frames = [FRAMES[question["language"]](table) for table in tables]
    with contextlib.redirect_stdout(sys.stderr):
        result = model(*frames)
    table = pa.Table.from_pandas(result, preserve_index=False) if isinstance(result, pd.DataFrame) else pa.table(result)
    return {"name": question["name"], "names": table.column_names, "rows": table.to_pylist()}


json.dump([call(question) for question in json.load(sys.stdin)], sys.stdout, default=str)
