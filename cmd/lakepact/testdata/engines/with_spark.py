"""Compares Spark with Lakepact on random tables. The arguments are the module that writes them, and how many."""

import importlib
import json
import os
import sys
from pathlib import Path

from pyspark.sql import SparkSession
from random_tables import KINDS
from serving import lakepact, serving

TYPES = {"bool": "BOOLEAN", "long": "BIGINT", "uuid": "STRING", "timestamp": "TIMESTAMP_NTZ", "instant": "TIMESTAMP"}


def literal(value, kind):
    if isinstance(value, bytes):
        return f"X'{value.hex()}'"
    t = KINDS[kind].type
    name = f"DECIMAL({t.precision}, {t.scale})" if hasattr(t, "scale") else TYPES.get(kind, kind)
    return "CAST('" + str(value).replace("'", "\\'") + f"' AS {name})"


def has_lost_a_partition_column(table):
    """Spark writes no delete file to such a table, even if it dropped the column itself."""
    location = json.loads(lakepact("describe", table.name, "--format", "json"))["metadata_location"]
    metadata = json.loads(Path(location.removeprefix("file://")).read_text())
    schema = next(schema for schema in metadata["schemas"] if schema["schema-id"] == metadata["current-schema-id"])
    ids = set()
    json.loads(json.dumps(schema), object_hook=lambda field: ids.add(field.get("id")))
    return any(field["source-id"] not in ids for spec in metadata["partition-specs"] for field in spec["fields"])


class Spark:
    # Java orders UUIDs as signed numbers, and Spark as text.
    lacks = ("time", *[("uuid", operator) for operator in ("<", "<=", ">", ">=")])
    eagerness = 4

    def __init__(self, url):
        self.session = SparkSession.builder.remote(os.environ["LAKEPACT_TEST_SPARK"]).create()
        self.session.conf.set("spark.sql.session.timeZone", "UTC")
        for key, value in {"": "org.apache.iceberg.spark.SparkCatalog", ".type": "rest", ".uri": url, ".cache-enabled": "false"}.items():
            self.session.conf.set("spark.sql.catalog.random" + key, value)

    def rows(self, table):
        name = "random.public." + table.name
        # The table of files joins the partition fields of all specs.
        files = self.session.sql(f"SELECT content, referenced_data_file, file_path FROM {name}.files").collect()
        assert {f.referenced_data_file for f in files if f.content} <= {None, *(f.file_path for f in files)}, files
        return self.session.table(name).toArrow().to_pylist()

    def matches(self, table, filters):
        selects = [f"SELECT {i} AS n, id FROM random.public.{table.name} WHERE {where.sql('`', literal)}" for i, where in enumerate(filters)]
        found = self.session.sql(" UNION ALL ".join(selects)).collect()
        return [[row.id for row in found if row.n == i] for i in range(len(filters))]

    def change(self, table):
        name, remainder = "random.public." + table.name, table.rng.randrange(3)
        mode = table.rng.choice(["merge-on-read", "merge-on-read", "copy-on-write"])
        if has_lost_a_partition_column(table):
            mode = "copy-on-write"
        properties = f"'write.delete.mode' = '{mode}'"
        if table.rng.random() < 0.5:
            properties += ", 'format-version' = '3'"
        self.session.sql(f"ALTER TABLE {name} SET TBLPROPERTIES ({properties})")
        self.session.sql(f"DELETE FROM {name} WHERE id % 3 = {remainder}")
        table.rows = [row for row in table.rows if row["id"] % 3 != remainder]
        return f"delete id % 3 = {remainder} with {properties}"


if __name__ == "__main__":
    check = importlib.import_module(sys.argv[1]).check
    with serving() as url:
        spark = Spark(url)
        for seed in range(int(sys.argv[2])):
            check(spark, seed)
    lakepact("verify")
