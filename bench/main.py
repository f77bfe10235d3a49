"""Runs each suite_*.py beside this file, and prints one Markdown table."""

import argparse
import importlib
from pathlib import Path

from measure import HEADER, VERSIONS


def main() -> None:
    suites = sorted(path.stem.removeprefix("suite_") for path in Path(__file__).parent.glob("suite_*.py"))
    parser = argparse.ArgumentParser(prog="bench/run", description="Measures Lakepact beside its peers.")
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(suites)}; all by default"
    )
    chosen = parser.parse_args().suites or suites
    if unknown := set(chosen) - set(suites):
        parser.error(f"no suite is named {min(unknown)}")
    print(HEADER, flush=True)
    for suite in chosen:
        importlib.import_module(f"suite_{suite}").main()
    if VERSIONS:
        print("\nPeers: " + "; ".join(VERSIONS.values()) + ".")


if __name__ == "__main__":
    main()
