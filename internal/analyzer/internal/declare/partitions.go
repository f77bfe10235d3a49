package declare

import (
	"slices"

	"github.com/lakepact/lakepact/internal/partitioning"
	"github.com/lakepact/lakepact/internal/pipeline"
)

func (m *modelReader) partitionedBy(it item) {
	written, _ := m.names(it, "an entry of partitioned_by")
	for _, list := range written {
		for _, entry := range splitEntries(list) {
			term, ok := m.partition(entry)
			if ok && slices.ContainsFunc(m.model.Partitions, func(p pipeline.Partition) bool {
				return p.Transform == term.Transform && p.Column.Text == term.Column.Text
			}) {
				m.fail(entry.At, "%s is in partitioned_by twice", entry.Text)
			} else if ok {
				m.model.Partitions = append(m.model.Partitions, term)
			}
		}
	}
}

// splitEntries gives the terms of a list, each with its place.
func splitEntries(list pipeline.Name) (entries []pipeline.Name) {
	for _, at := range partitioning.Split(list.Text) {
		entries = append(entries, part(list, at.Start, at.End))
	}
	return entries
}

// partition reads one term of partitioned_by.
func (m *modelReader) partition(entry pipeline.Name) (pipeline.Partition, bool) {
	term := partitioning.Parse(entry.Text)
	switch term.Fault {
	case partitioning.Sound:
	case partitioning.Unbalanced:
		m.report(m.fault(entry.At, "%q is not a column or a transform of one", entry.Text).WithHelp("write it like day(pickup)"))
	case partitioning.UnknownTransform:
		var known []string
		for _, transform := range partitioning.Transforms {
			known = append(known, transform.Name)
		}
		name := part(entry, term.TransformAt.Start, term.TransformAt.End)
		m.report(suggest(m.fault(name.At, "unknown partition transform %q", name.Text), name, known))
	case partitioning.WrongSize, partitioning.NotOneColumn:
		form := "(column)"
		if transform, _ := partitioning.Named(term.Transform); transform.Sized {
			form = "(16, column), with a size above 0"
		}
		m.fail(entry.At, "%s is written %[1]s%s", term.Transform, form)
	}
	column := part(entry, term.ColumnAt.Start, term.ColumnAt.End)
	column.Text, column.Exact = term.Column, column.Exact && column.Text == term.Column
	return pipeline.Partition{Transform: term.Transform, Size: term.Size, Column: column}, term.Fault == partitioning.Sound
}

// partitionList reads `a, day(b)`, also in brackets and with its entries in quotes.
func partitionList(written pipeline.Name) item {
	if s := written.Text; s[0] == '[' && s[len(s)-1] == ']' || s[0] == '(' && s[len(s)-1] == ')' {
		written = part(written, 1, len(s)-1)
	}
	var list sequence
	for _, entry := range splitEntries(written) {
		list.items = append(list.items, textItem(unquoted(entry)))
	}
	return item{&list, written.At}
}
