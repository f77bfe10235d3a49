// Package frames works out what a Python model returns by following its body
// with facts in place of data. It knows Polars, PyArrow, pandas and DuckDB, each
// as rows of a table of operations. Whatever it cannot follow is unknown, which
// is never an error.
package frames

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/parsers/python"
)

const (
	// maxSteps bounds the work on one body. A step is an expression or a column of a new frame.
	maxSteps = 2_000_000
	// maxCalls bounds how deeply functions and constants may refer to each other.
	maxCalls = 24
	// maxItems bounds a list or a string that the body builds.
	maxItems = 1 << 20
)

// interpreter follows one model's function.
type interpreter struct {
	Request
	history
	findings
	trace *trace
	scope *scope
	// globals holds the module-level values by file and name, and defined by the node that makes each.
	globals map[[2]string]value
	defined map[python.Node]value
	// duck is DuckDB's default connection, and connections holds every one.
	duck        *connection
	connections tuple
	// returns and loop are where return, break and continue lead.
	returns      *junction
	result       *cell
	loop         *loop
	steps, calls int
	ids          int
	// broken is set once the code is found not to parse, and nothing follows from it.
	broken *facts.Cause
	// used, if set, hears of each row of the operation tables that is applied.
	used func(row string)
}

// exhausted is the panic that ends a body with more than maxSteps of work.
type exhausted struct{}

// Infer follows a model's function. A bug here leaves that one model unchecked, and says so.
func Infer(request Request) (inference facts.Inference) {
	defer func() {
		if r := recover(); r != nil {
			why := cause(request.Function.Name.At.In(request.File), "the checker failed on this function (%v); please report it", r)
			inference = newInterpreter(request).abandon(why)
		}
	}()
	return newInterpreter(request).infer()
}

func newInterpreter(request Request) *interpreter {
	return &interpreter{
		Request: request, trace: newTrace(request.Steps), scope: &scope{file: request.File}, globals: map[[2]string]value{}, defined: map[python.Node]value{},
		findings: findings{reads: map[contract.ColumnRef]bool{}, readsAll: map[string]bool{}, vetted: map[*label]bool{}},
	}
}

func (in *interpreter) infer() (inference facts.Inference) {
	at := in.Function.Name.At.In(in.File)
	defer func() {
		if r := recover(); r == (exhausted{}) {
			inference = in.abandon(cause(at, "this function is too long to follow"))
		} else if r != nil {
			panic(r)
		}
	}()
	in.duck = in.newConnection()
	model := in.define(in.Function)
	if model.generator {
		return in.abandon(cause(at, "a generator is not followed"))
	}
	result := in.enter(model, in.parameters())
	if !model.entered {
		// The editor still wants to know where the body names columns.
		in.silent, in.dead = true, false
		in.run(model, in.parameters())
		return in.abandon(reason(result, at, "this function's decorator does not call it"))
	}
	if in.dead {
		result, in.dead = lost(at, "this function always raises"), false
	}
	if in.broken != nil {
		return in.abandon(in.broken)
	}
	return in.conclude(in.output(result, at))
}

func (in *interpreter) parameters() map[string]value {
	arguments := map[string]value{}
	for _, param := range in.Function.Params {
		if given, ok := in.Params[param.Name.Name]; ok {
			given.Table = withNullsAsText(given.Table)
			arguments[param.Name.Name] = in.parameter(given)
			in.noteVariable(param.Name.At, arguments[param.Name.Name], false)
		}
	}
	return arguments
}

// withNullsAsText gives a table as a function receives it: what has no type arrives as text.
func withNullsAsText(table facts.Table) facts.Table {
	table.Columns = slices.Clone(table.Columns)
	for i, c := range table.Columns {
		if stored := untyped.ToStored(c.Type); untyped.In(stored) {
			table.Columns[i].Type = untyped.Like(stored, contract.Type{})
		}
	}
	return table
}

// enter calls the model as the run does: through its decorators, and by keyword.
func (in *interpreter) enter(model *function, arguments map[string]value) value {
	callee, failed := in.decorate(model, in.Decorators)
	if failed != nil {
		return lost(in.at(failed), "what this decorator does to the model is not followed")
	}
	if callee == model {
		return in.run(model, arguments)
	}
	c := &call{interpreter: in, name: in.Function.Name.Name, at: model.at}
	for _, param := range in.Function.Params {
		if name := param.Name.Name; arguments[name] != nil {
			c.args = append(c.args, argument{name: name, key: text(name), value: arguments[name], at: model.at})
		}
	}
	return c.invoke(callee)
}

func (in *interpreter) abandon(why *facts.Cause) facts.Inference {
	in.trace.lose(why)
	for _, param := range in.Params {
		if param.Kind != Scalar {
			in.readsAll[param.Input] = true
		}
	}
	return in.conclude(unknownShape(why))
}

func (in *interpreter) step(n int) {
	if in.steps += n; in.steps > maxSteps {
		panic(exhausted{})
	}
}

var libraryOf = map[Kind]library{
	ArrowTable: arrow, ArrowReader: arrowReader, PolarsFrame: polars, PolarsLazy: polarsLazy, PandasFrame: pandas,
}

func (in *interpreter) parameter(param Param) value {
	if param.Kind == Scalar {
		return typed(param.Type)
	}
	s := &shape{open: param.Table.Open, rows: &rows{}, inputs: []string{param.Input}, labels: counted}
	for _, given := range param.Table.Columns {
		c := &column{Column: given, id: in.newID(), label: &label{contract.ColumnRef{Table: param.Input, Column: given.Name}}}
		if c.Type.Kind == contract.Any {
			c.Type = contract.Type{}
		}
		if param.Kind == PandasFrame {
			c.backing = arrowBacked
		}
		s.columns = append(s.columns, c)
	}
	if param.Kind == PolarsFrame || param.Kind == PolarsLazy {
		s = s.each(intoPolars)
	}
	return in.newFrame(libraryOf[param.Kind], s)
}

// output is the table that the run makes of a returned value.
func (in *interpreter) output(result value, at diag.Location) *shape {
	f, ok := result.(*frame)
	if !ok {
		if absent(result) {
			return unknownShape(cause(at, "this function returns None"))
		}
		in.expose(result)
		return unknownShape(reason(result, at, "what this function returns is not a frame that can be followed"))
	}
	s := f.shape()
	in.flush(s)
	in.readShape(s)
	if f.library == pandas {
		return pandasOutput(s)
	}
	return s
}

func (in *interpreter) newID() int {
	in.ids++
	return in.ids
}

func (in *interpreter) at(n python.Node) diag.Location { return n.Span().In(in.scope.file) }

func cause(at diag.Location, format string, args ...any) *facts.Cause {
	return &facts.Cause{Message: fmt.Sprintf(format, args...), At: at}
}

func lost(at diag.Location, format string, args ...any) unknown {
	return unknown{cause(at, format, args...)}
}

// reason says why v is of no use: its own reason if it has one, as that came first.
func reason(v value, at diag.Location, format string, args ...any) *facts.Cause {
	if why := firstCause(v, 0); why != nil {
		return why
	}
	return cause(at, format, args...)
}

// firstCause says why v, or something that it holds, is not known. It may return nil.
func firstCause(v value, depth int) *facts.Cause {
	const deepest = 4 // a list may hold itself
	var inner tuple
	switch v := v.(type) {
	case unknown:
		return v.why
	case *frame:
		if s := v.shape(); s.open {
			return s.why
		}
	case *list:
		inner = tuple{v.value}
	case *dict:
		inner = tuple{v.value}
	case *iterator:
		inner = tuple{v.value}
	case *entryView:
		inner = tuple{v.of}
	case *entries:
		inner = v.values
	case tuple:
		inner = v
	}
	const most = 100 // a message is not worth a long search
	for i := 0; i < min(len(inner), most) && depth < deepest; i++ {
		if why := firstCause(inner[i], depth+1); why != nil {
			return why
		}
	}
	return nil
}
