package sqltypes

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Typer types the operations of one query. Each method gives the zero Value if
// it cannot say, and with it the engine's error if the engine refused the operation.
type Typer struct {
	ctx     context.Context
	answers *Answers
	text    string
	s       signature
	// asks counts the signatures that were not among the generated ones.
	asks int
}

// mostAsks is where binding the whole query becomes the cheaper way.
const mostAsks = 200

// Typer returns a typer for the query with this text.
func (a *Answers) Typer(ctx context.Context, text string) *Typer {
	return &Typer{ctx: ctx, answers: a, text: text}
}

// Asked reports whether any of the query's operations was not among the generated ones.
func (t *Typer) Asked() bool { return t.asks > 0 }

// Operands are the values of an expression's parts.
type Operands struct {
	Args []Value
	// Orders are the keys in a call's brackets. Keys and Offsets belong to its window.
	Orders, Keys, Offsets []Value
	// Aggregate marks a function that is valid only where rows are grouped, or unnested.
	Aggregate bool
}

// byType lists the functions whose type and validity do not depend on the value of any argument.
var byType = setOf(`+ - * / // % ** ^ || & | << >> ~~ !~~ ~~* !~~* abs sign ceil ceiling floor sqrt exp ln log log2 log10 pow power mod
	greatest least nullif if concat concat_ws lower upper length len trim ltrim rtrim lpad rpad left right substr substring replace
	split_part starts_with ends_with contains strpos instr position md5 sha256 hash year quarter month week day hour minute second
	dayofweek epoch last_day make_date list_value sum avg min max count first last any_value arg_min arg_max min_by max_by list array_agg
	bool_and bool_or count_if stddev stddev_samp stddev_pop var_samp var_pop lag lead first_value last_value ntile`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Operation gives the value of any expression that is made from its parts alone.
func (t *Typer) Operation(e *sql.Expr, in Operands) (Value, *duck.Error) {
	isCall := e.Class == sql.Function || e.Class == sql.Window
	if e.Class != sql.Comparison && e.Class != sql.Between && e.Class != sql.Cast && slices.ContainsFunc(in.Args, func(v Value) bool { return !v.IsSettled() }) {
		return Value{}, nil
	}
	where := anywhere
	if in.Aggregate || e.Class == sql.Window {
		where = inSelect
	}
	valuesMatter := isCall && !byType[e.Name] || e.Op == sql.Index || e.Op == sql.Slice || e.Op == sql.Field || e.Op == sql.Arrow ||
		e.Form == sql.Prefix
	t.s.reset(!valuesMatter && goesByType(in.Args), where)
	t.s.isCall = isCall && e.Form != sql.Infix && e.Form != sql.Prefix
	t.write(e, in, true)
	v, failure := t.ask()
	if v.Type == nil || where != anywhere || slices.ContainsFunc(in.Args, func(v Value) bool { return !v.IsConstant() }) {
		return v, failure
	}
	return t.asConstant(v, e, in), nil
}

// Missing gives the engine's error if it has no function of this name, whatever the arguments.
func (t *Typer) Missing(function string) *duck.Error {
	_, failure := t.Operation(&sql.Expr{Class: sql.Function, Name: function}, Operands{Aggregate: true})
	if failure == nil || failure.Subtype != "MISSING_ENTRY" {
		return nil
	}
	return failure
}

// asConstant keeps the text of an operation on constants, since a function around it may need its value.
func (t *Typer) asConstant(v Value, e *sql.Expr, in Operands) Value {
	if slices.ContainsFunc(in.Args, func(v Value) bool { return v.form == parameter }) {
		v.constant, v.form = strings.Repeat(" ", longestConstant+1), present // No text can stand for it.
		if !keepsPresence(e) {
			return Value{}
		}
		return v
	}
	t.s.reset(false, anywhere)
	t.s.write("(")
	t.write(e, in, false)
	t.s.write(")")
	v.constant = string(t.s.text)
	if keepsPresence(e) && !slices.ContainsFunc(in.Args, func(v Value) bool { return v.form == computed }) {
		v.form = present
	}
	switch {
	case t.s.unknown && v.form == present:
		v.constant = strings.Repeat(" ", longestConstant+1)
	case t.s.unknown:
		return Value{}
	}
	return v
}

// keepsPresence reports whether an operation is null only for a null.
func keepsPresence(e *sql.Expr) bool {
	switch e.Class {
	case sql.Cast:
		return !e.Try
	case sql.Function:
		return e.Name == "+" || e.Name == "-" || e.Name == "*" || e.Name == "now" || e.Name == "current_date" || e.Name == "list_value"
	default:
		return e.Class == sql.Interval
	}
}

func (t *Typer) ask() (Value, *duck.Error) {
	if t.answers.common()[string(t.s.text)] == nil {
		t.asks++
		t.s.unknown = t.s.unknown || t.asks > mostAsks
	}
	said := t.answers.to(t.ctx, &t.s)
	return Value{Type: said.result}, said.failure
}

var comparisonSymbols = [...]string{"=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"}

// write spells an operation. In brief, it is the shortest one that DuckDB types alike.
func (t *Typer) write(e *sql.Expr, in Operands, brief bool) {
	s, args := &t.s, in.Args
	around := func(parts ...string) {
		for i, part := range parts {
			s.write(part)
			if i < len(args) {
				s.operand(args[i])
			}
		}
	}
	list := func(values []Value) []Value {
		if brief {
			return s.withoutRepeats(values)
		}
		return values
	}
	switch {
	case e.Class == sql.Function || e.Class == sql.Window:
		t.writeCall(e, in, list)
	case e.Class == sql.Comparison && brief && e.Op != sql.Equal && e.Op <= sql.AtLeast:
		if e.Op == sql.NotEqual {
			around("", " = ")
		} else {
			around("", " < ")
		}
	case e.Class == sql.Comparison:
		around("", " "+comparisonSymbols[e.Op-sql.Equal]+" ")
	case e.Class == sql.Between:
		around("", " BETWEEN ", " AND ")
	case e.Class == sql.Cast && e.Try:
		around("TRY_CAST(", " AS "+t.typeText(e.Type)+")")
	case e.Class == sql.Cast:
		around("CAST(", " AS "+t.typeText(e.Type)+")")
	case e.Class == sql.Interval:
		around("INTERVAL (", ") "+e.Name)
	case e.Class == sql.Case:
		t.writeCase(args, brief, list)
	case e.Op == sql.In:
		around("")
		s.write(" IN (")
		s.operands(list(args[1:]))
		s.write(")")
	case e.Op == sql.Coalesce:
		s.write("coalesce(")
		s.operands(list(args))
		s.write(")")
	case e.Op == sql.Arrow:
		around("(", " -> ", ")")
	case e.Op == sql.Index:
		around("(", ")[", "]")
	case e.Op == sql.Slice && len(args) == 3:
		around("(", ")[", " : ", "]")
	case e.Op == sql.Field:
		around("(", ")."+duck.Quote(e.Args[1].Name))
		s.text = s.text[:len(s.text)-len(args[1].constant)]
	case e.Op == sql.Not:
		around("NOT ")
	case e.Op == sql.IsNull:
		around("", " IS NULL")
	case e.Op == sql.IsNotNull:
		around("", " IS NOT NULL")
	case e.Class == sql.Conjunction:
		for i, v := range args {
			if i > 0 {
				s.write([...]string{" AND ", " OR "}[e.Op-sql.And])
			}
			s.operand(v)
		}
	default:
		s.unknown = true
	}
}

// typeText gives a cast's type as it is written. The names of a struct's fields keep their case.
func (t *Typer) typeText(written *sql.Type) string {
	switch {
	case written.Span.IsZero():
		return written.Name
	case written.Parts != nil || written.Name == "enum":
		return t.text[written.Span.Start:written.Span.End]
	}
	return strings.ReplaceAll(sql.Fold(t.text[written.Span.Start:written.Span.End]), ", ", ",")
}

func (t *Typer) writeCase(args []Value, brief bool, list func([]Value) []Value) {
	s, last := &t.s, len(args)-1
	s.write("CASE")
	var few [8]Value
	results := few[:0]
	for i := 0; i < last; i += 2 {
		results = append(results, args[i+1])
	}
	for i, result := range list(results) {
		s.write(" WHEN ")
		if brief {
			s.operand(Column(Boolean))
		} else {
			s.operand(args[2*i])
		}
		s.write(" THEN ")
		s.operand(result)
	}
	s.write(" ELSE ")
	s.operand(args[last])
	s.write(" END")
}

func (t *Typer) writeCall(e *sql.Expr, in Operands, list func([]Value) []Value) {
	s, args := &t.s, in.Args
	if e.Name == "list_value" {
		args = list(args)
	}
	s.write(`"`, strings.ReplaceAll(e.Name, `"`, `""`), `"(`)
	if e.Distinct {
		s.write("DISTINCT ")
	}
	for i, v := range args {
		if i > 0 {
			s.write(", ")
		}
		if e.Args[i].Alias.Text != "" {
			s.write(duck.Quote(e.Args[i].Alias.Text), " := ")
		}
		if e.Args[i].Class == sql.Lambda {
			s.write("lambda ", "x, i, j"[:min(3*len(e.Args[i].Path)-2, 7)], ": ")
		}
		s.operand(v)
	}
	if e.WithinGroup {
		s.write(") WITHIN GROUP (")
	}
	if len(in.Orders) > 0 {
		s.write(" ORDER BY ")
		s.operands(in.Orders)
	}
	if e.IgnoreNulls {
		s.write(" IGNORE NULLS")
	}
	s.write(")")
	if e.Filter != nil {
		s.write(" FILTER (")
		s.operand(Column(Boolean))
		s.write(")")
	}
	if e.Frame != nil {
		t.writeWindow(e, in)
	}
	s.unknown = s.unknown || e.Exported || e.Distinct && len(in.Orders) > 0
}

var boundWords = [...]string{"", "UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}

// writeWindow leaves out what cannot make a window invalid. Its keys matter only to a range with offsets, and to fill().
func (t *Typer) writeWindow(e *sql.Expr, in Operands) {
	s, frame, offsets := &t.s, e.Frame, in.Offsets
	s.write(" OVER (")
	switch {
	case len(in.Keys) == 0:
	case e.Name == "fill" || frame.Unit == "range" && len(offsets) > 0:
		s.write("ORDER BY ")
		s.operands(in.Keys)
		s.unknown = s.unknown || frame.Orders[0].Descending && len(offsets) > 0 && in.Keys[0].Type != nil && in.Keys[0].Type.isNarrow()
	case frame.Unit == "groups":
		s.write("ORDER BY ")
		s.operand(Column(BigInt))
	}
	if len(offsets) > 0 || frame.Exclude != "" || frame.Unit == "groups" {
		s.byType = s.byType && frame.Unit == "rows"
		s.write(" ", frame.Unit, " BETWEEN ")
		for i, bound := range [...]sql.Bound{frame.Start, frame.End} {
			if bound == sql.Preceding || bound == sql.Following {
				s.operand(offsets[0])
				offsets = offsets[1:]
			}
			s.write(boundWords[bound], [...]string{" AND ", ""}[i])
		}
		if frame.Exclude != "" {
			s.write(" EXCLUDE ", frame.Exclude)
		}
	}
	s.write(")")
}

// Union gives the type of a column that two branches of a set operation share.
func (t *Typer) Union(left, right *Type) (Value, *duck.Error) {
	if left.Is(right) {
		return Column(left), nil
	}
	t.s.reset(true, asQuery)
	t.s.write("SELECT ")
	t.s.operand(Column(left))
	t.s.write(" UNION ALL SELECT ")
	t.s.operand(Column(right))
	return t.ask()
}

// Rows gives the type of a column of VALUES.
func (t *Typer) Rows(cells []Value) (Value, *duck.Error) {
	// The binder converts the constants here, so a string's value matters beside another type.
	isText := func(v Value) bool { return v.Type != nil && v.Type.Contract.Kind == contract.String }
	isOther := func(v Value) bool { return !isText(v) && v.Type != Null }
	isComputed := func(v Value) bool { return v.IsConstant() && v.form != literal && strings.Contains(v.constant, "(") }
	if slices.ContainsFunc(cells, isText) && slices.ContainsFunc(cells, isOther) {
		return Value{}, nil
	}
	t.s.reset(goesByType(cells) && !slices.ContainsFunc(cells, isComputed), asQuery)
	t.s.write("VALUES ")
	for i, cell := range t.s.withoutRepeats(cells) {
		if i > 0 {
			t.s.write(", ")
		}
		t.s.write("(")
		t.s.operand(cell)
		t.s.write(")")
		t.s.unknown = t.s.unknown || !cell.IsSettled()
	}
	return t.ask()
}

// AnyRow gives the value of a comparison with the rows of a subquery.
func (t *Typer) AnyRow(left Value, op sql.Op, right *Type) (Value, *duck.Error) {
	t.s.reset(goesByType([]Value{left, Column(right)}), inSelect)
	t.s.operand(left)
	t.s.write(" ", comparisonSymbols[op-sql.Equal], " ANY (SELECT ")
	if right == nil || right.Contract.Kind.IsNested() {
		return Value{}, nil
	}
	t.s.write("CAST(NULL AS ", right.SQL, "))")
	return t.ask()
}

// Joinable reports whether USING can compare two columns.
func (t *Typer) Joinable(left, right *Type) (Value, *duck.Error) {
	return t.Operation(&sql.Expr{Class: sql.Comparison, Op: sql.Equal}, Operands{Args: []Value{Column(left), Column(right)}})
}

// TableFunction gives the type of the one column of a function in FROM, whose arguments are constants.
func (t *Typer) TableFunction(e *sql.Expr, args []Value) (Value, *duck.Error) {
	isPlain := func(v Value) bool { return v.form == literal && v.Type.Contract.Kind != contract.String }
	if slices.ContainsFunc(args, func(v Value) bool { return !v.IsConstant() }) {
		return Value{}, nil
	}
	// A step of zero is an error, so only the ends of a range can stand for others.
	t.s.reset(len(args) < 3 && !slices.ContainsFunc(args, func(v Value) bool { return !isPlain(v) }), asQuery)
	t.s.write("FROM ")
	t.writeCall(e, Operands{Args: args}, func(list []Value) []Value { return list })
	return t.ask()
}
