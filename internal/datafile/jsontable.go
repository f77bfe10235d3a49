package datafile

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
)

// A jsonTable is JSON Lines files. Its columns are all the keys that occur, and a key left out is null.
type jsonTable struct {
	textTable
	inputs []*input
}

func examineJSON(ctx context.Context, inputs []*input, declared []contract.Column, opts Options, report *notes) (table, error) {
	t := &jsonTable{inputs: inputs}
	root := &shape{declared: contract.StructOf(declared...), places: new(int)}
	for _, in := range inputs {
		err := in.detectEncoding(ctx, opts.encoding)
		if err == nil {
			err = scanJSON(ctx, in, func(row jsonValue, line, _ int) (bool, error) { return true, root.observe(row, in, line) })
		}
		if err != nil {
			return nil, in.fault(err)
		}
		report.add(in, "%s", strings.Join(in.describe(), ", "))
	}
	named := len(root.keys)
	t.rows, t.columns = root.present, root.columns()
	// A declared column that no row names may be in the folders' names.
	t.columns = slices.Concat(t.columns[:named], slices.DeleteFunc(t.columns[named:], func(column contract.Column) bool {
		return slices.ContainsFunc(inputs, func(in *input) bool { return in.hasFolder(column.Name) })
	}))
	root.noteRounding(report)
	if len(t.columns) == 0 {
		return nil, inputs[0].fault(errors.New("it has no columns"))
	}
	for _, column := range t.columns {
		t.nulls = append(t.nulls, t.rows-root.children[column.Name].present)
	}
	return t, t.finish()
}

func (t *jsonTable) read(ctx context.Context, yield func(batch) bool) error {
	out := newBatcher(t.schema(), yield)
	defer out.release()
	decode := newFieldsDecoder(t.columns, out.builder.Field)
	for _, in := range t.inputs {
		if !out.startFile(in) {
			return nil
		}
		err := scanJSON(ctx, in, func(row jsonValue, line, size int) (bool, error) {
			decode(row, func(column int, v jsonValue) { out.badCell(column, v.String(), in.name, line) })
			return out.endRow(size), nil
		})
		if err != nil || out.stopped {
			return in.fault(err)
		}
	}
	out.flush()
	return nil
}

// A shape gathers the values at one place in the rows.
type shape struct {
	path     string
	declared contract.Type
	places   *int // how many shapes the table has
	fields   map[string]contract.Column

	present  int64
	kind     jsontext.Kind
	line     int // of the first value
	values   textColumn
	digits   [2]int // the most that a number has before its point, and after it
	long     *input // has the first number that no float holds
	keys     []string
	children map[string]*shape // under "" for the items of a list or map
}

var jsonKindNames = map[jsontext.Kind]string{'t': "true or false", '0': "a number", '"': "a string", '{': "an object", '[': "an array"}

func (s *shape) isUnknown() bool {
	return s.declared.Kind == contract.Unknown || s.declared.Kind == contract.Any
}

func (s *shape) observe(v jsonValue, in *input, line int) error {
	if v.kind == 'n' {
		return nil
	}
	s.present++
	if s.present == 1 {
		s.kind, s.line = v.kind, line
	}
	if s.isUnknown() && v.kind != s.kind {
		return lineError(line, "%q is %s here, but %s on line %d; a column has one type", s.path, jsonKindNames[v.kind], jsonKindNames[s.kind], s.line)
	}
	switch kind := s.declared.Kind; {
	case v.kind == '{' && (s.isUnknown() || kind == contract.Struct || kind == contract.Map), v.kind == '[' && (s.isUnknown() || kind == contract.List):
		return s.observeItems(v, in, line)
	case v.kind == '0' && (s.isUnknown() || kind.IsFloat()):
		s.observeNumber(v.text, in, line)
	case s.isUnknown() && v.kind == '"' && !s.values.isText:
		s.values.observe(v.text, line)
	}
	return nil
}

func (s *shape) observeNumber(text string, in *input, line int) {
	s.values.observe(text, line)
	if s.long == nil && s.values.reading('.').rounded.line > 0 {
		s.long = in
	}
	whole, fraction, power := splitNumeral(text)
	s.digits = [2]int{max(s.digits[0], len(strings.TrimLeft(whole, "0"))+power), max(s.digits[1], len(fraction)-power)}
}

func (s *shape) noteRounding(report *notes) {
	if s.long != nil {
		if loss := s.values.whatIsLost(s.finalType().Kind, false); loss != "" {
			report.add(s.long, "column %q %s", s.path, loss)
		}
	}
	for _, key := range s.keys {
		s.children[key].noteRounding(report)
	}
}

func (s *shape) observeItems(v jsonValue, in *input, line int) error {
	for i, item := range v.items {
		key := ""
		if v.kind == '{' && s.declared.Kind != contract.Map {
			key = v.keys[i]
		}
		child := s.child(key)
		if *s.places > maxColumns {
			return lineError(line, "the rows have more than the limit of %d different keys; if keys are data, declare a dict in a contract", maxColumns)
		}
		if err := child.observe(item, in, line); err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) child(key string) *shape {
	if child, ok := s.children[key]; ok {
		return child
	}
	if s.children == nil {
		s.children, s.fields = map[string]*shape{}, colname.Index(s.declared.Fields)
	}
	*s.places++
	child := &shape{path: strings.Trim(s.path+"."+key, "."), places: s.places, declared: s.fields[key].Type}
	if s.declared.Kind == contract.List || s.declared.Kind == contract.Map {
		child.declared = s.declared.Fields[len(s.declared.Fields)-1].Type
	}
	child.values.spelling = spelling{'.', dayFirst}
	s.keys, s.children[key] = append(s.keys, key), child
	return child
}

// columns leaves out a required column that no row names, so that it is reported as missing and not as null.
func (s *shape) columns() []contract.Column {
	for _, field := range s.declared.Fields {
		if field.Nullable || s.path != "" || s.present == 0 {
			s.child(field.Name)
		}
	}
	columns := make([]contract.Column, len(s.keys))
	for i, key := range s.keys {
		columns[i] = contract.Column{Name: key, Type: s.children[key].finalType()}
	}
	return columns
}

func (s *shape) finalType() contract.Type {
	item := func() contract.Column {
		stored, _ := s.child("").finalType().Stored()
		return contract.Column{Type: stored}
	}
	values := []*textColumn{&s.values}
	switch kind := s.declared.Kind; {
	case kind == contract.Struct, s.isUnknown() && s.kind == '{' && len(s.keys) > 0:
		return contract.StructOf(s.columns()...)
	case kind == contract.Map:
		key := s.declared.Fields[0]
		if !key.Type.Known() {
			key.Type = contract.Of(contract.String)
		}
		return contract.MapOf(key, item())
	case kind == contract.List, s.isUnknown() && s.kind == '[':
		return contract.ListOf(item())
	case !s.isUnknown():
		return s.declared
	case s.kind == '{':
		return contract.MapOf(contract.Column{Type: contract.Of(contract.String)}, item())
	case s.kind == 't':
		return contract.Of(contract.Bool)
	case s.kind == '0':
		return s.numberType(inferNumber(values, true)) // a Decimal's scale would refuse the next file's fractions
	case s.present == 0:
		return contract.Of(contract.Null)
	case s.values.family() == dateTimes && !s.values.notISO && s.values.values == s.present:
		return contract.Of(inferDateTime(values))
	}
	return contract.Of(contract.String)
}

// numberType keeps numbers as numbers where a CSV column would fall back on text.
func (s *shape) numberType(kind contract.Kind) contract.Type {
	switch {
	case kind != contract.String:
		return contract.Of(kind)
	case !s.values.reading('.').fraction:
		return contract.DecimalOf(contract.MaxPrecision, 0)
	case s.values.numberWords == 0 && s.digits[0]+s.digits[1] <= contract.MaxPrecision:
		return contract.DecimalOf(contract.MaxPrecision, s.digits[1])
	}
	return contract.Of(contract.Float64)
}
