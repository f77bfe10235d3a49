package rowformat

import (
	"bufio"
	"context"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/stream"
)

// Grid holds a few rows as text, with nil for a null.
type Grid struct {
	Written
	Rows [][]*string
}

// Read gives at most limit rows.
func Read(ctx context.Context, q stream.Query, limit int64) (_ *Grid, err error) {
	g := &Grid{Rows: [][]*string{}}
	g.Written, err = printRows(ctx, q, Table, limit, func() error { return nil }, func([]contract.Column) printer { return g })
	return g, err
}

func (g *Grid) row(cells []cell) {
	row := make([]*string, len(cells))
	for i, c := range cells {
		if !c.null {
			row[i] = new(strings.Clone(c.text)) // The text is part of a batch, which is freed.
		}
	}
	g.Rows = append(g.Rows, row)
}

func (*Grid) end() {}

// String lays the rows out as the format Table does, without their count.
func (g *Grid) String() string {
	var text strings.Builder
	out := bufio.NewWriter(&text)
	p := newTablePrinter(out, g.Columns)
	for _, row := range g.Rows {
		cells := make([]cell, len(row))
		for i, value := range row {
			cells[i].null = value == nil
			if value != nil {
				cells[i].text = *value
			}
		}
		p.row(cells)
	}
	if p.widths == nil {
		p.release()
	}
	_ = out.Flush() // A builder takes everything.
	return text.String()
}
