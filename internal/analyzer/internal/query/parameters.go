package query

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// standIns are the values, by declared type, of parameters that have no default.
var standIns = map[string]string{"int": "1", "float": "1", "bool": "true", "date": "2000-01-01", "timestamp": "2000-01-01"}

// otherStandIns tell whether an error is the stand-in's fault.
var otherStandIns = map[contract.Kind]string{
	contract.Int64: "7", contract.Float64: "0.5", contract.Bool: "false", contract.Date32: "2001-02-03", contract.String: "x",
	contract.TimestampMicro: "2001-02-03",
}

// variant is a query's parameters with some values changed. What the binder
// says of only some values is no fact about the query.
type variant struct {
	parameters []duck.Parameter
	change     change
}

type change uint8

const (
	otherZone change = iota
	otherNumber
	otherStandIn
	nullStandIn
)

// Parameter finds what $name means. Like any SQL identifier, it matches in any case.
func Parameter(project *parsers.Project, name string) *parsers.Parameter {
	if exact := project.Parameter(name); exact != nil {
		return exact
	}
	all := project.Parameters
	if i := slices.IndexFunc(all, func(p parsers.Parameter) bool { return ident.Same(p.Name.Value, name) }); i >= 0 {
		return &all[i]
	}
	return nil
}

// addParameters gives a query the values to bind it with.
func (q *Query) addParameters(project *parsers.Project) {
	var madeUp []bool
	for _, used := range q.tree.Outline.Parameters {
		if slices.ContainsFunc(q.parameters, func(p duck.Parameter) bool { return ident.Same(p.Name, used.Name) }) {
			continue
		}
		declared := Parameter(project, used.Name)
		if declared == nil {
			declared, q.madeUpType = &parsers.Parameter{}, true
		}
		value, lacking := declared.Default, !declared.HasDefault || declared.Type == "secret"
		if lacking {
			value, q.madeUpValue = standIns[declared.Type], true
		}
		q.parameters, madeUp = append(q.parameters, duck.ParameterOf(used.Name, declared.Type, value)), append(madeUp, lacking)
	}
	for _, how := range []change{otherZone, otherNumber, otherStandIn, nullStandIn} {
		changed := make([]duck.Parameter, len(q.parameters))
		for i, p := range q.parameters {
			changed[i] = how.apply(p, madeUp[i])
		}
		if !slices.Equal(changed, q.parameters) {
			q.variants = append(q.variants, variant{changed, how})
		}
	}
}

func (how change) apply(p duck.Parameter, madeUp bool) duck.Parameter {
	switch {
	case how == otherZone && p.Kind == contract.TimestampMicro:
		p.Kind = contract.TimestampMicroUTC
	case how == otherZone && p.Kind == contract.TimestampMicroUTC:
		p.Kind, p.Text = contract.TimestampMicro, standIns["timestamp"]
	case how == otherNumber && p.Kind == contract.Int64:
		// The digits of round() set a decimal's scale, up to the one that it had.
		n, _ := strconv.Atoi(p.Text)
		p.Text = "0"
		if n <= 0 {
			p.Text = "1"
		}
	case how == otherStandIn && madeUp:
		p.Text = otherStandIns[p.Kind]
	case how == nullStandIn && madeUp && p.Kind == contract.String:
		p.Kind = contract.Null
	}
	return p
}

// settledColumns gives the binder's columns, without the types that depend on a parameter's value.
func (q *Query) settledColumns(bound *duck.Bound) []contract.Column {
	columns := slices.Clone(bound.Columns)
	for v, other := range bound.Variants {
		if q.variants[v].change == nullStandIn {
			continue
		}
		for i := range min(len(columns), len(other.Columns)) {
			if !columns[i].Type.Equal(other.Columns[i].Type) {
				columns[i].Type = contract.Type{}
			}
		}
	}
	return columns
}

// failsForAnyValue reports whether the binder's error has nothing to do with the stand-ins.
func (q *Query) failsForAnyValue(bound *duck.Bound) bool {
	const ofTypes = "NO_MATCHING_FUNCTION"
	first := bound.Error
	for i, other := range bound.Variants {
		switch how := q.variants[i].change; {
		// A function may refuse all the texts tried in the same words, but then it takes a NULL.
		// A NULL has no type, so it says nothing of an error about types.
		case how == otherNumber, how == nullStandIn && first.Subtype == ofTypes:
		case other.Error == nil:
			return false
		case first.Subtype == ofTypes && other.Error.Subtype == ofTypes && other.Error.Span == first.Span:
		case other.Error.Message != first.Message:
			return false
		}
	}
	return len(bound.Variants) > 0
}

// isText reports whether a parameter is text, or of a type that is not known.
func (q *Query) isText(name string) bool {
	return slices.ContainsFunc(q.parameters, func(p duck.Parameter) bool {
		return ident.Same(p.Name, name) && (p.Kind == contract.String || p.Kind == contract.Unknown)
	})
}

// SettledType is the type that a parameter has in every run. A timestamp has none, since its value decides on a zone.
func SettledType(declared *parsers.Parameter) contract.Type {
	if declared.Type == "timestamp" {
		return contract.Type{}
	}
	return contract.Of(duck.ParameterOf("", declared.Type, "").Kind)
}

// noteParameters adds the $names of a sound query to its job, each at its first use.
func (q *Query) noteParameters(job *front.Job) {
	if q.tree == nil || len(q.tree.Outline.Faults) > 0 {
		return
	}
	job.UnknownParameter = job.UnknownParameter || q.madeUpType
	seen := map[string]bool{}
	for _, used := range q.tree.Outline.Parameters {
		if !seen[used.Name] {
			at, exact := q.unit.Locate(used.Span)
			seen[used.Name], job.Parameters = true, append(job.Parameters, pipeline.Name{Text: used.Name, At: at, Exact: exact})
		}
	}
}

// kindOf gives the kind of a parameter's values, which is unknown for one that is not declared.
func (q *Query) kindOf(name string) contract.Kind {
	if i := slices.IndexFunc(q.parameters, func(p duck.Parameter) bool { return ident.Same(p.Name, name) }); i >= 0 && !q.madeUpType {
		return q.parameters[i].Kind
	}
	return contract.Unknown
}
