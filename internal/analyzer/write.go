package analyzer

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtfront"
	"github.com/lakepact/lakepact/internal/analyzer/internal/rewrite"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// declarable gives the contract to write for a description. A model's docs are
// left to inheritance, and each part of its nested values is written as nullable.
func (d *Description) declarable() contract.Contract {
	c := contract.Contract{AllowExtra: d.Open}
	if d.Table.Model == nil {
		c.Doc = d.Doc
	}
	for _, column := range d.Columns {
		if d.Table.Model != nil || d.function != nil {
			column.Doc, column.Type = "", pipeline.NullableInside(column.Type)
		}
		c.Columns = append(c.Columns, column.Column)
	}
	return c
}

// Python writes a description as a module with one TableSchema, and one for each struct in it.
func (s *Snapshot) Python(d *Description) string {
	return rewrite.Module(s.sources, d.Table.Name, d.declarable())
}

// YAML writes a description of a dbt table as a file of properties. It is "" for any other table.
func (s *Snapshot) YAML(d *Description) string {
	if d.Table.Listing == nil || s.Model(d.Table.Name) == nil {
		return ""
	}
	return dbtfront.YAML(s.Model(d.Table.Name).job.Model, d.declarable())
}

// WriteContract gives the edits that declare what is inferred of a model or a
// source table. They may name a file that does not exist yet.
func (s *Snapshot) WriteContract(name string) (diag.Fix, error) {
	d, ok := s.Infer(name)
	if !ok {
		return diag.Fix{}, fmt.Errorf("there is no model or table named %q", name)
	}
	return s.WriteDescription(d)
}

// WriteDescription is WriteContract for a description that Infer gave.
func (s *Snapshot) WriteDescription(d *Description) (diag.Fix, error) {
	name := d.Table.Name
	if len(d.Columns) == 0 && d.function != nil {
		return diag.Fix{}, fmt.Errorf("the columns that %s() returns cannot be inferred; annotate the frames that it takes, or write its schema by hand", name)
	}
	if len(d.Columns) == 0 && d.Table.Listing != nil && d.Lost != nil {
		return diag.Fix{}, fmt.Errorf("the columns of %q cannot be inferred: %s (`lakepact check` shows the place)", s.Title(name), d.Lost.Message)
	}
	if len(d.Columns) == 0 && d.Table.Listing != nil {
		return diag.Fix{}, fmt.Errorf("the columns of %q cannot be inferred; `dbt docs generate` finds those of sources, and `lakepact check` says what else is unknown", s.Title(name))
	}
	if len(d.Columns) == 0 {
		return diag.Fix{}, fmt.Errorf("the columns of %q cannot be inferred; `lakepact check` says why. Run it, then use `lakepact infer --published`", name)
	}
	names := d.declarable().Names()
	if len(sortedSet(slices.Clone(names))) < len(names) {
		return diag.Fix{}, fmt.Errorf("%q has two columns of one name; rename one first", name)
	}
	fix := diag.Fix{Title: fmt.Sprintf("Write the contract of %q", s.Short(d.Table.Name))}
	switch {
	case d.function != nil && d.function.Plain.HasContract:
	case d.function != nil:
		fix.Edits = s.sources.FrontEnd(d.function.Source).WriteContract(s.sources, d.function, d.declarable())
	case d.Table.Model != nil && d.Table.Model.IsDbt():
		var err error
		fix.Edits, err = dbtfront.WriteYAML(s.sources, s.Model(name).job.Model, d.declarable())
		return fix, err
	case d.Table.Model != nil:
		fix.Edits = s.modelContract(s.Model(name), d)
	case d.Table.Schema == nil:
		var entry *parsers.DataFile
		if i, ok := s.links.dataByName[ident.Fold(name)]; ok {
			entry = &s.sources.Project.Files[i]
		}
		fix.Edits = rewrite.Source(s.sources, name, entry, d.declarable())
	}
	if len(fix.Edits) == 0 {
		return fix, fmt.Errorf("%q has a contract already; remove it to write another", name)
	}
	return fix, nil
}

// modelContract declares the columns that a model's contract, if it has one, leaves out.
func (s *Snapshot) modelContract(c *Checked, d *Description) []diag.Edit {
	if c.Schema != nil {
		rest := &Description{Table: d.Table}
		for _, column := range d.Columns {
			if c.Schema.Field(column.Name) == nil {
				column.Constraints = nil
				rest.Columns = append(rest.Columns, column)
			}
		}
		rest.markKeys(s.inferredKeys(c), len(d.Table.Contract.PrimaryKey()) > 0)
		d = rest
	}
	if len(d.Columns) == 0 {
		return nil
	}
	return s.sources.FrontEnd(c.job.Source).WriteContract(s.sources, c.job, d.declarable())
}
