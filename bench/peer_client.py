"""Times Client.query of a whole table, without the start of Python and its imports."""

import importlib

from clock import clocked

import lakepact

importlib.import_module("pyarrow")
client = lakepact.Client()
print(clocked(lambda: print(client.query("FROM lineitem").num_rows, "rows")))
