package parquetfile

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// run is a stretch of a leaf array's values, none of them null.
type run struct {
	data arrow.ArrayData
	Span
}

// shredded is a leaf's share of some rows: Parquet's definition and repetition
// levels, and where the values are.
type shredded struct {
	leaf       *leaf
	defs, reps []uint8
	runs       []run
	slots      int // values and nulls
	values     int
	nullRows   int // rows in which the top-level column is null
	err        error
}

func (s *shredded) reset(l *leaf) {
	clear(s.runs)
	*s = shredded{leaf: l, defs: s.defs[:0], reps: s.reps[:0], runs: s.runs[:0]}
}

func (s *shredded) add(rows Rows) {
	column := rows.Batch.Column(s.leaf.path[0].child)
	if len(s.leaf.path) == 1 && column.NullN() == 0 {
		for _, span := range rows.Spans {
			s.take(column.Data(), span)
			s.slots += span.To - span.From
		}
		for s.leaf.maxDef > 0 && len(s.defs) < s.slots {
			s.defs = append(s.defs, 1)
		}
		return
	}
	for _, span := range rows.Spans {
		for i := span.From; i < span.To; i++ {
			s.visit(0, column, i, 0, 0, 0)
		}
	}
}

// visit shreds slot i of the array at this depth of the leaf's path. lists
// counts the lists and maps above it. Slots under a null are never looked at.
func (s *shredded) visit(depth int, values arrow.Array, i int, def, rep, lists uint8) {
	optional := s.leaf.path[depth].optional
	if values.IsNull(i) {
		if !optional {
			s.err = fmt.Errorf("column %q is required, but holds a null", s.leaf.name)
		}
		if depth == 0 {
			s.nullRows++
		}
		s.level(def, rep)
		return
	}
	if optional {
		def++
	}
	depth++
	if depth == len(s.leaf.path) {
		s.level(def, rep)
		s.take(values.Data(), Span{i, i + 1})
		return
	}
	child := s.leaf.path[depth].child
	if record, ok := values.(*array.Struct); ok {
		s.visit(depth, record.Field(child), i, def, rep, lists)
		return
	}
	list := values.(array.ListLike)
	items := list.ListValues()
	if _, ok := values.(*array.Map); ok {
		items = items.(*array.Struct).Field(child)
	}
	from, to := list.ValueOffsets(i)
	if from == to {
		s.level(def, rep)
	}
	for j := from; j < to; j++ {
		s.visit(depth, items, int(j), def+1, rep, lists+1)
		rep = lists + 1
	}
}

func (s *shredded) level(def, rep uint8) {
	s.slots++
	s.defs = append(s.defs, def)
	if s.leaf.maxRep > 0 {
		s.reps = append(s.reps, rep)
	}
}

func (s *shredded) take(data arrow.ArrayData, span Span) {
	s.values += span.To - span.From
	span = Span{span.From + data.Offset(), span.To + data.Offset()}
	if last := len(s.runs) - 1; last >= 0 && s.runs[last].To == span.From && s.runs[last].data == data {
		s.runs[last].To = span.To
		return
	}
	s.runs = append(s.runs, run{data, span})
}
