package contract

import "testing"

func field(name string, t Type) Column { return Column{Name: name, Type: t} }

func TestCast(t *testing.T) {
	text, long := field("k", Of(String)), field("v", Of(Int64))
	pairs := ListOf(field("", StructOf(field("key", Of(String)), field("value", Of(Int32)))))
	for verdict, cases := range map[Verdict][][2]Type{
		Same: {
			{Of(Null), Of(UUID)}, {Type{Kind: FixedBinary, Size: 3}, Of(Binary)}, {DecimalOf(9, 2), DecimalOf(9, 2)},
			{StructOf(text, long), StructOf(long, text)}, {Of(Bool), Of(Any)},
		},
		Widened: {
			{Of(UInt32), Of(Int64)}, {Of(Int64), DecimalOf(19, 0)}, {Of(Int32), Of(Float64)}, {DecimalOf(15, 4), Of(Float64)},
			{DecimalOf(9, 2), DecimalOf(10, 3)}, {Of(TimestampMilliUTC), Of(TimestampMicroUTC)}, {Of(Int8), Of(Any)},
			{ListOf(field("", Of(Float32))), ListOf(field("", Of(Float64)))},
		},
		Checked: {
			{Of(UInt32), Of(Int32)}, {Of(Int128), Of(Int64)}, {DecimalOf(5, 0), Of(Int32)}, {Of(Int64), Of(Float64)},
			{DecimalOf(16, 4), Of(Float64)}, {DecimalOf(9, 2), DecimalOf(9, 3)}, {Of(TimestampMicro), Of(TimestampNano)},
			{Of(Date64), Of(Date32)}, {Type{Kind: FixedBinary, Size: 16}, Of(UUID)}, {pairs, MapOf(text, long)},
		},
		Undecided: {{Type{}, Of(Int64)}, {Of(Any), Of(String)}, {ListOf(Column{}), ListOf(long)}},
		Refused: {
			{Of(Float64), Of(Int64)}, {Of(Float32), DecimalOf(38, 9)}, {Of(Float64), Of(Float32)}, {DecimalOf(9, 2), DecimalOf(20, 1)},
			{DecimalOf(9, 2), Of(Int64)}, {Of(String), Of(UUID)}, {Of(Int64), Of(String)}, {Of(Date32), Of(TimestampMicro)},
			{Of(TimestampMicro), Of(TimestampMicroUTC)}, {Of(Bool), Of(Int32)}, {StructOf(text), StructOf(long)},
			{StructOf(text, long), StructOf(text)}, {DecimalOf(39, 0), Of(Any)}, {Type{Kind: Unsupported, Name: "INTERVAL"}, Of(Any)},
		},
	} {
		for _, c := range cases {
			if got := Cast(c[0], c[1]); got != verdict {
				t.Errorf("%s to %s is %s, want %s", c[0], c[1], got, verdict)
			}
		}
	}
}

func TestEveryProducedKindCastsToWhatStoresIt(t *testing.T) {
	for kind := Null; kind < Unsupported; kind++ {
		stored, ok := Of(kind).Stored()
		if !ok || stored.Kind >= Any || Cast(Of(kind), stored) > Checked {
			t.Errorf("%s is stored as %s (%v), a cast that is %s", kind, stored, ok, Cast(Of(kind), stored))
		}
	}
}
