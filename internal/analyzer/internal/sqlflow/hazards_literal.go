package sqlflow

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/literals"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// setting is an argument that says how a function works.
type setting struct {
	position     int
	what, remedy string
	// isPlain spares the engine a question about a usual value.
	isPlain func(string) bool
	choices []string
}

var (
	unitChoices = strings.Fields(`year years quarter quarters month months week weeks day days hour hours minute minutes second seconds
		millisecond milliseconds microsecond microseconds decade century millennium epoch dow isodow doy dayofweek dayofyear isoyear yearweek`)
	timeUnit = setting{0, "unit of time", "name a unit such as 'day' or 'month'", func(text string) bool {
		return slices.Contains(plainUnits, sql.Fold(text)) || sql.SameName(text, "second")
	}, unitChoices}
	timeZone          = setting{0, "time zone", "name a zone such as 'Europe/Paris' or 'UTC'", func(text string) bool { return text == "UTC" }, nil}
	regularExpression = setting{1, "regular expression", "put a backslash before a character that should stand for itself", func(text string) bool {
		_, err := syntax.Parse(text, syntax.Perl)
		return err == nil
	}, nil}
	parsedTime = setting{0, "time in this format", "make the text and the format agree", func(string) bool { return false }, nil}
)

// settingOf finds the setting of a function of DuckDB's, or nil.
func settingOf(e *sql.Expr) *setting {
	switch e.Name {
	case "date_part", "datepart", "date_diff", "datediff", "date_sub", "datesub", "date_trunc", "datetrunc":
		return &timeUnit
	case "timezone":
		return &timeZone
	case "strptime":
		return &parsedTime
	case "regexp_matches", "regexp_full_match", "regexp_replace", "regexp_extract", "regexp_extract_all",
		"regexp_split_to_array", "string_split_regex", "str_split_regex":
		return &regularExpression
	}
	return nil
}

// convertsText reports whether an operation brings a quoted operand to the type of the others.
func convertsText(e *sql.Expr) bool {
	switch e.Name {
	case "+", "-", "*", "/", "//", "%", "age", "date_add", "date_diff", "datediff", "date_sub", "datesub", "time_bucket":
		return e.Class == sql.Function
	}
	return isComparison(e)
}

// checkLiterals finds the literals among e's arguments that the engine cannot read.
func (f *flow) checkLiterals(e *sql.Expr) {
	if !slices.ContainsFunc(e.Args, isText) && e.Class != sql.Cast || e.Try || e.Path != nil {
		return
	}
	for _, arm := range f.armsOf(e) {
		f.checkConversion(arm, e)
	}
	if f.dialect == nil && e.Class == sql.Function && e.Name == "list_value" {
		f.checkItems(e)
	}
	switch {
	case f.dialect != nil && isComparison(e):
		for _, other := range e.Args[1:] {
			f.checkConversion(other, e.Args[0])
			f.checkConversion(e.Args[0], other)
		}
	case f.dialect != nil && e.Class == sql.Function:
		f.checkZone(e)
	case f.dialect == nil && f.Typer != nil && f.valueOf(e).Type != nil:
		f.checkOperands(e)
	}
}

// armsOf lists the arguments that become e's own value, and that a row can reach.
func (f *flow) armsOf(e *sql.Expr) (arms []*sql.Expr) {
	isCall := func(names ...string) bool { return e.Class == sql.Function && slices.Contains(names, e.Name) }
	switch {
	case e.Class == sql.Cast, isCall("greatest", "least"):
		return e.Args
	case e.Op == sql.Coalesce:
		if i := slices.IndexFunc(e.Args, func(arg *sql.Expr) bool { return isNeverNull(f.known(arg)) }); i >= 0 {
			return e.Args[:i+1]
		}
		return e.Args
	case e.Class == sql.Case, isCall("if"):
		for i := 1; i < len(e.Args); i += 2 {
			arms = append(arms, e.Args[i])
		}
		return append(arms, e.Args[len(e.Args)-1])
	case e.Class == sql.Window && (e.Name == "lag" || e.Name == "lead") && len(e.Args) == 3:
		return e.Args[2:]
	}
	return nil
}

// checkConversion looks at a literal that takes the type of another expression.
func (f *flow) checkConversion(literal, like *sql.Expr) {
	if f.dialect != nil {
		t := f.typeBeside(like)
		if isNumeric(t) {
			t = contract.Of(contract.Float64) // Its width may not be known, and does not matter.
		}
		if isText(literal) && literals.IsNeverRead(literal.Name, t.Kind) {
			f.invalidValue(literal, literals.SortOf(t.Kind), "")
		}
		return
	}
	to := f.valueOf(like).Type
	isNumber := like.Class == sql.Cast && (literal.Op == sql.Integer || literal.Op == sql.Fraction)
	if to != nil && (isText(literal) || isNumber && to.Contract.Kind.IsNumber()) {
		f.checkCast(literal, to)
	}
}

// checkItems looks at the literals of a list, which take the type of its elements.
func (f *flow) checkItems(list *sql.Expr) {
	listType := f.valueOf(list).Type
	if listType == nil || listType.Element() == nil {
		return
	}
	for _, item := range list.Args {
		if isText(item) {
			f.checkCast(item, listType.Element())
		}
	}
}

func (f *flow) checkCast(literal *sql.Expr, to *sqltypes.Type) {
	if sqltypes.IsPlain(literal.Name, to) {
		return
	}
	if failure := f.Typer.FailsToCast(f.valueOf(literal), to); failure != nil {
		f.invalidValue(literal, to.SQL, failure.Message)
	}
}

// checkOperands runs an operation with each unusual literal in turn, once it has failed with all of them.
func (f *flow) checkOperands(e *sql.Expr) {
	var set *setting
	if e.Class == sql.Function && len(e.Args) > 1 {
		set = settingOf(e)
	}
	to := f.typeMet(e)
	var unusual []int
	for i, arg := range e.Args {
		switch {
		case !isText(arg):
		case set != nil && i == set.position:
			if !set.isPlain(arg.Name) {
				unusual = append(unusual, i)
			}
		case to != nil && !sqltypes.IsPlain(arg.Name, to) && (isComparison(e) || !sqltypes.IsPlainInterval(arg.Name)):
			unusual = append(unusual, i)
		}
	}
	if len(unusual) == 0 || len(unusual) > 1 && f.Typer.Fails(e, f.appendValues(nil, e.Args)) == nil {
		return
	}
	for _, i := range unusual {
		args := f.appendValues(nil, e.Args)
		for _, other := range unusual {
			switch {
			case other == i:
			case set != nil && other == set.position:
				args[other] = sqltypes.Column(args[other].Type)
			default:
				args[other] = sqltypes.Column(to)
			}
		}
		switch failure := f.Typer.Fails(e, args); {
		case failure == nil:
		case set != nil && i == set.position:
			f.invalidSetting(e.Args[i], set, failure)
		case isComparison(e):
			f.invalidValue(e.Args[i], to.SQL, failure.Message)
		default:
			f.invalidValue(e.Args[i], "the type that "+f.called(e)+" needs", failure.Message)
		}
	}
}

// typeMet gives the type of the operand that e's quoted ones meet, or nil if they stay text.
func (f *flow) typeMet(e *sql.Expr) *sqltypes.Type {
	if e.Class == sql.Interval {
		return sqltypes.BigInt
	}
	if !convertsText(e) {
		return nil
	}
	for _, arg := range e.Args {
		if t := f.valueOf(arg).Type; !isText(arg) && t != sqltypes.Null {
			return t
		}
	}
	return nil
}

func (f *flow) invalidValue(literal *sql.Expr, to, engineSays string) {
	f.hazard(facts.Hazard{
		Kind: facts.InvalidConstant, At: f.at(literal.Span), Subject: f.shown(literal, "this literal"),
		Outcome: "cannot become " + to + reason(engineSays), Remedy: "write a value of that type, or cast what it meets to text",
	})
}

var quotedChoice = regexp.MustCompile(`"([^"]+)"`)

func (f *flow) invalidSetting(literal *sql.Expr, set *setting, failure *duck.Error) {
	h := facts.Hazard{
		Kind: facts.InvalidConstant, At: f.at(literal.Span), Subject: f.shown(literal, "this literal"),
		Outcome: "is no " + set.what + reason(failure.Message), Remedy: set.remedy,
	}
	choices := slices.Clip(set.choices)
	if set == &timeZone {
		for _, quoted := range quotedChoice.FindAllStringSubmatch(failure.Message, -1) {
			choices = append(choices, quoted[1])
		}
	}
	// A unit that another function takes is not misspelt.
	if !slices.Contains(choices, sql.Fold(literal.Name)) {
		h = h.Suggesting(literal.Name, choices, f.insideQuotes(literal))
	}
	f.hazard(h)
}

// reason ends a message with the first line of the engine's.
func reason(engineSays string) string {
	const longest = 160
	line, _, _ := strings.Cut(engineSays, "\n")
	if line == "" || len(line) > longest {
		return ""
	}
	return "; DuckDB says: " + strings.TrimRight(line, "!.: ")
}

// typeBeside gives the type that a quoted literal takes in a dialect, beside e or as an arm of it.
func (f *flow) typeBeside(e *sql.Expr) (t contract.Type) {
	// Without ANSI, Spark makes text of the other arms.
	if e.Class == sql.Cast || f.armsOf(e) == nil || f.dialect.is(sql.Spark) {
		return f.known(e).Type
	}
	for _, arm := range f.armsOf(e) {
		if !isText(arm) && arm.Op != sql.Null {
			t = f.known(arm).Type
		}
	}
	return t
}

// zonePositions says where the functions of Spark and PostgreSQL take a time zone.
var zonePositions = map[string]int{"timezone": 0, "from_utc_timestamp": 1, "to_utc_timestamp": 1}

// checkZone looks at a zone in a dialect. One without a slash may be among the engine's own abbreviations.
func (f *flow) checkZone(e *sql.Expr) {
	i, takesZone := zonePositions[e.Name]
	if !takesZone || len(e.Args) != 2 || !isText(e.Args[i]) {
		return
	}
	if zone := e.Args[i]; strings.Contains(zone.Name, "/") && literals.IsNoZone(zone.Name) {
		h := facts.Hazard{Kind: facts.InvalidConstant, At: f.at(zone.Span), Subject: f.shown(zone, "this literal"), Outcome: "is no " + timeZone.what, Remedy: timeZone.remedy}
		f.hazard(h.Suggesting(zone.Name, literals.ZonesLike(zone.Name), f.insideQuotes(zone)))
	}
}
