package ide

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/sql"
)

// sides gives the table that the join at the cursor adds, and those before it, the nearest first.
func (q *queryCompleter) sides() (added facts.Scope, earlier []facts.Scope) {
	scopeOf := func(item *sql.From) (scope facts.Scope) {
		if i := slices.IndexFunc(q.scopes, func(s facts.Scope) bool { return ident.Same(s.Qualifier, qualifierOf(item)) }); i >= 0 {
			scope = q.scopes[i]
		}
		return scope
	}
	for _, item := range slices.Backward(itemsOf(q.join.Left)) {
		earlier = append(earlier, scopeOf(item))
	}
	return scopeOf(q.join.Right), earlier
}

// pairing is the columns on which two tables can be joined: one of the added table, and one of the other.
type pairing [][2]string

// offerJoinConditions offers whole conditions right after ON.
func (q *queryCompleter) offerJoinConditions() {
	if q.clause != inOn || len(q.exprs) > 1 {
		return
	}
	spell := q.tree.Dialect.Spell
	added, earlier := q.sides()
	q.spell = nil
	for _, other := range earlier {
		if added.Qualifier == "" || other.Qualifier == "" {
			continue
		}
		for _, pairs := range q.pairings(added.Table, other.Table) {
			var tests []string
			for _, pair := range pairs {
				tests = append(tests, spell(added.Qualifier)+"."+spell(pair[0])+" = "+spell(other.Qualifier)+"."+spell(pair[1]))
			}
			condition := strings.Join(tests, q.cased([]string{" and "})[0])
			q.offer(Value, slices.Values([]string{condition}), func(string) (string, string) { return "join on a key", "" })
		}
	}
}

// offerSharedColumns offers, for USING, the columns that both sides have, keys first.
func (q *queryCompleter) offerSharedColumns() {
	q.findScopes()
	added, earlier := q.sides()
	keys := map[string]bool{}
	for _, name := range q.join.Using {
		q.offered[name.Text] = name.Span != q.at
	}
	for _, other := range earlier {
		q.offerColumns(facts.Table{Columns: slices.DeleteFunc(slices.Clone(added.Table.Columns), func(column facts.Column) bool {
			_, isShared := fieldAt(other.Table, []string{column.Name})
			return !isShared && !other.Table.Open
		})})
		for _, pair := range slices.Concat(q.pairings(added.Table, other.Table)...) {
			keys[pair[0]] = keys[pair[0]] || ident.Same(pair[0], pair[1])
		}
	}
	q.rank(0, func(item Item) int { return count(keys[item.Label]) })
}

// pairings finds the columns of two tables that hold the same key, and then the keys of one that the other has by name.
func (q *queryCompleter) pairings(added, other facts.Table) (found []pairing) {
	holders := func(table facts.Table) (keys []contract.ColumnRef, by map[contract.ColumnRef][]string) {
		by = map[contract.ColumnRef][]string{}
		for _, column := range table.Columns {
			for _, key := range q.keysBehind(column) {
				keys, by[key] = append(keys, key), append(by[key], column.Name)
			}
		}
		return keys, by
	}
	addedKeys, inAdded := holders(added)
	otherKeys, inOther := holders(other)
	var byName []pairing
	for i, ref := range slices.Concat(addedKeys, otherKeys) {
		var held, named pairing
		key := q.keyWith(ref)
		for _, name := range key {
			part := contract.ColumnRef{Table: ref.Table, Column: name}
			if len(inAdded[part]) > 0 && len(inOther[part]) > 0 {
				held = append(held, [2]string{inAdded[part][0], inOther[part][0]})
			}
			own := inOther[part]
			if i < len(addedKeys) {
				own = inAdded[part]
			}
			// Nearly every table has an id, and it is seldom another's.
			if len(own) > 0 && own[0] != "id" && slices.Contains(added.Names(), own[0]) && slices.Contains(other.Names(), own[0]) {
				named = append(named, [2]string{own[0], own[0]})
			}
		}
		switch {
		case len(key) == 1 && len(held) == 1:
			for _, a := range inAdded[ref] {
				for _, b := range inOther[ref] {
					found = append(found, pairing{{a, b}})
				}
			}
		case len(held) == len(key):
			found = append(found, held)
		case len(named) == len(key):
			byName = append(byName, named)
		}
	}
	return append(found, byName...)
}

// keyWith gives a declared key that a column is part of, or else the column alone.
func (c *completer) keyWith(ref contract.ColumnRef) []string {
	if table := c.project.Table(ref.Table, false); table != nil {
		for _, key := range table.Facts.Grain.Keys {
			if slices.Contains(key.Columns, ref.Column) {
				return key.Columns
			}
		}
	}
	return []string{ref.Column}
}

// keysBehind lists the columns of keys whose values a column holds: it is one, copies one or references one.
func (c *completer) keysBehind(column facts.Column) (keys []contract.ColumnRef) {
	const farthest = 12
	if !column.Copy {
		return nil
	}
	queue := slices.Clone(column.Sources)
	for i := 0; i < min(len(queue), farthest); i++ {
		ref := queue[i]
		table := c.project.Table(ref.Table, false)
		if table == nil {
			continue
		}
		if slices.ContainsFunc(table.Facts.Grain.Keys, func(key facts.Key) bool { return slices.Contains(key.Columns, ref.Column) }) {
			keys = append(keys, ref)
		}
		declared, _ := table.Contract.Column(ref.Column)
		for _, constraint := range declared.Constraints {
			if constraint.Table != "" {
				target := contract.ColumnRef{Table: constraint.Table, Column: constraint.Column}
				keys, queue = append(keys, target), append(queue, target)
			}
		}
		if model := c.project.Model(ref.Table); model != nil {
			if made, _ := model.Inference.Output.Column(ref.Column); made.Copy {
				queue = append(queue, made.Sources...)
			}
		}
	}
	return keys
}
