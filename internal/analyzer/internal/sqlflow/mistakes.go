package sqlflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

func (f *flow) invalid(at diag.Span, format string, args ...any) diag.Diagnostic {
	return diag.New(diag.InvalidQuery, f.at(at), format, args...)
}

// called names an operation as the query writes it.
func (f *flow) called(e *sql.Expr) string {
	word := f.textOf(e.Word)
	switch {
	case word == "":
		return "this expression"
	case e.Form == sql.Call && (e.Class == sql.Function || e.Class == sql.Window || e.Op == sql.Coalesce):
		return word + "()"
	}
	return strings.ToUpper(word)
}

func (f *flow) misplaced(e *sql.Expr, s *scope) {
	d := f.invalid(e.Word, "%s is an aggregate, which %s cannot hold", f.called(e), s.clause)
	switch {
	case e.Class == sql.Window:
		d.Message = fmt.Sprintf("%s is a window function, which %s cannot hold", f.called(e), s.clause)
		d.Help = "move the condition to QUALIFY, which filters after windows are computed"
		if s.clause == inGroupBy || s.clause == inOn {
			d.Help = "compute it in a WITH clause, and use its column here"
		}
	case s.clause == inWhere:
		d.Help = "move the condition to HAVING, which filters after grouping"
	case s.clause == inGroupBy:
		d.Help = "group by the other columns, and leave it in the select list"
	default:
		d.Help = "compute it in a WITH clause, and use its column here"
	}
	f.suspect(d, f.asNull(e, nil))
}

func (f *flow) nested(e *sql.Expr, around within) {
	outer := "an aggregate"
	if around == inWindow {
		outer = "a window function"
	}
	f.suspect(f.invalid(e.Word, "%s cannot be inside %s", f.called(e), outer).
		WithHelp("compute it in a WITH clause, and use its column here"), f.asNull(e, nil))
}

func (f *flow) ungrouped(e *sql.Expr, s *scope) {
	q, written := s.query, f.textOf(e.Span)
	d := f.invalid(e.Span, "%s is neither in GROUP BY nor inside an aggregate", written).
		WithHelp("add it to GROUP BY, or write any_value(%s) if it has one value in each group", written)
	n, isItem := len(q.Groups), slices.Contains(q.Select, e)
	// Inside an expression, the column more likely lacks its aggregate.
	if n > 0 && len(q.GroupSets) == 1 && isItem {
		end := q.Groups[n-1].Span.End
		d = d.WithFix(f.replacement("Add "+written+" to GROUP BY", diag.Span{Start: end, End: end}, ", "+written))
	} else if n == 0 && !s.hasAggregate {
		d.Message = written + " is in a query with HAVING, which has no GROUP BY"
		d.Help = "to filter rows, write WHERE in place of HAVING"
	} else if n == 0 && !q.GroupAll {
		d.Message = written + " is beside an aggregate, but the query has no GROUP BY"
		d.Help = "add GROUP BY " + written + ", or GROUP BY ALL; to keep every row, write OVER () after the aggregate"
	}
	mask := diag.Edit{Location: f.at(e.Span), Text: "any_value(" + written + ")"}
	if isItem && e.Alias.Text == "" {
		mask.Text += " AS " + sql.Spell(e.Path[len(e.Path)-1].Text) + " "
	}
	f.suspect(d, mask)
}

func (f *flow) noSuchPosition(key *sql.Expr, where clause, n, count int) {
	f.suspect(f.invalid(key.Span, "%s %d names no column: the select list has %d", where, n, count).
		WithHelp("positions count from 1; write the column's name instead"), diag.Edit{Location: f.at(key.Span), Text: "(0 + 0)"})
}

func (f *flow) groupsByAggregate(key, item *sql.Expr) {
	f.suspect(f.invalid(key.Span, "column %s is computed over groups, so it cannot be a key", key.Name).
		WithRelated(f.at(item.Span), "it is this one").WithHelp("remove it from GROUP BY, or write GROUP BY ALL"),
		diag.Edit{Location: f.at(key.Span), Text: "(0 + 0)"})
}

func (f *flow) tooManyColumns(e *sql.Expr, count int) {
	if len(e.Args) == 1 && e.Args[0].Name == "row" {
		return
	}
	at := e.Query.Span
	if items := e.Query.Select; len(items) > 0 && !items[0].Span.IsZero() {
		at = items[min(1, len(items)-1)].Span
	}
	f.suspect(f.invalid(at, "this subquery gives %d columns, where one value is needed", count).
		WithHelp("select one column, or join the subquery in FROM"), f.asNull(e, nil))
}

func (f *flow) unevenBranches(q *sql.Query, i, first, count int) {
	operator := strings.ToUpper(f.textOf(q.Word))
	d := f.invalid(q.Word, "the first query of this %s gives %s, and the %s gives %d", operator, english.Plural(first, "column", ""), humanOrdinal(i+1), count).
		WithHelp("give each the same columns in the same order, with NULL for one that it lacks")
	if q.Kind == sql.Union {
		d.Help += ", or write UNION ALL BY NAME"
	}
	f.suspect(d, diag.Edit{Location: f.at(q.Branches[i].Span), Text: " SELECT NULL" + strings.Repeat(", NULL", first-1) + " "})
}

func humanOrdinal(n int) string {
	if n == 2 {
		return "second"
	}
	return "one in place " + fmt.Sprint(n)
}

func (f *flow) cannotCompare(e *sql.Expr, left, right sqltypes.Value) {
	f.suspect(f.invalid(e.Word, "%s cannot compare %s with %s", f.called(e), left.Type.SQL, right.Type.SQL).
		WithHelp("cast one side to the other's type, as in CAST(… AS %s)", right.Type.SQL), f.asNull(e, nil))
}

// refusedOperation words the engine's error about one operation, in terms of what the query wrote.
func (f *flow) refusedOperation(e *sql.Expr, failure *duck.Error) {
	var types []string
	for _, arg := range e.Args {
		if t := f.valueOf(arg).Type; t != nil {
			types = append(types, strings.Trim(t.SQL, `"`))
		}
	}
	message, details, _ := strings.Cut(failure.Message, "\n")
	d := f.invalid(e.Span, "%s", strings.TrimRight(message, "!. "))
	if !e.Word.IsZero() {
		d.Span = e.Word
	}
	switch {
	case e.Op == sql.Field || e.Op == sql.Index || e.Name == "struct_extract":
		return // DuckDB's own error says which field is missing.
	case needsWindow(e):
		end := diag.Span{Start: e.Span.End, End: e.Span.End}
		d.Message, d.Help = f.called(e)+" is a window function, and has no OVER", "say which rows it sees, as in "+f.textOf(e.Span)+" OVER (ORDER BY …)"
		d = d.WithFix(f.replacement("Add OVER ()", end, " OVER ()"))
	case failure.Subtype == "MISSING_ENTRY" && e.Class == sql.Cast:
		d = f.unknownType(e.Type, failure)
	case failure.Subtype == "MISSING_ENTRY":
		d = f.unknownFunction(e, failure)
	case failure.Subtype == "NO_MATCHING_FUNCTION" && e.Frame != nil && e.Frame.Unit == "range" && len(e.Frame.Offsets) > 0:
		return // It may be about the frame.
	case failure.Subtype == "NO_MATCHING_FUNCTION":
		d.Message = fmt.Sprintf("%s cannot take %s", f.called(e), english.WordSeries(types, "and"))
		if len(types) == 0 {
			d.Message = f.called(e) + " needs an argument"
		}
		d = f.withOverloadHelp(d, e, details)
	case e.Class == sql.Comparison || e.Class == sql.Between || e.Op == sql.In:
		d.Message = fmt.Sprintf("%s cannot compare %s", f.called(e), english.WordSeries(slices.Compact(types), "with"))
		// Compared as text, numbers and dates would sort wrongly.
		d.Help = "cast one side to the other's type, as in CAST(… AS " + types[max(0, slices.IndexFunc(types, func(t string) bool { return t != "VARCHAR" }))] + ")"
	case e.Class == sql.Case || e.Op == sql.Coalesce:
		d.Message = fmt.Sprintf("the values of this %s have no type in common: %s", f.called(e), english.WordSeries(resultTypes(e, types), "and"))
		d.Help = "cast them to one type, as in CAST(… AS VARCHAR)"
	case strings.Contains(message, sqltypes.OperandName) || strings.Contains(message, "WHERE clause"):
		return // The engine's words are about the trial, and binding the query will give the real ones.
	default:
		d = f.refusedArgument(d, e)
	}
	f.suspect(d, f.asNull(e, nil))
}

var timeUnits = strings.Fields("year quarter month week day hour minute second millisecond microsecond decade century dow doy epoch")

// refusedArgument points at a call's only text, which is then what the engine refuses.
func (f *flow) refusedArgument(d diag.Diagnostic, e *sql.Expr) diag.Diagnostic {
	d.Help = "correct what " + f.called(e) + " is given"
	first := slices.IndexFunc(e.Args, isText)
	if first < 0 || slices.ContainsFunc(e.Args[first+1:], isText) {
		return d
	}
	text := e.Args[first]
	d.Span = text.Span
	if first > 0 || !strings.HasPrefix(e.Name, "date") || slices.Contains(timeUnits, sql.Fold(text.Name)) {
		return d
	}
	d.Message, d.Help = fmt.Sprintf("%s has no unit %q", f.called(e), text.Name), "write a unit such as year, month, day or hour"
	if f.textOf(text.Span) == text.Name {
		return d.Suggest(text.Name, timeUnits, diag.Verbatim)
	}
	return d.Suggest(text.Name, timeUnits, duck.Literal)
}

// resultTypes leaves out a CASE's conditions, nulls and repeats.
func resultTypes(e *sql.Expr, types []string) (results []string) {
	for i, t := range types {
		isCondition := e.Class == sql.Case && i%2 == 0 && i < len(types)-1
		if !isCondition && t != "NULL" && !slices.Contains(results, t) {
			results = append(results, t)
		}
	}
	return results
}

func needsWindow(e *sql.Expr) bool {
	return e.Class == sql.Function && slices.Contains([]string{
		"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead", "first_value", "last_value", "nth_value",
	}, e.Name)
}

// otherDialects has DuckDB's name for functions that other engines have. A fix is offered where the arguments stay.
var otherDialects = map[string]struct {
	name     string
	sameArgs bool
}{
	"nvl": {"coalesce", true}, "isnull": {"coalesce", true}, "iff": {"if", true}, "iif": {"if", true}, "getdate": {"now", true},
	"sysdate": {"now", true}, "curdate": {"today", true}, "rand": {"random", true}, "collect_list": {"list", true}, "size": {"len", true},
	"explode": {"unnest", true}, "safe_cast": {name: "TRY_CAST(value AS type)"}, "to_number": {name: "CAST(text AS DECIMAL)"}, "mid": {"substr", true},
	"array_size": {"len", true}, "stdev": {"stddev", true}, "logical_and": {"bool_and", true}, "logical_or": {"bool_or", true}, "convert": {name: "CAST(value AS type)"},
	"to_char": {name: "strftime(value, '%Y-%m-%d')"}, "date_format": {name: "strftime(value, '%Y-%m-%d')"},
	"format_date": {name: "strftime(value, '%Y-%m-%d')"}, "to_date": {name: "strptime(text, '%Y-%m-%d')::DATE"},
	"dateadd": {name: "value + INTERVAL 1 DAY"}, "charindex": {name: "strpos(text, part)"}, "locate": {name: "strpos(text, part)"},
	"nvl2": {name: "CASE WHEN value IS NOT NULL THEN … ELSE … END"}, "collect_set": {name: "list(DISTINCT value)"},
	"regexp_like": {"regexp_matches", true}, "regexp_substr": {"regexp_extract", true}, "safe_divide": {name: "a / nullif(b, 0)"},
}

func (f *flow) unknownFunction(e *sql.Expr, failure *duck.Error) diag.Diagnostic {
	written := f.textOf(e.Word)
	if e.Form == sql.Infix {
		d := f.invalid(e.Word, "there is no operator %s", written)
		if written == "=!" || written == "^=" {
			return d.WithHelp("write <>").WithFix(f.replacement("Change to <>", e.Word, "<>"))
		}
		return d.WithHelp("if these are two operators, put a space between them")
	}
	d := f.invalid(e.Word, "there is no function named %q", written)
	other, known := otherDialects[e.Name]
	switch {
	case !known:
		return d.Suggest(e.Name, slices.DeleteFunc(slices.Clone(failure.Candidates), func(name string) bool { return f.refusesAs(name, e) }), diag.Verbatim)
	case e.Name == "isnull" && len(e.Args) == 1:
		return d.WithHelp("in DuckDB, write %s IS NULL", f.textOf(e.Args[0].Span))
	case other.sameArgs:
		return d.WithHelp("in DuckDB, write %s", other.name).WithFix(f.replacement("Change to "+other.name, e.Word, other.name))
	}
	// Its arguments may be units and types, which are no columns.
	f.suspects = slices.DeleteFunc(f.suspects, func(inner Suspect) bool { return e.Span.Start <= inner.Start && inner.End <= e.Span.End })
	return d.WithHelp("in DuckDB, write %s", other.name)
}

// refusesAs reports whether DuckDB would refuse a call if its function had another name.
func (f *flow) refusesAs(name string, call *sql.Expr) bool {
	renamed := *call
	renamed.Name = name
	_, failure := f.Typer.Operation(&renamed, sqltypes.Operands{Args: f.appendValues(nil, call.Args), Aggregate: true})
	return failure != nil
}

func (f *flow) isSuspect(e *sql.Expr) bool {
	return slices.ContainsFunc(f.suspects, func(suspect Suspect) bool { return suspect.Mask.Span == e.Span })
}

var otherTypes = map[string]string{
	"number": "DECIMAL", "varchar2": "VARCHAR", "str": "VARCHAR", "float64": "DOUBLE", "datetime2": "TIMESTAMP", "timestamp_ntz": "TIMESTAMP",
	"timestamp_tz": "TIMESTAMPTZ", "jsonb": "JSON", "bytes": "BLOB",
}

func (f *flow) unknownType(t *sql.Type, failure *duck.Error) diag.Diagnostic {
	d := f.invalid(t.Span, "there is no type named %q", f.textOf(t.Span))
	if name := otherTypes[t.Name]; name != "" {
		return d.WithHelp("in DuckDB, write %s", name).WithFix(f.replacement("Change to "+name, diag.Span{Start: t.Span.Start, End: t.Span.Start + len(t.Name)}, name))
	}
	return d.Suggest(t.Name, failure.Candidates, diag.Verbatim)
}

// withOverloadHelp names the way out of a call that no overload fits. details has DuckDB's list of them.
func (f *flow) withOverloadHelp(d diag.Diagnostic, e *sql.Expr, details string) diag.Diagnostic {
	const shown = 3
	text := slices.IndexFunc(e.Args, func(arg *sql.Expr) bool { return f.valueOf(arg).Type.Contract.Kind == contract.String })
	cast := func(arg *sql.Expr, to string) diag.Diagnostic {
		written := "CAST(" + f.textOf(arg.Span) + " AS " + to + ")"
		return d.WithHelp("write %s", written).WithFix(f.replacement("Cast to "+to, arg.Span, written))
	}
	switch {
	case e.Name == "+" && e.Form == sql.Infix && text >= 0 && f.valueOf(e.Args[1-text]).Type.Contract.Kind == contract.String:
		return d.WithHelp("join text with ||").WithFix(f.replacement("Change to ||", e.Word, "||"))
	case strings.Contains(e.Name, "~~") && text != 0:
		return cast(e.Args[0], "VARCHAR")
	case e.Form == sql.Infix && text >= 0:
		return d.WithHelp("cast %s to a number or a date first; to join text, write ||", f.textOf(e.Args[text].Span))
	case e.Form != sql.Call:
		return d.WithHelp("cast one side to a type that it takes")
	}
	var overloads []string
	for line := range strings.Lines(details) {
		line = strings.TrimSpace(line)
		if strings.Contains(line, "(") {
			overloads = append(overloads, strings.ReplaceAll(line[:strings.LastIndexByte(line, ')')+1], ", /", ""))
		}
	}
	if len(overloads) == 0 {
		return d.WithHelp("cast its arguments to types that it takes")
	}
	if len(overloads) > shown {
		overloads = append(overloads[:shown], "others")
	}
	return d.WithHelp("give it the arguments of %s", english.WordSeries(overloads, "or"))
}
