// Package pyworker calls a Python function in a process of its own, and
// exchanges Arrow streams with it. The other side, and the protocol, are in
// python/lakepact_worker.
package pyworker

import (
	"bytes"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Call says which function to call, and with what.
type Call struct {
	// Python is the interpreter, and Library is what Unpack returned.
	Python  string `json:"-"`
	Library string `json:"-"`
	// Warm, if set, spares the call the start of Python and its libraries.
	Warm *Warm `json:"-"`
	// Root is the project's folder, in which the worker runs. File and the
	// folders in Path, from which it imports, are absolute.
	Root        string   `json:"root"`
	File        string   `json:"file"`
	Path        []string `json:"path"`
	Function    string   `json:"function"`
	Expectation bool     `json:"expectation"`
	Values      []Value  `json:"values,omitempty"`
	Inputs      []Input  `json:"inputs,omitempty"`
	Shape       Shape    `json:"shape"`
	// Declared is from DeclaredOf.
	Declared []byte `json:"declared,omitempty"`
	Spark    *Spark `json:"spark,omitempty"`
	// Unsaved has the texts that are imported in the place of files, by absolute path.
	Unsaved map[string]string `json:"unsaved,omitempty"`
	// Log receives what the function prints.
	Log io.Writer `json:"-"`
}

// Spark names the session and the views of a function that works on Spark frames.
type Spark struct {
	Connection string `json:"connection"`
	// Inputs maps a parameter to its view. The result becomes the view Output, and no stream.
	Inputs map[string]string `json:"inputs"`
	Output string            `json:"output"`
}

// Value is a parameter's value, as text that Python parses by its type.
type Value struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Text string `json:"text"`
}

// Input is a table for one of the function's parameters.
type Input struct {
	Name string `json:"name"`
	// Frame is the parameter's type, such as "polars.DataFrame".
	Frame string             `json:"frame"`
	Rows  array.RecordReader `json:"-"`
}

// Shape tells the worker what Python values leave open, such as whether a dict
// is a map or a struct.
type Shape map[string]any

// ShapeOf returns the nesting of a type, or nil if it has none.
func ShapeOf(t contract.Type) Shape {
	switch t.Kind {
	case contract.List:
		return Shape{"list": ShapeOf(t.Fields[0].Type)}
	case contract.Map:
		return Shape{"map": ShapeOf(t.Fields[1].Type)}
	case contract.Struct:
		fields := make(map[string]Shape, len(t.Fields))
		for _, field := range t.Fields {
			fields[field.Name] = ShapeOf(field.Type)
		}
		return Shape{"struct": fields}
	default:
		return nil
	}
}

// DeclaredOf gives the columns whose types are known, as an Arrow stream with no rows. Batches that are yielded get room for those types.
func DeclaredOf(columns []contract.Column) []byte {
	schema, err := runtimecheck.ArrowSchema(slices.DeleteFunc(slices.Clone(columns), func(c contract.Column) bool { return !c.Type.Known() }))
	var stream bytes.Buffer
	if err != nil || ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close() != nil {
		return nil // The validator says what is wrong with the contract.
	}
	return stream.Bytes()
}

// Failure is an exception, or an expectation that does not hold.
type Failure struct {
	// Status is "error", or "false" for a false expectation or a failed assert.
	Status  string `json:"status"`
	Message string `json:"message"`
	// Traceback holds only frames of the project's own code.
	Traceback     string `json:"traceback"`
	MissingModule string `json:"missing_module"`
}

func (f *Failure) Error() string {
	switch {
	case f.Traceback != "":
		return f.Traceback
	case f.Message != "":
		return f.Message
	default:
		return "the expectation returned False"
	}
}

// False reports whether the function gave a verdict, rather than breaking.
func (f *Failure) False() bool { return f.Status == "false" }
