package foreign

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/pipeline"
)

var (
	dataframely = library{
		name: pipeline.Dataframely, frame: pipeline.Polars, read: readDataframely,
		bases: []string{"dataframely.Schema", "dataframely.schema.Schema"},
		members: `cast column_names columns create_empty create_empty_if_none filter is_valid matches mro polars_schema primary_key
			primary_keys pyarrow_schema read_delta read_parquet register sample scan_delta scan_parquet serialize sink_parquet sql_schema
			to_polars_schema to_pyarrow_schema to_pydantic_model to_sqlalchemy_columns validate write_delta write_parquet`,
	}
	dataframelyFrames = map[string]pipeline.Frame{
		"dataframely.DataFrame": pipeline.Polars, "dataframely.LazyFrame": pipeline.PolarsLazy,
		"dataframely._typing.DataFrame": pipeline.Polars, "dataframely._typing.LazyFrame": pipeline.PolarsLazy,
	}
)

// readDataframely reads a Schema. Validation selects its columns, so their order matters, and an overridden one moves to the end.
func readDataframely(r *reader) {
	r.Foreign.Extra = pipeline.DropsExtra
	hasRules := false
	for _, m := range dataframelyMembers(r.classes[0], map[*Class][]Member{}) {
		switch {
		case m.Method:
			hasRules = hasRules || slices.ContainsFunc(m.Decorators, func(v Value) bool { return !v.is("builtins", "classmethod", "staticmethod") })
		case m.Value == nil || strings.HasPrefix(m.Name.Text, "__"):
		case m.Value.Called && m.Value.is("dataframely", dataframelyColumns...) && !m.Value.Spread:
			r.readDataframelyColumn(m)
		case m.Value.Literal == nil && !m.Value.None && m.Value.Class == nil && !m.Value.is("builtins", "tuple", "list", "dict"):
			r.Incomplete = true
		}
	}
	for i := range r.Fields {
		r.Fields[i].Foreign.Loose = r.Fields[i].Foreign.Loose || hasRules
	}
}

// dataframelyMembers lists those of each base in turn, and then the class's own.
func dataframelyMembers(c *Class, known map[*Class][]Member) []Member {
	all, done := known[c]
	if done {
		return all
	}
	for _, base := range c.Bases {
		if base.Class == nil {
			continue
		}
		inherited := all
		for _, m := range dataframelyMembers(base.Class, known) {
			if !slices.ContainsFunc(inherited, func(other Member) bool { return other.Whole == m.Whole && other.Name == m.Name }) {
				all = append(all, m)
			}
		}
	}
	for _, m := range c.Members {
		if m.Value != nil && m.Value.Called {
			all = slices.DeleteFunc(all, func(other Member) bool { return other.Name.Text == m.Name.Text })
		}
		all = append(all, m)
	}
	known[c] = all
	return all
}

var dataframelyColumns = strings.Fields(`Any Array Binary Bool Categorical Date Datetime Decimal Duration Enum Float Float32 Float64
	Int8 Int16 Int32 Int64 Integer List Object String Struct Time UInt8 UInt16 UInt32 UInt64`)

// A min_length counts bytes, and so says nothing certain about characters.
var dataframelyChecks = map[string]check{
	"is_in": oneOf, "min": atLeast, "max": atMost, "min_exclusive": above, "max_exclusive": below, "max_length": longest, "regex": matching(anyText),
}

var dataframelyOptions = strings.Fields("nullable primary_key unique alias metadata description categories inner precision scale time_unit time_zone allow_inf")

func (r *reader) readDataframelyColumn(m Member) {
	f, call := newField(m), m.Value
	if !f.alias(call.option("alias")) {
		r.Incomplete = true
		return
	}
	f.Annotation = call.At
	f.setType(dataframelyType(call))
	f.Nullable = call.option("nullable").mayBeTrue() || call.is("dataframely", "Any")
	f.describe(call)
	if call.option("primary_key").isTrue() {
		f.Constraints = append(f.Constraints, contract.Constraint{Kind: contract.PrimaryKey})
	} else if call.option("primary_key").mayBeTrue() {
		r.Incomplete = true
	}
	if categories := call.arg(0, "categories"); categories != nil && call.is("dataframely", "Enum") {
		oneOf(&f, categories)
	}
	f.applyChecks(call, dataframelyChecks, dataframelyOptions)
	r.add(f)
}

func dataframelyType(call *Value) dtype {
	switch _, name := call.split(); name {
	case "Integer":
		return anyInteger
	case "Float":
		return anyFloat
	case "Datetime":
		return dataframelyTimestamp(call)
	case "Decimal":
		precision, hasPrecision := call.arg(0, "precision").integer()
		scale, hasScale := call.arg(1, "scale").integer()
		if hasPrecision && (hasScale || call.arg(1, "scale") == nil) {
			return dtype{Type: contract.DecimalOf(precision, scale), accepts: []contract.Kind{contract.Decimal}}
		}
	case "List":
		if inner := call.arg(0, "inner"); inner != nil && inner.is("dataframely", dataframelyColumns...) && !inner.Spread {
			element := dataframelyType(inner)
			return dtype{contract.ListOf(contract.Column{Type: element.Type, Nullable: true}), []contract.Kind{contract.List}, element.vague}
		}
	}
	return polarsType(&Value{Name: "polars" + strings.TrimPrefix(call.Name, "dataframely")})
}

// timestampKinds has the kinds without a zone and with one, by unit.
var timestampKinds = map[string][2]contract.Kind{
	"ms": {contract.TimestampMilli, contract.TimestampMilliUTC},
	"us": {contract.TimestampMicro, contract.TimestampMicroUTC},
	"ns": {contract.TimestampNano, contract.TimestampNanoUTC},
}

func dataframelyTimestamp(call *Value) dtype {
	unit := "us"
	if given := call.option("time_unit"); given != nil {
		unit, _ = given.text()
	}
	kinds, known := timestampKinds[unit]
	switch _, zoned := call.option("time_zone").text(); {
	case known && zoned:
		return exactly(kinds[1])
	case known && call.option("time_zone") == nil:
		return exactly(kinds[0])
	}
	return anyTimestamp
}
