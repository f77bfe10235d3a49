"""Times Client.query of a whole table, without the start of Python and its imports."""

import time

import pyarrow as pa

import lakepact

client = lakepact.Client()
start = time.perf_counter()
table: pa.Table = client.query("FROM lineitem")
print(f"{table.num_rows} rows\nseconds {time.perf_counter() - start}")
