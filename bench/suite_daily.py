"""A pipeline's daily work. Each daily_*.py beside this file measures one part of it."""

import importlib
from pathlib import Path


def main() -> None:
    for path in sorted(Path(__file__).parent.glob("daily_*.py")):
        importlib.import_module(path.stem).main()
