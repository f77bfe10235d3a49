// Package dbtfront is the front end for a dbt project. Each of dbt's nodes is a model here: its models,
// snapshots and singular tests, and also its seeds and its sources' tables, which have no code.
package dbtfront

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtcontract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/rewrite"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
	"github.com/lakepact/lakepact/parsers/sql"
)

// FrontEnd reads the files of one dbt project.
type FrontEnd struct {
	project *dbtproject.Project
	// files has each file as it reads by itself, and index how their nodes name each other.
	files map[string]*parsed
	index *index
	// asking are the macros that ask the warehouse, and outdated those that may expand otherwise than at the compile.
	asking, outdated macroNames
	// readingConfig, readingEnvironment and addingColumns give the macros that do so, and redefined has the project's own.
	readingConfig, readingEnvironment, addingColumns func() macroNames
	redefined                                        macroNames
}

// parsed is a file without what it takes from others.
type parsed struct {
	kind dbtproject.FileKind
	pkg  *dbtproject.Package
	// template is set for a file of SQL that makes nodes.
	template *dbt.Template
	// properties is set for a YAML file.
	properties *properties.File
	nodes      []Node
}

// state is what a file's declaration took from other files.
type state struct {
	resolved map[dbt.Ref]target
	// guessed means that it names what is no node, or names one without a ref, so that any new node may concern it.
	guessed bool
	// expands means that it has a tag that only dbt can expand.
	expands bool
}

// New returns the front end of a project, which has read no file yet.
func New(project *dbtproject.Project) FrontEnd {
	manifest := project.Manifest
	return FrontEnd{
		project: project, files: map[string]*parsed{}, asking: askingWarehouse(manifest), redefined: ownMacros(project),
		readingConfig:      sync.OnceValue(func() macroNames { return readingConfig(manifest) }),
		readingEnvironment: sync.OnceValue(func() macroNames { return readingEnvironment(project) }),
		addingColumns:      sync.OnceValue(func() macroNames { return addingColumns(manifest) }),
	}
}

// dialect gives the adapter's, if the checker knows it, and otherwise one that DuckDB is never asked about.
func (e FrontEnd) dialect() (_ sql.Dialect, known bool) {
	if warehouse := dbtcontract.WarehouseOf(e.project.Manifest.Metadata.Adapter); warehouse != pipeline.OtherWarehouse {
		return dbtcontract.DialectOf(warehouse), true
	}
	return sql.PostgreSQL, false
}

// Reads implements front.FrontEnd.
func (e FrontEnd) Reads(file string) bool {
	kind, _ := e.project.KindOf(file)
	return kind != dbtproject.NotRead
}

// Language implements front.FrontEnd. Each model has its own.
func (FrontEnd) Language() source.Language { return source.SQL }

// Declare takes the files that changed, and those to which a name or a macro means something else than before.
func (e FrontEnd) Declare(ctx context.Context, edit *front.Edit) (front.FrontEnd, []int, error) {
	if len(edit.Fresh) == 0 && !edit.Moved {
		return e, nil, nil
	}
	next, changed := e.parse(ctx, edit)
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	if changed.nodes {
		next.index = newIndex(edit.Sources, next.files)
	}
	if e.index == nil {
		edit.Aliases = next.index.aliases()
	}
	if changed.macros {
		next.outdated = next.findOutdated(edit)
	}
	stale := slices.Clone(edit.Fresh)
	macrosDiffer := changed.macros && !maps.Equal(next.outdated, e.outdated)
	for i := 0; i < len(edit.Own) && (changed.nodes || macrosDiffer); i++ {
		f := edit.Files[edit.Own[i]]
		if kept, isDeclared := f.State.(*state); isDeclared && (macrosDiffer && kept.expands || next.index.concerns(e.index, f.Path, kept)) {
			stale = append(stale, edit.Own[i])
			edit.Undeclare(edit.Own[i])
		}
	}
	errs := make([]error, len(stale))
	parallel.Each(ctx, len(stale), func(k int) { errs[k] = next.declare(ctx, edit.Sources, edit.Files[stale[k]]) })
	return next, stale, cmp.Or(ctx.Err(), errors.Join(errs...))
}

// changes says which kinds of thing an edit has touched.
type changes struct{ nodes, macros bool }

// parse reads the files whose text is new.
func (e FrontEnd) parse(ctx context.Context, edit *front.Edit) (FrontEnd, changes) {
	fresh := edit.Fresh
	read := make([]*parsed, len(fresh))
	parallel.Each(ctx, len(fresh), func(k int) { read[k] = parseFile(edit.Sources, edit.Files[fresh[k]]) })
	changed := changes{edit.Moved, edit.Moved}
	e.files = maps.Clone(e.files)
	if edit.Moved {
		maps.DeleteFunc(e.files, func(path string, _ *parsed) bool { return edit.File(path) == nil })
	}
	for k := 0; k < len(fresh) && ctx.Err() == nil; k++ {
		path := edit.Paths[fresh[k]]
		changed.nodes = changed.nodes || read[k].kind == dbtproject.Properties || e.files[path] == nil || !slices.Equal(e.files[path].nodes, read[k].nodes)
		changed.macros = changed.macros || read[k].kind == dbtproject.MacroFile
		e.files[path] = read[k]
	}
	return e, changed
}

// Cast implements front.FrontEnd.
func (FrontEnd) Cast(s *front.Sources, made facts.Column, field *pipeline.Field) []diag.Fix {
	return rewrite.SQLCast(s, made, field)
}

// WriteContract implements front.FrontEnd. WriteYAML does that work, since it can fail.
func (FrontEnd) WriteContract(*front.Sources, *front.Job, contract.Contract) []diag.Edit { return nil }
