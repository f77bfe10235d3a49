"""Runs each function named case_* in the given files, and prints as JSON what became of it."""

import json
import sys
import types
import warnings
from pathlib import Path

import pandas as pd
import polars as pl

warnings.simplefilter("ignore")


def outcome(case):
    try:
        frame = case()
    except Exception as error:
        return {"raised": f"{type(error).__name__}: {error}"[:300]}
    if isinstance(frame, pd.DataFrame):
        frame = pl.from_pandas(frame.reset_index(drop=not any(frame.index.names)))
    columns = frame.get_columns() if isinstance(frame, pl.DataFrame) else []
    return {"columns": [{"name": c.name, "type": str(c.dtype), "nulls": c.null_count()} for c in columns]}


found = {}
for path in map(Path, sys.argv[1:]):
    module = sys.modules[f"{path.stem}_cases"] = types.ModuleType(f"{path.stem}_cases")
    exec(compile(path.read_text(), path, "exec"), vars(module))
    cases = {name: case for name, case in vars(module).items() if name.startswith("case_")}
    found[path.stem] = {name: outcome(case) for name, case in cases.items()}
json.dump(found, sys.stdout)
