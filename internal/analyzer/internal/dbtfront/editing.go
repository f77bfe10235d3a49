package dbtfront

import (
	"iter"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// Find gives the enabled node that a ref in a file means, or nil.
func (e FrontEnd) Find(file string, ref dbt.Ref) *Node {
	if n := e.index.find(ref, e.files[file].pkg.Name); n != nil && !n.Disabled {
		return n
	}
	return nil
}

// Named gives the enabled nodes that a ref or a source can name, in no order.
func (e FrontEnd) Named() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, nodes := range e.index.byName {
			for _, n := range nodes {
				if !n.Disabled && !yield(n) {
					return
				}
			}
		}
	}
}

// Properties gives a YAML file as it was read, and nil for any other file.
func (e FrontEnd) Properties(file string) *properties.File { return e.files[file].properties }

// Draft is the query that a model's file would stand for with another text.
type Draft struct {
	source.Unit
	// Offset is the place in the query for one in the file. If InTag is set, the tag's output starts there.
	Offset int
	InTag  bool
	// Tables maps the names that the query has for tables to their own.
	Tables map[string]string
}

// Draft renders a text that may be half typed. It returns nil if the offset is in no query.
func (e FrontEnd) Draft(s *front.Sources, file, text string, offset int) *Draft {
	t, nodes := dbt.Parse(text), e.index.inFile[file]
	if e.files[file].template == nil || len(nodes) == 0 {
		return nil
	}
	node := &nodes[0]
	for _, block := range t.Snapshots {
		i := slices.IndexFunc(nodes, func(n Node) bool { return n.Name == block.Name })
		if i >= 0 && block.Span.Contains(offset) {
			t, node = block, &nodes[i]
		}
	}
	d := &declarer{FrontEnd: e, parsed: e.files[file], sources: s, file: s.File(file), state: &state{resolved: map[dbt.Ref]target{}}}
	request := dbt.Request{File: file, Last: e.project.Manifest.Expansion(node.Compiled), Relation: func(ref dbt.Ref) string { return d.relation(node, ref) }}
	draft := draftAt(t.Render(request), offset)
	if draft == nil {
		draft = draftAt(t.Sketch(request, offset), offset)
	}
	if draft != nil {
		draft.Tables = map[string]string{ownSchema + "." + node.Identifier: node.Table}
		for _, meant := range d.state.resolved {
			draft.Tables[meant.written()] = meant.table
		}
	}
	return draft
}

func draftAt(q *dbt.Query, offset int) *Draft {
	i := slices.IndexFunc(q.Pieces, func(piece source.Piece) bool { return piece.Written.Start <= offset && offset < piece.Written.End })
	if i < 0 || q.Stale != nil {
		return nil
	}
	piece := q.Pieces[i]
	if !piece.Exact {
		return &Draft{Unit: q.Unit, Offset: piece.Span.Start, InTag: true}
	}
	return &Draft{Unit: q.Unit, Offset: piece.Span.Start + offset - piece.Written.Start}
}

// Followed lists the stretches of a model's file that its queries hold as they are written.
func Followed(m *front.Model) (spans []diag.Span) {
	c := m.Source.State.(*code)
	for _, t := range []*text{c.first, c.later} {
		for i := 0; t != nil && i < len(t.Pieces); i++ {
			if t.Pieces[i].Exact {
				spans = append(spans, t.Pieces[i].Written.Span)
			}
		}
	}
	return spans
}
