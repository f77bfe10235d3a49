"""Analyses the queries of a work.json, each over just the tables that it names, and counts their outputs."""

import json
import re
import sys
from pathlib import Path

from polyglot_sql import analyze_query

work = json.loads(Path(sys.argv[1]).read_text())
tables = {
    name: {"name": name, "columns": [{"name": column, "type": kind} for column, kind in columns.items()]}
    for name, columns in work["tables"].items()
}
outputs = 0
for query in work["queries"]:
    read = [tables[name] for name in set(re.findall(r"step\d+|sales", query))]
    outputs += len(analyze_query(query, {"dialect": "duckdb", "schema": {"tables": read}})["projections"])
print(outputs, "outputs")
