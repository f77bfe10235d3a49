package stream

import "testing"

func TestOnlyAQueryOfItsViewsIsPlanned(t *testing.T) {
	for query, want := range map[string]bool{
		"FROM t WHERE a = 1":                                      true,
		"FROM t, 'other.csv'":                                     false,
		"FROM t, read_csv('other.csv')":                           false,
		"FROM t WHERE a = current_setting('threads')":             false,
		"SELECT JSON_serialize_plan('FROM ''other.csv''') FROM t": false,
	} {
		q := Query{SQL: query, Namespace: "public", Views: []View{{Namespace: "public", Name: "t"}}}
		if got := q.readsOnlyViews(); got != want {
			t.Errorf("%s: got %v", query, got)
		}
	}
}
