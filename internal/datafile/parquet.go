package datafile

import (
	"context"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

var errEncrypted = unsupportedf("it is an encrypted Parquet file; export it without encryption")

// The numbers that Parquet's footer has for a type, an annotation and a repetition.
const (
	physicalInt96, physicalFixed = 3, 7

	convertedText, convertedMap, convertedList, convertedEnum, convertedJSON, convertedInterval = 0, 1, 3, 4, 19, 21

	required, repeated = 0, 2
)

// openFooter gives the INT96 columns named in inMicros as their raw bytes.
func openFooter(f *os.File, inMicros []string) (*file.Reader, error) {
	props := parquet.NewReaderProperties(memory.DefaultAllocator)
	props.BufferedStreamEnabled = true
	r, err := file.NewParquetReader(f, file.WithReadProps(props))
	if err != nil {
		return nil, err
	}
	footer := r.MetaData()
	if footer.IsSetEncryptionAlgorithm() {
		return nil, errEncrypted
	}
	for _, group := range footer.RowGroups {
		for _, chunk := range group.Columns {
			if codec := compress.Compression(chunk.MetaData.Codec); codec == compress.Codecs.Lzo {
				return nil, unsupportedf("it is compressed with %s; export it with Snappy, zstd, gzip, LZ4 or Brotli", codec)
			}
		}
	}
	return r, clarifySchema(footer, inMicros)
}

func openParquet(f *os.File, inMicros []string) (*pqarrow.FileReader, error) {
	r, err := openFooter(f, inMicros)
	if err != nil {
		return nil, err
	}
	rows := min(batchRows, batchBytes/8/max(r.MetaData().NumColumns(), 1))
	reader, err := pqarrow.NewFileReader(r, pqarrow.ArrowReadProperties{BatchSize: int64(max(rows, 1))}, memory.DefaultAllocator)
	if err != nil {
		return nil, unsupportedf("Lakepact cannot read the types of its columns (%w); export it with plainer types", err)
	}
	return reader, nil
}

func readParquet(ctx context.Context, f *os.File, inMicros []string) (batchReader, error) {
	r, err := openParquet(f, inMicros)
	if err != nil {
		return nil, err
	}
	if len(r.Manifest.Fields) == 0 {
		return nil, unsupportedf("it has no columns")
	}
	for _, field := range r.Manifest.Fields {
		if holdsDuration(field.Field.Type) {
			return nil, unsupportedf("column %q holds a duration, which Iceberg cannot hold; export it as a number or a string", field.Field.Name)
		}
	}
	records, err := r.GetRecordReader(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	schema := records.Schema()
	if pandas := r.ParquetReader().MetaData().KeyValueMetadata().FindValue(pandasKey); pandas != nil {
		kept := arrow.MetadataFrom(map[string]string{pandasKey: *pandas})
		schema = arrow.NewSchema(schema.Fields(), &kept)
	}
	return parquetRows{records, schema}, nil
}

// parquetRows has the metadata that Arrow's reader leaves out.
type parquetRows struct {
	pqarrow.RecordReader
	schema *arrow.Schema
}

func (r parquetRows) Schema() *arrow.Schema { return r.schema }

func holdsDuration(t arrow.DataType) bool {
	nested, ok := t.(arrow.NestedType)
	return t.ID() == arrow.DURATION || ok && slices.ContainsFunc(nested.Fields(), func(f arrow.Field) bool { return holdsDuration(f.Type) })
}

// clarifySchema rewrites what Arrow's reader would misread, in ways that change no stored level or value.
func clarifySchema(footer *metadata.FileMetaData, inMicros []string) error {
	elements := footer.FileMetaData.Schema
	plain := elements[:0:0]
	var remaining []int32 // how many children each open group has yet to show
	for i, original := range elements {
		element := new(*original)
		converted := element.GetConvertedType()
		switch {
		case !element.IsSetConvertedType():
		case converted == convertedEnum, converted == convertedJSON:
			element.ConvertedType, element.LogicalType = new(converted), nil
			*element.ConvertedType = convertedText
		case converted == convertedInterval:
			return unsupportedf("column %q is an interval, which Iceberg cannot hold; export it as a number or a string", element.Name)
		case (converted == convertedList || converted == convertedMap) && element.GetRepetitionType() == repeated &&
			i > 0 && elements[i-1].GetConvertedType() == convertedList && elements[i+1].GetRepetitionType() == repeated:
			// In a list of two levels the repeated group is itself the item. It gets the middle level of today's lists.
			middle := new(*element)
			middle.Name, middle.ConvertedType, middle.LogicalType = "list", nil, nil
			plain = append(plain, middle)
			element.RepetitionType = new(*element.RepetitionType)
			*element.RepetitionType = required
		}
		if len(remaining) == 1 && element.IsSetType() && element.GetType() == physicalInt96 && slices.Contains(inMicros, element.Name) {
			element.Type, element.TypeLength = new(*element.Type), new(int32(parquet.Int96SizeBytes))
			*element.Type = physicalFixed
		}
		plain, remaining = append(plain, element), descend(remaining, element.GetNumChildren())
	}
	root, err := schema.FromParquet(plain)
	if err == nil {
		footer.Schema = schema.NewSchema(root.(*schema.GroupNode))
	}
	return err
}

// descend steps past an element with so many children, in a schema that lists them depth first.
func descend(remaining []int32, children int32) []int32 {
	if len(remaining) > 0 {
		remaining[len(remaining)-1]--
	}
	remaining = append(remaining, children)
	for len(remaining) > 0 && remaining[len(remaining)-1] == 0 {
		remaining = remaining[:len(remaining)-1]
	}
	return remaining
}

// countInFooter gives no nulls unless the footer counts every column's.
func (t *columnarTable) countInFooter() (rows int64, nulls []int64, err error) {
	err = t.withFile(func(f *os.File) error {
		r, err := openParquet(f, t.inMicros)
		if err == nil {
			rows, nulls = r.ParquetReader().NumRows(), t.footerNulls(r)
		}
		return err
	})
	return rows, nulls, err
}

func (t *columnarTable) footerNulls(r *pqarrow.FileReader) []int64 {
	footer, nulls := r.ParquetReader().MetaData(), make([]int64, t.arrow.NumFields())
	for i, position := range t.kept {
		field := r.Manifest.Fields[position]
		for group := 0; group < footer.NumRowGroups() && field.Field.Nullable; group++ {
			if !field.IsLeaf() {
				return nil
			}
			stats := footer.RowGroups[group].Columns[field.ColIndex].GetMetaData().GetStatistics()
			if stats == nil || !stats.IsSetNullCount() {
				return nil
			}
			nulls[i] += stats.GetNullCount()
		}
	}
	return nulls
}
