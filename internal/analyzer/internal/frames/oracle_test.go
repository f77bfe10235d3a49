package frames_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/pandas"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/polars"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/testpython"
	"github.com/lakepact/lakepact/parsers/python"
)

// trial is a function that is both inferred and run.
type trial struct {
	Source   string `json:"source"`
	Kind     string `json:"kind"`
	Thorough bool   `json:"thorough"`

	body      string
	inference facts.Inference
	rows      []string
	runs      []realRun
}

// realRun is what a function did on one set of data.
type realRun struct {
	Data, Error string
	Columns     []realColumn
}

type realColumn struct {
	Name, Type string
	Null       bool
	Values     []string
	// Cells has a text for each row, which is empty for a null.
	Cells []string
}

var kindNames = map[string]*frames.Kind{"arrow": arrow.Table, "reader": arrow.Reader, "polars": polars.Eager, "lazy": polars.Lazy, "pandas": pandas.Frame}

// oldPandas is the major version of pandas in an environment of older libraries, and otherwise zero.
var oldPandas, _ = strconv.Atoi(os.Getenv("LAKEPACT_TEST_PANDAS"))

// newTrial makes a model of a body. above is written before its def.
func newTrial(t *testing.T, kind, above, body string, inputs []input, declared ...[]string) *trial {
	t.Helper()
	var params []string
	for _, in := range inputs {
		params = append(params, in.name)
	}
	source := fmt.Sprintf("%sdef model(%s, n, word):\n    %s\n", imports+above, strings.Join(params, ", "), strings.ReplaceAll(body, "\n", "\n    "))
	tr := &trial{Source: source, Kind: kind, body: above + body}
	request := requestFor(t, map[string]string{"model.py": source}, kindNames[kind], inputs...)
	request.Oldest = map[string]int{"pandas": cmp.Or(oldPandas, 3)}
	request.Grain, request.DeclaredKeys = true, declared
	request.SQL = bindOnDuckDB(t, declared...)
	tr.inference = frames.Follow(request, func(row string) { tr.rows = append(tr.rows, row) })
	tr.Thorough = len(tr.inference.Problems) > 0
	return tr
}

// runAll runs trials on the real libraries, and fails the test for each claim that proves wrong.
func runAll(t *testing.T, trials []*trial, inputs []input) {
	t.Helper()
	python := testpython.Path(t)
	schemas := make([][]map[string]any, len(inputs))
	for i, in := range inputs {
		for _, c := range in.columns {
			schemas[i] = append(schemas[i], map[string]any{"name": c.Name, "type": c.Type.String(), "nullable": c.Nullable, "values": in.values[c.Name]})
		}
	}
	var questions, log bytes.Buffer
	encoder := json.NewEncoder(&questions)
	err := encoder.Encode(schemas)
	for i := 0; err == nil && i < len(trials); i++ {
		err = encoder.Encode(trials[i])
	}
	command := exec.CommandContext(t.Context(), python, "testdata/oracle.py")
	command.Env = append(os.Environ(), "POLARS_MAX_THREADS=1", "OMP_NUM_THREADS=1",
		"PYTHONPATH=../../../../python"+string(os.PathListSeparator)+os.Getenv("PYTHONPATH"))
	command.Stdin, command.Stderr = &questions, &log
	output, runErr := command.Output()
	answers := json.NewDecoder(bytes.NewReader(output))
	for _, tr := range trials {
		if err != nil || answers.Decode(&tr.runs) != nil {
			t.Fatalf("no answer for %s: %v %v\n%s", tr.body, err, runErr, log.Bytes()[max(0, log.Len()-2000):])
		}
		if testing.Verbose() {
			t.Logf("[%s] %s\n\t%s %s", tr.Kind, tr.body, summary(tr.inference.Output), tr.runs[0].Error)
		}
		if wrong := tr.wrongClaim(); wrong != "" {
			t.Errorf("[%s] %s\n\t%s", tr.Kind, tr.body, wrong)
		}
	}
}

func (tr *trial) ran() bool {
	return slices.ContainsFunc(tr.runs, func(run realRun) bool { return run.Error == "" })
}

// inBranch reports whether an offset is under an if, which a run need not reach.
func (tr *trial) inBranch(offset int) (found bool) {
	python.Walk(python.Parse(tr.Source), func(n python.Node) bool {
		_, isIf := n.(*python.If)
		found = found || isIf && n.Span().Contains(offset)
		return true
	})
	return found
}

func (tr *trial) wrongClaim() string {
	output := tr.inference.Output
	for _, run := range tr.runs {
		if run.Error != "" {
			continue
		}
		for _, d := range tr.inference.Problems {
			if !tr.inBranch(d.Start) {
				return fmt.Sprintf("runs on %s data, but: %s", run.Data, d.Message)
			}
		}
		var names []string
		for _, c := range run.Columns {
			names = append(names, c.Name)
		}
		got, want := slices.Clone(names), output.Names()
		if oldPandas == 1 && (strings.Contains(tr.body, "merge(") || strings.Contains(tr.body, "merge_asof(")) {
			// Where a side has no rows, pandas 1 puts the keys among the right frame's columns.
			slices.Sort(got)
			slices.Sort(want)
		}
		if !output.Open && !slices.Equal(got, want) {
			return fmt.Sprintf("%s data: columns are %q, not %q", run.Data, names, output.Names())
		}
		for _, claim := range output.Columns {
			i := slices.Index(names, claim.Name)
			if i < 0 {
				return fmt.Sprintf("%s data: no column %q in %q", run.Data, claim.Name, names)
			}
			if wrong := wrongColumn(claim, run.Columns[i]); wrong != "" {
				return fmt.Sprintf("%s data: %q %s", run.Data, claim.Name, wrong)
			}
		}
		if wrong := wrongKey(tr.inference, run); wrong != "" {
			return run.Data + " data: " + wrong
		}
	}
	return ""
}

func wrongColumn(claim facts.Column, real realColumn) string {
	// Arrow's null type, which pandas gives a column without values, casts to any other.
	if claim.Type.Known() && real.Type != "Null" && claim.Type.String() != real.Type {
		return fmt.Sprintf("is %s, not %s", real.Type, claim.Type)
	}
	if claim.Nulls == facts.NeverNull && real.Null {
		return "holds a null"
	}
	for _, text := range real.Values {
		if claim.Type.Kind.IsNested() && isFull(claim.Type) && strings.Contains(text, "None") {
			return "holds a null inside " + text
		}
		if claim.Values.Limited() && claim.Type.Known() && !allows(claim, text) {
			return fmt.Sprintf("holds %s, outside %+v", text, claim.Values)
		}
	}
	return ""
}

func isFull(t contract.Type) bool {
	return !slices.ContainsFunc(t.Fields, func(part contract.Column) bool { return part.Nullable || !isFull(part.Type) })
}

func allows(claim facts.Column, text string) bool {
	v := contract.Text(text)
	if claim.Type.Kind == contract.Bool {
		v = contract.Boolean(text == "True")
	} else if claim.Type.Kind.IsNumber() {
		var ok bool
		v, ok = contract.Number(strings.Replace(text, "inf", "1.7976931348623157e308", 1))
		if !ok {
			return false
		}
	}
	order := func(other contract.Value) int {
		n, _ := contract.Compare(claim.Type, v, other)
		return n
	}
	values := claim.Values
	return (!values.Closed || slices.ContainsFunc(values.Known, func(l facts.Literal) bool { return order(l.Value) == 0 })) &&
		(values.Min == nil || order(*values.Min) >= 0) && (values.Max == nil || order(*values.Max) <= 0)
}
