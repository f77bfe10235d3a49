package icetable

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/partitioning"
)

// addSources indexes columns, and the fields of structs, under names such as "address.city".
func addSources(columns map[string]iceberg.NestedField, prefix string, fields []iceberg.NestedField) {
	for _, field := range fields {
		if record, ok := field.Type.(*iceberg.StructType); ok {
			addSources(columns, prefix+field.Name+".", record.FieldList)
		}
	}
	for _, field := range fields {
		field.Name = prefix + field.Name
		columns[field.Name] = field
	}
}

// partitionFields reads terms such as "color", "day(pickup)" and "bucket(16, id)".
func partitionFields(schema *iceberg.Schema, terms []string) ([]icemeta.PartitionField, error) {
	columns, taken := map[string]iceberg.NestedField{}, map[string]bool{}
	addSources(columns, "", schema.Fields())
	for name := range columns {
		taken[name] = true
	}
	var fields []icemeta.PartitionField
	for _, term := range terms {
		source, transform, err := partitionTerm(columns, strings.TrimSpace(term))
		if err != nil {
			return nil, fmt.Errorf("cannot partition by %q: %w", term, err)
		}
		field := icemeta.PartitionField{SourceID: source.ID, Name: source.Name, Transform: transform.String()}
		if slices.ContainsFunc(fields, func(f icemeta.PartitionField) bool { return f.SourceID == source.ID && f.Transform == field.Transform }) {
			return nil, fmt.Errorf("cannot partition by %q twice", term)
		}
		// Only an identity may have its column's name.
		name := avroName(source.Name)
		if kind, _, _ := strings.Cut(field.Transform, "["); kind != "identity" {
			name += "_" + kind
		}
		for name != source.Name && taken[name] {
			name += "_"
		}
		field.Name, taken[name] = name, true
		fields = append(fields, field)
	}
	return fields, nil
}

func partitionTerm(columns map[string]iceberg.NestedField, term string) (iceberg.NestedField, iceberg.Transform, error) {
	parsed := partitioning.Parsed{Term: partitioning.Term{Transform: partitioning.Identity, Column: term}}
	if _, isColumn := columns[term]; !isColumn {
		parsed = partitioning.Parse(term) // Of its faults, all but WrongSize leave a name that a column may have.
	}
	name, kind := parsed.Column, parsed.Transform
	if parsed.Size > 0 {
		kind += "[" + strconv.Itoa(parsed.Size) + "]"
	}
	source, ok := findColumn(columns, name)
	if !ok {
		return source, nil, fmt.Errorf("there is no column %q; give a column, or year, month, day, hour, bucket(N, …) or truncate(N, …) of one", name)
	}
	transform, err := iceberg.ParseTransform(kind)
	if err != nil || parsed.Fault == partitioning.WrongSize {
		return source, nil, fmt.Errorf("only bucket and truncate take a number, and it is at least 1, as in bucket(16, %s)", name)
	}
	if _, nested := source.Type.(iceberg.NestedType); nested || !transform.CanTransform(source.Type) {
		return source, nil, fmt.Errorf("%s does not apply to a column of type %s", kind, icemeta.TypeOf(source.Type))
	}
	return source, transform, nil
}

// findColumn takes a name as it is, or in another case if only one column has it.
func findColumn(columns map[string]iceberg.NestedField, name string) (found iceberg.NestedField, ok bool) {
	found, ok = columns[name]
	if ok {
		return found, true
	}
	matches := 0
	for candidate, column := range columns {
		if ident.Same(candidate, name) {
			found, matches = column, matches+1
		}
	}
	return found, matches == 1
}

// PartitionedBy returns the table's partitioning as a model would declare it.
func (t *Table) PartitionedBy() []string {
	terms := []string{}
	spec := t.metadata.Spec(t.metadata.DefaultSpecID)
	for i := 0; spec != nil && i < len(spec.Fields); i++ {
		name, _ := t.metadata.Schema().FindColumnName(spec.Fields[i].SourceID)
		kind, width, _ := strings.Cut(strings.TrimSuffix(spec.Fields[i].Transform, "]"), "[")
		size, _ := strconv.Atoi(width)
		if kind != "void" {
			terms = append(terms, partitioning.Term{Transform: kind, Size: size, Column: name}.String())
		}
	}
	return terms
}

// setSpec gives m the change's partitioning. An equal spec keeps its id and names.
func setSpec(m *icemeta.Metadata, change Change) error {
	terms := change.PartitionedBy
	if terms == nil && change.Base != nil {
		if m.Check() == nil {
			return nil
		}
		terms = change.Base.PartitionedBy() // a column may have got a new id
	}
	fields, err := partitionFields(m.Schema(), terms)
	if err != nil {
		return fmt.Errorf("%s: %w", change.Name, err)
	}
	isEqual := func(spec icemeta.Spec) bool {
		return slices.EqualFunc(spec.Fields, fields, func(a, b icemeta.PartitionField) bool {
			return a.SourceID == b.SourceID && a.Transform == b.Transform
		})
	}
	if spec := m.Spec(m.DefaultSpecID); spec == nil || !isEqual(*spec) {
		if i := slices.IndexFunc(m.Specs, isEqual); i >= 0 {
			fields = m.Specs[i].Fields
		}
		m.DefaultSpecID = m.AddSpec(fields)
	}
	if m.Check() != nil {
		m.DefaultSortOrderID = m.AddSortOrder(nil) // there is none yet, or its column is gone
	}
	return m.Check()
}
