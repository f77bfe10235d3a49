// Package pyfront is the front end for Python files.
package pyfront

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/rewrite"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/python"
)

// FrontEnd reads Python files. Its zero value has read none.
type FrontEnd struct {
	program *declare.Program
	// imported holds each path that another file has needed.
	imported map[string]bool
}

// Reads implements front.FrontEnd.
func (FrontEnd) Reads(file string) bool { return strings.EqualFold(path.Ext(file), ".py") }

// Language implements front.FrontEnd.
func (FrontEnd) Language() source.Language { return source.Python }

// Declare takes the files that changed or import one that did. A new or deleted file can change what any import means.
func (e FrontEnd) Declare(ctx context.Context, edit *front.Edit) (front.FrontEnd, []int, error) {
	all := e.program == nil || edit.Moved
	if !all && len(edit.Fresh) == 0 {
		return e, nil, nil
	}
	// A file that is not declared has no Needs, so nothing says which changes concern it.
	all = all || edit.Project.Loose != nil && slices.ContainsFunc(edit.Own, func(i int) bool { return onlyImported(edit.Sources, edit.Files[i]) })
	suspects := edit.Fresh
	if all || slices.ContainsFunc(edit.Fresh, func(i int) bool { return e.imported[edit.Paths[i]] }) {
		suspects = edit.Own
	}
	var stale []int
	for _, i := range suspects {
		f := edit.Files[i]
		if all || f.Declared == nil || slices.ContainsFunc(f.Declared.Needs, func(need string) bool { return edit.Changes[need] != nil }) {
			stale = append(stale, i)
			edit.Undeclare(i)
		}
	}
	sources := edit.Sources
	text := func(name string) string { return sources.File(name).Text }
	if all {
		e.program = declare.NewProgram(edit.Project, edit.PathsAt(stale), text)
	} else {
		e.program = e.program.Without(edit.PathsAt(stale), text)
	}
	parallel.Each(ctx, len(stale), func(i int) { e.declare(edit, edit.Files[stale[i]]) })
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	e.imported = withImports(e.imported, edit.Sources, stale)
	return e, stale, nil
}

// withImports adds what these files need of others to a set, which it copies first if that changes it.
func withImports(known map[string]bool, s *front.Sources, files []int) map[string]bool {
	added := map[string]bool{}
	for _, i := range files {
		for _, need := range s.Files[i].Declared.Needs {
			if need != s.Paths[i] && !known[need] {
				added[need] = true
			}
		}
	}
	if len(added) == 0 {
		return known
	}
	maps.Copy(added, known)
	return added
}

// onlyImported reports whether a file was not asked for and holds no model, so that it is parsed only if another imports it.
func onlyImported(s *front.Sources, f *front.File) bool {
	return !s.Project.Loose.Checks(f.Path) && !declare.NamesOurPackage(f.Text)
}

func (e FrontEnd) declare(edit *front.Edit, f *front.File) {
	f.Module = sync.OnceValue(func() *python.Module { return python.Parse(f.Text) })
	if onlyImported(edit.Sources, f) {
		f.Declared = &declare.File{}
		return
	}
	var kept struct {
		File     *declare.File
		NeedsKey front.Key
	}
	key := front.KeyOf("declare", string(edit.Key[:]), string(edit.OwnKey[:]), string(f.Key[:]))
	if !edit.Recall(key, &kept) || kept.NeedsKey != keyOfFiles(edit.Sources, kept.File.Needs) {
		kept.File = e.program.File(f.Path)
		kept.NeedsKey = keyOfFiles(edit.Sources, kept.File.Needs)
		edit.Remember(key, kept)
	}
	f.Declared, f.CodeKey, f.ContextKey = kept.File, front.KeyOf(string(f.Key[:]), string(kept.NeedsKey[:])), edit.OwnKey
	for _, m := range f.Declared.Models {
		reads := make([]pipeline.Need, len(m.Inputs))
		for i, in := range m.Inputs {
			reads[i].At = in.Table.At
			if in.Table.Text != "" && !in.Connector {
				reads[i].Table, reads[i].Ref = edit.Qualify(in.Table.Text), in.Ref.Text
			}
		}
		edit.AddModel(f, m, m.Output, reads)
	}
}

func keyOfFiles(s *front.Sources, paths []string) front.Key {
	keys := make([]string, len(paths))
	for i, name := range paths {
		if f := s.File(name); f != nil {
			keys[i] = string(f.Key[:])
		}
	}
	return front.KeyOf(keys...)
}

// Cast implements front.FrontEnd.
func (FrontEnd) Cast(s *front.Sources, made facts.Column, field *pipeline.Field) []diag.Fix {
	return rewrite.PolarsCast(s, made, field.Type)
}

// WriteContract implements front.FrontEnd.
func (e FrontEnd) WriteContract(s *front.Sources, job *front.Job, declared contract.Contract) []diag.Edit {
	if job.Plain != nil {
		return rewrite.Result(s, job, e.program.Code(job.File, 0).Def.Body, e.program.Code(job.File, job.Name.At.Start).Def, declared)
	}
	if job.Schema != nil {
		return rewrite.Columns(s, job.Schema, declared.Columns)
	}
	return rewrite.Function(s, job, e.program.Function(job.File, job.Whole.Span), declared)
}
