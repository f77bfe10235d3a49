from pathlib import Path

import lakepact as lp


@lp.model(materialization_strategy="REPLACE")
def captain() -> list[dict[str, str]]:
    return [{"shift": Path("shift.txt").read_text().strip()}]
