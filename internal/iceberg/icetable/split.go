package icetable

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
)

// maxPartitions is the most partitions that one write may touch.
const maxPartitions = 20_000

// partition is the rows of one write that share their partition values.
type partition struct {
	spec    iceberg.PartitionSpec
	values  map[int]any
	pending []parquetfile.Rows
	file    *dataFile // belongs to the goroutine that writes row groups
}

// splitter sorts rows into partitions.
type splitter struct {
	spec    iceberg.PartitionSpec
	sources [][]int // the way to each partition field's source: a column, then fields of structs
	byKey   map[string]*partition
	all     []*partition
}

func newSplitter(schema *iceberg.Schema, spec iceberg.PartitionSpec) *splitter {
	s, fields := &splitter{spec: spec, byKey: map[string]*partition{}}, schema.Fields()
	for _, field := range spec.Fields() {
		s.sources = append(s.sources, icemeta.PathTo(fields, field.SourceID()))
	}
	return s
}

// add notes the rows of a span as pending in their partitions. It copies nothing.
func (s *splitter) add(batch arrow.RecordBatch, span parquetfile.Span) error {
	transforms := make([]iceberg.Transform, len(s.sources))
	for i, field := range s.spec.Fields() {
		transforms[i] = field.Transform
	}
	values, step := make([]iceberg.Optional[iceberg.Literal], len(s.sources)), 1
	if len(s.sources) == 0 {
		step = span.To - span.From
	}
	var key []byte
	for row := span.From; row < span.To; row += step {
		key = key[:0]
		for i, path := range s.sources {
			if _, void := transforms[i].(iceberg.VoidTransform); !void {
				values[i] = transforms[i].Apply(literalAt(batch.Column(path[0]), path[1:], row))
			}
			if !values[i].Valid {
				key = append(key, 0)
				continue
			}
			encoded, err := values[i].Val.MarshalBinary()
			if err != nil {
				return err
			}
			key = append(binary.AppendUvarint(key, uint64(len(encoded))+1), encoded...)
		}
		p, err := s.partition(key, values)
		if err != nil {
			return err
		}
		p.take(batch, parquetfile.Span{From: row, To: row + step})
	}
	return nil
}

func (s *splitter) partition(key []byte, values []iceberg.Optional[iceberg.Literal]) (*partition, error) {
	if p, ok := s.byKey[string(key)]; ok {
		return p, nil
	}
	if len(s.all) == maxPartitions {
		return nil, fmt.Errorf("the rows fall into more than %d partitions, the limit for one write; "+
			"partition more coarsely, as with month(…) or bucket(16, …)", maxPartitions)
	}
	p := &partition{spec: s.spec, values: map[int]any{}}
	for i, field := range s.spec.Fields() {
		var value any
		if values[i].Valid {
			value = values[i].Val.Any()
		}
		// Text points into the batch, which is released before the manifest is written.
		switch borrowed := value.(type) {
		case string:
			value = strings.Clone(borrowed)
		case []byte:
			value = bytes.Clone(borrowed)
		}
		p.values[field.FieldID] = value
	}
	s.byKey[string(key)], s.all = p, append(s.all, p)
	return p, nil
}

func (p *partition) take(batch arrow.RecordBatch, span parquetfile.Span) {
	if n := len(p.pending); n == 0 || p.pending[n-1].Batch != batch {
		p.pending = append(p.pending, parquetfile.Rows{Batch: batch})
	}
	rows := &p.pending[len(p.pending)-1]
	if n := len(rows.Spans); n > 0 && rows.Spans[n-1].To == span.From {
		rows.Spans[n-1].To = span.To
	} else {
		rows.Spans = append(rows.Spans, span)
	}
}

// literalAt follows a path through structs. A field of a null struct is null.
func literalAt(column arrow.Array, path []int, row int) iceberg.Optional[iceberg.Literal] {
	if column.IsNull(row) {
		return iceberg.Optional[iceberg.Literal]{}
	}
	var value iceberg.Literal
	switch column := column.(type) {
	case array.ExtensionArray:
		return literalAt(column.Storage(), path, row)
	case *array.Struct:
		return literalAt(column.Field(path[0]), path[1:], row)
	case *array.Boolean:
		value = iceberg.NewLiteral(column.Value(row))
	case *array.Int32:
		value = iceberg.NewLiteral(column.Value(row))
	case *array.Int64:
		value = iceberg.NewLiteral(column.Value(row))
	case *array.Float32:
		value = iceberg.NewLiteral(oneNaN(column.Value(row)))
	case *array.Float64:
		value = iceberg.NewLiteral(oneNaN(column.Value(row)))
	case *array.Decimal128:
		value = iceberg.NewLiteral(iceberg.Decimal{Val: column.Value(row), Scale: int(column.DataType().(*arrow.Decimal128Type).Scale)})
	case *array.String:
		value = iceberg.NewLiteral(column.Value(row))
	case *array.Binary:
		value = iceberg.NewLiteral(column.Value(row))
	case *array.FixedSizeBinary:
		value = iceberg.NewLiteral(uuid.UUID(column.Value(row)))
	case *array.Date32:
		value = iceberg.NewLiteral(iceberg.Date(column.Value(row)))
	case *array.Time64:
		value = iceberg.NewLiteral(iceberg.Time(column.Value(row)))
	case *array.Timestamp:
		value = iceberg.NewLiteral(iceberg.Timestamp(column.Value(row)))
		if column.DataType().(*arrow.TimestampType).Unit == arrow.Nanosecond {
			value = iceberg.NewLiteral(iceberg.TimestampNano(column.Value(row)))
		}
	}
	return iceberg.Optional[iceberg.Literal]{Val: value, Valid: true}
}

// oneNaN puts all NaNs, whatever their bits, in one partition.
func oneNaN[T float32 | float64](value T) T {
	if math.IsNaN(float64(value)) {
		return T(math.NaN())
	}
	return value
}
