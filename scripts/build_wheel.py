"""Hatchling's hook: compiles the executable into the wheel, which pip then puts on PATH."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OLDEST_MACOS = "12.0"
ALIAS_FOLDER = "lakepact_alias"


class Executable(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            sys.exit("Building Lakepact needs Go 1.26 and a C and C++ compiler, and `go` is not on PATH.")
        self.folder = tempfile.TemporaryDirectory()
        executable = Path(self.folder.name, "lakepact")
        environment = {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS, **os.environ, "CGO_ENABLED": "1"}
        command = ["go", "build", "-ldflags=-s -w", "-o", str(executable), "./cmd/lakepact"]
        if subprocess.run(command, cwd=self.root, env=environment, check=False).returncode != 0:
            sys.exit("Go could not build Lakepact; its messages are above.")
        build_data["shared_scripts"][str(executable)] = executable.name
        # The alias comes last on the path, so it neither overwrites nor hides Bauplan's own package.
        pointer = Path(self.folder.name, f"{ALIAS_FOLDER}.pth")
        pointer.write_text(ALIAS_FOLDER + "\n")
        build_data["force_include"][str(pointer)] = pointer.name
        build_data["force_include"][str(Path(self.root, "python", "bauplan"))] = f"{ALIAS_FOLDER}/bauplan"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag(environment['MACOSX_DEPLOYMENT_TARGET'])}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()


def platform_tag(macos: str) -> str:
    """The executable does not link to Python, so one wheel serves every version of it."""
    system = f"macosx_{macos.partition('.')[0]}_0" if sys.platform == "darwin" else sys.platform
    return f"{system}_{platform.machine()}"
