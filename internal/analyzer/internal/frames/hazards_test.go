package frames_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

var hazardNames = map[facts.HazardKind]string{
	facts.DoubleCount: "double", facts.OutsideEnum: "enum", facts.OutsideRange: "range", facts.NullComparison: "null",
	facts.InvalidConstant: "invalid", facts.NullableNotIn: "not-in", facts.ImplicitCast: "cast", facts.UndoneJoin: "undone",
}

// shopInputs has orders t, whose contract limits status and qty, and customers u, which some orders lack.
func shopInputs() []input {
	orders := inputOf("t", "id:Int64 who:Int64 status:String qty:Int64? code:String? day:Date32 at:TimestampMicro")
	customers := inputOf("u", "who:Int64 age:Int64 name:String")
	in := func(values ...any) map[string][]any {
		return map[string][]any{"clean": values[:4], "nulls": values, "lonely": values[:1], "empty": {}}
	}
	orders.values = map[string]map[string][]any{
		"who": in(1, 2, 8, 9, 9, 2, 1), "status": in("paid", "open", "void", "paid", "open", "void", "paid"),
		"qty": in(1, 9, 5, nil, 2, 8, nil), "code": in("1", "x", nil, "2", "3", nil, "y"),
	}
	customers.values = map[string]map[string][]any{"who": in(1, 2, 3, 4, 5, 6, 7)}
	text := func(s string) facts.Literal { return facts.Literal{Value: contract.Text(s)} }
	orders.allowed = map[string]facts.Values{
		"status": facts.Only(text("paid"), text("open"), text("void")),
		"qty":    facts.Between(contract.Of(contract.Int64), new(contract.Int(1)), new(contract.Int(9))),
	}
	return []input{orders, customers}
}

func (tr *trial) has(kinds ...facts.HazardKind) bool {
	return slices.ContainsFunc(tr.inference.Hazards, func(h facts.Hazard) bool { return slices.Contains(kinds, h.Kind) })
}

// describeHazards gives each one's kind and text, and that text after its fix.
func describeHazards(tr *trial) string {
	var described []string
	for _, h := range tr.inference.Hazards {
		words := hazardNames[h.Kind] + " " + tr.Source[h.At.Start:h.At.End]
		if h.Fix.File != "" {
			words += " -> " + diag.Apply(tr.Source[:h.At.End], []diag.Edit{h.Fix})[h.At.Start:]
		}
		described = append(described, words)
	}
	return strings.Join(described, " | ")
}

// TestHazards reads testdata/hazards.txt, whose lines have a kind of frame, a result, and after "=>" its hazards. It also runs them.
// One with an invalid constant or an implicit cast must fail or give no row, and any other must run.
func TestHazards(t *testing.T) {
	t.Parallel()
	var trials []*trial
	for code, want := range expectations(t, "testdata/hazards.txt") {
		kind, body, _ := strings.Cut(escapes.Replace(code), ": ")
		if !strings.Contains(body, "return ") {
			body = "return " + body
		}
		tr := newTrial(t, kind, "", "c, f = pl.col, pc.field\n"+body, shopInputs())
		trials = append(trials, tr)
		if got := describeHazards(tr); got != strings.TrimSpace(want) && oldPandas == 0 {
			t.Errorf("%s\n\tgot  %s\n\twant %s", code, got, strings.TrimSpace(want))
		}
	}
	runAll(t, trials, shopInputs())
	for _, tr := range trials {
		run, isWarned := tr.runs[0], tr.has(facts.InvalidConstant, facts.ImplicitCast)
		if isWarned && run.Error == "" && len(run.Columns[0].Cells) > 0 || !isWarned && run.Error != "" && oldPandas == 0 {
			t.Errorf("%s\n\tthe library says %q", tr.body, run.Error)
		}
	}
}

// filterForms have a way to name a column, and a way to keep the rows of a frame that pass a condition.
var filterForms = [][3]string{{"polars", "pl.col('%s')", "t.filter(%s)"}, {"pandas", "t['%s']", "t[%s]"}, {"arrow", "pc.field('%s')", "t.filter(%s)"}}

func oneOf(random *rand.Rand, list string) string {
	all := strings.Split(list, ";")
	return strings.TrimSpace(all[random.IntN(len(all))])
}

func TestConstantConditionsAreConstant(t *testing.T) {
	t.Parallel()
	var trials []*trial
	for seed := range 300 {
		random, form := rand.New(rand.NewPCG(uint64(seed), 5)), filterForms[seed%3]
		column, value := "qty", oneOf(random, "-1; 0; 1; 5; 9; 10; 12; 9.5; 8.5; 0.5; None")
		if seed%2 == 0 {
			column, value = "status", oneOf(random, "'paid'; 'PAID'; 'a'; 'z'; ''; 'open'; None")
		}
		condition := fmt.Sprintf(oneOf(random, "(%s %s %s); ~(%s %s %s); (%[3]s %[2]s %[1]s)"), fmt.Sprintf(form[1], column), oneOf(random, "==; !=; <; <=; >; >="), value)
		if tr := newTrial(t, form[0], "", "return "+fmt.Sprintf(form[2], condition), shopInputs()); tr.has(facts.OutsideEnum, facts.OutsideRange, facts.NullComparison) {
			trials = append(trials, tr)
		}
	}
	runAll(t, trials, shopInputs())
	trials = slices.DeleteFunc(trials, func(tr *trial) bool { return tr.runs[0].Error != "" })
	for _, tr := range trials {
		// Of the four rows, three have a qty.
		if run := tr.runs[0]; len(run.Columns[0].Cells) > 0 && len(run.Columns[0].Cells) < 3+strings.Count(tr.body, "status") {
			t.Errorf("%s keeps %d rows", tr.body, len(run.Columns[0].Cells))
		}
	}
	if len(trials) < 60 {
		t.Errorf("only %d conditions were called constant and ran", len(trials))
	}
}

// TestUndoneJoinsAreInner checks that a join that is called undone leaves no row without a match.
func TestUndoneJoinsAreInner(t *testing.T) {
	t.Parallel()
	joins := map[string]string{"polars": "t.join(u, on='who', how='left')", "pandas": "t.merge(u, on='who', how='left')", "arrow": "t.join(u, 'who')"}
	var trials []*trial
	for seed := range 240 {
		random, form := rand.New(rand.NewPCG(uint64(seed), 6)), filterForms[seed%3]
		test := func() string {
			column, rest, _ := strings.Cut(oneOf(random, "age > 0; age != 77; age + 1 < 99; name != 'Bo'; name == '2'; id > 0; age NULL"), " ")
			isNull := map[bool]string{true: ".isna()", false: ".is_null()"}[form[0] == "pandas"]
			return oneOf(random, "; ~") + "(" + fmt.Sprintf(form[1], column) + strings.Replace(rest, "NULL", isNull, 1) + ")"
		}
		condition := oneOf(random, "; ~") + "(" + test() + oneOf(random, "&; |") + test() + ")"
		body := "t = " + joins[form[0]] + "\n"
		if form[0] == "pandas" && seed%2 == 0 {
			body = "u = u.astype({'age': 'float64'})\n" + body
		}
		if tr := newTrial(t, form[0], "", body+"return "+fmt.Sprintf(form[2], condition), shopInputs()); tr.has(facts.UndoneJoin) {
			trials = append(trials, tr)
		}
	}
	runAll(t, trials, shopInputs())
	for _, tr := range trials {
		run := tr.runs[0]
		if run.Error != "" || run.Columns[len(run.Columns)-1].Null {
			t.Errorf("%s keeps a row without a match, or fails: %s", tr.body, run.Error)
		}
	}
	if len(trials) < 40 {
		t.Errorf("only %d joins were called undone", len(trials))
	}
}

// expectations gives what stands before and after "=>" on each line of a file that has one.
func expectations(t *testing.T, file string) iter.Seq2[string, string] {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return func(yield func(code, want string) bool) {
		for line := range strings.Lines(string(text)) {
			code, want, isCase := strings.Cut(line, "  =>")
			if isCase && !yield(code, want) {
				return
			}
		}
	}
}
