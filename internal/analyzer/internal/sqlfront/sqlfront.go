// Package sqlfront is the front end for SQL files, whose directives declare one model.
package sqlfront

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/analyzer/internal/rewrite"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// FrontEnd reads SQL files. Its zero value has read none.
type FrontEnd struct {
	// naming has the paths of the files that have named a schema, sorted. Some may be gone.
	naming []string
}

// state is what a file keeps for this front end.
type state struct {
	// schemas holds each schema name that the file used, with what it meant.
	schemas map[string][]*pipeline.Schema
}

// Reads implements front.FrontEnd.
func (FrontEnd) Reads(file string) bool { return strings.EqualFold(path.Ext(file), ".sql") }

// Language implements front.FrontEnd.
func (FrontEnd) Language() source.Language { return source.SQL }

// Declare takes the files that changed, and those that name a schema whose meaning has.
func (e FrontEnd) Declare(ctx context.Context, edit *front.Edit) (front.FrontEnd, []int, error) {
	stale := edit.Fresh
	// A file whose text is the same keeps its outline.
	outlines := map[int]*sql.Outline{}
	for k := 0; edit.NewSchemas && k < len(e.naming); k++ {
		if i, exists := edit.Position(e.naming[k]); exists && namesChangedSchema(edit.Sources, edit.Files[i]) {
			stale, outlines[i] = append(stale, i), &edit.Files[i].Outline
			edit.Undeclare(i)
		}
	}
	errs := make([]error, len(stale))
	parallel.Each(ctx, len(stale), func(k int) { errs[k] = declareFile(ctx, edit.Sources, edit.Files[stale[k]], outlines[stale[k]]) })
	if err := cmp.Or(ctx.Err(), errors.Join(errs...)); err != nil {
		return nil, nil, err
	}
	var added []string
	for _, i := range stale {
		f := edit.Files[i]
		if _, isListed := slices.BinarySearch(e.naming, f.Path); !isListed && f.State.(*state).schemas != nil {
			added = append(added, f.Path)
		}
	}
	if len(added) > 0 {
		e.naming = slices.Concat(e.naming, added)
		slices.Sort(e.naming)
	}
	return e, stale, nil
}

// namesChangedSchema is also true of a file that found nothing, since its nearest name may have changed.
func namesChangedSchema(s *front.Sources, f *front.File) bool {
	kept, isDeclared := f.State.(*state)
	if !isDeclared {
		return false
	}
	for name, meant := range kept.schemas {
		if len(meant) == 0 || len(f.Problems) > 0 || !slices.Equal(meant, s.Schemas[name]) {
			return true
		}
	}
	return false
}

// declareFile keeps only the outline, which is nil if it has to be found. Parsing again costs less than holding every tree.
func declareFile(ctx context.Context, s *front.Sources, f *front.File, outline *sql.Outline) error {
	readDirectives(s, f)
	f.Outline = *cmp.Or(outline, &sql.Outline{Open: true})
	if outline == nil {
		tree, err := treeOf(ctx, s, f)
		if err != nil {
			return err
		}
		if tree != nil {
			f.Outline = tree.Outline
			tree.Release()
		}
	}
	addModels(s, f)
	return nil
}

func (st *state) find(s *front.Sources, name string) []*pipeline.Schema {
	if st.schemas == nil {
		st.schemas = map[string][]*pipeline.Schema{}
	}
	st.schemas[name] = s.Schemas[name]
	return st.schemas[name]
}

func readDirectives(s *front.Sources, f *front.File) {
	kept := &state{}
	f.State, f.CodeKey, f.Code = kept, f.Key, source.File(f.Path, f.Text)
	f.Declared = declare.SQL(s.Project, f.Path, f.Text, func(name string) []*pipeline.Schema { return kept.find(s, name) })
	if slices.ContainsFunc(f.Declared.Models, func(m *pipeline.Model) bool { return m.Spark }) {
		f.Dialect = sql.Spark
	}
}

func addModels(s *front.Sources, f *front.File) {
	for _, declared := range f.Declared.Models {
		m := s.AddModel(f, declared, schemaOf(s, f, declared), query.Needs(s, f, declared.Spark))
		// The directives stand for the contract, so that an edit to the query below them changes no reader's key.
		if schema := m.Schema; schema != nil && schema.Name == "" && len(schema.Fields) > 0 && f.State.(*state).schemas == nil {
			m.SchemaKey = front.KeyOf(f.Text[:schema.Fields[len(schema.Fields)-1].Whole.End])
		}
	}
}

// schemaOf resolves output_schema, and adds the options that the directives give beside it.
func schemaOf(s *front.Sources, f *front.File, declared *pipeline.Model) (schema *pipeline.Schema) {
	name, options := declared.OutputName, declared.Output
	if name.Text == "" || options != nil && len(options.Fields) > 0 {
		return options
	}
	f.State.(*state).find(s, name.Text[strings.LastIndexByte(name.Text, '.')+1:])
	schema, f.Problems = s.NamedSchema(name)
	if options != nil {
		schema = new(*schema)
		schema.AllowExtra, schema.MinRows = schema.AllowExtra || options.AllowExtra, max(schema.MinRows, options.MinRows)
		for _, check := range options.Checks {
			if i := slices.IndexFunc(schema.Checks, func(c pipeline.Check) bool { return c.Name == check.Name }); i >= 0 {
				f.Problems = append(f.Problems, declare.DuplicateCheck(check.Name, check.At, schema.Checks[i].At))
			}
		}
		schema.Checks = slices.Concat(schema.Checks, options.Checks)
	}
	return schema
}

// treeOf parses a file's query. The tree of a file that is no text is nil.
func treeOf(ctx context.Context, s *front.Sources, f *front.File) (*sql.Tree, error) {
	if f.Declared.Unreadable {
		return nil, nil
	}
	return query.Parse(ctx, s, f.Code.Text, f.Dialect)
}

// Infer implements front.FrontEnd.
func (FrontEnd) Infer(ctx context.Context, s *front.Sources, jobs []*front.Job) error {
	return query.SolveModels(ctx, s, jobs, treeOf)
}

// Cast implements front.FrontEnd.
func (FrontEnd) Cast(s *front.Sources, made facts.Column, field *pipeline.Field) []diag.Fix {
	return rewrite.SQLCast(s, made, field)
}

// WriteContract implements front.FrontEnd.
func (FrontEnd) WriteContract(s *front.Sources, job *front.Job, declared contract.Contract) []diag.Edit {
	if job.OutputName.Text != "" {
		return rewrite.Columns(s, job.Schema, declared.Columns)
	}
	return rewrite.Directives(s, job.Model.Model, declared)
}
