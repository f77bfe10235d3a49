import os
from pathlib import Path

os.environ.setdefault("LAKEPACT_EXECUTABLE", str(Path(__file__).parents[2] / "bin" / "lakepact"))
