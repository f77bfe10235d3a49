import pytest

from lakepact_worker import leading


@pytest.mark.parametrize(
    ("text", "libraries"),
    [
        ('"""Doc."""\nfrom typing import Any\nimport lakepact as lp, polars as pl\nx = 1', ("polars",)),
        ("from polars.selectors import all\nimport pandas\nimport polars", ("polars", "pandas")),
        ("\ufeffimport polars\r\n", ("polars",)),
        ("import pandas\nx = 1\nimport polars", ("pandas",)),
        ("import dotenv\nimport polars", ()),
        ("import calendar\nimport polars", ()),
        ("from . import settings\nimport polars", ()),
        ("def model():\n    import polars", ()),
        ("import polars\ndef (", ()),
    ],
)
def test_only_imports_ahead_of_other_code_count(tmp_path, text, libraries):
    (tmp_path / "calendar.py").touch()
    (tmp_path / "__init__.py").write_text('"""A package."""')
    (tmp_path / "models.py").write_text(text)
    assert leading.libraries(str(tmp_path), str(tmp_path / "models.py"), [str(tmp_path)]) == libraries
