# Same value, other encoding
- {name: booleans, contract: Bool | None, input: bool, values: [true, false, null]}
- {name: extreme integers, contract: Int64, input: int64, values: [-9223372036854775808, 9223372036854775807]}
- {name: floats keep NaN and infinity, contract: Float32, input: float32, values: [0.1, NaN, Inf]}
- {name: 38 digits, contract: "Annotated[Decimal, Precision(38, 2)]", input: "decimal(38, 2)", values: ["999999999999999999999999999999999999.99"]}
- {name: dates, contract: Date32, input: date32, values: ["1500-03-01", "2026-01-31"]}
- {name: times, contract: Time, input: time("us"), values: ["23:59:59.999999"]}
- {name: UUIDs, contract: UUID | None, input: uuid, values: [f47ac10b-58cc-4372-a567-0e02b2c3d479, null]}
- {name: nanoseconds, contract: TimestampNano, input: timestamp("ns"), values: ["2026-01-31 12:00:00.000000001"]}
- {name: large strings, contract: String | None, input: large_string, values: [é, "", null]}
- {name: string views, contract: String | None, input: string_view, values: [short, longer than twelve bytes, null]}
- {name: large binaries, contract: Binary, input: large_binary, values: [AAE=]}
- {name: binary views, contract: Binary, input: binary_view, values: [AAE=]}
- {name: fixed binaries, contract: Binary, input: fixed(2), values: [AAE=]}
- {name: dictionaries and SQL enums, contract: String | None, input: dictionary(string), values: [b, a, null, b]}
- {name: run ends, contract: Int64 | None, input: runs(int64), values: [1, 1, null, 2]}
- {name: JSON is a string, contract: String, input: json, values: ['{"a": 1}']}
- {name: large lists, contract: "list[Int64 | None] | None", input: large_list(int64), values: [[1, null], [], null]}
- {name: list views, contract: "list[Int64]", input: list_view(int64), values: [[1, 2], [3]]}
- {name: fixed-size lists, contract: "list[Int64] | None", input: "fixed_list(int64, 2)", values: [[1, 2], null, [3, 4]]}
- {name: maps, contract: "dict[String, Int64]", input: "map(string, int64)", values: [[{key: a, value: 1}], []]}
- {name: any zone is UTC, contract: TimestampMicroUTC, input: 'timestamp("us", "Asia/Kolkata")', values: ["2026-01-31 23:00:00Z"]}
- {name: nulls fit anything, contract: "list[Date32] | None", input: "null", values: [null, null]}
- {name: nulls count as nulls, contract: Float64, input: "null", values: [null, null], violations: {required: 2}}
- {name: fields match by name, contract: Point, input: "struct(label=string, x=int32)", values: [{x: 1, label: a}]}

# Widened
- {name: int8 to Int32, contract: Int32, input: int8, values: [-128, 127], cast: widened}
- {name: int16 to Int64, contract: Int64, input: int16, values: [-32768], cast: widened}
- {name: uint16 to Int32, contract: Int32, input: uint16, values: [65535], cast: widened}
- {name: int32 to Int64, contract: Int64 | None, input: int32, values: [-2147483648, null], cast: widened}
- {name: uint32 to Int64, contract: Int64, input: uint32, values: [4294967295], cast: widened}
- {name: int32 to a decimal, contract: "Annotated[Decimal, Precision(12, 2)]", input: int32, values: [-2147483648], stored: ["-2147483648.00"], cast: widened}
- {name: uint64 to a decimal, contract: "Annotated[Decimal, Precision(20, 0)]", input: uint64, values: [18446744073709551615], stored: ["18446744073709551615"], cast: widened}
- {name: int32 to Float64, contract: Float64, input: int32, values: [2147483647], cast: widened}
- {name: 15 digits to Float64, contract: Float64, input: "decimal(15, 2)", values: ["0.10", "9999999999999.99"], stored: [0.1, 9999999999999.99], cast: widened}
- {name: float32 to Float64, contract: Float64, input: float32, values: [0.1], stored: [0.10000000149011612], cast: widened}
- {name: float16 to Float32, contract: Float32, input: float16, values: [1.5, 5.960464477539063e-08], cast: widened}
- {name: a wider decimal, contract: "Annotated[Decimal, Precision(30, 12)]", input: "decimal(12, 2)", values: ["-9999999999.99"], cast: widened}
- {name: seconds to microseconds, contract: TimestampMicro, input: timestamp("s"), values: ["1969-12-31 23:59:59"], cast: widened}
- {name: zoned milliseconds, contract: TimestampMicroUTC, input: 'timestamp("ms", "Europe/Paris")', values: ["2026-03-29 01:30:00.123Z"], cast: widened}
- {name: time in milliseconds, contract: Time, input: time("ms"), values: ["09:30:00.250"], cast: widened}
- {name: inside a list, contract: "list[list[Int64]]", input: list(list(int8)), values: [[[1], []], [[2, 3]]], cast: widened}
- {name: Any takes the stored type, contract: Any, input: int16, values: [7, null], cast: widened}

# Checked value by value
- {name: int64 that fits Int32, contract: Int32, input: int64, values: [-2147483648, 2147483647], cast: checked}
- {name: int64 beyond Int32, contract: Int32, input: int64, values: [1, 2147483648, -2147483649], cast: checked, violations: {type: 2}}
- {name: uint64 beyond Int64, contract: Int64, input: uint64, values: [9223372036854775807, 9223372036854775808], cast: checked, violations: {type: 1}}
- {name: a sum that fits Int64, contract: Int64, input: hugeint, values: [-9223372036854775808], cast: checked}
- {name: a sum beyond Int64, contract: Int64, input: hugeint, values: ["9223372036854775808"], cast: checked, violations: {type: 1}}
- {name: a sum of 39 digits, contract: "Annotated[Decimal, Precision(38, 0)]", input: hugeint, values: ["1", "100000000000000000000000000000000000000"], cast: checked, violations: {type: 1}}
- {name: a whole decimal to Int32, contract: Int32, input: "decimal(20, 0)", values: ["7", "3000000000"], cast: checked, violations: {type: 1}}
- {name: int64 that Float64 holds, contract: Float64, input: int64, values: [9007199254740992, 1152921504606846976, -9223372036854775808], cast: checked}
- {name: int64 that Float64 rounds, contract: Float64, input: int64, values: [9007199254740993, 9223372036854775807], cast: checked, violations: {type: 2}}
- {name: whole decimals to Float64, contract: Float64, input: "decimal(38, 0)", values: ["1267650600228229401496703205376", "100000000000000000000000"], cast: checked, violations: {type: 1}}
- {name: fractions that read back, contract: Float64, input: "decimal(38, 20)", values: ["0.1", "0.30000000000000004"], stored: [0.1, 0.30000000000000004], cast: checked}
- {name: fractions that do not, contract: Float64, input: "decimal(38, 20)", values: ["0.10000000000000000001"], cast: checked, violations: {type: 1}}
- {name: fewer whole digits that fit, contract: "Annotated[Decimal, Precision(5, 3)]", input: "decimal(38, 2)", values: ["-99.99"], cast: checked}
- {name: fewer whole digits that do not, contract: "Annotated[Decimal, Precision(5, 3)]", input: "decimal(38, 2)", values: ["100.00"], cast: checked, violations: {type: 1}}
- {name: whole microseconds, contract: TimestampMicro, input: timestamp("ns"), values: ["1969-12-31 23:59:59.000001"], cast: checked}
- {name: a stray nanosecond, contract: TimestampMicroUTC, input: 'timestamp("ns", "UTC")', values: ["1969-12-31 23:59:59.000000001Z"], cast: checked, violations: {type: 1}}
- {name: microseconds to nanoseconds, contract: TimestampNano, input: timestamp("us"), values: ["2026-01-31 12:00:00.000001"], cast: checked}
- {name: beyond the year 2262, contract: TimestampNanoUTC, input: 'timestamp("us", "UTC")', values: ["2263-01-01 00:00:00Z"], cast: checked, violations: {type: 1}}
- {name: time in nanoseconds, contract: Time, input: time("ns"), values: ["09:30:00.000001", "09:30:00.000000001"], cast: checked, violations: {type: 1}}
- {name: date64 at midnight, contract: Date32, input: date64, values: ["1969-12-31"], cast: checked}
- {name: date64 at noon, contract: Date32, input: date64, values: ["2026-01-31 12:00:00"], cast: checked, violations: {type: 1}}
- {name: 16 fixed bytes to UUID, contract: UUID, input: fixed(16), values: [9HrBC1jMQ3KlZw4CssPUeQ==], stored: [f47ac10b-58cc-4372-a567-0e02b2c3d479], cast: checked}
- {name: 16 bytes to UUID, contract: UUID, input: binary, values: [9HrBC1jMQ3KlZw4CssPUeQ==], stored: [f47ac10b-58cc-4372-a567-0e02b2c3d479], cast: checked}
- {name: 2 bytes to UUID, contract: UUID, input: binary, values: [AAE=], cast: checked, violations: {type: 1}}
- {name: entries to a map, contract: "dict[String, Int64] | None", input: "list(struct(value=int32, key=string))", values: [[{key: a, value: 1}], null], cast: checked}
- name: entries that are no map
  contract: dict[String, Int64]
  input: list(struct(key=string, value=int64))
  values: [[{key: a, value: 1}, {key: a, value: 2}], [null]]
  cast: checked
  violations: {type: 2}
- name: an entry with a null key
  contract: dict[String, Int64]
  input: list(struct(key=string, value=int64))
  values: [[{key: a, value: 1}], [{key: null, value: 3}]]
  cast: checked
  violations: {"v{key} required": 1}
- {name: inside a struct, contract: Point, input: "struct(x=int64, label=string)", values: [{x: 4294967296, label: a}], cast: checked, violations: {v.x type: 1}}
- {name: a misfit is neither null nor out of range, contract: "Annotated[Int32, Range(max=5), PrimaryKey]", input: int64, values: [4294967296, 4294967296], cast: checked, violations: {type: 2}}
- {name: infinite dates, contract: Date32, input: date32, values: [infinity, -infinity, "2026-01-31"], violations: {type: 2}}
- {name: infinite timestamps, contract: TimestampMicro, input: timestamp("us"), values: [infinity, -infinity], violations: {type: 2}}

# Refused
- {name: float to integer, contract: Int64, input: float64, values: [1], cast: refused, violations: {type: 1}}
- {name: float to decimal, contract: "Annotated[Decimal, Precision(12, 2)]", input: float64, values: [1.5], cast: refused, violations: {type: 1}}
- {name: float64 to Float32, contract: Float32, input: float64, values: [1.5], cast: refused, violations: {type: 1}}
- {name: less scale, contract: "Annotated[Decimal, Precision(12, 1)]", input: "decimal(12, 2)", values: ["1.50"], cast: refused, violations: {type: 1}}
- {name: a fraction to an integer, contract: Int64, input: "decimal(12, 2)", values: ["1.00"], cast: refused, violations: {type: 1}}
- {name: int64 to a short decimal, contract: "Annotated[Decimal, Precision(12, 2)]", input: int64, values: [1], cast: refused, violations: {type: 1}}
- {name: string to integer, contract: Int64, input: string, values: ["1"], cast: refused, violations: {type: 1}}
- {name: string to UUID, contract: UUID, input: string, values: [f47ac10b-58cc-4372-a567-0e02b2c3d479], cast: refused, violations: {type: 1}}
- {name: UUID to string, contract: String, input: uuid, values: [f47ac10b-58cc-4372-a567-0e02b2c3d479], cast: refused, violations: {type: 1}}
- {name: binary to string, contract: String, input: binary, values: [YQ==], cast: refused, violations: {type: 1}}
- {name: integer to boolean, contract: Bool, input: int8, values: [1], cast: refused, violations: {type: 1}}
- {name: date to timestamp, contract: TimestampMicro, input: date32, values: ["2026-01-31"], cast: refused, violations: {type: 1}}
- {name: timestamp to date, contract: Date32, input: timestamp("us"), values: ["2026-01-31 00:00:00"], cast: refused, violations: {type: 1}}
- {name: zoneless to zoned, contract: TimestampMicroUTC, input: timestamp("us"), values: ["2026-01-31 00:00:00"], cast: refused, violations: {type: 1}}
- {name: zoned to zoneless, contract: TimestampMicro, input: 'timestamp("us", "UTC")', values: ["2026-01-31 00:00:00Z"], cast: refused, violations: {type: 1}}
- {name: a value to a list, contract: "list[Int64]", input: int64, values: [1], cast: refused, violations: {type: 1}}
- {name: refused inside a list, contract: "list[Int64]", input: list(string), values: [[a]], cast: refused, violations: {"v[] type": 1}}
- {name: an interval cannot be stored, contract: Any, input: interval, values: [null], cast: refused, violations: {type: 1}}
- {name: 39 digits cannot be stored, contract: Any, input: "decimal(39, 0)", values: ["1"], cast: refused, violations: {type: 1}}
- {name: types are checked with no rows, contract: Int64, input: string, values: [], cast: refused, violations: {type: 1}}
- {name: other struct fields, contract: Point, input: "struct(x=int32, name=string)", values: [{x: 1, name: a}], cast: refused, violations: {v.label missing: 1, v.name extra: 1}}
- {name: other columns, contract: {a: Int64}, input: {b: int64}, values: {b: [1]}, cast: refused, violations: {a missing: 1, b extra: 1}}
- {name: columns match by name, contract: {a: Int64, b: Int64}, input: {b: int64, a: int64}, values: {a: [1], b: [2]}}
- {name: a partial contract keeps the rest, contract: {a: Int64}, options: extra="allow", input: {b: string, a: int64}, values: {a: [1], b: [x]}}
