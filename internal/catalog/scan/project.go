package scan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/icemeta"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/runtimecheck"
)

// projection writes the SQL that reads a file's columns as a schema's fields,
// which may since have been added, renamed, moved or widened at any depth.
type projection struct {
	// names are what a field is called in files that have no field ids.
	names map[int][]string
	// lambdas numbers the variables, so that an inner one never hides an outer one.
	lambdas int
}

// project returns an expression for each field, over the columns that from names.
func (f file) project(alias string, fields []iceberg.NestedField, m *icemeta.Metadata) []string {
	p := projection{names: map[int][]string{}}
	var mapping iceberg.NameMapping
	if json.Unmarshal([]byte(m.Properties["schema.name-mapping.default"]), &mapping) == nil {
		p.learn(mapping)
	}
	expressions, _ := p.fields(f.columns, fields, func(i int) string { return fmt.Sprintf("%s.c%d", alias, i) })
	return expressions
}

func (p *projection) learn(mapping []iceberg.MappedField) {
	for _, field := range mapping {
		p.names[field.ID()] = field.Names
		p.learn(field.Fields)
	}
}

// fields also reports whether the stored fields are the wanted ones already.
func (p *projection) fields(stored []arrow.Field, wanted []iceberg.NestedField, child func(int) string) (expressions []string, same bool) {
	byID, byName := map[int]int{}, map[string]int{}
	for i, field := range stored {
		text, _ := field.Metadata.GetValue("PARQUET:field_id")
		if id, err := strconv.Atoi(text); err == nil && id >= 0 {
			byID[id] = i
		} else {
			byName[field.Name] = i
		}
	}
	same = len(stored) == len(wanted)
	for position, field := range wanted {
		i, found := byID[field.ID]
		names := p.names[field.ID]
		if len(p.names) == 0 {
			names = []string{field.Name}
		}
		if at := slices.IndexFunc(names, func(name string) bool { _, ok := byName[name]; return ok }); !found && at >= 0 {
			i, found = byName[names[at]], true
		}
		expression := initialDefault(field)
		if found {
			expression = p.value(child(i), stored[i].Type, field.Type)
		}
		same = same && found && i == position && stored[i].Name == field.Name && expression == child(i)
		expressions = append(expressions, expression)
	}
	return expressions, same
}

// initialDefault is a field's value in the files written before it was added.
func initialDefault(field iceberg.NestedField) string {
	t, value := icemeta.TypeOf(field.Type), "NULL"
	if field.InitialDefault != nil && !t.Kind.IsNested() {
		if value = duck.Literal(fmt.Sprint(field.InitialDefault)); t.Kind == contract.Binary {
			value = "unhex(" + value + ")"
		}
	}
	return stream.Cast(value, t)
}

// value returns the expression itself if nothing needs to change, so that DuckDB can push filters into the file.
func (p *projection) value(expression string, stored arrow.DataType, wanted iceberg.Type) string {
	switch wanted := wanted.(type) {
	case *iceberg.StructType:
		if stored, ok := stored.(*arrow.StructType); ok {
			return p.record(expression, stored, wanted)
		}
	case *iceberg.MapType:
		if stored, ok := stored.(*arrow.MapType); ok {
			entry := p.variable()
			key, value := p.value(entry+".key", stored.KeyType(), wanted.KeyType), p.value(entry+".value", stored.ItemType(), wanted.ValueType)
			if key == entry+".key" && value == entry+".value" {
				return expression
			}
			return fmt.Sprintf("map_from_entries(list_transform(map_entries(%s), lambda %s: {'key': %s, 'value': %s}))", expression, entry, key, value)
		}
	case *iceberg.ListType:
		if stored, ok := stored.(*arrow.ListType); ok {
			item := p.variable()
			if changed := p.value(item, stored.Elem(), wanted.Element); changed != item {
				return fmt.Sprintf("list_transform(%s, lambda %s: %s)", expression, item, changed)
			}
			return expression
		}
	}
	if t := icemeta.TypeOf(wanted); !runtimecheck.TypeOf(stored).Equal(t) {
		return stream.Cast(expression, t)
	}
	return expression
}

func (p *projection) variable() string {
	p.lambdas++
	return fmt.Sprint("v", p.lambdas)
}

func (p *projection) record(expression string, stored *arrow.StructType, wanted *iceberg.StructType) string {
	values, same := p.fields(stored.Fields(), wanted.FieldList, func(i int) string {
		return fmt.Sprintf("struct_extract_at(%s, %d)", expression, i+1)
	})
	if same {
		return expression
	}
	for i, field := range wanted.FieldList {
		values[i] = duck.Literal(field.Name) + ": " + values[i]
	}
	return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN {%s} END", expression, strings.Join(values, ", "))
}
