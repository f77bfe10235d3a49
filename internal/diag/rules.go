package diag

import "slices"

// RuleInfo describes a rule. The rule reference is generated from these, and each
// example is a test: it must give exactly that rule's diagnostic.
type RuleInfo struct {
	Rule  Rule
	Level Severity
	// Summary says when the rule applies, and Explanation what to do about it.
	Summary, Explanation string
	// Example holds a project's files, each after a line "-- name --".
	Example string
}

const (
	projectWithOrders = "-- lakepact.yml --\nfiles:\n  orders: orders.csv\n-- orders.csv --\nid,total,coupon\n1,12.5,\n2,40.0,SPRING\n"
	ranBefore         = "It needs a catalog, which a lock file does not replace here. In the example, `before` holds the project as it was last run."
	pythonHead        = "-- models.py --\nfrom typing import Annotated\n\nimport pyarrow as pa\n\nimport lakepact as lp\n\n\n"
	pythonReader      = "\n\n@lp.model()\ndef reader(rows: Annotated[pa.Table, lp.Model(\"clean\", projection_schema=Wanted)]):\n    return rows\n"
)

// Rules describes every rule.
var Rules = []RuleInfo{
	{Syntax, Error, "A query, the project file, a contract or a model does not parse.",
		"The rest of the project is still checked. A Python syntax error outside contracts and models is left to Python's own tools.",
		"-- report.sql --\nSELECT 1 AS id FROM WHERE\n"},
	{InvalidContract, Error, "A contract has an unknown type or marker, or markers that contradict each other or the type.",
		"No table could keep such a contract. Correct the annotation.",
		"-- report.sql --\n-- lakepact: column n: Annotated[Int64, Range(min=5, max=1)]\nSELECT 3 AS n\n"},
	{InvalidModel, Error, "A model has an unknown option or value, a bad partition column or a nameless column, or is not exactly one query.",
		"A SQL model is one query that changes nothing. Put each further query in a file of its own.",
		"-- report.sql --\n-- lakepact: materialization_strategy = REPLACED\nSELECT 1 AS id\n"},
	{InvalidQuery, Error, "DuckDB rejects a query or a filter, for a reason that no other rule covers.",
		"The message is the engine's own. A query also may not read files: list them under `files:`, or import them.",
		"-- report.sql --\nSELECT uper('a') AS name\n"},
	{UnknownSchema, Error, "A schema's name resolves to nothing.",
		"`output_schema` and `schema:` name a TableSchema class in any Python file of the project.",
		"-- report.sql --\n-- lakepact: output_schema = Report\nSELECT 1 AS id\n"},
	{UnknownTable, Error, "A table is no model, no `files:` entry, and not in the catalog at the chosen ref.",
		"Check the spelling, the namespace and `--ref`. With a lock file, run `lakepact lock` after you start to read a new source.",
		projectWithOrders + "-- report.sql --\nSELECT id FROM ordres\n"},
	{UnknownColumn, Error, "A query, filter, projection, function body or marker names a column that is not there.",
		"SQL identifiers match in any case; names in Python are exact. A projection hides the columns that it leaves out.",
		projectWithOrders + "-- report.sql --\nSELECT totl FROM orders\n"},
	{UnknownParameter, Error, "A parameter is not declared in the project file.",
		"Declare it under `parameters:`, with its type.",
		"-- report.sql --\nSELECT 1 AS id WHERE 1 > $floor\n"},
	{DuplicateName, Error, "Two models, tables or output columns have one name, or a schema's name is ambiguous.",
		"Names of tables, or of a stored table's columns, that differ only in case count as one, since SQL cannot tell them apart. " +
			"So do a column `a.b` and the field `b` of a struct `a`.",
		"-- a.sql --\nSELECT 1 AS id\n-- b.sql --\n-- lakepact: name = a\nSELECT 2 AS id\n"},
	{Cycle, Error, "Models need each other, through inputs or `References`.",
		"Only an APPEND or OVERWRITE_PARTITIONS model with a contract may read itself. It then sees its previous version.",
		"-- ping.sql --\nSELECT * FROM pong\n-- pong.sql --\nSELECT * FROM ping\n"},
	{MissingColumn, Error, "An output lacks a column that its contract declares.",
		"Produce the column, or remove it from the contract. Against Bauplan's untyped `columns=` list this is a warning.",
		"-- report.sql --\n-- lakepact: column id: Int64\n-- lakepact: column name: String\nSELECT 1 AS id\n"},
	{ExtraColumn, Error, "An output has a column that its contract does not declare.",
		"Declare it, leave it out, or make the contract partial with `extra = allow`. Against Bauplan's untyped `columns=` list this is a warning.",
		"-- report.sql --\n-- lakepact: column id: Int64\nSELECT 1 AS id, 'a' AS name\n"},
	{TypeMismatch, Error, "A column's type cannot be cast to the declared one without loss.",
		"No implicit cast drops a digit or parses text. Write the cast in the model, or change the declaration. A projection may only widen.",
		"-- report.sql --\n-- lakepact: column mean: Int64\nSELECT 7 / 2 AS mean\n"},
	{UnsupportedType, Error, "A stored or declared column has a type that Iceberg cannot hold.",
		"Intervals, unions, times with a zone and decimals beyond 38 digits need a cast. Nothing is dropped or turned into text silently.",
		"-- report.sql --\n-- lakepact: materialization_strategy = REPLACE\nSELECT INTERVAL 1 DAY AS waited\n"},
	{NullableInput, Error, "A projection requires a column that its input's contract declares nullable.",
		"Add `| None` to the projection, or give the input a filter that excludes the nulls.",
		"-- clean.sql --\n-- lakepact: column coupon: String | None\nSELECT 'A' AS coupon\n" +
			pythonHead + "class Wanted(lp.TableSchema):\n    coupon: lp.String\n" + pythonReader},
	{ConstraintMismatch, Error, "A projection's Enum or Range excludes values that its input's allows.",
		"Allow those values, or give the input a filter that excludes them.",
		"-- clean.sql --\n-- lakepact: column status: Annotated[String, Enum(\"paid\", \"open\")]\nSELECT 'paid' AS status\n" +
			pythonHead + "class Wanted(lp.TableSchema):\n    status: Annotated[lp.String, lp.Enum(\"paid\")]\n" + pythonReader},
	{LineageMismatch, Error, "A column provably does not derive from the one it claims to.",
		"A column derives from those whose values flow into it, at any distance. Columns that only filter, join, group or order rows do not count.",
		projectWithOrders + "-- report.sql --\n-- lakepact: column owed: Annotated[Float64, TableField(lineage=\"orders['total']\")]\nSELECT id::DOUBLE AS owed FROM orders\n"},
	{BreakingChange, Error, "An output no longer satisfies what a published table of another project reads of it.",
		"The catalog, or the lock file, records what each published table needs. Change the reader first, or publish with `run --allow-breaking`.",
		"-- lakepact.lock --\n{\"version\": 1, \"ref\": \"main\", \"readers\": {\"public.prices\": [{\"table\": \"public.report\", \"project\": \"finance\",\n" +
			"  \"needs\": [{\"column\": {\"name\": \"price\", \"type\": {\"kind\": \"Int32\"}}}]}]}}\n" +
			"-- prices.sql --\n-- lakepact: materialization_strategy = REPLACE\nSELECT 9 AS cost\n"},
	{IncompatibleChange, Warning, "The rows that an incremental model has stored cannot take its new columns, so its next run fails.",
		"Stored rows allow only new nullable columns and wider types. Keep the column as it is, or compute every row again with `run --select MODEL --full-refresh`. " + ranBefore,
		"-- before/visits.sql --\n-- lakepact: materialization_strategy = APPEND\nSELECT 1 AS id, 30 AS minutes\n" +
			"-- visits.sql --\n-- lakepact: materialization_strategy = APPEND\nSELECT 2 AS id\n"},
	{OrphanedInput, Warning, "A model reads a table that this project published, but that none of its models or files makes any more.",
		"The table keeps its last rows for ever. This usually follows a rename, so read the model by its new name. " + ranBefore,
		"-- before/prices.sql --\n-- lakepact: materialization_strategy = REPLACE\nSELECT 9 AS price\n" +
			"-- report.sql --\nSELECT price FROM prices\n"},
	{PossibleNull, Warning, "A required output column, or a required projection of a source, may be null.",
		"The message names the cause, such as an outer join. A source column counts as nullable unless its statistics at the chosen commit show no null.",
		projectWithOrders + "-- report.sql --\n-- lakepact: column coupon: String\nSELECT coupon FROM orders\n"},
	{PossibleViolation, Warning, "A value that an output is known to be able to hold falls outside its Enum or Range.",
		"Known values come from literals and from the Enums of inputs. The run fails if such a value occurs.",
		"-- report.sql --\n-- lakepact: column size: Annotated[String, Enum(\"small\", \"large\")]\nSELECT 'huge' AS size\n"},
	{NoCatalog, Warning, "There is no catalog, lock file or `files:`, so source tables are unknown.",
		"It is said once. What depends on those tables is left to the run.",
		"-- report.sql --\nSELECT id FROM orders\n"},
	{UnusedIgnore, Warning, "A suppression comment suppresses nothing.",
		"`lakepact check --fix` removes it.",
		"-- report.sql --\nSELECT 1 AS id  -- lakepact: ignore[type-mismatch]\n"},
	{Unchecked, Info, "Part of a contract or a query can be checked only at run time.",
		"The message says why. The run enforces the contract all the same.",
		projectWithOrders + "-- report.sql --\nPIVOT orders ON coupon USING sum(total)\n"},
}

// RuleNames lists every rule.
var RuleNames = func() (names []Rule) {
	for _, info := range Rules {
		names = append(names, info.Rule)
	}
	return names
}()

// Info describes the rule, which must be one of RuleNames.
func (r Rule) Info() RuleInfo { return Rules[slices.Index(RuleNames, r)] }

// Level is the rule's level unless a project sets another.
func (r Rule) Level() Severity { return r.Info().Level }

// URL is the rule's place in the reference.
func (r Rule) URL() string {
	return "https://github.com/lakepact/lakepact/blob/main/docs/rules.md#" + string(r)
}
