package ide

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/sql"
)

// likelyTables bounds the tables whose columns are offered before FROM.
const likelyTables = 40

// clues are what a query shows of the tables that it means to read.
type clues struct {
	// columns and qualifiers are those that it names, and promised those of its contract.
	columns, qualifiers, promised []string
	// qualifier is the one before the cursor, and file the words of the file's name.
	qualifier string
	file      []string
}

func (q *queryCompleter) clues() (found clues) {
	found.promised = q.promised()
	for word := range strings.SplitSeq(stem(q.path), "_") {
		if word = strings.TrimSuffix(word, "s"); len(word) > 3 {
			found.file = append(found.file, word)
		}
	}
	own := q.around(0)
	if own.Class == sql.Column && len(own.Path) > 1 {
		found.qualifier = own.Path[0].Text
	}
	eachExpr(q.outputs(), func(e *sql.Expr) {
		if e.Class != sql.Column || e == own {
			return
		}
		name := e.Path[0].Text
		if len(e.Path) > 1 {
			found.qualifiers = append(found.qualifiers, name)
		}
		if found.qualifier != "" && !ident.Same(name, found.qualifier) {
			return
		}
		name = e.Path[min(1, len(e.Path)-1)].Text
		if !slices.Contains(found.columns, name) {
			found.columns = append(found.columns, name)
		}
	})
	return found
}

// score is higher for a table that the query is likelier to read.
func (c clues) score(name string, table *facts.Table) (score int) {
	for i := 0; i < len(table.Columns) && len(c.columns)+len(c.promised) > 0; i++ {
		column := table.Columns[i].Name
		score += 8*count(slices.Contains(c.columns, column)) + count(slices.Contains(c.promised, column))
	}
	for _, word := range c.file {
		score += 3 * count(strings.Contains(name, word))
	}
	if c.qualifier != "" {
		score += 6 * count(strings.HasPrefix(name, c.qualifier) || strings.HasPrefix(name[strings.LastIndexByte(name, '_')+1:], c.qualifier))
	}
	return score
}

// likelyScopes guesses the tables of a query that has no FROM. They have no place.
func (q *queryCompleter) likelyScopes() []facts.Scope {
	type candidate struct {
		name  string
		table *facts.Table
		score int
	}
	var kept []candidate
	clues := q.clues()
	add := func(name string, table *facts.Table, bonus int) {
		score := clues.score(name, table) + bonus
		at := len(kept)
		for at > 0 && kept[at-1].score < score {
			at--
		}
		if at < likelyTables {
			kept = slices.Insert(kept[:min(len(kept), likelyTables-1)], at, candidate{name, table, score})
		}
	}
	for _, scope := range q.cteScopes() {
		if slices.Contains(q.visibleCTEs(), scope.Qualifier) {
			add(scope.Qualifier, &scope.Table, 7)
		}
	}
	unreadable := q.unreadable()
	for model := range q.project.AllModels() {
		if model.File != q.path && !model.Expectation && !unreadable[model.Table] {
			add(pipeline.Bare(model.Table), &model.View.Facts, 0)
		}
	}
	for _, table := range q.project.Unmodelled(q.ctx, maxItems) {
		add(pipeline.Bare(table.Name), &table.Facts, 0)
	}
	scopes := make([]facts.Scope, len(kept))
	for i, likely := range kept {
		scopes[i] = facts.Scope{Qualifier: likely.name, Table: *likely.table}
	}
	return scopes
}

// unreadable has the nearest of the tables that are made from this model's, as reading one would make a cycle.
func (q *queryCompleter) unreadable() map[string]bool {
	found := map[string]bool{}
	var queue []string
	for _, own := range q.project.Models(q.path) {
		queue = append(queue, own.Table)
	}
	for ; len(queue) > 0 && len(found) < maxItems; queue = queue[1:] {
		for _, reader := range q.project.Readers(queue[0]) {
			if !found[reader.Table] {
				found[reader.Table], queue = true, append(queue, reader.Table)
			}
		}
	}
	return found
}

// cteScopes follows the query as if it read each CTE that it can.
func (q *queryCompleter) cteScopes() []facts.Scope {
	names := q.visibleCTEs()
	if len(names) == 0 {
		return nil
	}
	end, text := q.query.Span.End, q.tree.Text
	return q.scopesIn(q.project.ParseAs(q.path, text[:end]+"\nFROM "+strings.Join(mapped(names, q.tree.Dialect.Spell), ", ")+" "+text[end:]))
}

// rankTables puts first the tables with the columns that are named and not yet found, and those that a key ties to the tables already read.
func (q *queryCompleter) rankTables(first int) {
	clues, unreadable := q.clues(), q.unreadable()
	read := map[contract.ColumnRef]bool{}
	if q.join != nil {
		q.scopes = q.scopesIn(q.tree.Tree)
	}
	clues.columns = slices.DeleteFunc(clues.columns, func(name string) bool {
		_, found := q.resolve([]string{name})
		return found
	})
	for _, scope := range q.scopes {
		unreadable[q.project.qualify(scope.Qualifier)] = true
		for _, column := range scope.Table.Columns {
			for _, key := range q.keysBehind(column) {
				read[key] = true
			}
		}
	}
	q.rank(first, func(item Item) int {
		table := q.tableNamed(item.Label)
		if table == nil || unreadable[table.Name] || table.Model != nil && table.Model.Expectation {
			return -1
		}
		// The table that has the key comes before others that hold its values.
		tie := 0
		for i := 0; i < len(table.Facts.Columns) && len(read) > 0; i++ {
			for _, key := range q.keysBehind(table.Facts.Columns[i]) {
				tie = max(tie, count(read[key])*(5+2*count(key.Table == table.Name)))
			}
		}
		return clues.score(item.Label, &table.Facts) + tie
	})
}

// tableNamed finds a table by the name that FROM or ref has for it.
func (q *queryCompleter) tableNamed(name string) *pipeline.Table {
	if s, isDbt := q.asDbt(); isDbt {
		if model := s.model(dbt.Ref{Name: name}); model != nil {
			return model.View
		}
		return nil
	}
	return q.project.Table(name, false)
}
