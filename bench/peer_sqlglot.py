"""Parses, qualifies and annotates the queries of a work.json, and prints each error."""

import json
import sys
from pathlib import Path

from sqlglot import MappingSchema, parse_one
from sqlglot.errors import OptimizeError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

work = json.loads(Path(sys.argv[1]).read_text())
schema = MappingSchema(work["tables"], dialect="duckdb")
for query in work["queries"]:
    try:
        annotate_types(
            qualify(parse_one(query, dialect="duckdb"), schema=schema, dialect="duckdb"),
            schema=schema,
            dialect="duckdb",
        )
    except OptimizeError as error:
        print(error)
