package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/parsers/sql"
)

// findDoubleCounts looks at the sums and means over the rows as they are before grouping.
func (k *keying) findDoubleCounts(group []grain.ID) {
	q := k.scope.query
	for _, item := range append(slices.Clip(q.Select), q.Having) {
		if item == nil {
			continue
		}
		walkAll(item, func(e *sql.Expr) bool {
			if !slices.Contains([]string{"sum", "avg", "mean", "fsum"}, e.Name) || e.Distinct || len(e.Args) != 1 {
				return true
			}
			switch {
			case e.Class == sql.Function:
				k.checkMeasure(e, group)
			case e.Class == sql.Window && !k.scope.aggregated && len(group) == 0:
				k.checkMeasure(e, k.idsOf(e.Frame.Partitions))
			}
			return true
		})
	}
}

func (k *keying) checkMeasure(call *sql.Expr, group []grain.ID) {
	measure, first := k.reads(call.Args[0]), ""
	if call.Filter != nil {
		measure = append(measure, k.reads(call.Filter)...)
	}
	walk(call.Args[0], func(e *sql.Expr) bool {
		if e.Class == sql.Column {
			first = e.Path[len(e.Path)-1].Text
		}
		return first == ""
	})
	repeat, repeats := k.rows.Repeated(measure, group)
	isMean := call.Name == "avg" || call.Name == "mean"
	if !repeats || first == "" || countsRows(call.Args[0]) || k.isShare(call.Args[0]) || isMean && k.rows.MayBeConstant(measure, group) {
		return
	}
	k.hazard(facts.Hazard{Kind: facts.DoubleCount, At: k.at(call.Span), Subject: k.called(call), Column: first, Cause: repeat.Because()})
}

// isShare reports whether e divides by a column of whole numbers, which may count the rows that repeat it.
func (k *keying) isShare(e *sql.Expr) bool {
	isCount := func(e *sql.Expr) bool { return e.Class == sql.Column && k.typeOf(e).Kind.IsInteger() }
	return !walk(e, func(e *sql.Expr) bool {
		divides := e.Class == sql.Function && (e.Name == "/" || e.Name == "//") && len(e.Args) == 2
		return !divides || walk(e.Args[1], func(e *sql.Expr) bool { return !isCount(e) })
	})
}

// countsRows reports whether e is a test or a choice among constants, whose sum counts the joined rows as count() does.
func countsRows(e *sql.Expr) bool {
	switch {
	case e.Class == sql.Cast:
		return countsRows(e.Args[0])
	case e.Class == sql.Case:
		for i, arg := range e.Args {
			if isResult := i%2 == 1 || i == len(e.Args)-1; isResult && !countsRows(arg) {
				return false
			}
		}
		return true
	case e.Class == sql.Function:
		return e.Name == "if" && len(e.Args) == 3 && countsRows(e.Args[1]) && countsRows(e.Args[2])
	}
	return slices.Contains([]sql.Class{sql.Constant, sql.Comparison, sql.Conjunction, sql.Between}, e.Class) ||
		slices.Contains([]sql.Op{sql.Not, sql.IsNull, sql.IsNotNull, sql.In}, e.Op)
}
