package icemeta

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/untyped"
)

// PropertyPrefix starts the table properties that only Lakepact writes.
const PropertyPrefix = "lakepact."

// ReplacedKey is in the summary of a snapshot in which Lakepact wrote all the rows.
const ReplacedKey = PropertyPrefix + "replaced"

const (
	versionProperty  = PropertyPrefix + "format-version"
	contractProperty = PropertyPrefix + "contract"
	declaredProperty = PropertyPrefix + "declared"
	commentProperty  = "comment"

	// A contract has the first format that can hold it, so that a release refuses only the tables that it would misread.
	plainVersion      = 1
	checksVersion     = 2
	propertiesVersion = checksVersion
)

var primitives = map[contract.Kind]iceberg.Type{
	contract.Bool: iceberg.BooleanType{}, contract.Int32: iceberg.Int32Type{}, contract.Int64: iceberg.Int64Type{},
	contract.Float32: iceberg.Float32Type{}, contract.Float64: iceberg.Float64Type{},
	contract.String: iceberg.StringType{}, contract.Binary: iceberg.BinaryType{}, contract.UUID: iceberg.UUIDType{},
	contract.Date32: iceberg.DateType{}, contract.Time: iceberg.TimeType{},
	contract.TimestampMicro: iceberg.TimestampType{}, contract.TimestampMicroUTC: iceberg.TimestampTzType{},
	contract.TimestampNano: iceberg.TimestampNsType{}, contract.TimestampNanoUTC: iceberg.TimestampTzNsType{},
}

// Primitive returns the Iceberg type of a type that is not nested, or nil if it has none.
func Primitive(t contract.Type) iceberg.Type {
	if t.Kind == contract.Decimal && t.Precision >= 1 && t.Precision <= contract.MaxPrecision {
		return iceberg.DecimalTypeOf(t.Precision, t.Scale)
	}
	return primitives[t.Kind]
}

// TypeOf returns the contract type that an Iceberg type is read as.
func TypeOf(t iceberg.Type) contract.Type {
	switch t := t.(type) {
	case *iceberg.StructType:
		return contract.StructOf(Columns(t.FieldList)...)
	case *iceberg.ListType:
		return contract.ListOf(Columns(t.Fields())[0])
	case *iceberg.MapType:
		entry := Columns(t.Fields())
		return contract.MapOf(entry[0], entry[1])
	case iceberg.DecimalType:
		return contract.DecimalOf(t.Precision(), t.Scale())
	case iceberg.FixedType:
		return contract.Of(contract.Binary)
	case nil:
		return contract.Type{}
	}
	for kind, primitive := range primitives {
		if primitive.Equals(t) {
			return contract.Of(kind)
		}
	}
	return contract.Type{Kind: contract.Unsupported, Name: t.String()}
}

// Columns returns the names, types, nullability and docs of fields.
func Columns(fields []iceberg.NestedField) []contract.Column {
	columns := make([]contract.Column, len(fields))
	for i, field := range fields {
		columns[i] = contract.Column{Name: field.Name, Type: TypeOf(field.Type), Nullable: !field.Required, Doc: field.Doc}
	}
	return columns
}

// SetContract records what the schema cannot: constraints, checks, lineage and the table's doc.
func (m *Metadata) SetContract(c contract.Contract, declared bool) error {
	encoded, err := json.Marshal(c)
	if err != nil {
		return err
	}
	m.Properties[versionProperty] = strconv.Itoa(plainVersion)
	if len(c.Checks) > 0 {
		m.Properties[versionProperty] = strconv.Itoa(checksVersion)
	}
	m.Properties[contractProperty] = string(encoded)
	m.Properties[declaredProperty] = strconv.FormatBool(declared)
	delete(m.Properties, commentProperty)
	if c.Doc != "" {
		m.Properties[commentProperty] = c.Doc
	}
	return nil
}

// Declared reports whether someone wrote the table's contract, as against its being inferred.
func (m *Metadata) Declared() bool { return m.Properties[declaredProperty] == "true" }

// Recorded returns the contract as SetContract last stored it, which may be empty.
func (m *Metadata) Recorded() (c contract.Contract, err error) {
	version, ok := m.Properties[versionProperty]
	if !ok {
		return c, nil
	}
	if n, err := strconv.Atoi(version); err != nil || n > propertiesVersion {
		return c, fmt.Errorf("its properties have format version %s, and this Lakepact reads up to %d; upgrade Lakepact", version, propertiesVersion)
	}
	if err := json.Unmarshal([]byte(m.Properties[contractProperty]), &c); err != nil {
		return c, damaged(contractProperty, err)
	}
	return c, nil
}

func damaged(property string, err error) error {
	return fmt.Errorf("its property %s is damaged: %w", property, err)
}

// Contract returns the columns of one of the table's schemas, with the
// constraints and lineage recorded for them.
func (m *Metadata) Contract(schema *iceberg.Schema) (contract.Contract, error) {
	c, err := m.Recorded()
	c.Columns, c.Doc = annotate(Columns(schema.Fields()), c.Columns), m.Properties[commentProperty]
	if current := m.Current(); current == nil || current.Summary[ReplacedKey] == "" {
		c.Columns = untyped.Cleared(c.Columns) // Another engine may have added values.
	}
	return c, err
}

func annotate(columns, recorded []contract.Column) []contract.Column {
	byName := colname.Index(recorded)
	for i, column := range columns {
		known, ok := byName[column.Name]
		if !ok {
			continue
		}
		columns[i].Constraints, columns[i].Lineage = known.Constraints, known.Lineage
		columns[i].Type.Untyped = known.Type.Untyped && column.Type.Kind == contract.String
		columns[i].Type.Fields = annotate(column.Type.Fields, known.Type.Fields)
	}
	return columns
}

// NeedsVersion3 reports whether any column holds nanoseconds.
func NeedsVersion3(columns []contract.Column) bool {
	return slices.ContainsFunc(columns, func(c contract.Column) bool {
		return c.Type.Kind == contract.TimestampNano || c.Type.Kind == contract.TimestampNanoUTC || NeedsVersion3(c.Type.Fields)
	})
}
