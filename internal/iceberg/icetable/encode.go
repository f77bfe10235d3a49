package icetable

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/twmb/avro/ocf"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// manifestHeader is what all entries of a manifest share.
//
// iceberg-go reads manifests, but they are written here. Its writer loses the bound
// of an empty string and the scale 0, and fails on two kinds of decimal and on a
// partition name that is no Avro name.
type manifestHeader struct {
	version  int
	content  iceberg.ManifestContent
	snapshot int64
	spec     icemeta.Spec
	schema   *iceberg.Schema
}

// partitionType returns the fields of a spec's partition values.
func partitionType(spec icemeta.Spec, schema *iceberg.Schema) ([]iceberg.NestedField, error) {
	bound, err := spec.Bind()
	if err != nil {
		return nil, err
	}
	return bound.PartitionType(schema).FieldList, nil
}

// encode returns a manifest, and its record for the manifest list.
func (h manifestHeader) encode(location string, entries []iceberg.ManifestEntry) ([]byte, iceberg.ManifestFile, error) {
	fields, err := partitionType(h.spec, h.schema)
	if err != nil {
		return nil, nil, err
	}
	names := avroNames(fields)
	var out bytes.Buffer
	writer, err := h.newWriter(&out, entrySchema(h.version, fields, names))
	if err != nil {
		return nil, nil, err
	}
	ranges := make([]valueRange, len(fields))
	for _, entry := range entries {
		recorded, partition := entry.DataFile().Partition(), make(map[string]any, len(fields))
		for i, field := range fields {
			value, err := icemeta.PartitionValue(recorded[field.ID], field.Type)
			if err == nil {
				partition[names[i]], err = avroValue(value, field.Type)
			}
			if err != nil {
				return nil, nil, fmt.Errorf("partition field %q: %w", field.Name, err)
			}
			ranges[i].add(value, field.Type)
		}
		if err := writer.Encode(entryRecord(entry, partition)); err != nil {
			return nil, nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, nil, err
	}
	return out.Bytes(), h.record(location, int64(out.Len()), entries, ranges), nil
}

func (h manifestHeader) newWriter(out *bytes.Buffer, layout object) (*ocf.Writer, error) {
	metadata := map[string][]byte{"content": []byte(h.content.String())}
	for key, value := range (object{
		"format-version": h.version, "schema": h.schema, "schema-id": h.schema.ID,
		"partition-spec": append([]icemeta.PartitionField{}, h.spec.Fields...), "partition-spec-id": h.spec.ID,
	}) {
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		metadata[key] = encoded
	}
	text, _ := json.Marshal(layout) // numbers and text always encode
	schema, err := parsedSchema(string(text))
	if err != nil {
		return nil, err
	}
	return ocf.NewWriter(out, schema, ocf.WithSchema(string(text)), ocf.WithMetadata(metadata), ocf.WithCodec(deflate{ocf.DeflateCodec(flate.DefaultCompression)}))
}

func (h manifestHeader) record(location string, size int64, entries []iceberg.ManifestEntry, ranges []valueRange) iceberg.ManifestFile {
	files, rows := map[iceberg.ManifestEntryStatus]int32{}, map[iceberg.ManifestEntryStatus]int64{}
	oldest := int64(-1) // stands for the sequence number of the snapshot being written
	for _, entry := range entries {
		files[entry.Status()]++
		rows[entry.Status()] += entry.DataFile().Count()
		if entry.Status() == iceberg.EntryStatusEXISTING && (oldest < 0 || entry.SequenceNum() < oldest) {
			oldest = entry.SequenceNum()
		}
	}
	const added, existing, deleted = iceberg.EntryStatusADDED, iceberg.EntryStatusEXISTING, iceberg.EntryStatusDELETED
	return iceberg.NewManifestFile(h.version, location, size, int32(h.spec.ID), h.snapshot).
		Content(h.content).SequenceNum(-1, oldest).Partitions(summaries(ranges)).
		AddedFiles(files[added]).ExistingFiles(files[existing]).DeletedFiles(files[deleted]).
		AddedRows(rows[added]).ExistingRows(rows[existing]).DeletedRows(rows[deleted]).Build()
}

func entryRecord(entry iceberg.ManifestEntry, partition object) object {
	f := entry.DataFile()
	var sequence *int64
	if entry.SequenceNum() >= 0 {
		sequence = new(entry.SequenceNum())
	}
	return object{
		"status": int32(entry.Status()), "snapshot_id": entry.SnapshotID(), "sequence_number": sequence, "file_sequence_number": entry.FileSequenceNum(),
		"data_file": object{
			"content": int32(f.ContentType()), "file_path": f.FilePath(), "file_format": string(f.FileFormat()), "partition": partition,
			"record_count": f.Count(), "file_size_in_bytes": f.FileSizeBytes(), "column_sizes": pairs(f.ColumnSizes()),
			"value_counts": pairs(f.ValueCounts()), "null_value_counts": pairs(f.NullValueCounts()), "nan_value_counts": pairs(f.NaNValueCounts()),
			"lower_bounds": pairs(f.LowerBoundValues()), "upper_bounds": pairs(f.UpperBoundValues()), "key_metadata": orNull(f.KeyMetadata()),
			"split_offsets": orNull(f.SplitOffsets()), "equality_ids": orNull(f.EqualityFieldIDs()), "sort_order_id": f.SortOrderID(),
			"first_row_id": f.FirstRowID(), "referenced_data_file": f.ReferencedDataFile(),
			"content_offset": f.ContentOffset(), "content_size_in_bytes": f.ContentSizeInBytes(),
		},
	}
}

type pair[V any] struct {
	Key   int32 `avro:"key"`
	Value V     `avro:"value"`
}

func pairs[V any](byID map[int]V) *[]pair[V] {
	var list []pair[V]
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		list = append(list, pair[V]{int32(id), byID[id]})
	}
	return orNull(list)
}

func orNull[T any](list []T) *[]T {
	if len(list) == 0 {
		return nil
	}
	return &list
}

// avroNames makes each name one that Avro takes. Readers go by field id.
func avroNames(fields []iceberg.NestedField) (names []string) {
	for _, field := range fields {
		name := avroName(field.Name)
		for slices.Contains(names, name) {
			name += "_" + strconv.Itoa(field.ID)
		}
		names = append(names, name)
	}
	return names
}

func avroValue(value any, t iceberg.Type) (any, error) {
	switch value := value.(type) {
	case []byte:
		return append([]byte{}, value...), nil // a nil one would be null
	case iceberg.Decimal:
		digits := *bound(value)
		padding := int(pqarrow.DecimalSize(int32(t.(iceberg.DecimalType).Precision()))) - len(digits)
		if padding < 0 {
			return nil, fmt.Errorf("%s does not fit %s; truncate by less", value, t)
		}
		return append(bytes.Repeat([]byte{byte(int8(digits[0]) >> 7)}, padding), digits...), nil
	}
	return value, nil
}
