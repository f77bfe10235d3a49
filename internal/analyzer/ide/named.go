package ide

import (
	"context"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Named is something that has a name, for a caller that has no cursor.
type Named struct {
	workspace Workspace
	entity    entity
}

// Reference is a place that names something.
type Reference struct {
	diag.Location
	Defines bool
}

// Table is a table that a project can read or, unless that is "", one of its columns.
func (w Workspace) Table(p *Project, table *pipeline.Table, column string) Named {
	if column == "" {
		return Named{w, w.tableEntity(p, table)}
	}
	return Named{w, w.columnEntity(p, contract.ColumnRef{Table: table.Name, Column: column})}
}

// NamedAt finds what is named at an offset.
func (w Workspace) NamedAt(ctx context.Context, file string, offset int) (Named, bool) {
	e := w.at(ctx, file, offset).entity
	return Named{w, e}, e.kind != nothing
}

// Subjects gives the table or the column that is named. For a schema's field, they are the columns that it declares or projects.
func (n Named) Subjects() (refs []contract.ColumnRef) {
	switch e := n.entity; e.kind {
	case tableEntity:
		return []contract.ColumnRef{{Table: e.table}}
	case columnEntity:
		return []contract.ColumnRef{{Table: e.table, Column: e.name}}
	case fieldEntity:
		for _, column := range n.workspace.columnsByField(e.name)[e] {
			refs = append(refs, contract.ColumnRef{Table: column.table, Column: column.name})
		}
		return refs
	default:
		return nil
	}
}

// References is Workspace.References, with the definitions marked.
func (n Named) References(ctx context.Context) (references []Reference) {
	for _, m := range n.workspace.familyOf(ctx, n.entity).mentions {
		if last := len(references) - 1; last >= 0 && references[last].Location == m.place {
			references[last].Defines = references[last].Defines || m.defines
		} else {
			references = append(references, Reference{m.place, m.defines})
		}
	}
	return references
}

// Rename is Workspace.Rename. The request needs no file and no offset.
func (n Named) Rename(ctx context.Context, request RenameRequest) (*Change, error) {
	return n.workspace.rename(ctx, n.entity, request)
}
