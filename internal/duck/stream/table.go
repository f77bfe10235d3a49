package stream

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/pushdown"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Opener returns a source with at least the rows and the columns that a query needs. The other columns may be null.
type Opener func(context.Context, pushdown.Need) (Source, error)

// deferred is a table whose files are chosen once the query is known.
type deferred struct {
	standIn pushdown.StandIn
	open    Opener
}

// Deferred returns a source with these columns, which Run opens when it knows what its query needs of them.
// The source's SQL may be put inside other SQL, but not changed. It opens at once if DuckDB cannot stand in for the columns.
func Deferred(ctx context.Context, columns []contract.Column, open Opener) (Source, error) {
	standIn, ok := pushdown.NewStandIn(columns)
	if !ok {
		return open(ctx, pushdown.Need{})
	}
	return Source{SQL: standIn.SQL, deferred: &deferred{standIn, open}}, nil
}

// needs plans the query, and returns what it takes from each deferred view. Where that is not known, it takes everything.
// The views stand defined, and the connection is not yet confined, since it is the plan that says to which files.
func (r *Rows) needs(q Query) ([]pushdown.Need, error) {
	var standIns []pushdown.StandIn
	for _, view := range q.Views {
		if view.deferred != nil {
			standIns = append(standIns, view.deferred.standIn)
		}
	}
	everything := make([]pushdown.Need, len(standIns))
	if !q.readsOnlyViews() {
		return everything, nil
	}
	r.parameters = r.conn.Fit(q.SQL, q.Params)
	// One transaction gives the plan and the run the same now().
	if err := r.conn.Exec("BEGIN"); err != nil {
		return nil, err
	}
	needs, err := pushdown.Needs(r.conn, q.SQL, r.parameters, standIns)
	if err == nil {
		return needs, nil
	}
	if err := r.conn.Exec("ROLLBACK"); err != nil {
		return nil, err
	}
	// A wrong query fails here, before any file is fetched for it.
	return everything, r.prepare(q)
}

// unplanned are the functions that read the variables or settings that planning changes, and the one
// that binds a query of its own, which could open any file.
var unplanned = []string{"getvariable", "current_setting", "json_serialize_plan"}

// readsOnlyViews reports whether the query is sure to read only its views, and no settings or variables.
func (q Query) readsOnlyViews() bool {
	tree := sql.Parse(sql.ForEngine(q.SQL), sql.DuckDB)
	outline, folded := tree.Outline, sql.Fold(q.SQL)
	if len(tree.Errors) > 0 || len(outline.Faults) > 0 || outline.Open || outline.ColumnsFromData {
		return false
	}
	if slices.ContainsFunc(unplanned, func(function string) bool { return strings.Contains(folded, function) }) {
		return false
	}
	return !slices.ContainsFunc(outline.Tables, func(table sql.TableName) bool {
		return !slices.ContainsFunc(q.Views, func(view View) bool {
			return ident.Same(view.Name, table.Name) && ident.Same(view.Namespace, cmp.Or(table.Namespace, q.Namespace))
		})
	})
}

// openDeferred returns the query's views with their files, and takes their stand-ins away.
func (r *Rows) openDeferred(q Query) ([]View, error) {
	if err := r.define(q.Views, q.SQL); err != nil {
		return nil, err
	}
	needs, err := r.needs(q)
	if err != nil {
		return nil, err
	}
	views := slices.Clone(q.Views)
	for i, view := range views {
		views[i].Check = nil // it has passed
		if view.deferred == nil {
			continue
		}
		source, err := view.deferred.open(r.ctx, needs[0])
		if err != nil && view.Namespace != "" {
			err = fmt.Errorf("%s.%s: %w", view.Namespace, view.Name, err)
		}
		if err == nil {
			err = r.conn.Exec("DROP VIEW IF EXISTS " + view.qualified())
		}
		if err != nil {
			return nil, err
		}
		views[i].Source = Source{SQL: strings.ReplaceAll(view.SQL, view.deferred.standIn.SQL, source.SQL), Files: slices.Concat(view.Files, source.Files), Width: source.Width}
		needs = needs[1:]
	}
	return views, nil
}
