package analyzer

import (
	"context"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
)

// dataFile is a files: entry.
type dataFile struct {
	view *front.View
	// read is the file as the lake describes it.
	read     *pipeline.Table
	problems []diag.Diagnostic
}

func (s *Snapshot) dataFile(table string, anyCase bool) *dataFile {
	if i, ok := s.links.dataByName[ident.Fold(table)]; ok && (anyCase || s.data[i].view.Name == table) {
		return s.data[i]
	}
	return nil
}

// loadData describes the files: entries, and reports whether any looks different to its readers.
func (u *update) loadData(ctx context.Context) (changed bool) {
	entries := u.sources.Project.Files
	if u.data != nil && u.lake == u.old.lake && !u.change.Moved && !u.change.NewSchemas {
		return false
	}
	u.data = make([]*dataFile, len(entries))
	parallel.Each(context.WithoutCancel(ctx), len(entries), func(i int) { u.data[i] = u.describeData(ctx, entries[i]) })
	for i, data := range u.data {
		if i < len(u.old.data) && u.old.data[i].read == data.read && u.old.data[i].view.Schema == data.view.Schema {
			data.view = u.old.data[i].view
		} else {
			changed = true
		}
	}
	return changed
}

func (s *Snapshot) describeData(ctx context.Context, entry parsers.DataFile) *dataFile {
	name, at := s.sources.Qualify(entry.Table.Value), entry.Table.At.In(s.sources.Project.File)
	data := &dataFile{}
	var schema *pipeline.Schema
	var declared []contract.Column
	schemaName := pipeline.Name{Text: entry.Schema.Value, At: entry.Schema.At.In(at.File), Exact: true}
	if schemaName.Text != "" {
		schema, data.problems = s.sources.NamedSchema(schemaName)
		declared = schema.Contract().Columns
	}
	read, problems := s.lake.File(ctx, name, entry, declared)
	data.read, data.problems = read, append(data.problems, problems...)
	// The file is loaded as if it were a model's output, and is held to the same rules.
	loader := &pipeline.Model{Name: pipeline.Name{Text: entry.Table.Value, At: at}, Language: source.Data, Strategy: pipeline.Replace, OutputName: schemaName}
	if schema == nil {
		loader.OutputName = pipeline.Name{}
	}
	data.problems = append(data.problems, rules.CheckOutput(loader, schema, read.Facts).Problems...)
	table := *read
	if schema != nil {
		table = *pipeline.ModelTable(name, loader, schema, read.Facts)
		table.Origin, table.Model, table.Rows, table.Excused = pipeline.FromFile, nil, read.Rows, table.Excused || read.Excused
		for i, column := range table.Facts.Columns {
			if counted, ok := read.Facts.Column(column.Name); ok && column.Nulls == facts.MaybeNull {
				table.Facts.Columns[i].Nulls, table.Facts.Columns[i].Cause = counted.Nulls, counted.Cause
			}
		}
	}
	table.At = at
	data.problems = append(data.problems, s.bindChecks(&table)...)
	data.view = front.NewView(&table, front.Key{})
	return data
}
