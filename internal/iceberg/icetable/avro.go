package icetable

import (
	"fmt"
	"regexp"

	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
)

// object is a JSON object, or an Avro record.
type object = map[string]any

var notInAvroName = regexp.MustCompile(`[^A-Za-z0-9_]`)

func avroName(name string) string {
	name = notInAvroName.ReplaceAllString(name, "_")
	if name == "" || name[0] >= '0' && name[0] <= '9' {
		return "_" + name
	}
	return name
}

// entrySchema is the Avro schema of a manifest's entries, with the field ids of the Iceberg specification.
func entrySchema(version int, partition []iceberg.NestedField, names []string) object {
	values := []object{}
	for i, field := range partition {
		value := avroOptional(field.ID, names[i], avroType(field))
		if names[i] != field.Name {
			value["iceberg-field-name"] = field.Name
		}
		values = append(values, value)
	}
	file := []object{
		avroField(134, "content", "int"),
		avroField(100, "file_path", "string"),
		avroField(101, "file_format", "string"),
		avroField(102, "partition", avroRecord("r102", values...)),
		avroField(103, "record_count", "long"),
		avroField(104, "file_size_in_bytes", "long"),
		avroOptional(108, "column_sizes", avroMap(117, 118, "long")),
		avroOptional(109, "value_counts", avroMap(119, 120, "long")),
		avroOptional(110, "null_value_counts", avroMap(121, 122, "long")),
		avroOptional(137, "nan_value_counts", avroMap(138, 139, "long")),
		avroOptional(125, "lower_bounds", avroMap(126, 127, "bytes")),
		avroOptional(128, "upper_bounds", avroMap(129, 130, "bytes")),
		avroOptional(131, "key_metadata", "bytes"),
		avroOptional(132, "split_offsets", object{"type": "array", "items": "long", "element-id": 133}),
		avroOptional(135, "equality_ids", object{"type": "array", "items": "int", "element-id": 136}),
		avroOptional(140, "sort_order_id", "int"),
		avroOptional(143, "referenced_data_file", "string"),
	}
	if version >= 3 {
		file = append(file, avroOptional(142, "first_row_id", "long"), avroOptional(144, "content_offset", "long"), avroOptional(145, "content_size_in_bytes", "long"))
	}
	return avroRecord("manifest_entry",
		avroField(0, "status", "int"), avroOptional(1, "snapshot_id", "long"), avroOptional(3, "sequence_number", "long"),
		avroOptional(4, "file_sequence_number", "long"), avroField(2, "data_file", avroRecord("r2", file...)))
}

func avroRecord(name string, fields ...object) object {
	return object{"type": "record", "name": name, "fields": fields}
}

func avroField(id int, name string, t any) object {
	return object{"field-id": id, "name": name, "type": t}
}

func avroOptional(id int, name string, t any) object {
	return object{"field-id": id, "name": name, "type": []any{"null", t}, "default": nil}
}

func avroMap(keyID, valueID int, value string) object {
	entry := avroRecord(fmt.Sprintf("k%d_v%d", keyID, valueID), avroField(keyID, "key", "int"), avroField(valueID, "value", value))
	return object{"type": "array", "logicalType": "map", "items": entry}
}

func avroType(field iceberg.NestedField) any {
	fixed := func(size int, t object) object {
		t["type"], t["name"], t["size"] = "fixed", fmt.Sprint("fixed_", field.ID), size
		return t
	}
	timestamp := func(unit string, isUTC bool) object {
		return object{"type": "long", "logicalType": "timestamp-" + unit, "adjust-to-utc": isUTC}
	}
	switch t := field.Type.(type) {
	case iceberg.BinaryType:
		return "bytes"
	case iceberg.FixedType:
		return fixed(t.Len(), object{})
	case iceberg.UUIDType:
		return fixed(16, object{"logicalType": "uuid"})
	case iceberg.DecimalType:
		return fixed(int(pqarrow.DecimalSize(int32(t.Precision()))), object{"logicalType": "decimal", "precision": t.Precision(), "scale": t.Scale()})
	case iceberg.DateType:
		return object{"type": "int", "logicalType": "date"}
	case iceberg.TimeType:
		return object{"type": "long", "logicalType": "time-micros"}
	case iceberg.TimestampType, iceberg.TimestampTzType:
		return timestamp("micros", t == iceberg.TimestampTzType{})
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return timestamp("nanos", t == iceberg.TimestampTzNsType{})
	case iceberg.UnknownType: // its column is in no schema, and its values are written as null
		return "int"
	}
	return field.Type.String()
}
