package dbt

import "testing"

func TestSeedColumnsAreTypedAsDbtDoes(t *testing.T) {
	for cells, want := range map[string]SeedKind{
		"1\n-2\n007": WholeNumbers, "1.0\n1e3": WholeNumbers, `"$1,000"` + "\n5%\nNULL": WholeNumbers, `""`: WholeNumbers, "1\n2.5": Numbers,
		"2026-01-31\n2026-2-1": Dates, "2026-01-31 10:00:00": Timestamps, "2026-01-31T10:00:00Z": ISOTimestamps, "True\nfalse": Booleans,
		"2026-01-31\n2026-01-31 10:00:00": Texts, "2026-01-31 10:00:00.5": Texts, "2026-02-30": Texts, "yes\nno": Texts, "1\ntrue": Texts,
	} {
		if seed, err := ParseSeed("a\n"+cells+"\n", ','); err != nil || seed.Columns[0].Kind != want {
			t.Errorf("%q: got %+v, %v; want kind %d", cells, seed, err, want)
		}
	}
}

func TestSeedHeadersArePlaced(t *testing.T) {
	const text = "\ufeffid;café;n\r\n1;x\r\n"
	seed, err := ParseSeed(text, ';')
	if err != nil || len(seed.Columns) != 3 || seed.Columns[2].Cells[0] != "" {
		t.Fatalf("got %+v, %v", seed, err)
	}
	for _, column := range seed.Columns {
		if got := text[column.At.Start:column.At.End]; got != column.Name {
			t.Errorf("%q is placed at %q", column.Name, got)
		}
	}
}
