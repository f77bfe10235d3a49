package analyzer

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

var frameKinds = map[pipeline.Frame]frames.Kind{
	pipeline.ArrowTable: frames.ArrowTable, pipeline.ArrowReader: frames.ArrowReader, pipeline.Polars: frames.PolarsFrame,
	pipeline.PolarsLazy: frames.PolarsLazy, pipeline.Pandas: frames.PandasFrame,
}

// inferFunction follows a Python model's filters, and then its body.
func (s *Snapshot) inferFunction(ctx context.Context, t *task) (err error) {
	request := frames.Request{File: t.File, Params: map[string]frames.Param{}, Names: s.program, Detail: t.detail, Steps: t.steps}
	for i := range t.Inputs {
		in := &t.Inputs[i]
		table := cmp.Or(t.inputs[i], newView(pipeline.UnknownTable(cmp.Or(t.wants[i].table, s.qualify("input")), true), Key{}))
		if in.Filter.Text != "" && !in.Connector {
			t.Filters = append(t.Filters, make([]facts.Inference, len(t.Inputs)-len(t.Filters))...)
			if t.Filters[i], err = s.inferFilter(ctx, t, in.Filter, table); err != nil {
				return err
			}
		}
		if kind, ok := frameKinds[in.Frame]; ok {
			request.Params[in.Argument] = frames.Param{Kind: kind, Input: table.Name, Table: pipeline.Received(in, table.Name, t.filtered(i, table))}
		}
	}
	for _, argument := range t.Arguments {
		if declared := s.setup.Project.Parameter(argument.Parameter.Text); declared != nil {
			request.Params[argument.Argument] = frames.Param{Type: settledType(declared)}
		}
	}
	request.SQL = func(embedded frames.Query) facts.Inference {
		inference, failure := s.inferEmbedded(ctx, t, embedded)
		err = cmp.Or(err, failure)
		return inference
	}
	request.Function = s.program.Function(t.File, t.Whole.Span)
	if request.Function != nil && !t.Spark && (t.detail || !t.Broken) {
		request.Decorators, request.Pandas = s.program.Wrappers(t.File, request.Function), oldestPandas(t.Environment)
		t.Body = frames.Infer(request)
		return err
	}
	t.Body = facts.Inference{Output: facts.Unknown(), Lost: &facts.Cause{Message: "PySpark code is not followed"}}
	for _, w := range t.wants[:t.reads] {
		t.Body.ReadsAll = append(t.Body.ReadsAll, w.table)
	}
	return nil
}

var (
	pandasRequirement = regexp.MustCompile(`(?i)^pandas(?:\[.*\])?([<>=!~].*)$`)
	versionLimit      = regexp.MustCompile(`(===?|~=|<=?|>=?)\s*v?(\d+)(?:\.(\d+|\*))?(?:\.(\d+|\*))?`)
)

// oldestPandas reads a model's pin for frames.Request.Pandas. Installers take the newest version that they may.
func oldestPandas(environment *pipeline.Environment) (major int) {
	if environment == nil {
		return 0
	}
	for _, requirement := range environment.Pip {
		pin := pandasRequirement.FindStringSubmatch(requirement)
		if pin == nil {
			continue
		}
		for _, limit := range versionLimit.FindAllStringSubmatch(pin[1], -1) {
			op, version := limit[1], make([]int, 3)
			for i := range version {
				version[i], _ = strconv.Atoi(limit[2+i])
			}
			anyMinor := limit[3] == "*" || op == "~=" && limit[4] == ""
			order := slices.Compare(version, []int{2, 1, 0})
			switch {
			case version[0] >= 3 && op[0] != '<':
				major = version[0]
			case op[0] == '>' || anyMinor && version[0] == 2:
			case order < 0 || order == 0 && op == "<":
				return 1
			}
		}
	}
	return major
}

// filtered gives an input's facts after its filter.
func (t *task) filtered(input int, table *view) facts.Table {
	if input < len(t.Filters) && t.Inputs[input].Filter.Text != "" && !t.Inputs[input].Connector {
		return t.Filters[input].Output
	}
	return table.Facts
}

// inferEmbedded follows SQL that a function hands to its own DuckDB. That one may
// read files and have extensions, so only bad syntax and unknown columns are faults.
func (s *Snapshot) inferEmbedded(ctx context.Context, t *task, embedded frames.Query) (facts.Inference, error) {
	parsed, err := s.parse(ctx, []string{embedded.Text})
	if err != nil {
		return facts.Inference{Output: facts.Unknown()}, err
	}
	q := &query{file: embedded.File, namespace: "frames", tree: parsed[0], tables: map[string]*view{}}
	for name, table := range embedded.Tables {
		q.tables[strings.ToLower(q.namespace+"."+name)] = newView(&pipeline.Table{Name: name, Facts: table}, Key{})
	}
	if q.tree != nil {
		for _, used := range q.tree.Outline.Parameters {
			parameter := standIn(used.Name, embedded.Parameters[used.Name].Kind)
			q.parameters, q.madeUpValue = append(q.parameters, parameter), true
			q.madeUpType = q.madeUpType || parameter.Kind == contract.Unknown
		}
	}
	inference, err := s.solve(ctx, t, q)
	if faults := inference.Problems; len(faults) > 0 {
		inference.Output = facts.Unknown()
		inference.Problems = slices.DeleteFunc(slices.Clone(faults), func(d diag.Diagnostic) bool { return d.Rule != diag.UnknownColumn && d.Rule != diag.Syntax })
		if len(inference.Problems) == 0 {
			inference.Lost = &facts.Cause{Message: "this query needs more than the checker's DuckDB has: " + faults[0].Message, At: faults[0].Location}
		}
	}
	return inference, err
}

// standIn makes up a value for a Python scalar. An int gets no type, since DuckDB
// picks its width by its value.
func standIn(name string, kind contract.Kind) duck.Parameter {
	for _, declared := range []string{"str", "float", "bool", "date"} {
		if parameter := duck.ParameterOf(name, declared, standIns[declared]); parameter.Kind == kind {
			return parameter
		}
	}
	return duck.Parameter{Name: name, Text: "1"}
}

// polarsCall finds the name under which an expression knows Polars.
var polarsCall = regexp.MustCompile(`^[(\s]*(\w+)\.(?:col|len|lit|when|sum|mean|min|max|count|coalesce)\b`)

// addPolarsCast offers to cast the Polars expression that makes a column.
func (s *Snapshot) addPolarsCast(made facts.Column, to contract.Type) []diag.Fix {
	name, ok := frames.PolarsType(to)
	if !ok || made.Expr.File == "" {
		return nil
	}
	text := s.textAt(made.Expr)
	match := polarsCall.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	e, _ := python.ParseExpr(text, 0)
	if _, isCall := e.(*python.Call); !isCall {
		text = "(" + text + ")"
	}
	name = match[1] + "." + name
	return fix("Cast to "+name, diag.Edit{Location: made.Expr, Text: text + ".cast(" + name + ")"})
}
