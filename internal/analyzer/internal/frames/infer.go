// Package frames works out what a Python model returns by following its body
// with facts in place of data. Whatever it cannot follow is unknown, which is
// never an error. It knows Python, and what frames and columns have in common.
// Each package below it describes one library as a [Library], with a row for each
// operation, and the package libraries lists them.
package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/parsers/python"
)

const (
	// maxSteps bounds the work on one body. A step is an expression or a column of a new frame.
	maxSteps = 2_000_000
	// maxCalls bounds how deeply functions and constants may refer to each other.
	maxCalls = 24
)

// Interpreter follows one model's function, or one piece of other Code.
type Interpreter struct {
	Request
	history
	findings
	Trace *Trace
	scope *scope
	// globals holds the module-level values by file and name, and defined by the node that makes each.
	globals map[[2]string]Value
	defined map[python.Node]Value
	// connections holds every one, starting with those that modules keep for themselves.
	connections Tuple
	// returns and loop are where return, break and continue lead.
	returns      *junction
	result       *Cell
	loop         *loop
	steps, calls int
	ids          int
	effort       effort
	// broken is set once the code is found not to parse, and nothing follows from it.
	broken *facts.Cause
	// callbacks is above zero in a function that a library calls for each value, row or group.
	callbacks int
	// doubtsOrder means that the columns of some frame may be in another order than its shape has them.
	doubtsOrder bool
	// turn is the innermost pass of a loop whose order is doubted, if there is one.
	turn turn
	// respelling is the statement being followed, if it renames columns name by name.
	respelling respelling
	// code is nil for a model. promised is the signature of that code, if it has one, and decorators has the outsideName of each.
	code       *Code
	promised   *signature
	decorators []string
	captured   captures
	// batches is nil unless the model is a generator.
	batches *batches
	// annotations holds those of each file, members those of each class, and awaited those of variables that have no value yet.
	annotations map[string]map[python.Expr]*pipeline.Annotation
	members     map[*python.ClassDef]map[string]member
	awaited     map[*Cell]*pipeline.Annotation
	// used, if set, hears of each row of the operation tables that is applied.
	used func(row string)
}

// exhausted is the panic that ends a body with more than maxSteps of work.
type exhausted struct{}

// Infer follows a model's function. A bug here leaves that one model unchecked, and says so.
func Infer(request Request) (inference facts.Inference) {
	defer func() {
		if r := recover(); r != nil {
			why := Because(request.Function.Name.At.In(request.File), "the checker failed on this function (%v); please report it", r)
			inference = newInterpreter(request).abandon(why)
		}
	}()
	return newInterpreter(request).infer()
}

func newInterpreter(request Request) *Interpreter {
	return &Interpreter{
		Request: request, Trace: newTrace(request.Steps), scope: &scope{file: request.File}, globals: map[[2]string]Value{}, defined: map[python.Node]Value{},
		findings: findings{reads: map[contract.ColumnRef]bool{}, readsAll: map[string]bool{}, tested: map[*Label]bool{}},
		captured: captures{seen: map[any]bool{}}, annotations: map[string]map[python.Expr]*pipeline.Annotation{},
		members: map[*python.ClassDef]map[string]member{}, awaited: map[*Cell]*pipeline.Annotation{},
	}
}

func (in *Interpreter) infer() (inference facts.Inference) {
	at := in.Function.Name.At.In(in.File)
	defer func() {
		if r := recover(); r == (exhausted{}) {
			inference = in.abandon(Because(at, "this function is too long to follow"))
		} else if r != nil {
			panic(r)
		}
	}()
	in.connect()
	model := in.define(in.Function)
	model.signature = nil // The run holds it to its contract.
	if model.generator {
		return in.inferGenerator(model, at)
	}
	result := in.enter(model, in.parameters())
	if !model.entered {
		// The editor still wants to know where the body names columns.
		in.silent, in.ended = true, false
		in.run(model, in.parameters())
		return in.abandon(Reason(result, at, "this function's decorator does not call it"))
	}
	if in.ended {
		result, in.ended = UnknownAt(at, "this function always raises"), false
	}
	if in.broken != nil {
		return in.abandon(in.broken)
	}
	return in.concludeResult(result, at)
}

func (in *Interpreter) inferGenerator(model *Function, at diag.Location) facts.Inference {
	if callee, _ := in.decorate(model, in.Decorators); callee != model || in.Function.Async {
		return in.abandon(Because(at, "a generator that is decorated or async is not followed"))
	}
	table := in.yielded(model, at)
	if in.broken != nil {
		return in.abandon(in.broken)
	}
	return in.concludeBatches(table)
}

// concludeResult gives the inference of a body that returns a value.
func (in *Interpreter) concludeResult(result Value, at diag.Location) facts.Inference {
	if it, ok := result.(*iterator); ok && in.code == nil {
		return in.concludeBatches(in.returnedBatches(it, at))
	}
	inference := in.conclude(in.output(result, at))
	if frame, ok := result.(*Frame); ok {
		inference.Frame = string(in.frameOf(frame.Kind))
	}
	return inference
}

// connect opens the connections that modules keep for themselves.
func (in *Interpreter) connect() {
	for _, library := range in.Libraries.libraries {
		if library.Connection != "" {
			in.NewConnection(library.Connection)
		}
	}
}

func (in *Interpreter) parameters() map[string]Value {
	arguments := map[string]Value{}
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
func (in *Interpreter) enter(model *Function, arguments map[string]Value) Value {
	callee, failed := in.decorate(model, in.Decorators)
	if failed != nil {
		return UnknownAt(in.at(failed), "what this decorator does to the model is not followed")
	}
	if callee == model {
		return in.run(model, arguments)
	}
	c := &Call{Interpreter: in, Name: in.Function.Name.Name, At: model.at}
	for _, param := range in.Function.Params {
		if name := param.Name.Name; arguments[name] != nil {
			c.Args = append(c.Args, Argument{Name: name, Key: pyconst.String(name), Value: arguments[name], At: model.at})
		}
	}
	return c.invoke(callee)
}

func (in *Interpreter) abandon(why *facts.Cause) facts.Inference {
	in.Trace.lose(why)
	for _, param := range in.Params {
		if param.Kind != nil {
			in.readsAll[param.Input] = true
		}
	}
	return in.conclude(UnknownShape(why))
}

// Step counts work, and ends a body that takes too much.
func (in *Interpreter) Step(n int) {
	in.steps += n
	if in.steps > maxSteps {
		panic(exhausted{})
	}
}

func (in *Interpreter) parameter(param Param) Value {
	if param.Kind == nil {
		return ScalarOf(param.Type)
	}
	s := &Shape{Open: param.Table.Open, Rows: &Rows{}, Inputs: []string{param.Input}, IndexKind: CountedIndex}
	for _, given := range param.Table.Columns {
		c := in.givenColumn(given)
		c.Label.input = contract.ColumnRef{Table: param.Input, Column: given.Name}
		if c.Type.Kind == contract.Any {
			c.Type = contract.Type{}
		}
		if param.Kind.Receive != nil {
			c = param.Kind.Receive(c)
		}
		s.Columns = append(s.Columns, c)
	}
	if in.Grain {
		s.load(param.Input, param.Table, grain.Cause{})
	}
	return in.NewFrame(param.Kind, s)
}

// output is the table that the run makes of a returned value.
func (in *Interpreter) output(result Value, at diag.Location) *Shape {
	if s := in.returnedRecords(result, at); s != nil {
		return s
	}
	f, ok := result.(*Frame)
	if !ok {
		if IsAbsent(result) {
			return UnknownShape(Because(at, "this function returns None"))
		}
		in.Expose(result)
		return UnknownShape(Reason(result, at, "what this function returns is not a frame that can be followed"))
	}
	s := f.Shape()
	in.Flush(s)
	in.ReadShape(s)
	if f.Kind.Return != nil {
		return f.Kind.Return(s)
	}
	return s
}

func (in *Interpreter) newID() int {
	in.ids++
	in.effort.madeAt = in.steps
	return in.ids
}

func (in *Interpreter) at(n python.Node) diag.Location { return n.Span().In(in.scope.file) }
