package quarantine

import "testing"

func TestALimitAllowsWholeRows(t *testing.T) {
	for _, c := range []struct {
		text       string
		rows, want int64
	}{
		{"1%", 99, 0}, {"1%", 100, 1}, {"29%", 100, 29}, {"0.1 %", 3000, 3}, {".5%", 399, 1}, {"010%", 100, 10}, {"100%", 7, 7}, {"0%", 7, 0},
		{"0", 7, 0}, {"010", 7, 10}, {"1_000", 7, 1000},
	} {
		if limit, ok := ParseLimit(c.text); !ok || limit.Of(c.rows) != c.want {
			t.Errorf("%q of %d rows is %d (%v), want %d", c.text, c.rows, limit.Of(c.rows), ok, c.want)
		}
	}
	for _, text := range []string{"", "%", "-1", "-1%", "0.01", "100.1%", "1e3", "1,000", "ten", "99999999999999999999"} {
		if limit, ok := ParseLimit(text); ok {
			t.Errorf("%q was read as %s", text, limit)
		}
	}
}
