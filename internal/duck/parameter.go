package duck

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/ident"
)

// Parameter is the value of a $name. It is bound, never pasted into the text.
type Parameter struct {
	Name string
	// Kind is String, Int64, Float64, Bool, Date32, TimestampMicro or TimestampMicroUTC.
	// Null binds a NULL, and Int32 is for Conn.Fit to choose.
	Kind contract.Kind
	Text string
}

// ParameterOf gives a project parameter the type that its declared one stands
// for. A timestamp has a zone if its text does.
func ParameterOf(name, declared, text string) Parameter {
	kind, ok := map[string]contract.Kind{
		"int": contract.Int64, "float": contract.Float64, "bool": contract.Bool,
		"date": contract.Date32, "timestamp": contract.TimestampMicro,
	}[declared]
	if !ok {
		kind = contract.String
	}
	if _, err := contract.Text(text).Ordinal(contract.Of(kind)); kind == contract.TimestampMicro && err != nil {
		kind = contract.TimestampMicroUTC
	}
	return Parameter{name, kind, text}
}

// Fit chooses the widths of a query's whole-number parameters. Each is a BIGINT,
// unless the query binds only with an INTEGER there, as day - $n and round(x, $n)
// do. So a parameter's type follows from the query, and not from its value.
func (c *Conn) Fit(sql string, parameters []Parameter) []Parameter {
	fitted := slices.Clone(parameters)
	var narrowed []int
	for i, p := range fitted {
		if _, err := strconv.ParseInt(p.Text, 10, 32); err == nil && p.Kind == contract.Int64 {
			fitted[i].Kind, narrowed = contract.Int32, append(narrowed, i)
		}
	}
	if len(narrowed) == 0 {
		return parameters
	}
	refusal := func(parameters []Parameter) string {
		if _, err := c.Strings(describePrefix+sql, parameters...); err != nil {
			return err.Error()
		}
		return ""
	}
	if refusal(parameters) == "" {
		return parameters
	}
	// If the query has another fault too, that is the one left to report.
	best := refusal(fitted)
	for _, i := range narrowed {
		fitted[i].Kind = contract.Int64
		if refusal(fitted) != best {
			fitted[i].Kind = contract.Int32
		}
	}
	return fitted
}

// BindParameters gives each of the statement's parameters its value. Names match in any case.
func BindParameters(statement mapping.PreparedStatement, parameters []Parameter) error {
	for i := mapping.IdxT(1); i <= mapping.NParams(statement); i++ {
		name := mapping.ParameterName(statement, i)
		at := slices.IndexFunc(parameters, func(p Parameter) bool { return ident.Same(p.Name, name) })
		if at < 0 {
			return fmt.Errorf("the parameter $%s has no value", name)
		}
		value, ok := parameters[at].value()
		if !ok {
			return fmt.Errorf("the value of $%s is not of type %s", name, parameters[at].Kind)
		}
		mapping.BindValue(statement, i, value)
		mapping.DestroyValue(&value)
	}
	return nil
}

func (p Parameter) value() (mapping.Value, bool) {
	switch p.Kind {
	case contract.Null:
		return mapping.CreateNullValue(), true
	case contract.Int32:
		if n, err := strconv.ParseInt(p.Text, 10, 32); err == nil {
			return mapping.CreateInt32(int32(n)), true
		}
	case contract.Int64:
		if n, err := strconv.ParseInt(p.Text, 10, 64); err == nil {
			return mapping.CreateInt64(n), true
		}
	case contract.Float64:
		if f, err := strconv.ParseFloat(p.Text, 64); err == nil {
			return mapping.CreateDouble(f), true
		}
	case contract.Bool:
		if b, err := strconv.ParseBool(p.Text); err == nil {
			return mapping.CreateBool(b), true
		}
	case contract.Date32, contract.TimestampMicro, contract.TimestampMicroUTC:
		return p.instant()
	default:
		return mapping.CreateVarcharLength(p.Text, mapping.IdxT(len(p.Text))), true
	}
	return mapping.Value{}, false
}

func (p Parameter) instant() (mapping.Value, bool) {
	ordinal, err := contract.Text(p.Text).Ordinal(contract.Of(p.Kind))
	if err != nil || !ordinal.IsInt() {
		return mapping.Value{}, false
	}
	n := ordinal.Num().Int64()
	switch p.Kind {
	case contract.Date32:
		return mapping.CreateDate(mapping.NewDate(int32(n))), true
	case contract.TimestampMicroUTC:
		return mapping.CreateTimestampTZ(mapping.NewTimestamp(n)), true
	}
	return mapping.CreateTimestamp(mapping.NewTimestamp(n)), true
}
