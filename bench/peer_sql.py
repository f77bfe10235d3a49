"""Analyses the queries of a work.json with a library, on every core: peer_sql.py LIBRARY FILE."""

import importlib.machinery
import json
import multiprocessing
import os
import re
import sys
from pathlib import Path
from typing import Any

Tables = dict[str, dict[str, str]]


def with_sqlglot(tables: Tables, queries: list[str]) -> None:
    from sqlglot import MappingSchema, parse_one, parser
    from sqlglot.errors import OptimizeError
    from sqlglot.optimizer.annotate_types import annotate_types
    from sqlglot.optimizer.qualify import qualify

    if not isinstance(parser.__loader__, importlib.machinery.ExtensionFileLoader):
        raise SystemExit("SQLGlot's compiled modules did not load")
    schema = MappingSchema(tables, dialect="duckdb")
    for query in queries:
        try:
            tree = qualify(
                parse_one(query, dialect="duckdb"), schema=schema, dialect="duckdb", quote_identifiers=False
            )
            annotate_types(tree, schema=schema, dialect="duckdb")
        except OptimizeError as error:
            print(error)


def polyglot_schema(tables: Tables, query: str) -> dict[str, Any]:
    """polyglot-sql reads its schema anew for each query, so it gets just the tables that the query names."""
    return {
        "tables": [
            {
                "name": name,
                "columns": [{"name": column, "type": kind} for column, kind in tables[name].items()],
            }
            for name in set(re.findall(r"step\d+|sales", query))
        ]
    }


def with_polyglot_validate(tables: Tables, queries: list[str]) -> None:
    from polyglot_sql import validate_with_schema

    for query in queries:
        for error in validate_with_schema(
            query, polyglot_schema(tables, query), "duckdb", check_types=True
        ).errors:
            print(error.message)


def with_polyglot_analyze(tables: Tables, queries: list[str]) -> None:
    """It infers each query's outputs, and reports no errors."""
    from polyglot_sql import analyze_query

    for query in queries:
        found = analyze_query(query, {"dialect": "duckdb", "schema": polyglot_schema(tables, query)})
        if len(found["projections"]) != 7:
            raise SystemExit(f"these are not seven outputs: {found['projections']}")


def main() -> None:
    analyse = {
        "sqlglot": with_sqlglot,
        "polyglot-validate": with_polyglot_validate,
        "polyglot-analyze": with_polyglot_analyze,
    }[sys.argv[1]]
    work, cores = json.loads(Path(sys.argv[2]).read_text()), len(os.sched_getaffinity(0))
    analyse(work["tables"], work["queries"][:1])  # The imports are done once, before the forks.
    workers = [
        multiprocessing.Process(target=analyse, args=(work["tables"], work["queries"][1 + core :: cores]))
        for core in range(cores)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if not any(worker.exitcode for worker in workers):
        print("analysed", len(work["queries"]), "queries")


if __name__ == "__main__":
    main()
