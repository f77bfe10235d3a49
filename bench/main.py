"""Runs each suite_*.py beside this file, and prints its table as docs/performance.md holds it."""

import argparse
import importlib
import multiprocessing
import sys
import time
from pathlib import Path

from measure import HEADER, VERSIONS


def measure(suite: str) -> None:
    print(f"The suite `{suite}`:\n\n{HEADER}", flush=True)
    importlib.import_module(f"suite_{suite}").main()
    if VERSIONS:
        print(f"\nVersions: {', '.join(sorted(VERSIONS))}.")


def succeeds(suite: str) -> bool:
    """A suite has a process of its own, so that its failure leaves nothing behind for the next."""
    start, process = time.monotonic(), multiprocessing.Process(target=measure, args=(suite,))
    process.start()
    process.join()
    print(flush=True)
    outcome = "failed after" if process.exitcode else "took"
    print(f"{suite} {outcome} {time.monotonic() - start:.0f} s", file=sys.stderr)
    return not process.exitcode


def main() -> None:
    suites = sorted(path.stem.removeprefix("suite_") for path in Path(__file__).parent.glob("suite_*.py"))
    parser = argparse.ArgumentParser(prog="bench/run", description="Measures Lakepact beside its peers.")
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(suites)}; all by default"
    )
    chosen = parser.parse_args().suites or suites
    if unknown := set(chosen) - set(suites):
        parser.error(f"no suite is named {min(unknown)}")
    if failed := [suite for suite in chosen if not succeeds(suite)]:
        raise SystemExit(f"These suites failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
