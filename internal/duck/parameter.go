package duck

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
)

// Parameter is the value of a $name. It is bound, never pasted into the text.
type Parameter struct {
	Name string
	// Kind is String, Int64, Float64, Bool, Date32, TimestampMicro or TimestampMicroUTC.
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

// BindParameters gives each of the statement's parameters its value. Names match in any case.
func BindParameters(statement mapping.PreparedStatement, parameters []Parameter) error {
	for i := mapping.IdxT(1); i <= mapping.NParams(statement); i++ {
		name := mapping.ParameterName(statement, i)
		at := slices.IndexFunc(parameters, func(p Parameter) bool { return strings.EqualFold(p.Name, name) })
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
