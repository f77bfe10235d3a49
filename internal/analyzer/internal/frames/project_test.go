package frames_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/libraries"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// project resolves names in a few files, as the analyzer does.
type project map[string]*python.Module

func (p project) Global(file, name string) frames.Symbol {
	found, bindings := frames.Symbol{External: "builtins." + name}, 0
	for _, s := range p[file].Body {
		pytree.Bindings(s, func(bound python.Ident) {
			if bound.Name == name {
				found, bindings = p.bound(file, s, name), bindings+1
			}
		})
	}
	if bindings > 1 || found.Value != nil && pytree.Mutated(p[file])[name] {
		return frames.Symbol{}
	}
	return found
}

func (p project) bound(file string, s python.Stmt, name string) frames.Symbol {
	switch s := s.(type) {
	case *python.FunctionDef:
		return frames.Symbol{File: file, Function: s}
	case *python.ClassDef:
		return frames.Symbol{File: file, Class: s}
	case *python.Assign:
		return frames.Symbol{File: file, Value: s.Value}
	case *python.Import:
		for _, alias := range s.Names {
			if pytree.Imported(alias).Name == name {
				return p.Import(file, 0, alias.Name.Name)
			}
		}
	case *python.ImportFrom:
		for _, alias := range s.Names {
			if from := p.Import(file, 0, s.Module.Name); pytree.Imported(alias).Name == name && from.Module != "" {
				return p.Member(from.Module, alias.Name.Name)
			} else if pytree.Imported(alias).Name == name {
				return frames.Symbol{External: from.External + "." + alias.Name.Name}
			}
		}
	}
	return frames.Symbol{}
}

func (p project) Import(_ string, _ int, module string) frames.Symbol {
	if p[module+".py"] != nil {
		return frames.Symbol{Module: module + ".py"}
	}
	return frames.Symbol{External: module}
}

func (p project) Member(module, name string) frames.Symbol { return p.Global(module, name) }

const imports = `import datetime, decimal, functools, logging, textwrap, typing
import duckdb, numpy as np, pandas as pd, polars as pl, polars.selectors as cs, pyarrow as pa, pyarrow.compute as pc
`

// input is a parameter of a model under test.
type input struct {
	name    string
	columns []contract.Column
	grain   facts.Grain
	// values has a column's rows in each set of data. The oracle makes up those that it lacks.
	values map[string]map[string][]any
	// allowed has what a column's contract limits it to.
	allowed map[string]facts.Values
}

var testKinds = map[string]contract.Type{
	"Decimal":  contract.DecimalOf(15, 2),
	"Decimal4": contract.DecimalOf(10, 4),
	"List":     contract.ListOf(contract.Column{Type: contract.Of(contract.Int64), Nullable: true}),
	"Struct": contract.StructOf(contract.Column{Name: "x", Type: contract.Of(contract.Int64)},
		contract.Column{Name: "y", Type: contract.Of(contract.String), Nullable: true}),
}

// inputOf reads columns written as "id:Int64 name:String?".
func inputOf(name, columns string) input {
	in := input{name: name}
	for word := range strings.FieldsSeq(columns) {
		column, kind, _ := strings.Cut(strings.TrimSuffix(word, "?"), ":")
		t, ok := testKinds[kind]
		if !ok && t.Kind.UnmarshalText([]byte(kind)) != nil {
			panic("unknown type " + kind)
		}
		in.columns = append(in.columns, contract.Column{Name: column, Type: t, Nullable: strings.HasSuffix(word, "?")})
	}
	return in
}

func (in input) table() facts.Table {
	table := facts.Table{Grain: in.grain}
	for _, column := range in.columns {
		ref := contract.ColumnRef{Table: "public." + in.name, Column: column.Name}
		c := facts.Column{Name: column.Name, Type: column.Type, Nulls: facts.NeverNull, Sources: []contract.ColumnRef{ref}, Traced: true, Copy: true}
		if values, ok := in.allowed[column.Name]; ok {
			c.Values = values
			c.Values.Declared = &facts.Declared{Column: ref, Values: values}
		}
		if column.Nullable {
			c.Nulls, c.Cause = facts.MaybeNull, facts.Cause{Message: "it is nullable", Input: ref}
		}
		table.Columns = append(table.Columns, c)
	}
	return table
}

// requestFor asks about the last function of model.py.
func requestFor(t testing.TB, files map[string]string, kind *frames.Kind, inputs ...input) frames.Request {
	t.Helper()
	names := project{}
	for path, text := range files {
		names[path] = python.Parse(text)
	}
	request := frames.Request{File: "model.py", Names: names, Libraries: libraries.All, Params: map[string]frames.Param{
		"n": {Type: contract.Of(contract.Int64)}, "word": {Type: contract.Of(contract.String)},
	}}
	for _, s := range names["model.py"].Body {
		if def, ok := s.(*python.FunctionDef); ok {
			request.Function, request.Decorators = def, def.Decorators
		}
	}
	if request.Function == nil {
		t.Fatalf("no function in %s", files["model.py"])
	}
	for _, in := range inputs {
		request.Params[in.name] = frames.Param{Kind: kind, Input: "public." + in.name, Table: in.table()}
	}
	return request
}

// summary writes a table as inputOf reads it, with "~" for unknown nulls and "..." if it is open.
func summary(table facts.Table) string {
	var words []string
	for _, c := range table.Columns {
		words = append(words, fmt.Sprintf("%s:%s%s", c.Name, c.Type, [...]string{"~", "", "?"}[c.Nulls]))
	}
	if table.Open {
		words = append(words, "...")
	}
	return strings.Join(words, " ")
}
