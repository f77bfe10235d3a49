package spark

import (
	"cmp"
	"strings"

	"github.com/lakepact/lakepact/contract"
	pb "github.com/lakepact/lakepact/internal/spark/connectpb"
)

func typeOf(t *pb.DataType) contract.Type {
	part := func(name string, t *pb.DataType, nullable bool) contract.Column {
		return contract.Column{Name: name, Type: typeOf(t), Nullable: nullable}
	}
	switch {
	case t.GetDecimal() != nil:
		return contract.DecimalOf(int(t.Decimal.Precision), int(t.Decimal.Scale))
	case t.GetArray() != nil:
		return contract.ListOf(part("", t.Array.ElementType, t.Array.ContainsNull))
	case t.GetMap() != nil:
		return contract.MapOf(part("", t.Map.KeyType, false), part("", t.Map.ValueType, t.Map.ValueContainsNull))
	case t.GetStruct() != nil:
		var columns []contract.Column
		for _, field := range t.Struct.Fields {
			columns = append(columns, part(field.Name, field.DataType, field.Nullable))
		}
		return contract.StructOf(columns...)
	}
	for kind, set := range map[contract.Kind]*pb.Empty{
		contract.Null: t.GetNull(), contract.Binary: t.GetBinary(), contract.Bool: t.GetBoolean(),
		contract.Int8: t.GetByte(), contract.Int16: t.GetShort(), contract.Int32: t.GetInteger(), contract.Int64: t.GetLong(),
		contract.Float32: t.GetFloat(), contract.Float64: t.GetDouble(), contract.String: cmp.Or(t.GetString_(), t.GetChar(), t.GetVarChar()),
		contract.Date32: t.GetDate(), contract.Time: t.GetTime(),
		contract.TimestampMicroUTC: t.GetTimestamp(), contract.TimestampMicro: t.GetTimestampNtz(),
	} {
		if set != nil {
			return contract.Of(kind)
		}
	}
	for name, set := range map[string]*pb.Empty{
		"INTERVAL": cmp.Or(t.GetCalendarInterval(), t.GetYearMonthInterval(), t.GetDayTimeInterval()),
		"VARIANT":  t.GetVariant(), "GEOMETRY": t.GetGeometry(), "GEOGRAPHY": t.GetGeography(), "a user-defined type": t.GetUdt(),
	} {
		if set != nil {
			return contract.Type{Kind: contract.Unsupported, Name: name}
		}
	}
	return contract.Type{Kind: contract.Unsupported, Name: "an unknown Spark type"}
}

// Literal writes text as a string literal.
func Literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}
