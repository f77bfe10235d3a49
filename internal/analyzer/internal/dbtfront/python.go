package dbtfront

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/duckdb"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/libraries"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/python"
	"github.com/lakepact/lakepact/parsers/sql"
)

// function is a Python model, ready to be followed like one of Lakepact's.
type function struct {
	// text is the file's, with a name of the same length for each dbt.ref(…) and dbt.source(…).
	text string
	// inputs maps each of those names to its table.
	inputs map[string]string
}

// readPython finds a Python model's function and its refs, which dbt requires to be literal.
func (d *declarer) readPython(c *code) {
	f := d.file
	c.model.Language = source.Python
	module := python.Parse(f.Text)
	f.Declared.Ignores, _ = parsers.Ignores(f.Path, f.Text, module.Comments)
	var def *python.FunctionDef
	for _, statement := range module.Body {
		if found, ok := statement.(*python.FunctionDef); ok && found.Name.Name == "model" {
			def = found
		}
	}
	if def == nil || def.Broken || c.node.Doubt.File != "" {
		c.skip(c.node.At, "it has no model(dbt, session) that can be read")
		return
	}
	c.model.Function, c.model.Whole = pipeline.Name{Text: def.Name.Name, At: def.Name.At.In(f.Path), Exact: true}, def.At.In(f.Path)
	text, inputs := []byte(f.Text), map[string]string{}
	python.Walk(def, func(node python.Node) bool {
		call, isCall := node.(*python.Call)
		mention, isRef := pythonMention(call)
		if !isCall || !isRef {
			return true
		}
		d.addMention(c, mention)
		name := fmt.Sprintf("_dbt%d", len(inputs))
		name += strings.Repeat("_", max(0, mention.Tag.End-mention.Tag.Start-len(name)))
		copy(text[mention.Tag.Start:mention.Tag.End], name)
		inputs[name] = d.resolve(mention.Ref).table
		return false
	})
	c.python = &function{string(text), inputs}
	if dialect, known := d.dialect(); !known {
		c.excuse("its frames are not known")
	} else if dialect != sql.DuckDB {
		c.skip(c.model.Function.At, "Python models are followed only on DuckDB")
	}
}

func pythonMention(call *python.Call) (m dbt.Mention, ok bool) {
	if call == nil || len(call.Args) == 0 || len(call.Args) > 2 {
		return m, false
	}
	var names []*python.String
	for _, argument := range call.Args {
		if name, isLiteral := argument.(*python.String); isLiteral {
			names = append(names, name)
		}
	}
	called := pytree.Dotted(call.Func)
	if len(names) < len(call.Args) || called != "dbt.ref" && (called != "dbt.source" || len(names) < 2) {
		return m, false
	}
	last := names[len(names)-1]
	m.Tag, m.Name, m.NameAt, m.OwnerAt = call.At, last.Value, last.Inner, names[0].Inner
	if called == "dbt.source" {
		m.Source = names[0].Value
	} else if len(names) == 2 {
		m.Package = names[0].Value
	}
	for _, keyword := range call.Keywords {
		switch version := keyword.Value.(type) {
		case *python.String:
			m.Version = version.Value
		case *python.Number:
			m.Version = version.Text
		default:
			return m, false
		}
	}
	return m, true
}

// inferPython follows a model whose refs are parameters that hold DuckDB's relations.
func inferPython(ctx context.Context, s *front.Sources, job *front.Job, f *function) (err error) {
	program := declare.NewProgram(s.Project, []string{job.File}, func(string) string { return f.text })
	def := program.Function(job.File, job.Whole.Span)
	if def == nil {
		job.Body = facts.Inference{Output: facts.Unknown(), Lost: &facts.Cause{Message: "its function cannot be read", At: job.Name.At}}
		return nil
	}
	request := frames.Request{
		File: job.File, Function: new(*def), Decorators: def.Decorators, Params: map[string]frames.Param{}, Names: program, Libraries: libraries.All,
		Detail: job.Detail, Steps: job.Steps, Grain: job.NeedsGrain(), DeclaredKeys: job.DeclaredKeys(),
		SQL: func(embedded frames.Query) facts.Inference {
			inference, failure := query.Embedded(ctx, s, job, embedded)
			err = cmp.Or(err, failure)
			return inference
		},
	}
	request.Function.Params = slices.Clone(def.Params)
	for _, name := range slices.Sorted(maps.Keys(f.inputs)) {
		param := frames.Param{Kind: duckdb.Relation, Input: cmp.Or(f.inputs[name], s.Qualify("input")), Table: facts.Unknown()}
		if i := slices.IndexFunc(job.Tables, func(table *front.View) bool { return table != nil && table.Name == param.Input }); i >= 0 {
			param.Table = job.Tables[i].Facts
		}
		request.Params[name] = param
		request.Function.Params = append(request.Function.Params, python.Param{Name: python.Ident{Name: name}})
	}
	job.Body = frames.Infer(request)
	return err
}
