package rowcheck

import (
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func TestColumnsOfACondition(t *testing.T) {
	table := []string{"a", "b", "Body Mass", "place", "tags", "user"}
	for text, want := range map[string]string{
		"b > a AND B < 9":                              "b,a",
		`"body mass" > 0 -- grams`:                     "Body Mass",
		"place.city <> ''":                             "place",
		"len(list_filter(tags, lambda x: x > a)) = 0":  "tags,a",
		"len([x FOR x IN tags IF x > 0]) = 0":          "tags",
		"user <> ';'":                                  "user",
		"age(a, b) > INTERVAL 1 DAY":                   "a,b",
		"list_aggregate(tags, 'sum') > list_max(tags)": "tags",
	} {
		condition, fault := Parse(text)
		if fault != nil {
			t.Errorf("%s: %s", text, fault.Message)
			continue
		}
		if got, fault := condition.Columns(table); fault != nil || strings.Join(got, ",") != want {
			t.Errorf("%s names %q, %v; want %s", text, got, fault, want)
		}
	}
}

func TestWhatACheckCannotHold(t *testing.T) {
	for text, want := range map[string]struct{ at, message string }{
		"a > random()":                   {"random", "more than the row"},
		"a < now()":                      {"now", "more than the row"},
		"a < current_date":               {"current_date", "more than the row"},
		"age(a) > INTERVAL 1 DAY":        {"age", "more than the row"},
		"a = current_setting('threads')": {"current_setting", "more than the row"},
		"sum(a) > 0":                     {"sum", "aggregate"},
		"a > lag(a) OVER ()":             {"lag", "window"},
		"unnest(a) > 0":                  {"unnest", "rows of its own"},
		"a > (SELECT 1)":                 {"(SELECT 1)", "subquery"},
		"a > $least":                     {"$least", "parameter"},
		"a > 0; SELECT 1":                {";", "semicolon"},
		"a > 0) OR (true":                {")", "closes nothing"},
		"(a > 0":                         {"(", "never closed"},
		"a = 'x":                         {"'x", "never closed"},
		"1 < 2":                          {"1 < 2", "no column"},
		"/* none */":                     {"/* none */", "no condition"},
		"c > 0":                          {"c", `no column "c"`},
		"b > 0":                          {"b", "several columns"},
	} {
		condition, fault := Parse(text)
		if fault == nil {
			_, fault = condition.Columns([]string{"a", "b", "B"})
		}
		if fault == nil || text[fault.Span.Start:fault.Span.End] != want.at || !strings.Contains(fault.Message, want.message) {
			t.Errorf("%s: got %+v, want %v", text, fault, want)
		}
	}
}

func TestOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n  a  >\tb -- why\n AND /* and */ c ": "a > b AND c",
		"a = 'two  spaces -- stay'":             "a = 'two  spaces -- stay'",
		"a - /**/-1 > 0":                        "a - -1 > 0",
		"a = 'x'\n  'y'":                        "a = 'x'\n'y'",
	} {
		if got := OneLine(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestPartHasOnlyTheNamedColumns(t *testing.T) {
	number := contract.Of(contract.Int64)
	whole := contract.Contract{MinRows: 3, Columns: []contract.Column{
		{Name: "a", Type: number, Constraints: []contract.Constraint{{Kind: contract.Unique}}}, {Name: "b", Type: number}, {Name: "c", Type: number},
	}}
	part := Part(whole, []contract.Check{{Name: "order", Condition: "C > a"}})
	if !slices.Equal(part.Names(), []string{"a", "c"}) || part.MinRows > 0 || !part.Columns[0].Nullable || part.Columns[0].Constraints != nil {
		t.Errorf("got %+v", part)
	}
}
