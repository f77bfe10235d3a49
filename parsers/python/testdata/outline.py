"""Prints, for each file named on standard input, the nodes that Python's own parser finds."""

import ast
import json
import sys
import warnings
from collections.abc import Iterator

KINDS = {
    "AsyncFor": "For",
    "AsyncFunctionDef": "FunctionDef",
    "AsyncWith": "With",
    "BinOp": "Binary",
    "DictComp": "Comprehension",
    "Expr": "ExprStmt",
    "GeneratorExp": "Comprehension",
    "JoinedStr": "FString",
    "ListComp": "Comprehension",
    "NamedExpr": "Named",
    "Nonlocal": "Global",
    "SetComp": "Comprehension",
    "TryStar": "Try",
    "UnaryOp": "Unary",
    "YieldFrom": "Yield",
}
CONSTANTS = {bool: "Bool", type(None): "None", type(...): "Ellipsis", str: "String", bytes: "String"}


def outline(node: ast.AST, starts: list[int]) -> Iterator[str]:
    if isinstance(node, ast.pattern):
        return
    kind = KINDS.get(type(node).__name__, type(node).__name__)
    if isinstance(node, ast.stmt):
        yield kind
    elif isinstance(node, ast.expr) and not isinstance(node, ast.BoolOp):
        value = ""
        if isinstance(node, ast.Constant):
            kind = CONSTANTS.get(type(node.value), "Number")
            if isinstance(node.value, str):
                value = node.value.encode(errors="replace").hex()
            elif isinstance(node.value, bytes):
                value = node.value.hex()
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        yield f"{kind} {start}-{end} {value}"
    if not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            yield from outline(child, starts)


warnings.simplefilter("ignore")
for path in sys.stdin.read().splitlines():
    with open(path, "rb") as file:
        text = file.read()
    starts = [0]
    for line in text.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    try:
        print(json.dumps(list(outline(ast.parse(text.decode()), starts))))
    except (SyntaxError, ValueError, RecursionError):
        print("null")
