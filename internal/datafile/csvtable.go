package datafile

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
)

// A csvTable is CSV files, each with all or some of its columns, in any order. They share types, but each has its own spelling.
type csvTable struct {
	textTable
	files []*csvFile
	index map[string]int
	// perFile holds each column of the table as each file has it.
	perFile [][]*textColumn

	// What each column is read as, and how the files agree that it is spelled.
	families []family
	marks    []agreement[byte]
	orders   []agreement[dateOrder]
}

func examineCSV(ctx context.Context, inputs []*input, declared []contract.Column, opts Options, report *notes) (table, error) {
	t := &csvTable{index: map[string]int{}}
	for _, in := range inputs {
		f, err := surveyCSV(ctx, in, declared, opts)
		if err != nil {
			return nil, in.fault(err)
		}
		t.files, t.rows = append(t.files, f), t.rows+f.rows
	}
	if err := t.lineUp(report); err != nil {
		return nil, err
	}
	byName := colname.Index(declared)
	for i, column := range t.columns {
		t.columns[i].Type = byName[column.Name].Type
	}
	t.gatherEvidence()
	for i, f := range t.files {
		facts, err := t.chooseSpelling(i, opts)
		if err != nil {
			return nil, f.fault(err)
		}
		report.add(f.input, "%s", strings.Join(append(f.describe(), facts...), ", "))
		f.advise(report)
	}
	for i := range t.columns {
		t.chooseType(i, opts, report)
	}
	t.adviseOnEmptyText(report)
	return t, t.finish()
}

// lineUp matches the files' columns by name. One that a file lacks is empty in all its rows.
func (t *csvTable) lineUp(report *notes) error {
	headers := make([]header, len(t.files))
	for j, f := range t.files {
		headers[j] = header{in: f.input, unnamed: !f.header}
		for _, column := range f.columns {
			if column != nil {
				headers[j].names = append(headers[j].names, column.name)
			}
		}
	}
	names, err := allColumns(headers, report)
	if err != nil {
		return err
	}
	for i, name := range names {
		t.index[name] = i
		t.columns, t.perFile = append(t.columns, contract.Column{Name: name}), append(t.perFile, make([]*textColumn, len(t.files)))
	}
	for j, f := range t.files {
		for _, column := range f.columns {
			if column != nil {
				t.perFile[t.index[column.name]][j] = column
			}
		}
		for i, name := range names {
			if t.perFile[i][j] == nil {
				t.perFile[i][j] = &textColumn{name: name, guess: guess{empty: f.rows}}
			}
		}
	}
	return nil
}

// familyOf is what a column is to be read as.
func (t *csvTable) familyOf(i int) family {
	switch kind := t.columns[i].Type.Kind; {
	case kind.IsNumber():
		return numbers
	case kind.IsTimestamp(), kind == contract.Date32:
		return dateTimes
	case kind != contract.Unknown && kind != contract.Any:
		return textual
	}
	kind := blank
	for _, column := range t.perFile[i] {
		kind = kind.join(column.family())
	}
	return kind
}

func (t *csvTable) chooseType(i int, opts Options, report *notes) {
	column := &t.columns[i]
	explain := func(each *textColumn) string {
		return each.whatIsLost(column.Type.Kind, slices.Contains(opts.Stored, column.Name))
	}
	if column.Type.Kind.IsNested() {
		column.Type = withUnknownAsText(column.Type)
	} else if !column.Type.Known() {
		rounds := opts.RoundsFractions || slices.Contains(opts.Floats, column.Name)
		column.Type = contract.Of(inferKind(t.families[i], t.perFile[i], rounds))
		if column.Type.Kind == contract.String {
			explain = (*textColumn).whyText
		}
	}
	for j, each := range t.perFile[i] {
		if reason := explain(each); reason != "" {
			report.add(t.files[j].input, "column %q %s", column.Name, reason)
			break
		}
	}
	var nulls int64
	for _, each := range t.perFile[i] {
		nulls += each.empty
		if takesMissingWords(column.Type.Kind) {
			nulls += each.missing
		} else {
			nulls -= each.emptyTexts
		}
	}
	t.nulls = append(t.nulls, nulls)
}

// withUnknownAsText makes text of the unknown parts of a nested type, since nothing is inferred inside a field.
func withUnknownAsText(t contract.Type) contract.Type {
	if !t.Kind.IsNested() && !t.Known() {
		return contract.Of(contract.String)
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type = withUnknownAsText(field.Type)
	}
	return t
}

func (t *csvTable) read(ctx context.Context, yield func(batch) bool) error {
	out := newBatcher(t.schema(), yield)
	defer out.release()
	for j, f := range t.files {
		if !out.startFile(f.input) {
			return nil
		}
		positions, decoders := make([]int, len(t.columns)), make([]decoder, len(t.columns))
		hasEmptyText := make([]bool, len(t.columns))
		for position, column := range f.columns {
			if column != nil {
				i := t.index[column.name]
				positions[i], decoders[i] = position, newCellDecoder(t.columns[i].Type, out.builder.Field(i), t.perFile[i][j].spelling)
				hasEmptyText[i] = column.emptyTexts > 0 && !takesMissingWords(t.columns[i].Type.Kind)
			}
		}
		err := f.scan(ctx, func(r row) (bool, error) {
			if r.line > f.lastLine {
				return false, nil
			}
			if !f.fits(r.record) {
				return false, lineError(r.line, "the file changed while it was read")
			}
			size := 0
			for i, decode := range decoders {
				if decode == nil { // The file lacks the column.
					out.builder.Field(i).AppendNull()
					continue
				}
				text := f.field(r, positions[i])
				size += len(text)
				if hasEmptyText[i] && r.hasEmptyText(positions[i]) {
					out.builder.Field(i).AppendEmptyValue()
				} else if !decode(text) {
					out.badCell(i, text, f.name, r.line)
				}
			}
			return out.endRow(size), nil
		})
		if err != nil || out.stopped {
			return f.fault(err)
		}
	}
	out.flush()
	return nil
}

// A textTable is what surveying text files found.
type textTable struct {
	columns []contract.Column
	rows    int64
	nulls   []int64
	arrow   *arrow.Schema
}

func (t *textTable) finish() (err error) {
	t.arrow, err = looseSchema(t.columns)
	if err == nil {
		t.arrow = arrow.NewSchema(withNullTypes(t.arrow.Fields(), t.columns), nil)
	}
	return err
}

// withNullTypes keeps the columns and struct fields that have no value without a type, so that other rows can give them one.
func withNullTypes(fields []arrow.Field, columns []contract.Column) []arrow.Field {
	for i, column := range columns {
		if column.Type.Kind == contract.Null {
			fields[i].Type = arrow.Null
		} else if record, ok := fields[i].Type.(*arrow.StructType); ok {
			fields[i].Type = arrow.StructOf(withNullTypes(record.Fields(), column.Type.Fields)...)
		}
	}
	return fields
}

func (t *textTable) schema() *arrow.Schema { return t.arrow }

func (t *textTable) count(context.Context) (int64, []int64, error) { return t.rows, t.nulls, nil }
