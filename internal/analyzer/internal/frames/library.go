package frames

import (
	"maps"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// Library is all that the interpreter knows of one Python library.
type Library struct {
	// Name is its top-level module, with which the owner of each of its rows starts.
	Name string
	// Alias, if set, is a prefix that means the same as Name and a dot.
	Alias string
	// Modules are the owners besides Name whose rows are functions. The others' rows are methods.
	Modules []string
	// Define holds the functions that add its rows.
	Define []func(*Registry)
	// Connection, if set, owns the rows of the connection that the module keeps for itself.
	Connection string

	// LeavesArguments means that its functions change nothing that they are given, but for those in InPlace.
	LeavesArguments bool
	// InPlace are the functions and methods, by their full names, that change what they are given.
	InPlace []string
	// Writes are the methods that change a database, even when called on an object that is not followed.
	Writes []string
	// ReadsIterators means that its calls read an iterator at once.
	ReadsIterators bool
	// Unlisted may follow a call that no row covers. It returns nil to leave that to the interpreter.
	Unlisted func(*Call) Value

	Naming Naming
}

// Kind is a type of frame, together with the series and expressions that go with it.
type Kind struct {
	// Frame, Series and Expr own the rows of their methods.
	Frame, Series, Expr string
	// Mutable means that a frame or a series can change in place.
	Mutable bool
	// Lazy means that a frame raises its faults only when it is used.
	Lazy bool
	// Live means that a frame reads its sources as they are when it is used.
	Live bool
	// Contains means that "name in frame" tests for a column.
	Contains bool
	// Batch, if set, is the kind of the frames that a loop over one sees.
	Batch *Kind
	// Receive, if set, gives an input's column as a function receives it.
	Receive func(*Column) *Column
	// Return, if set, gives the table that the run makes of a returned frame.
	Return func(*Shape) *Shape
	// Export, if set, gives a frame as other libraries read it through Arrow.
	Export func(*Call, *Shape) *Shape
	// KeepsName, if set, reports whether a method of an expression that no row covers keeps its name.
	KeepsName func(owner, method string) bool
	// Intercept, if set, may follow a function of another library whose first argument is one of its expressions or series.
	Intercept func(*Call) Value
}

// Operation is a row of the table of what libraries do.
type Operation struct {
	// Params lists the parameters that Run understands or that make no difference
	// to it, in order. "*rest" takes the other positional arguments, and "**" the
	// other keywords; "*" takes none, and what follows it is by keyword only. A call
	// with any other argument is not followed.
	Params string
	// Run returns nil if it cannot follow the call after all.
	Run func(*Call) Value
}

// Property stands as the Params of an attribute that is not called.
const Property = "."

// Registry holds the rows of Python's own functions and of some libraries, by "owner.name".
// It does not change once NewRegistry has returned it.
type Registry struct {
	libraries []*Library
	rows      map[string]Operation
	// modules holds the owners whose rows are functions, and functions the keys of those rows.
	modules, functions map[string]bool
	first              map[string]func(*Call) Value
	otherwise          map[string]Fallback
	reserved           map[string]map[string]bool
	settings           map[string][]settingAt
}

// Fallback gives what is still known of the result of a call that is not followed.
type Fallback func(c *Call, why *facts.Cause) Value

// NewRegistry gathers the rows of libraries.
func NewRegistry(libraries ...*Library) *Registry {
	reg := &Registry{
		libraries: libraries, rows: map[string]Operation{}, functions: map[string]bool{},
		modules:   Words("builtins datetime functools logging math operator textwrap time typing"),
		first:     map[string]func(*Call) Value{},
		otherwise: map[string]Fallback{}, reserved: map[string]map[string]bool{}, settings: map[string][]settingAt{},
	}
	defineScalars(reg)
	definePython(reg)
	defineHigherOrder(reg)
	for _, library := range libraries {
		maps.Copy(reg.modules, SetOf(append([]string{library.Name}, library.Modules...)))
		for _, define := range library.Define {
			define(reg)
		}
	}
	return reg
}

// Define adds rows. A key may hold several names, with spaces between.
func (reg *Registry) Define(owner string, rows map[string]Operation) {
	for names, row := range rows {
		for name := range strings.FieldsSeq(names) {
			reg.rows[owner+"."+name], reg.functions[owner+"."+name] = row, reg.modules[owner]
		}
	}
}

// DefineTypes adds a row for each type that needs no arguments.
func (reg *Registry) DefineTypes(owner, params string, kinds map[string]contract.Kind) {
	for names, kind := range kinds {
		reg.Define(owner, map[string]Operation{names: {params, func(c *Call) Value { return DType{Type: contract.Of(kind), name: c.Name} }}})
	}
}

// Otherwise says what some calls give where no row follows them, so that later code can name columns again.
func (reg *Registry) Otherwise(owner, names string, gives Fallback) {
	for name := range strings.FieldsSeq(names) {
		reg.otherwise[owner+"."+name] = gives
	}
}

// First lets a library's subclass of a frame take some calls before their rows do. It returns nil to leave one to them.
func (reg *Registry) First(owner, names string, run func(*Call) Value) {
	for name := range strings.FieldsSeq(names) {
		reg.first[owner+"."+name] = run
	}
}

// Reserve lists the attributes of an owner that win over a column of the same name.
func (reg *Registry) Reserve(owner, names string) { reg.reserved[owner] = Words(names) }

var noLibrary = &Library{}

// libraryOf finds the library that a dotted name starts with, or else noLibrary.
func (reg *Registry) libraryOf(name string) *Library {
	top, _, _ := strings.Cut(name, ".")
	for _, library := range reg.libraries {
		if library.Name == top {
			return library
		}
	}
	return noLibrary
}

func (c *Call) library() *Library { return c.Libraries.libraryOf(c.Row()) }

// Words is the set of the words in a text.
func Words(text string) map[string]bool { return SetOf(strings.Fields(text)) }

// Reserves reports whether an attribute wins over a column of the same name.
func (reg *Registry) Reserves(owner, name string) bool { return reg.reserved[owner][name] }
