# Row checks
- name: a check spans columns, and a null passes
  contract: {a: Float64, b: Float64 | None}
  options: 'checks={"order": "b > a"}'
  input: {a: float64, b: float64}
  values: {a: [1, 2, 3, 4], b: [2, 2, null, 0]}
  violations: {"b, a check": 2}
- name: rows that keep a check are delivered
  contract: {a: Int64, b: String | None}
  options: 'checks={"fits": "length(b) <= a"}'
  input: {a: int64, b: string}
  values: {a: [1, 0], b: [é, null]}
- name: each check is reported
  contract: {a: Int64, b: Int64}
  options: 'checks={"some": "a > 0", "even": "B % 2 = 0"}'
  input: {a: int64, b: int64}
  values: {a: [0, 1], b: [1, 3]}
  violations: {a check: 1, b check: 2}
- name: a check names the row by its key
  contract: {id: "Annotated[String, PrimaryKey]", n: Int64}
  options: 'checks={"some": "n > 0"}'
  input: {id: string, n: int64}
  values: {id: [a, b], n: [1, 0]}
  violations: {n check: 1}
  key: b
- {name: a check can refuse a null, contract: String | None, options: 'checks={"given": "v IS NOT NULL"}', input: string, values: [a, null], violations: {check: 1}}
- {name: a check sees the contract's type, contract: Int64, options: 'checks={"twice": "v + v > 0"}', input: int32, cast: widened, values: [2147483647]}
- {name: a check passes over a misfit, contract: Int32, options: 'checks={"big": "v > 5"}', input: int64, cast: checked, values: [4294967296, 9], violations: {type: 1}}
- {name: a check is in DuckDB's dialect, contract: Int64, options: 'checks={"half": "v // 2 = [7, 1][2]"}', input: int64, values: [2, 3, 4], violations: {check: 1}}
- {name: a check reads dates in UTC, contract: TimestampMicroUTC, options: 'checks={"late": "hour(v) = 23"}', input: 'timestamp("us", "UTC")', values: ["2026-01-01T23:30:00Z", "2026-01-01T00:30:00Z"], violations: {check: 1}}
- {name: a check reads a field, contract: Point | None, options: 'checks={"near": "v.x < 5"}', input: "struct(x=int32, label=string)", values: [{x: 1, label: a}, null, {x: 7, label: null}], violations: {check: 1}}
- {name: a check of no rows, contract: Int64, options: 'checks={"some": "v > 0"}', input: int64, values: []}
