package datafile

import (
	"context"
	"errors"

	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/lakepact/lakepact/contract"
)

// A jsonTable is JSON Lines files. Its columns are all the keys that occur, and a key left out is null.
type jsonTable struct {
	textTable
	inputs []*input
}

func examineJSON(ctx context.Context, inputs []*input, declared []contract.Column, opts Options, said *notes) (table, error) {
	t := &jsonTable{inputs: inputs}
	root := &shape{declared: contract.StructOf(declared...), places: new(int)}
	for _, in := range inputs {
		err := in.detectEncoding(ctx, opts.encoding)
		if err == nil {
			err = scanJSON(ctx, in, func(row jsonValue, line, _ int) (bool, error) { return true, root.observe(row, line) })
		}
		if err != nil {
			return nil, in.fault(err)
		}
		said.add(in, "%s", strings.Join(in.describe(), ", "))
	}
	t.rows, t.columns = root.present, root.columns()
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
		err := scanJSON(ctx, in, func(row jsonValue, line, size int) (bool, error) {
			decode(row, func(column int, v jsonValue) { out.misfit(column, v.String(), in.name, line) })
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
	path       string
	declared   contract.Type
	places     *int // how many shapes the table has
	fieldTypes map[string]contract.Type

	present  int64
	kind     jsontext.Kind
	line     int // of the first value
	values   textColumn
	keys     []string
	children map[string]*shape // under "" for the items of a list or map
}

var jsonKindNames = map[jsontext.Kind]string{'t': "true or false", '0': "a number", '"': "a string", '{': "an object", '[': "an array"}

func (s *shape) open() bool {
	return s.declared.Kind == contract.Unknown || s.declared.Kind == contract.Any
}

func (s *shape) observe(v jsonValue, line int) error {
	if v.kind == 'n' {
		return nil
	}
	if s.present++; s.present == 1 {
		s.kind, s.line = v.kind, line
	}
	if s.open() && v.kind != s.kind {
		return lineError(line, "%q is %s here, but %s on line %d; a column has one type", s.path, jsonKindNames[v.kind], jsonKindNames[s.kind], s.line)
	}
	switch kind := s.declared.Kind; {
	case v.kind == '{' && (s.open() || kind == contract.Struct || kind == contract.Map), v.kind == '[' && (s.open() || kind == contract.List):
		return s.observeItems(v, line)
	case s.open() && v.kind != 't' && !s.values.settledAsText:
		s.values.observe(v.text, line)
	}
	return nil
}

func (s *shape) observeItems(v jsonValue, line int) error {
	for i, item := range v.items {
		key := ""
		if v.kind == '{' && s.declared.Kind != contract.Map {
			key = v.keys[i]
		}
		child := s.child(key)
		if *s.places > maxColumns {
			return lineError(line, "the rows have more than the limit of %d different keys; if keys are data, declare a dict in a contract", maxColumns)
		}
		if err := child.observe(item, line); err != nil {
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
		s.children, s.fieldTypes = map[string]*shape{}, declaredTypes(s.declared.Fields)
	}
	*s.places++
	child := &shape{path: strings.Trim(s.path+"."+key, "."), places: s.places, declared: s.fieldTypes[key]}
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
		columns[i] = contract.Column{Name: key, Type: s.children[key].settle()}
	}
	return columns
}

func (s *shape) settle() contract.Type {
	item := func() contract.Column { return contract.Column{Type: s.child("").settle()} }
	values := []*textColumn{&s.values}
	switch kind := s.declared.Kind; {
	case kind == contract.Struct, s.open() && s.kind == '{' && len(s.keys) > 0:
		return contract.StructOf(s.columns()...)
	case kind == contract.Map:
		key := s.declared.Fields[0]
		if !key.Type.Known() {
			key.Type = contract.Of(contract.String)
		}
		return contract.MapOf(key, item())
	case kind == contract.List, s.open() && s.kind == '[':
		return contract.ListOf(item())
	case !s.open():
		return s.declared
	case s.kind == '{':
		return contract.MapOf(contract.Column{Type: contract.Of(contract.String)}, item())
	case s.kind == 't':
		return contract.Of(contract.Bool)
	case s.kind == '0':
		return jsonNumberType(inferNumber(values), s.values.reading('.'))
	case s.values.family() == moments && !s.values.notISO && s.values.values == s.present:
		return contract.Of(inferMoment(values))
	}
	return contract.Of(contract.String)
}

// jsonNumberType keeps numbers as numbers where a CSV column would fall back on text.
func jsonNumberType(kind contract.Kind, reading numberReading) contract.Type {
	switch {
	case kind != contract.String:
		return contract.Of(kind)
	case reading.fraction:
		return contract.Of(contract.Float64)
	}
	return contract.DecimalOf(contract.MaxPrecision, 0)
}
