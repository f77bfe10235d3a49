"""The vocabulary of Lakepact contracts and models.

Lakepact reads these names from the source text, so a model stays a plain function that a
test can call with tables of its own. Only validate, validated and arrow_schema do any work.
"""

from lakepact import standard_expectations
from lakepact._calls import arrow_schema, validate, validated
from lakepact._errors import ContractError, ContractWarning, LakepactError, Sample, SchemaError, Violation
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

for _public in (ContractError, ContractWarning, LakepactError, SchemaError):
    _public.__module__ = __name__  # A traceback shows it.

__all__ = [
    "UUID",
    "Any",
    "Binary",
    "Bool",
    "ColumnReference",
    "ContractError",
    "ContractWarning",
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
    "LakepactError",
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
    "Sample",
    "SchemaError",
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
    "Violation",
    "arrow_schema",
    "expectation",
    "extras",
    "model",
    "python",
    "resources",
    "standard_expectations",
    "validate",
    "validated",
]
