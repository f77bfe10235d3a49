"""Client.query of TPC-H's lineitem beside the command that it calls."""

from measure import LAKEPACT, REPOSITORY, Sample, environment, medians, row, self_timed, timed
from tpch import ROWS, lake


def main() -> None:
    python = environment("client", "pyarrow") / "python"
    env = {
        "PYTHONPATH": str(REPOSITORY / "python"),
        "LAKEPACT_EXECUTABLE": str(LAKEPACT),
        "LAKEPACT_CATALOG": str(lake()),
    }

    def client() -> Sample:
        return self_timed(
            timed([python, REPOSITORY / "bench" / "peer_client.py"], proof=f"{ROWS} rows", env=env)
        )

    def command() -> Sample:
        script = '"$0" query "FROM lineitem" --format arrow >/dev/null && echo complete'
        return timed(["sh", "-c", script, LAKEPACT], proof="complete", env=env)

    took = medians({"client": client, "command": command})
    row(
        "`Client.query` of `lineitem`, 6M rows",
        took["client"],
        "`query --format arrow`, discarded",
        took["command"],
    )
