package rowdiff

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/lake/scan"
)

func expect(t *testing.T, got *Result, want string) {
	t.Helper()
	if got.String() != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestRowsAreMatched(t *testing.T) {
	for _, c := range []struct{ name, from, fromKey, to, toKey, want string }{
		{"whole rows are a multiset", "(1, 1), (1, 1), (1, 1), (2, NULL), (3, 3)", "", "(3, 3), (3, 3), (1, 1), (2, NULL)", "",
			"+1 -2 ~0 +[3|3] -[1|1 1|1]"},
		{"a key", "(1, 1), (2, NULL), (3, 3), (4, 4)", "a", "(5, 5), (3, NULL), (2, 2), (1, 1)", "a",
			"+1 -1 ~2 by[a] +[5|5] -[4|4] b*2(2: ∅ > 2)(3: 3 > ∅)"},
		{"a key of every column", "(1, 1), (1, 2)", "a b", "(1, 1), (1, 3)", "a b", "+1 -1 ~0 by[a b] +[1|3] -[1|2]"},
		{"only the old side has a key", "(1, 1)", "a", "(1, 2)", "", "+0 -0 ~1 by[a] b*1(1: 1 > 2)"},
		{"only the new side has a key", "(1, 1)", "", "(1, 2)", "a", "+0 -0 ~1 by[a] b*1(1: 1 > 2)"},
		{"the new key is preferred", "(1, 7)", "a", "(2, 7)", "b", "+0 -0 ~1 by[b] a*1(7: 1 > 2)"},
		{"a key that repeats", "(1, 1), (2, 2), (3, 3)", "a", "(1, 5), (1, 6), (2, 2), (2, 7), (3, 8)", "a",
			"+3 -1 ~1 by[a] +[1|5 1|6 2|7] -[1|1] repeated 1 b*1(3: 3 > 8)"},
		{"a null key", "(NULL::INT, 1)", "a", "(NULL::INT, 2)", "a", "+0 -0 ~1 by[a] b*1(∅: 1 > 2)"},
		{"samples are the first by key", "(0, 0)", "a", "(10, 0), (9, 0), (100, 0), (8, 0), (0, 0)", "a", "+4 -0 ~0 by[a] +[8|0 9|0 10|0]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := newLake(t)
			from := l.write("FROM (VALUES "+c.from+") v(a, b)", keyed(strings.Fields(c.fromKey)...))
			expect(t, l.compare(from, l.write("FROM (VALUES "+c.to+") v(a, b)", replacing(from), keyed(strings.Fields(c.toKey)...))), c.want)
		})
	}
}

// Each case is a column of one row, so that two tables serve them all.
func TestValuesAreCompared(t *testing.T) {
	cases := []struct{ from, to, want string }{
		{"'nan'::DOUBLE", "-('nan'::DOUBLE)", ""},
		{"'-0.0'::DOUBLE", "0.0::DOUBLE", ""},
		{"['-0.0'::FLOAT, 'nan', NULL]", "[0.0::FLOAT, 'nan', NULL]", ""},
		{"'nan'::DOUBLE", "NULL::DOUBLE", "nan > ∅"},
		{"0.3::DOUBLE", "0.1::DOUBLE + 0.2::DOUBLE", "0.3 > 0.30000000000000004"},
		{"''", "NULL::VARCHAR", " > ∅"},
		{"'a'", "'A'", "a > A"},
		{"'a'", "'a '", "a > a "},
		{`'\xFF\x00'::BLOB`, `'\xFF\x01'::BLOB`, `\xFF\x00 > \xFF\x01`},
		{"12345678901234567890.123456789::DECIMAL(38, 9)", "12345678901234567890.123456788::DECIMAL(38, 9)",
			"12345678901234567890.123456789 > 12345678901234567890.123456788"},
		{"TIMESTAMPTZ '2024-01-01 12:00:00+02'", "TIMESTAMPTZ '2024-01-01 10:00:00+00'", ""},
		{"TIMESTAMPTZ '2024-01-01 12:00:00+02'", "TIMESTAMPTZ '2024-01-01 12:00:00+00'", "2024-01-01 10:00:00+00 > 2024-01-01 12:00:00+00"},
		{"TIMESTAMP_NS '2024-01-01 00:00:00.000000001'", "TIMESTAMP_NS '2024-01-01'", "2024-01-01 00:00:00.000000001 > 2024-01-01 00:00:00"},
		{"TIMESTAMPTZ_NS '2024-01-01 00:00:00.000000001+00'", "TIMESTAMPTZ '2024-01-01 00:00:00+00'",
			"2024-01-01 00:00:00.000000001+00 > 2024-01-01 00:00:00+00"},
		{"[1, 2]", "[2, 1]", "[1, 2] > [2, 1]"},
		{"[]::INT[]", "NULL::INT[]", "[] > ∅"},
		{"['NULL']", "[NULL::VARCHAR]", "['NULL'] > [NULL]"},
		{"['a, b']", "['a', 'b']", "['a, b'] > [a, b]"},
		{"{'x': NULL::INT}", "NULL::STRUCT(x INT)", "{'x': NULL} > ∅"},
		{"MAP {'a': 1, 'b': 2}", "MAP {'b': 2, 'a': 1}", ""},
		{"[{'m': MAP {1: [1], 2: NULL}}]", "[{'m': MAP {2: NULL, 1: [1]}}]", ""},
		{"MAP {'a': 1}", "MAP {'a': NULL::INT}", "{a=1} > {a=NULL}"},
		{"NULL::MAP(INT, INT)", "MAP {}::MAP(INT, INT)", "∅ > {}"},

		{"7::INT", "7::BIGINT", ""},
		{"7::BIGINT", "7::DOUBLE", ""},
		{"7.4::DOUBLE", "7::INT", "7.4 > 7"},
		{"9007199254740993::BIGINT", "9007199254740992::DOUBLE", "9007199254740993 > 9007199254740992"},
		{"1e300::DOUBLE", "1::INT", "1e+300 > 1"},
		{"'nan'::DOUBLE", "NULL::INT", "nan > ∅"},
		{"0.123::DOUBLE", "0.123::DECIMAL(38, 20)", ""},
		{"4.5::DECIMAL(2, 1)", "4.50::DECIMAL(9, 4)", ""},
		{"4.56::DECIMAL(3, 2)", "4.6::DECIMAL(9, 1)", "4.56 > 4.6"},
		{"4::DECIMAL(5, 2)", "4::BIGINT", ""},
		{"4.4::DECIMAL(5, 2)", "4::BIGINT", "4.40 > 4"},
		{"DATE '2024-01-01'", "TIMESTAMP '2024-01-01'", ""},
		{"TIMESTAMP '2024-01-01 09:00:00'", "DATE '2024-01-01'", "2024-01-01 09:00:00 > 2024-01-01"},
		{"TIMESTAMP '2024-01-01 09:00:00'", "TIMESTAMPTZ '2024-01-01 09:00:00+00'", ""},
		{"TIMESTAMP '9999-01-01'", "TIMESTAMP_NS '2024-01-01'", "9999-01-01 00:00:00 > 2024-01-01 00:00:00"},
		{"7", "'7'", ""},
		{"7", "'007'", "7 > 007"},
		{"[7]", "7", "[7] > 7"},
		{"NULL", "1.5::DOUBLE", "∅ > 1.5"},
		{"[1, 2]", "[1.0::DOUBLE, 2.0]", ""},
		{"{'x': 1, 'y': 2}", "{'y': 2::BIGINT, 'x': 1, 'z': NULL::INT}", ""},
		{"{'x': 1}", "{'x': 1, 'z': 3}", "{'x': 1, 'z': NULL} > {'x': 1, 'z': 3}"},
	}
	l := newLake(t)
	from, to, sameFrom, sameTo := "SELECT 1 AS id", "SELECT 1 AS id", "SELECT 1 AS id", "SELECT 1 AS id"
	for i, c := range cases {
		old, next := fmt.Sprintf(", %s AS c%d", c.from, i), fmt.Sprintf(", %s AS c%d", c.to, i)
		from, to = from+old, to+next
		if c.want == "" {
			sameFrom, sameTo = sameFrom+old, sameTo+next
		}
	}
	old, next := l.write(from, keyed("id")), l.write(to, keyed("id"))
	got, backwards := map[string]string{}, map[string]bool{}
	for _, column := range l.compare(old, next).Columns {
		got[column.Name] = shown(column.Samples[0].Old) + " > " + shown(column.Samples[0].New)
	}
	for _, column := range l.compare(next, old).Columns {
		backwards[column.Name] = true
	}
	for i, c := range cases {
		name := fmt.Sprint("c", i)
		if got[name] != c.want || backwards[name] != (c.want != "") {
			t.Errorf("%s to %s: got %q, want %q; changed backwards: %v", c.from, c.to, got[name], c.want, backwards[name])
		}
	}
	expect(t, l.compare(l.write(sameFrom), l.write(sameTo)), "+0 -0 ~0")
}

func TestColumnsOfOneSideAreNamedAndNotCompared(t *testing.T) {
	l := newLake(t)
	from := l.write("SELECT 1 AS id, 2 AS gone, 3 AS kept", keyed("id"))
	expect(t, l.compare(from, l.write("SELECT 4 AS kept, 5 AS fresh, 1 AS id", replacing(from), keyed("id"))),
		"+0 -0 ~1 by[id] old[gone] new[fresh] kept*1(1: 3 > 4)")
	expect(t, l.compare(from, l.write("SELECT 1 AS other_id, 3 AS kept", replacing(from), keyed("other_id"))), "+0 -0 ~0 old[id gone] new[other_id]")
	expect(t, l.compare(from, l.write("SELECT 1 AS x FROM range(2)", replacing(from))), "+2 -1 ~0 old[id gone kept] new[x]")

	// Both get the same field id.
	left, right := l.write("SELECT 1 AS id, 8 AS x", replacing(from)), l.write("SELECT 1 AS id, 9 AS y", replacing(from))
	expect(t, l.compare(left, right), "+0 -0 ~0 old[x] new[y]")
}

func TestNewDroppedAndEmptyTables(t *testing.T) {
	l := newLake(t)
	table := l.write(`SELECT 9 - i // 2 AS "it's ""n""", 'x' AS side FROM range(8) r(i)`)
	expect(t, l.compare(nil, table), "+8 -0 ~0 +[6|x 6|x 7|x]")
	expect(t, l.compare(table, nil), "+0 -8 ~0 -[6|x 6|x 7|x]")
	expect(t, l.compare(table, table), "+0 -0 ~0")
	expect(t, l.compare(nil, l.write("SELECT 1 AS n LIMIT 0")), "+0 -0 ~0")
	const want = `[{"it's \"n\"":"6","side":"x"}]`
	if got := string(must(json.Marshal(must(Compare(l.ctx, nil, table, Options{Samples: 1})).AddedSamples))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSharedFilesAreNotOpened(t *testing.T) {
	l := newLake(t)
	from := l.write("SELECT i::INT AS id, i % 3 AS day FROM range(6) r(i)", by("day"), keyed("id"))
	// Row 1 moves to another partition, as the key gets wider and a column is added.
	to := l.write("SELECT 4::BIGINT AS id, 1::BIGINT AS day, NULL::INT AS note", overwriting(from, "day = 1"), keyed("id"))
	to = l.write("SELECT 1::BIGINT AS id, 2::BIGINT AS day, 5 AS note", appending(to), keyed("id"))
	for _, file := range must(scan.Whole(l.ctx, from)).Files() {
		if fmt.Sprint(file.Partition()) != "map[1000:1]" {
			if err := os.Remove(must(l.Local(l.ctx, file.FilePath()))); err != nil {
				t.Fatal(err)
			}
		}
	}
	expect(t, l.compare(from, to), "+0 -0 ~1 by[id] new[note] day*1(1: 1 > 2)")
}

func TestLongValuesAreShownWhereTheyDiffer(t *testing.T) {
	l := newLake(t)
	const query = "SELECT 1 AS id, repeat('€', 500) || '%s' || repeat('z', 500) AS text"
	from, to := l.write(fmt.Sprintf(query, "é"), keyed("id")), l.write(fmt.Sprintf(query, "è"), keyed("id"))
	lead, tail := "…"+strings.Repeat("€", 13), strings.Repeat("z", 186)+"…"
	expect(t, l.compare(from, to), "+0 -0 ~1 by[id] text*1(1: "+lead+"é"+tail+" > "+lead+"è"+tail+")")
	expect(t, l.compare(nil, to), "+1 -0 ~0 by[id] +[1|"+strings.Repeat("€", 200)+"…]")
}

func TestWideTables(t *testing.T) {
	l := newLake(t)
	columns := numbered("i::DOUBLE AS c%d", separateColumns+20)
	from := l.write("SELECT "+columns+", NULLIF(i // 2, 1) AS last, i AS id FROM range(3) r(i)", keyed("id"))
	got := l.compare(from, l.write("SELECT "+columns+", i // 2 AS last, i AS id FROM range(4) r(i)", keyed("id")))
	if len(got.AddedSamples[0]) != mostSampledColumns || got.AddedSamples[0][0].Column != "id" {
		t.Errorf("the sample is %v", got.AddedSamples[0])
	}
	got.AddedSamples = nil
	expect(t, got, "+1 -0 ~1 by[id] last*1(2: ∅ > 1)")
}

func TestLargeComparisonsSpillAndCleanUp(t *testing.T) {
	l := newLake(t)
	const query = "SELECT i AS id, repeat('x', 150) || (i %% %d) AS text FROM range(300000) r(i)"
	from, to := l.write(fmt.Sprintf(query, 1000), keyed("id")), l.write(fmt.Sprintf(query, 2000), keyed("id"))
	options := Options{Memory: 64 << 20, TempDir: t.TempDir()}
	expect(t, must(Compare(l.ctx, from, to, options)), "+0 -0 ~150000 by[id] text*150000")
	if left := must(os.ReadDir(options.TempDir)); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	if _, err := Compare(l.ctx, from, to, Options{Memory: 1 << 20, TempDir: options.TempDir}); err == nil || !strings.Contains(err.Error(), "raise --memory-limit") {
		t.Errorf("with too little memory: %v", err)
	}

	// That it did spill shows in its failing where it cannot.
	options.TempDir = filepath.Join(options.TempDir, "file")
	if err := os.WriteFile(options.TempDir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Compare(l.ctx, from, to, options); err == nil || !strings.Contains(err.Error(), options.TempDir) {
		t.Errorf("with nowhere to spill: %v", err)
	}
}
