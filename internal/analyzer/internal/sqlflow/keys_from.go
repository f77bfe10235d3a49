package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/parsers/sql"
)

// fromGrain settles the keys of a FROM item other than a join or an input, once its columns are its own.
// isCorrelated means that it reads a row around it, so that it is made anew for each.
func (f *flow) fromGrain(item *sql.From, r *relation, isCorrelated bool) (isOneRow bool) {
	if !f.Grain {
		return false
	}
	isOneRow = r.grain.IsUnique()
	if r.grain != nil && !isCorrelated {
		if item.CTE != nil {
			var renamed func(grain.ID) grain.ID
			r.grain, renamed = r.grain.Fresh()
			for _, c := range r.columns {
				c.id = renamed(c.id)
			}
		}
		return isOneRow
	}
	for _, c := range r.columns {
		c.id = grain.NewID()
	}
	ids := idsOf(r.columns)
	switch {
	case item.Kind == sql.FromFunction && !keepsRows(item.Function) && isCorrelated:
		r.grain = grain.Total(nil, true).Unnest(ids, f.repeater("this "+item.Function.Name, item.Function.Span))
	case item.Kind == sql.FromValues && !isCorrelated:
		r.grain = grain.Table(item.Alias.Text, ids, keysOfValues(item.Rows, ids), false)
	case item.Kind == sql.FromFunction && !isCorrelated && len(ids) > 0 && (item.Function.Name == "range" || item.Function.Name == "generate_series"):
		r.grain = grain.Table(item.Function.Name, ids, []grain.Key{{Columns: ids[:1]}}, false)
	default:
		r.grain = grain.Table("", ids, nil, false)
	}
	return isOneRow
}

// keysOfValues finds the columns of VALUES in which every row has another literal.
func keysOfValues(rows [][]*sql.Expr, ids []grain.ID) (keys []grain.Key) {
	if len(rows) == 1 {
		return []grain.Key{{}}
	}
	for i := range ids {
		seen := map[string]bool{}
		for _, row := range rows {
			if len(row) == len(ids) && isPlainConstant(row[i]) && len(rows[0]) == len(ids) && row[i].Op == rows[0][i].Op {
				seen[row[i].Name] = true
			}
		}
		if len(seen) == len(rows) {
			keys = append(keys, grain.Key{Columns: ids[i : i+1]})
		}
	}
	return keys
}

// joinGrain follows the keys through a join, whose columns are in out.
func (f *flow) joinGrain(j *joining, kind sql.Join, outer *scope, out *rows) {
	if !f.Grain || j.Match == sql.ByPosition || kind == sql.OtherJoin || j.left.grain == nil || j.right.grain == nil {
		out.grain = nil
		return
	}
	on := f.joinCondition(j, outer)
	if kind == sql.Semi || kind == sql.Anti {
		out.grain = j.left.grain.Some()
		return
	}
	keeps := map[sql.Join]grain.Keeps{sql.Left: grain.Left, sql.Right: grain.Right, sql.Full: grain.Left | grain.Right}[kind]
	if j.Match == sql.AsOf || j.right.isCorrelated {
		// Which row matches depends on more than the condition says.
		on.Reads = append(on.Reads, 0)
	}
	if j.Match == sql.AsOf {
		on = grain.Condition{Reads: on.Reads, Unknown: on.Reads}
	}
	out.grain = grain.Join(j.left.grain, j.right.grain, keeps, on, f.repeater("this join", j.Span))
	if (j.Match == sql.AsOf || j.right.isOneRow) && keeps&grain.Right == 0 {
		out.grain = out.grain.OnePerRowOf(j.left.grain)
	}
	mergeKeys(j, out, len(on.Equal) == len(j.keys) && kind == sql.Full)
}

// mergeKeys gives an ID to each key of USING that is a new column.
func mergeKeys(j *joining, out *rows, isExact bool) {
	var merged, left, right []grain.ID
	shared := out.shared.columns[max(0, len(out.shared.columns)-len(j.keys)):]
	for i, c := range shared {
		if c.id == 0 {
			c.id = grain.NewID()
			out.grain = out.grain.Varying(c.id, j.keys[i][0].id, j.keys[i][1].id)
			merged, left, right = append(merged, c.id), append(left, j.keys[i][0].id), append(right, j.keys[i][1].id)
		}
	}
	if isExact && len(merged) == len(j.keys) && len(merged) > 0 {
		out.grain = out.grain.Merged(merged, left, right)
	}
}

// joinCondition reads ON or USING. An expression of one side's columns becomes a column of that side.
func (f *flow) joinCondition(j *joining, outer *scope) (on grain.Condition) {
	for _, pair := range j.keys {
		ids := [2]grain.ID{pair[0].id, pair[1].id}
		on.Reads = append(on.Reads, ids[:]...)
		if grain.ComparesExactly(typeOf(pair[0]), typeOf(pair[1])) {
			on.Equal = append(on.Equal, ids)
		} else {
			on.Unknown = append(on.Unknown, ids[:]...)
		}
	}
	if j.On == nil {
		return on
	}
	k := &keying{flow: f, scope: &scope{dialect: f.dialect, outer: outer, rows: beside(j.left, j.right), clause: inOn}}
	for _, part := range conjuncts(j.On) {
		for i := 0; part.Class == sql.Comparison && i < len(part.Args); i++ {
			k.computeOnSide(part.Args[i], &j.left)
			k.computeOnSide(part.Args[i], &j.right)
		}
	}
	// Any other expression gets an ID of which the join knows nothing.
	k.rows = nil
	before := len(k.computed)
	on = k.condition(j.On)
	if len(k.computed) > before {
		return grain.Condition{Reads: on.Reads, Unknown: on.Reads}
	}
	if slices.Contains(on.Reads, 0) { // A subquery or the clock may leave one value of a column.
		on.Unknown = append(on.Unknown, 0)
	}
	return on
}

func (k *keying) computeOnSide(e *sql.Expr, side *rows) {
	isElsewhere := func(id grain.ID) bool {
		has := func(c *column) bool { return c.id == id }
		return id == 0 || !slices.ContainsFunc(side.columns, has) && !slices.ContainsFunc(side.tables, func(t *table) bool { return slices.ContainsFunc(t.columns, has) })
	}
	if reads := k.reads(e); len(reads) > 0 && !slices.ContainsFunc(reads, isElsewhere) {
		k.rows = side.grain
		k.idOf(e)
		side.grain = k.rows
	}
}
