"""Finds the ``lakepact`` executable."""

import importlib.metadata
import os
import shutil

from lakepact._errors import LakepactError


def find() -> str:
    """The one that LAKEPACT_EXECUTABLE names, else the installed wheel's, else the one on PATH."""
    if named := os.environ.get("LAKEPACT_EXECUTABLE"):
        if found := shutil.which(named):
            return found
        raise LakepactError(f"LAKEPACT_EXECUTABLE is {named!r}, which is not a program; correct or unset it")
    # A notebook's kernel often runs without its environment's programs on PATH.
    for wheel in importlib.metadata.distributions(name="lakepact"):
        for file in wheel.files or ():
            if file.name == "lakepact" and (found := shutil.which(str(file.locate()))):
                return found
    if found := shutil.which("lakepact"):
        return found
    raise LakepactError(
        "cannot find the lakepact executable; install Lakepact's wheel, put the executable on PATH, "
        "or set LAKEPACT_EXECUTABLE to its path"
    )
