# Required
- {name: required, contract: "Annotated[Int64, Required]", input: int64, values: [1, null, null], violations: {required: 2}}
- {name: NaN is not null, contract: Float64, input: float64, values: [NaN]}
- {name: an empty string is not null, contract: String, input: string, values: [""]}
- {name: a null in a dictionary, contract: String, input: dictionary(string), values: [a, null], violations: {required: 1}}
- {name: required items, contract: "list[Int64] | None", input: list(int64), values: [[1, null, null], null], violations: {"v[] required": 2}}
- {name: required map values, contract: "dict[String, Int64]", input: "map(string, int64)", values: [[{key: a, value: null}]], violations: {"v{value} required": 1}}
- {name: nothing counts under a null struct, contract: Point | None, input: "struct(x=int32, label=string)", values: [null, {x: null, label: a}], violations: {v.x required: 1}}
- {name: null passes the rest, contract: 'Annotated[String | None, Enum("a"), Length(min=1), Pattern("a"), Unique]', input: string, values: [null, null]}

# Enum
- {name: enum of strings, contract: 'Annotated[String, Enum("yellow", "green")]', input: string, values: [green, Green, "green ", ""], violations: {enum: 3}}
- {name: enum of a dictionary, contract: 'Literal["a"]', input: dictionary(string), values: [a, b, b], violations: {enum: 2}}
- {name: enum with quotes, contract: 'Annotated[String, Enum("it''s", "a\\b", "${x}")]', input: string, values: ["it's", 'a\b', "${x}", "a\b"], violations: {enum: 1}}
- {name: enum of integers, contract: "Annotated[Int32, Enum(1, -2)]", input: int32, values: [1, -2, 2], violations: {enum: 1}}
- {name: enum of floats, contract: "Annotated[Float32, Enum(0, 0.1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)]", input: float32, values: ["-0.0", 0.1, NaN, 0.2], violations: {enum: 2}}
- {name: enum of decimals, contract: "Annotated[Decimal, Precision(4, 2), Enum(1.5)]", input: "decimal(4, 2)", values: ["1.50", "1.51"], violations: {enum: 1}}
- {name: enum of dates, contract: 'Annotated[Date32, Enum("2026-01-31")]', input: date32, values: ["2026-01-31", "2026-02-01"], violations: {enum: 1}}
- {name: enum of booleans, contract: "Annotated[Bool, Enum(True)]", input: bool, values: [true, false], violations: {enum: 1}}
- {name: enum of UUIDs, contract: 'Annotated[UUID, Enum("F47AC10B-58CC-4372-A567-0E02B2C3D479")]', input: binary, values: [9HrBC1jMQ3KlZw4CssPUeQ==, AAAAAAAAAAAAAAAAAAAAAA==], cast: checked, violations: {enum: 1}}
- {name: enum of map keys, contract: 'dict[Literal["a"], Int64]', input: "map(string, int64)", values: [[{key: a, value: 1}, {key: b, value: 2}]], violations: {"v{key} enum": 1}}
- {name: enum on Any, contract: 'Annotated[Any, Enum("a")]', input: string, values: [a, b], violations: {enum: 1}}

# Range
- {name: bounds are inclusive, contract: "Annotated[Int64, Range(min=0, max=10)]", input: int64, values: [-1, 0, 10, 11], violations: {range: 2}}
- {name: bounds keep their digits, contract: "Annotated[Int64, Range(max=9007199254740992)]", input: int64, values: [9007199254740993], violations: {range: 1}}
- {name: fractional bounds on integers, contract: "Annotated[Int32, Range(min=-0.5, max=1.5)]", input: int32, values: [-1, 0, 1, 2], violations: {range: 2}}
- {name: bounds that allow no integer, contract: "Annotated[Int32 | None, Range(min=0.25, max=0.75)]", input: int32, values: [0, 1, null], violations: {range: 2}}
- {name: NaN fails a lower bound, contract: "Annotated[Float64, Range(min=0)]", input: float64, values: [NaN, Inf, "-0.0", -5.0e-324], violations: {range: 2}}
- {name: NaN fails an upper bound, contract: "Annotated[Float64, Range(max=0)]", input: float64, values: [NaN, -Inf], violations: {range: 1}}
- {name: a bound is rounded as its floats were, contract: "Annotated[Float32, Range(max=0.1)]", input: float32, values: [0.1, 0.10000001], violations: {range: 1}}
- {name: range of decimals, contract: "Annotated[Decimal, Precision(38, 2), Range(min=-0.015)]", input: "decimal(38, 2)", values: ["-0.02", "-0.01", "999999999999999999999999999999999999.99"], violations: {range: 1}}
- {name: range of dates, contract: 'Annotated[Date32, Range(min="1582-10-10")]', input: date32, values: ["1582-10-09", "1582-10-10"], violations: {range: 1}}
- {name: range of times, contract: 'Annotated[Time, Range(max="12:00:00")]', input: time("us"), values: ["12:00:00", "12:00:00.000001"], violations: {range: 1}}
- {name: range of zoneless timestamps, contract: 'Annotated[TimestampMicro, Range(max="2026-03-29 02:30:00")]', input: timestamp("us"), values: ["2026-03-29 02:30:00", "2026-03-29 02:30:00.000001"], violations: {range: 1}}
- {name: range across zones, contract: 'Annotated[TimestampMicroUTC, Range(min="2026-01-01T00:00:00+01:00")]', input: 'timestamp("us", "America/New_York")', values: ["2025-12-31 22:59:59Z", "2025-12-31 23:00:00Z"], violations: {range: 1}}
- {name: range three levels down, contract: "dict[String, list[Point]]", input: "map(string, list(struct(x=int32, label=string)))", values: [[{key: a, value: [{x: -1, label: a}, {x: 1, label: b}]}]], violations: {"v{value}[].x range": 1}}

# Length
- {name: length counts code points, contract: "Annotated[String, Length(min=2, max=2)]", input: string, values: [é😀, "e\u0301", 😀, "ab "], violations: {length: 2}}
- {name: length counts bytes, contract: "Annotated[Binary, Length(max=1)]", input: binary, values: [w6k=, YQ==], violations: {length: 1}}
- {name: length counts items, contract: "Annotated[list[Int64 | None] | None, Length(min=1)]", input: list(int64), values: [[], [null], null], violations: {length: 1}}
- {name: length counts entries, contract: "Annotated[dict[String, Int64], Length(max=0)]", input: "map(string, int64)", values: [[], [{key: a, value: 1}]], violations: {length: 1}}

# Pattern
- {name: the whole string matches, contract: 'Annotated[String, Pattern("[A-Z]{2}|x")]', input: string, values: ["NO", NOR, ax, x, "NO\n"], violations: {pattern: 3}}
- {name: a dot is any code point but a line feed, contract: 'Annotated[String, Pattern("a.")]', input: string, values: [a😀, "a\r", "a\u2028", "a\n"], violations: {pattern: 1}}
- {name: a dollar is the very end, contract: 'Annotated[String, Pattern(r"a$\n?")]', input: string, values: [a, "a\n"], violations: {pattern: 1}}
- {name: line anchors know only line feeds, contract: 'Annotated[String, Pattern(r"(?m)a$\s^b?")]', input: string, values: ["a\nb", "a\n", "a\rb"], violations: {pattern: 1}}
- {name: shorthand classes are ASCII, contract: 'Annotated[String, Pattern(r"\d\w\s")]', input: string, values: ["1a ", "١a ", "1é ", "1a\v"], violations: {pattern: 3}}
- {name: word boundaries are ASCII, contract: 'Annotated[String, Pattern(r"a\b.")]', input: string, values: [aé, ab], violations: {pattern: 1}}
- {name: case folding is Unicode, contract: 'Annotated[String, Pattern("(?i)ék")]', input: string, values: ["É\u212a", ek], violations: {pattern: 1}}
- {name: named classes, contract: 'Annotated[String, Pattern(r"(?P<word>\p{Greek}+)[[:digit:]]{2,}[a&&b]")]', input: string, values: [αβ12&, ab12a], violations: {pattern: 1}}

# Finite
- {name: finite doubles, contract: "Annotated[Float64, Finite]", input: float64, values: [NaN, Inf, -Inf, 1.7976931348623157e+308], violations: {finite: 3}}
- {name: finite items, contract: "list[Annotated[Float32, Finite]]", input: list(float32), values: [[1, Inf]], violations: {"v[] finite": 1}}

# Unique and PrimaryKey
- {name: each repeat counts, contract: "Annotated[String, Unique]", input: string, values: [a, A, "a ", a, a], violations: {unique: 2}}
- {name: NaN equals itself and zeros are equal, contract: "Annotated[Float64, Unique]", input: float64, values: [NaN, NaN, 0, "-0.0"], violations: {unique: 2}}
- {name: unique decimals, contract: "Annotated[Decimal, Precision(38, 0), Unique]", input: "decimal(38, 0)", values: ["1", "18446744073709551617", "1"], violations: {unique: 1}}
- {name: unique over all lists, contract: Tagged | None, input: struct(tags=list(string)), values: [{tags: [a, b]}, null, {tags: [b]}], violations: {"v.tags[] unique": 1}}
- {name: unique with existing rows, contract: "Annotated[Int64, Unique]", input: int32, existing: [1, 2], values: [2, 3], cast: widened, violations: {unique: 1}}
- {name: a key is required, contract: "Annotated[Int64, PrimaryKey]", input: int64, values: [1, null, 1], violations: {required: 1, primarykey: 2}}
- name: a key is unique together
  contract: {a: "Annotated[String, PrimaryKey]", b: "Annotated[String, PrimaryKey]"}
  input: {a: string, b: string}
  values: {a: [x, xy, x, x], b: [yz, z, z, yz]}
  violations: {"a, b primarykey": 1}
- name: a sample gives the key of its row
  contract: {id: "Annotated[String, PrimaryKey]", n: "Annotated[Int64, Range(min=0)]", deep: "list[list[Annotated[Int64, Range(min=0)]]]"}
  input: {id: string, n: int64, deep: list(list(int64))}
  values: {id: [a, b], n: [1, -1], deep: [[[1], [2]], [[3, -3]]]}
  violations: {n range: 1, "deep[][] range": 1}
  key: b

# References
- {name: references, contract: 'Annotated[Int32 | None, References("other", "id")]', input: int32, referenced: [1, null, 4294967298], values: [1, 2, 2, null], violations: {references: 2}}
- {name: references to nothing, contract: 'list[Annotated[Int64, References("other", "id")]]', input: list(int64), referenced: [], values: [[1], []], violations: {"v[] references": 1}}
- name: references to its own table
  contract: {id: Int64, boss: 'Annotated[Int64 | None, References("own", "id")]'}
  input: {id: int64, boss: int64}
  existing: {id: [9], boss: [null]}
  values: {id: [1, 2, 3], boss: [3, 9, 4]}
  violations: {boss references: 1}

# The table as a whole
- {name: no rows, contract: "Annotated[Int64, PrimaryKey]", input: int64, values: []}
- {name: too few rows, contract: Int64, options: min_rows=2, input: int64, values: [1], violations: {" min_rows": 1}}
- {name: existing rows count, contract: Int64, options: min_rows=2, input: int64, existing: [1], values: [1]}
- {name: a warning lets the rows through, contract: 'Annotated[Int64, Range(min=0, severity="warn")]', input: int64, values: [-1], violations: {range: 1}}
- {name: everything is reported, contract: 'Annotated[String, Enum("a"), Length(max=1), Unique]', input: string, values: [bb, bb, null], violations: {required: 1, enum: 2, length: 2, unique: 1}}
