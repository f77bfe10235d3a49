package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/internal/workspace"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// side is a project before or after the change. A nil one has no tables.
type side struct {
	*workspace.Project
	// tables maps folded names.
	tables map[string]*stored
	// faults has the first syntax error of each file that may declare a table.
	faults map[string]diag.Diagnostic
}

// stored is a table that a project stores.
type stored struct {
	*pipeline.Table
	side *side
	// model is nil for a files: entry.
	model *analyzer.Checked
	// beside is set for a quarantine table, which has no model of its own, and is the table that it goes with.
	beside *stored
	// unread has the paths and options of a files: entry with no schema whose files are in S3, where a check does not look.
	unread string
	// doubtful means that its declaration could not be read, so that it may not be stored at all.
	doubtful bool
	// paired means that the base has it too.
	paired bool
}

func sideOf(p *workspace.Project) *side {
	s := &side{Project: p, tables: map[string]*stored{}, faults: map[string]diag.Diagnostic{}}
	for _, d := range slices.Backward(p.Snapshot.Diagnostics()) {
		if d.Rule == diag.Syntax && !testfile.Is(d.File) {
			s.faults[d.File] = d
		}
	}
	for _, entry := range p.Snapshot.Project().Files {
		if table := p.Snapshot.Table(entry.Table.Value, false); table != nil && table.Model == nil {
			s.tables[ident.Fold(table.Name)] = &stored{Table: table, side: s, unread: unreadSource(entry)}
		}
	}
	for model := range p.Snapshot.AllModels() {
		if model.Expectation || p.Snapshot.Model(model.Table) != model {
			continue
		}
		_, hasFault := s.faults[model.File]
		if isStored := s.stores(model); isStored || !model.IsDbt() && (model.Broken || model.Dynamic != "" || hasFault && model.Strategy == "") {
			own := &stored{Table: model.View, side: s, model: model, doubtful: !isStored}
			s.tables[ident.Fold(model.Table)] = own
			if aside := model.QuarantineTable(); aside != nil && isStored {
				s.tables[ident.Fold(aside.Name)] = &stored{Table: aside, side: s, beside: own}
			}
		}
	}
	return s
}

func unreadSource(entry parsers.DataFile) string {
	var parts []string
	for _, path := range entry.Paths {
		parts = append(parts, path.Value)
	}
	if entry.Schema.Value != "" || !slices.ContainsFunc(parts, datafile.IsURL) {
		return ""
	}
	for _, option := range entry.Options {
		parts = append(parts, option.Key.Value, option.Value.Value)
	}
	return strings.Join(parts, "\n")
}

// declared gives the table whose declaration makes this one.
func (t *stored) declared() *stored { return cmp.Or(t.beside, t) }

func (s *side) stores(model *analyzer.Checked) bool {
	node := model.DbtNode()
	if node == nil {
		return model.Materialized()
	}
	return node.Source == "" && !node.Absent && node.Materialized != dbt.Ephemeral && !s.Snapshot.Dbt().IsInstalled(model.File)
}

func (s *side) sorted() (tables []*stored) {
	if s == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.tables)) {
		tables = append(tables, s.tables[name])
	}
	return tables
}

// find gives this side's version of a table, or nil. Only dbt's names match in any case.
func (s *side) find(other *stored) *stored {
	if s == nil {
		return nil
	}
	found := s.tables[ident.Fold(other.Name)]
	if found == nil || found.Name != other.Name && found.Listing == nil {
		return nil
	}
	return found
}

// mayHide reports whether a table that this side seems to lack may stand in text that could not be read.
func (s *side) mayHide(other *stored) bool {
	if s.Snapshot.Project().Broken {
		return true
	}
	other = other.declared()
	_, hasFault := s.faults[other.At.File]
	isUnread := func(model *analyzer.Checked) bool {
		return (model.Broken || model.Dynamic != "") && other.model != nil && model.Function.Text == other.model.Function.Text
	}
	return hasFault || slices.ContainsFunc(s.Snapshot.Models(other.At.File), isUnread)
}

func (s *side) short(tables []string) (names []string) {
	for _, table := range tables {
		names = append(names, s.Snapshot.Short(table))
	}
	return names
}

func (t *stored) describe() *analyzer.Description {
	d, _ := t.side.Snapshot.Describe(t.Name) // The table is the snapshot's own.
	if t.model == nil || !t.model.Strategy.Incremental() {
		return d
	}
	// Readers know neither a type that the stored rows do not take, nor the nulls of rows that no catalog shows. The code is compared there.
	own := pipeline.ModelTable(t.Name, t.model.Model, t.Schema, t.model.Inference.Output)
	for i, column := range d.Columns {
		made, _ := own.Facts.Column(column.Name)
		if (!column.Type.Known() || column.NullsUnknown) && made.Type.Known() {
			d.Columns[i].Type = untyped.ToStored(made.Type)
		}
		if column.NullsUnknown {
			d.Columns[i].Nullable, d.Columns[i].NullsUnknown = made.Nulls != facts.NeverNull, made.Nulls == facts.NullsUnknown
		}
	}
	return d
}

// made gives the columns that its code is seen to make.
func (t *stored) made() []facts.Column {
	if t.model == nil {
		return nil
	}
	return pipeline.Spelled(t.model.Model, t.Schema, t.model.Inference.Output)
}

// plain gives a text as any checkout has it.
func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, diag.BOM), "\r\n", "\n")
}

func (t *stored) fileText() string {
	if t.model == nil {
		return ""
	}
	text, _ := t.side.Snapshot.Text(t.model.File)
	return plain(text)
}

// code gives a model's own text, or what names files that are not read.
func (t *stored) code() string {
	if t.model == nil {
		return t.unread
	}
	if t.model.Language != source.Python || t.model.IsDbt() {
		return t.fileText()
	}
	text, _ := t.side.Snapshot.Text(t.model.Whole.File)
	return plain(text[t.model.Whole.Start:t.model.Whole.End])
}
