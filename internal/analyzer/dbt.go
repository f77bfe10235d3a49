package analyzer

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtfront"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// DbtFrontEnd gives what has read a file of a dbt project, and false for any other file.
func (s *Snapshot) DbtFrontEnd(path string) (end dbtfront.FrontEnd, ok bool) {
	if f := s.sources.File(path); f != nil {
		end, ok = s.sources.FrontEnd(f).(dbtfront.FrontEnd)
	}
	return end, ok
}

// Title names a table for a reader. One of dbt's goes by dbt's name for it, since its namespace is no schema of the warehouse.
func (s *Snapshot) Title(table string) string {
	if c := s.Model(table); c != nil && c.IsDbt() {
		return c.Name.Text
	}
	return table
}

// DbtNode gives the node that a model stands for, or nil if it is none of dbt's.
func (c *Checked) DbtNode() *dbtfront.Node { return dbtfront.NodeOf(c.job.Model) }

// DbtFollowed lists the stretches of a dbt model's file that are checked as they are written.
func (c *Checked) DbtFollowed() []diag.Span { return dbtfront.Followed(c.job.Model) }

// DbtDraft gives the query that a dbt model's file would stand for with another text, or nil if the offset is in none.
func (s *Snapshot) DbtDraft(path, text string, offset int) *dbtfront.Draft {
	end, _ := s.DbtFrontEnd(path)
	return end.Draft(s.sources, path, text, offset)
}

// DetailOfDraft is DetailOfQuery for a query that has other names for its tables.
func (s *Snapshot) DetailOfDraft(path string, tree *sql.Tree, tables map[string]string) facts.Inference {
	q := query.New(s.sources, source.File(path, tree.Text), tree)
	for written, table := range tables {
		if model := s.Model(table); model != nil {
			q.Add(written, front.NewView(model.View, Key{}))
		}
	}
	return q.Places(s.ctx, s.sources)
}
