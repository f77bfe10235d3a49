package ide

import (
	"cmp"
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Definition returns where the name at an offset is declared. A table that only
// the catalog knows has no such place.
func (w Workspace) Definition(ctx context.Context, file string, offset int) []diag.Location {
	c := w.at(ctx, file, offset)
	p, at := cmp.Or(c.maker, c.document.project), c.at
	switch c.kind {
	case tableEntity:
		at = p.Absolute(p.tableNamed(c.table).At)
		if model := c.dbtModel(); model != nil {
			at = p.Absolute(model.Name.At)
		}
	case columnEntity:
		at = p.Absolute(p.declarationOf(c.table, c.name))
	case localEntity:
		at = cmp.Or(at, p.Absolute(c.use.Column.At))
	case memberEntity:
		return w.definitionsOfMember(ctx, c.entity)
	case nothing, schemaEntity, parameterEntity, relationEntity, fieldEntity: // The cursor has the place, if there is one.
	}
	if at.File == "" {
		return nil
	}
	return []diag.Location{at}
}

// declarationOf prefers the contract's field, then the code that makes the column.
func (p *Project) declarationOf(table, column string) diag.Location {
	t := p.tableNamed(table)
	if t == nil {
		return diag.Location{}
	}
	if model := p.Model(table); model != nil && (t.Schema == nil || t.Schema.Field(column) == nil) {
		if made, ok := model.Inference.Output.Column(column); ok && made.At.File != "" {
			return made.At
		}
	}
	return t.Declaration(column)
}

// Subject returns the table, and perhaps the column, that an offset is about: the
// one named there, or else the model around it.
func (w Workspace) Subject(ctx context.Context, file string, offset int) contract.ColumnRef {
	switch c := w.at(ctx, file, offset); {
	case c.output.kind != nothing:
		return contract.ColumnRef{Table: c.output.table, Column: c.output.name}
	case c.kind == columnEntity:
		return contract.ColumnRef{Table: c.table, Column: c.name}
	case c.kind == tableEntity:
		return contract.ColumnRef{Table: c.table}
	case c.kind == fieldEntity:
		for _, column := range w.columnsByField(c.name)[c.entity] {
			return contract.ColumnRef{Table: column.table, Column: column.name}
		}
	case c.model != nil:
		return contract.ColumnRef{Table: c.model.Table}
	}
	return contract.ColumnRef{}
}

// References returns the places that name what is at an offset. For a column these
// include the models and contracts that carry it on under the same name.
func (w Workspace) References(ctx context.Context, file string, offset int, withDefinitions bool) (places []diag.Location) {
	c := w.at(ctx, file, offset)
	if c.kind == nothing {
		return nil
	}
	for _, m := range w.familyOf(ctx, c.entity).mentions {
		if withDefinitions || !m.defines {
			places = append(places, m.place)
		}
	}
	return slices.Compact(places)
}

// qualifiers finds a table's name before a column's, as in trips.fare, in a query
// that reads the table without giving it another name.
func (s document) qualifiers(table entity, inFile []mention) (found []mention) {
	if !slices.ContainsFunc(inFile, func(m mention) bool { return m.entity == table && !m.defines }) {
		return nil
	}
	isAliased := false
	s.project.ParseAs(s.path, s.text).Inspect(func(node any) {
		switch node := node.(type) {
		case *sql.From:
			isTable := node.Kind == sql.FromTable && node.CTE == nil
			isAliased = isAliased || isTable && ident.Same(node.Alias.Text, table.name)
		case *sql.Expr:
			qualifiers := node.Path
			if node.Class == sql.Column {
				qualifiers = qualifiers[:len(qualifiers)-1]
			}
			for _, part := range qualifiers {
				place := s.project.Absolute(part.In(s.path))
				isNew := !slices.ContainsFunc(found, func(m mention) bool { return m.place == place })
				if node.Class != sql.Lambda && ident.Same(part.Text, table.name) && isNew {
					found = append(found, mention{entity: table, project: s.project, place: place})
				}
			}
		}
	})
	if isAliased {
		return nil
	}
	return found
}

func isName(token sql.Token) bool {
	return token.Kind == sql.Word || token.Kind == sql.QuotedName
}
