"""The vocabulary of Lakepact contracts and models.

Lakepact reads these names from the source text, so a model stays a plain function that a
test can call with tables of its own. Only validate, validated, arrow_schema and Client do any work.
"""

import typing as _typing

from lakepact import standard_expectations
from lakepact._calls import arrow_schema as arrow_schema
from lakepact._calls import validate as validate
from lakepact._calls import validated as validated
from lakepact._errors import ContractError as ContractError
from lakepact._errors import ContractWarning as ContractWarning
from lakepact._errors import LakepactError as LakepactError
from lakepact._errors import Sample as Sample
from lakepact._errors import SchemaError as SchemaError
from lakepact._errors import Violation as Violation
from lakepact._markers import (
    Doc,
    Enum,
    Finite,
    Length,
    Name,
    Pattern,
    Precision,
    PrimaryKey,
    Range,
    References,
    Required,
    Severity,
    TableField,
    Unique,
)
from lakepact._models import (
    Model,
    ModelCacheStrategy,
    ModelMaterializationStrategy,
    Parameter,
    expectation,
    extras,
    model,
    python,
    resources,
)
from lakepact._schema import ColumnReference, TableSchema
from lakepact._types import (
    UUID,
    Any,
    Binary,
    Bool,
    Date32,
    Date64,
    Decimal,
    Float32,
    Float64,
    Int32,
    Int64,
    String,
    Time,
    TimestampMicro,
    TimestampMicroUTC,
    TimestampNano,
    TimestampNanoUTC,
)

if _typing.TYPE_CHECKING:
    from lakepact import exceptions as exceptions
    from lakepact import results as results
    from lakepact._client import Client as Client
else:

    def __dir__() -> list[str]:
        return sorted({*globals(), "Client", "exceptions", "results"})

    def __getattr__(name: str) -> object:
        """Loads the client at its first use, so that a model does not wait for it."""
        import importlib

        if name == "Client":
            return importlib.import_module("lakepact._client").Client
        if name in ("exceptions", "results"):
            return importlib.import_module(f"lakepact.{name}")
        raise AttributeError(f"module 'lakepact' has no attribute {name!r}")


for _public in (ContractError, ContractWarning, LakepactError, SchemaError):
    _public.__module__ = __name__  # A traceback shows it.

# A name added here would hide a program's own under "import *", so the calls and their errors are left out.
__all__ = [
    "UUID",
    "Any",
    "Binary",
    "Bool",
    "ColumnReference",
    "Date32",
    "Date64",
    "Decimal",
    "Doc",
    "Enum",
    "Finite",
    "Float32",
    "Float64",
    "Int32",
    "Int64",
    "Length",
    "Model",
    "ModelCacheStrategy",
    "ModelMaterializationStrategy",
    "Name",
    "Parameter",
    "Pattern",
    "Precision",
    "PrimaryKey",
    "Range",
    "References",
    "Required",
    "Severity",
    "String",
    "TableField",
    "TableSchema",
    "Time",
    "TimestampMicro",
    "TimestampMicroUTC",
    "TimestampNano",
    "TimestampNanoUTC",
    "Unique",
    "expectation",
    "extras",
    "model",
    "python",
    "resources",
    "standard_expectations",
]
