package sql

// Inspect calls visit with each *Query, *From and *Expr of the tree, outer ones first.
// An expression that several others share is visited once for each.
func (t *Tree) Inspect(visit func(node any)) { inspector(visit).query(t.Root) }

type inspector func(any)

func (visit inspector) query(q *Query) {
	if q == nil {
		return
	}
	visit(q)
	for _, cte := range q.CTEs {
		visit.query(cte.Query)
		visit.exprs(cte.Keys...)
	}
	for _, branch := range q.Branches {
		visit.query(branch)
	}
	visit.from(q.From)
	for _, list := range [...][]*Expr{q.DistinctOn, q.Select, {q.Where}, q.Groups, {q.Having, q.Qualify}, q.Orders, q.Limits} {
		visit.exprs(list...)
	}
}

func (visit inspector) from(item *From) {
	if item == nil {
		return
	}
	visit(item)
	visit.from(item.Left)
	visit.from(item.Right)
	visit.query(item.Query)
	visit.exprs(item.On, item.Function)
	for _, row := range item.Rows {
		visit.exprs(row...)
	}
	if item.Pivot == nil {
		return
	}
	visit.exprs(item.Pivot.Aggregates...)
	for _, on := range item.Pivot.On {
		visit.exprs(on.Keys...)
		visit.exprs(on.Entries...)
	}
}

func (visit inspector) exprs(list ...*Expr) {
	for _, e := range list {
		if e == nil {
			continue
		}
		visit(e)
		visit.exprs(e.Args...)
		visit.exprs(e.Orders...)
		visit.exprs(e.Filter)
		visit.query(e.Query)
		if e.Frame != nil {
			visit.exprs(e.Frame.Partitions...)
			visit.exprs(e.Frame.Orders...)
			visit.exprs(e.Frame.Offsets...)
		}
		for i := 0; e.Star != nil && i < len(e.Star.Replace); i++ {
			visit.exprs(e.Star.Replace[i].Value)
		}
	}
}
