package declare

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/marker"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// vocabulary is what the lakepact package exports, and starredNames the part of it that a star import takes.
var vocabulary = frames.Words(starredNames + " ContractError ContractWarning LakepactError SchemaError Sample Violation arrow_schema validate validated")

// clientNames are those of the client, under either name of the package. No declaration uses them, so none is suggested.
var clientNames = frames.Words("Client exceptions results schema state InfoState JobKind JobState RefType UserInfo")

var starredNames = `Any Binary Bool Date32 Date64 Decimal Float32 Float64 Int32 Int64 String Time UUID
	TimestampMicro TimestampMicroUTC TimestampNano TimestampNanoUTC
	ColumnReference Model ModelCacheStrategy ModelMaterializationStrategy Parameter Severity TableSchema
	expectation extras model python resources standard_expectations` + markerNames()

func markerNames() (names string) {
	for _, m := range marker.All {
		names += " " + m.Name
	}
	return names
}

// exports is what a star import takes from a library, as far as contracts care.
var exports = map[external]map[string]bool{
	"lakepact": frames.Words(starredNames),
	"typing":   frames.Words("Annotated Any ClassVar Dict Final Generic List Literal NewType Optional TypeAlias Union get_args"),
	"datetime": frames.Words("UTC date datetime time timedelta timezone"),
	"decimal":  frames.Words("Decimal"),
	"math":     frames.Words("inf"),
}

var builtins = frames.Words(`abs all any ascii bin bool bytearray bytes callable chr classmethod complex dict dir divmod
	enumerate eval exec filter float format frozenset getattr globals hasattr hash hex id input int isinstance
	issubclass iter len list locals map max memoryview min next object oct open ord pow print property range repr
	reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip Exception`)

// libraries are never looked for among the project's files, and hold no type or
// marker besides those listed here.
var libraries = frames.Words(`lakepact typing builtins datetime decimal uuid enum abc collections functools math
	pyarrow polars pandas numpy pyspark`)

// frameLibraries are those of them whose functions never give one of Lakepact's values.
var frameLibraries = frames.Words("pyarrow polars pandas numpy pyspark")

// ourModules are the usual names of the lakepact package in a file.
var ourModules = frames.Words("lp lakepact bauplan")

var synonyms = map[string]string{
	"typing.List": "builtins.list", "typing.Dict": "builtins.dict", "typing.Text": "builtins.str",
	"typing.Doc": "lakepact.Doc", "datetime.timezone.utc": "datetime.UTC",
	"pyarrow.lib": "pyarrow", "pyspark.sql.dataframe": "pyspark.sql", "pyspark.sql.connect.dataframe": "pyspark.sql",
	"pyarrow.ipc.RecordBatchReader": "pyarrow.RecordBatchReader", "pandas.core.frame": "pandas",
}

// canonical gives one spelling to all the dotted names of a library's object.
func canonical(dotted string) string {
	top, rest, _ := strings.Cut(dotted, ".")
	switch top {
	case "bauplan", "bauplan_sdk_types", "lakepact":
		if strings.HasPrefix(rest, "_") {
			return "lakepact"
		}
		dotted = "lakepact" + dotted[len(top):]
	case "typing_extensions":
		dotted = "typing" + dotted[len(top):]
	}
	if synonym, ok := synonyms[dotted]; ok {
		return synonym
	}
	return dotted
}

// directiveName evaluates a name in a SQL directive, which needs no imports.
func directiveName(name string, at diag.Location) value {
	switch {
	case vocabulary[name]:
		return external("lakepact." + name)
	case ourModules[name]:
		return external("lakepact")
	case name == "typing" || name == "datetime" || name == "decimal" || name == "uuid":
		return external(name)
	case exports["typing"][name]:
		return external(canonical("typing." + name))
	case exports["datetime"][name]:
		return external("datetime." + name)
	case directiveBuiltins[name]:
		return external("builtins." + name)
	}
	return named{name, at}
}

var directiveBuiltins = frames.Words("bool int float str bytes list dict set tuple range")

var scalars = map[external]contract.Kind{
	"lakepact.Bool": contract.Bool, "builtins.bool": contract.Bool,
	"lakepact.Int32": contract.Int32,
	"lakepact.Int64": contract.Int64, "builtins.int": contract.Int64,
	"lakepact.Float32": contract.Float32,
	"lakepact.Float64": contract.Float64, "builtins.float": contract.Float64,
	"lakepact.Decimal": contract.Decimal, "decimal.Decimal": contract.Decimal,
	"lakepact.String": contract.String, "builtins.str": contract.String,
	"lakepact.Binary": contract.Binary, "builtins.bytes": contract.Binary,
	"lakepact.UUID": contract.UUID, "uuid.UUID": contract.UUID,
	"lakepact.Date32": contract.Date32, "lakepact.Date64": contract.Date32, "datetime.date": contract.Date32,
	"lakepact.Time": contract.Time, "datetime.time": contract.Time,
	"lakepact.TimestampMicro": contract.TimestampMicro, "lakepact.TimestampMicroUTC": contract.TimestampMicroUTC,
	"lakepact.TimestampNano": contract.TimestampNano, "lakepact.TimestampNanoUTC": contract.TimestampNanoUTC,
	"lakepact.Any": contract.Any, "typing.Any": contract.Any,
}

// otherSpellings maps what SQL and the frame libraries call a type, in lower case, to its name here.
var otherSpellings = map[string]string{
	"varchar": "String", "text": "String", "utf8": "String", "string": "String", "boolean": "Bool", "bool_": "Bool",
	"int": "Int64", "integer": "Int32", "bigint": "Int64", "long": "Int64", "int8": "Int32", "int16": "Int32",
	"int32": "Int32", "int64": "Int64", "float": "Float64", "double": "Float64", "real": "Float32",
	"float32": "Float32", "float64": "Float64", "blob": "Binary", "date": "Date32", "numeric": "Decimal",
	"datetime": "TimestampMicro or TimestampMicroUTC", "timestamp": "TimestampMicro", "timestamptz": "TimestampMicroUTC",
}

var frameTypes = map[external]pipeline.Frame{
	"pyarrow.Table": pipeline.ArrowTable, "pyarrow.RecordBatchReader": pipeline.ArrowReader,
	"polars.DataFrame": pipeline.Polars, "polars.LazyFrame": pipeline.PolarsLazy,
	"pandas.DataFrame": pipeline.Pandas, "pyspark.sql.DataFrame": pipeline.SparkFrame,
	"typing.Any": pipeline.ArrowTable, "lakepact.Any": pipeline.ArrowTable, "builtins.object": pipeline.ArrowTable,
}

// customary is how a quoted annotation names a library that only the function's body imports.
var customary = map[string]string{
	"pa": "pyarrow", "pl": "polars", "pd": "pandas",
	"pyarrow": "pyarrow", "polars": "polars", "pandas": "pandas", "pyspark": "pyspark",
}
