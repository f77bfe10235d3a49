import os
import sys
from pathlib import Path

import pytest

import lakepact as lp

os.environ.setdefault("LAKEPACT_EXECUTABLE", str(Path(__file__).parents[2] / "bin" / "lakepact"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project, as the working folder."""
    for name in ("LAKEPACT_CATALOG", "LAKEPACT_REF"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LAKEPACT_AUTHOR", "ana")
    monkeypatch.setenv("LAKEPACT_PYTHON", sys.executable)
    folder = tmp_path / "shop"
    folder.mkdir()
    (folder / "lakepact.yml").write_text("name: shop\n")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def client(project):
    return lp.Client()
