package scan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/runtimecheck"
)

// projection writes the SQL that reads a file's columns as a schema's fields,
// which may since have been added, renamed, moved or widened at any depth.
type projection struct {
	metadata *icemeta.Metadata
	// files have one layout, and alias is their name in the query.
	files []file
	alias string
	// names are what a field is called in files that have no field ids.
	names map[int][]string
	// lambdas numbers the variables, so that an inner one never hides an outer one.
	lambdas int
}

// project returns an expression for each field, over the columns that from names.
func project(group []file, alias string, fields []iceberg.NestedField, m *icemeta.Metadata) []string {
	p := projection{metadata: m, files: group, alias: alias, names: map[int][]string{}}
	var mapping iceberg.NameMapping
	if json.Unmarshal([]byte(m.Properties[icemeta.NameMapping]), &mapping) == nil {
		p.learn(mapping)
	}
	expressions, _ := p.fields(group[0].columns, fields, func(i int) string { return fmt.Sprintf("%s.c%d", alias, i) })
	return expressions
}

func (p *projection) learn(mapping []iceberg.MappedField) {
	for _, field := range mapping {
		p.names[field.ID()] = field.Names
		p.learn(field.Fields)
	}
}

// positionsOf finds stored fields by their ids, or by their names if they have none.
func positionsOf(stored []arrow.Field) (byID map[int]int, byName map[string]int) {
	byID, byName = map[int]int{}, map[string]int{}
	for i, field := range stored {
		text, _ := field.Metadata.GetValue("PARQUET:field_id")
		if id, err := strconv.Atoi(text); err == nil && id >= 0 {
			byID[id] = i
		} else {
			byName[field.Name] = i
		}
	}
	return byID, byName
}

// fields also reports whether the stored fields are the wanted ones already.
func (p *projection) fields(stored []arrow.Field, wanted []iceberg.NestedField, child func(int) string) (expressions []string, same bool) {
	byID, byName := positionsOf(stored)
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
		var expression string
		if found {
			expression = p.value(child(i), stored[i].Type, field.Type)
		} else {
			expression = p.absent(field)
		}
		same = same && found && i == position && stored[i].Name == field.Name && expression == child(i)
		expressions = append(expressions, expression)
	}
	return expressions, same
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
	return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s END", expression, structOf(wanted, values))
}
