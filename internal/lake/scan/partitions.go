package scan

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/pushdown"
	"github.com/lakepact/lakepact/internal/duck/stream"
)

// onPartitions returns a filter for prune, which takes at least the rows that a condition does. It has the parts of the
// condition that use only plain partition columns. It is empty if bounds decide all of those, as they do not month(day) = 2.
func (p Part) onPartitions(condition pushdown.Expr) Filter {
	w := conditionWriter{Part: p, isPartition: map[int]bool{}}
	filter := Filter{SQL: w.loosely(condition)}
	if w.undecided {
		return filter
	}
	return Filter{}
}

type conditionWriter struct {
	Part
	isPartition map[int]bool
	undecided   bool
}

// loosely writes true for each part that cannot be written.
func (w *conditionWriter) loosely(e pushdown.Expr) string {
	if e.Op == pushdown.And || e.Op == pushdown.Or {
		var parts []string
		for _, arg := range e.Args {
			parts = append(parts, w.loosely(arg))
		}
		return joined(e.Op, parts)
	}
	text, ok := w.exactly(e)
	if !ok {
		return "true"
	}
	maker := sieveMaker{fields: w.fields}
	maker.sieve(e)
	w.undecided = w.undecided || maker.skipped > 0
	return text
}

func joined(op pushdown.Op, parts []string) string {
	if op == pushdown.And {
		return "(" + strings.Join(append(parts, "true"), " AND ") + ")"
	}
	return "(" + strings.Join(append(parts, "false"), " OR ") + ")"
}

// steadyFunctions give the same result when they are called again as a plan has them: binding changes none of their arguments.
var steadyFunctions = strings.Fields(`+ - * // % abs || concat lower upper length left right substring substr trim ltrim rtrim replace split_part
	prefix suffix contains starts_with ends_with ~~ !~~ ~~* !~~* year quarter month week day dayofmonth dayofweek dayofyear isodow
	weekday weekofyear isoyear yearweek dayname monthname last_day strftime`)

var writableKinds = []contract.Kind{
	contract.Bool, contract.Int8, contract.Int16, contract.Int32, contract.Int64, contract.String, contract.Date32, contract.TimestampMicro,
}

var comparisons = map[pushdown.Op]string{pushdown.Equal: " = ", pushdown.Less: " < ", pushdown.LessOrEqual: " <= "}

// exactly writes an expression as SQL, if it is sure to mean the same and uses only partition columns.
func (w *conditionWriter) exactly(e pushdown.Expr) (text string, ok bool) {
	if !slices.Contains(writableKinds, e.Type.Kind) {
		return "", false
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		if args[i], ok = w.exactly(arg); !ok {
			return "", false
		}
	}
	switch e.Op {
	case pushdown.Column:
		return w.column(e.Column)
	case pushdown.Constant:
		return stream.Cast(storedValue(e.Value, e.Type), e.Type), true
	case pushdown.Cast:
		return stream.Cast(args[0], e.Type), true
	case pushdown.Call:
		return stream.Cast(duck.Quote(e.Function)+"("+strings.Join(args, ", ")+")", e.Type), slices.Contains(steadyFunctions, e.Function)
	case pushdown.And, pushdown.Or:
		return joined(e.Op, args), true
	case pushdown.Not:
		return "(NOT " + args[0] + ")", true
	case pushdown.IsNull:
		return "(" + args[0] + " IS NULL)", true
	case pushdown.In:
		return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))", true
	case pushdown.Equal, pushdown.Less, pushdown.LessOrEqual:
		return "(" + strings.Join(args, comparisons[e.Op]) + ")", true
	default:
		return "", false
	}
}

func (w *conditionWriter) column(position int) (string, bool) {
	if position >= len(w.fields) {
		return "", false
	}
	if _, asked := w.isPartition[position]; !asked {
		_, w.isPartition[position] = w.partitionValues(w.fields[position])
	}
	return duck.Quote(w.fields[position].Name), w.isPartition[position]
}
