// Package rowformat runs a query and writes its rows for people or programs.
// DuckDB itself turns values into text, so they read as they do in SQL.
package rowformat

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/duck/stream"
)

// Format is a way to write rows.
type Format string

// The formats. Parquet and Arrow, an IPC stream, are binary.
const (
	Table     Format = "table"
	CSV       Format = "csv"
	JSON      Format = "json"
	JSONLines Format = "jsonl"
	Parquet   Format = "parquet"
	Arrow     Format = "arrow"
)

// Written describes what Write wrote.
type Written struct {
	Columns []contract.Column
	// Truncated means that the query had more rows than the limit.
	Truncated bool
}

// cell is a value as text, or a null.
type cell struct {
	text string
	null bool
}

// printer writes one text format. It keeps no row that it is given.
type printer interface {
	row([]cell)
	end()
}

// Write writes at most limit rows, or all if limit is 0. If the query fails
// before its first rows, nothing is written.
func Write(ctx context.Context, out io.Writer, q stream.Query, format Format, limit int64) (Written, error) {
	if format == Parquet || format == Arrow {
		return writeBinary(ctx, out, q, format, limit)
	}
	buffered := bufio.NewWriter(out)
	return printRows(ctx, q, format, limit, buffered.Flush, func(columns []contract.Column) printer { return newPrinter(format, buffered, columns) })
}

// printRows gives a query's rows to a printer, and calls flush after each batch.
func printRows(ctx context.Context, q stream.Query, format Format, limit int64, flush func() error, start func([]contract.Column) printer) (Written, error) {
	var written Written
	q.Reshape = func(columns []contract.Column) []string {
		written.Columns = columns
		selected := make([]string, len(columns))
		for i, column := range columns {
			selected[i] = fmt.Sprint("#", i+1)
			if format == JSON || format == JSONLines {
				selected[i] = "to_json(" + jsonValue(selected[i], column.Type, 0) + ")"
			}
			selected[i] += "::VARCHAR"
		}
		return selected
	}
	all, err := stream.Run(ctx, q)
	if err != nil {
		return written, err
	}
	defer all.Release()
	rows := &limited{RecordReader: all, limit: limit}
	more := rows.Next()
	if err := rows.Err(); err != nil {
		return written, err
	}
	p, row := start(written.Columns), make([]cell, len(written.Columns))
	for ; more; more = rows.Next() {
		for i := range int(rows.RecordBatch().NumRows()) {
			for j, column := range rows.RecordBatch().Columns() {
				row[j] = cell{column.(*array.String).Value(i), column.IsNull(i)}
			}
			p.row(row)
		}
		if err := flush(); err != nil {
			return written, err
		}
	}
	if err := rows.Err(); err != nil {
		return written, err
	}
	p.end()
	written.Truncated = rows.truncated
	return written, flush()
}

func newPrinter(format Format, out *bufio.Writer, columns []contract.Column) printer {
	switch format {
	case JSON:
		return newJSONPrinter(out, columns)
	case JSONLines:
		return jsonLinesPrinter{newJSONPrinter(out, columns)}
	case CSV:
		csvPrinter{out, true}.row(header(columns))
		return csvPrinter{out, len(columns) == 1}
	default:
		return newTablePrinter(out, columns)
	}
}

func header(columns []contract.Column) []cell {
	cells := make([]cell, len(columns))
	for i, column := range columns {
		cells[i].text = column.Name
	}
	return cells
}

// distinctNames numbers repeated names, for the formats that go by name.
func distinctNames(columns []contract.Column) []string {
	names, taken := make([]string, len(columns)), map[string]bool{}
	for i, column := range columns {
		names[i] = column.Name
		for n := 1; taken[names[i]]; n++ {
			names[i] = fmt.Sprint(column.Name, "_", n)
		}
		taken[names[i]] = true
	}
	return names
}

// csvPrinter leaves a null empty and quotes an empty text, which encoding/csv cannot.
type csvPrinter struct {
	out *bufio.Writer
	// decisive means that a reader detects the separator from these rows.
	decisive bool
}

func (p csvPrinter) row(cells []cell) {
	line := p.out.AvailableBuffer()
	for i, c := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		switch {
		case c.null:
		case datafile.NeedsQuotes(c.text, p.decisive):
			line = append(line, `"`+strings.ReplaceAll(c.text, `"`, `""`)+`"`...)
		default:
			line = append(line, c.text...)
		}
	}
	_, _ = p.out.Write(append(line, '\n')) // Flush reports the error
}

func (csvPrinter) end() {}
