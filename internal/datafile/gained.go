package datafile

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// A header is the names of one file's columns.
type header struct {
	in    *input
	names []string
	// unnamed is set if the columns have only positions, which cannot tell which of them is new.
	unnamed bool
}

// allColumns returns the columns of the file that has the most, in their order of appearance. Each other file
// may lack some of them and have no others, since a column that was renamed or misspelled must not become two.
func allColumns(headers []header, report *notes) ([]string, error) {
	widest := slices.MaxFunc(headers, func(a, b header) int { return len(a.names) - len(b.names) })
	have := map[string]int{}
	for _, name := range widest.names {
		have[name] = 0
	}
	var names []string
	for _, h := range headers {
		for _, name := range h.names {
			n, known := have[name]
			if !known {
				return nil, h.in.fault(otherColumns(h, name, widest))
			}
			if n == 0 {
				names = append(names, name)
			}
			have[name]++
		}
	}
	for _, name := range names {
		if have[name] < len(headers) {
			if err := admitGained(name, headers, report); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

func otherColumns(h header, name string, widest header) error {
	lacked := widest.names[slices.IndexFunc(widest.names, func(other string) bool { return !slices.Contains(h.names, other) })]
	return fmt.Errorf("it has a column %q that %s lacks, and lacks its %q; of files read together, one must have all the columns", name, widest.in.name, lacked)
}

// admitGained says which files lack a column, unless null would be a wrong value for their rows.
func admitGained(name string, headers []header, report *notes) error {
	var lacking []*input
	unnamed := slices.ContainsFunc(headers, func(h header) bool { return h.unnamed })
	for _, h := range headers {
		switch {
		case slices.Contains(h.names, name):
		case unnamed:
			return h.in.fault(fmt.Errorf("it lacks the column %q; files without a header need the same columns", name))
		case h.in.hasFolder(name):
			return h.in.fault(fmt.Errorf("it has %q in its folder's name, and other files have it as a column; read them separately", name))
		default:
			lacking = append(lacking, h.in)
		}
	}
	noteLacking(name, lacking, report)
	return nil
}

func noteLacking(name string, lacking []*input, report *notes) {
	if others := int64(len(lacking) - 1); others > 0 {
		report.add(lacking[0], "column %q is null in its rows and those of %s, which lack it", name, count(others, "other file"))
	} else {
		report.add(lacking[0], "column %q is null in its rows, since it lacks it", name)
	}
}

// A paddedTable is a table with some more columns, which hold only nulls.
type paddedTable struct {
	table
	arrow *arrow.Schema
}

// withOptional adds the optional columns that no file has.
func withOptional(t table, inputs []*input, opts Options, report *notes) table {
	fields := t.schema().Fields()
	if slices.ContainsFunc(fields, func(field arrow.Field) bool { return !slices.Contains(opts.Known, field.Name) }) {
		return t
	}
	for _, name := range opts.Optional {
		if !t.schema().HasField(name) {
			fields = append(fields, arrow.Field{Name: name, Type: arrow.Null, Nullable: true})
			noteLacking(name, inputs, report)
		}
	}
	if len(fields) == t.schema().NumFields() {
		return t
	}
	return &paddedTable{t, arrow.NewSchema(fields, nil)}
}

func (t *paddedTable) schema() *arrow.Schema { return t.arrow }

func (t *paddedTable) count(ctx context.Context) (int64, []int64, error) {
	return countByReading(ctx, t)
}

func (t *paddedTable) read(ctx context.Context, yield func(batch) bool) error {
	return t.table.read(ctx, func(b batch) bool {
		b.RecordBatch = withAllColumns(b.RecordBatch, t.arrow)
		defer b.Release()
		return yield(b)
	})
}
