package review

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/workspace"
)

// Downstream is a model or a published table that reads a changed one, directly or through others.
type Downstream struct {
	Name string `json:"name"`
	// Reads lists its inputs that have changed, or that lie downstream themselves.
	Reads []string `json:"reads"`
}

// reader is a model or a published table that needs a table.
type reader struct {
	name string
	// project is nil for a published table.
	project *workspace.Project
	// columns are those that it needs, and all means that it may need any.
	columns []string
	all     bool
}

// needs reports whether it may need one of these columns. None stand for the whole table.
func (r reader) needs(columns []string) bool {
	return r.all || len(columns) == 0 || slices.ContainsFunc(columns, func(column string) bool {
		return slices.ContainsFunc(r.columns, func(needed string) bool { return ident.Same(needed, column) })
	})
}

func namesOf(readers []reader) []string {
	names := []string{}
	for _, r := range readers {
		names = append(names, r.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// readersOf lists what reads a table after the change: the models of every project, and what the catalog
// or the lock file has of others. owner is the project that makes it, or nil.
func (c *comparison) readersOf(table string, owner *workspace.Project) (readers []reader) {
	for _, p := range c.w.Projects {
		name := table
		if owner != nil && owner != p && owner.IsDbt() {
			name = p.Table(owner.Snapshot.Short(table))
		}
		if p.Loose() || p != owner && p.Snapshot.Model(name) != nil {
			continue
		}
		for _, model := range p.Snapshot.Readers(name) {
			r := reader{name: model.Table, project: p}
			r.columns, r.all = model.NeedsOf(name)
			for _, target := range pipeline.Referenced(model.View.Contract.Columns) {
				if target.Table == name {
					r.columns = append(r.columns, target.Column)
				}
			}
			if model.Table != name {
				readers = append(readers, r)
			}
		}
	}
	if owner == nil {
		return readers
	}
	published, err := owner.Lake().Readers(c.ctx, []string{table})
	c.err = cmp.Or(c.err, err)
	for _, other := range published[table] {
		if slices.ContainsFunc(c.w.Projects, func(p *workspace.Project) bool { return p.Snapshot.Owns(other) }) {
			continue
		}
		r := reader{name: other.Table}
		for _, need := range other.Needs {
			r.columns = append(r.columns, need.Column.Name)
		}
		readers = append(readers, r)
	}
	return readers
}

// quarantineOf names the table in which a table's model sets rows aside, or is "". The owner may be nil.
func quarantineOf(table string, owner *workspace.Project) string {
	if owner == nil || owner.Snapshot.Quarantiner(table+quarantine.Suffix) == nil {
		return ""
	}
	return table + quarantine.Suffix
}

// findDownstream starts at the listed tables, and at the edited models that are not stored. It gives the names that it reached.
func (c *comparison) findDownstream() map[string]bool {
	var queue []reader
	for _, t := range c.Tables {
		queue = append(queue, reader{name: t.Name, project: t.owner})
	}
	for _, pair := range c.base.Pairs {
		queue = append(queue, editedModels(c.before[pair], c.after[pair])...)
	}
	visited, reads := map[string]bool{}, map[string][]string{}
	var order []string
	for i := 0; i < len(queue); i++ {
		from := queue[i]
		if visited[from.name] {
			continue
		}
		visited[from.name] = true
		if aside := quarantineOf(from.name, from.project); aside != "" {
			queue = append(queue, reader{name: aside, project: from.project})
		}
		for _, r := range c.readersOf(from.name, from.project) {
			if reads[r.name] == nil {
				order = append(order, r.name)
			}
			reads[r.name] = append(reads[r.name], from.name)
			r.project = cmp.Or(r.project, from.project)
			queue = append(queue, r)
		}
	}
	reached := map[string]bool{}
	c.Downstream = []Downstream{}
	for _, name := range order {
		reached[name] = true
		c.Downstream = append(c.Downstream, Downstream{name, slices.Compact(slices.Sorted(slices.Values(reads[name])))})
	}
	return reached
}

func editedModels(before, after *side) (edited []reader) {
	if before == nil || after == nil {
		return nil
	}
	for model := range after.Snapshot.AllModels() {
		was, is := stored{side: before, model: before.Snapshot.Model(model.Table)}, stored{side: after, model: model}
		if !model.Expectation && was.code() != is.code() && (model.DbtNode() == nil || model.DbtNode().Source == "") {
			edited = append(edited, reader{name: model.Table, project: after.Project})
		}
	}
	return edited
}
