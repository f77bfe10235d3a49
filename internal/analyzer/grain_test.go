package analyzer

import (
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/pipeline"
)

const keyColumn = "-- lakepact: column id: Annotated[Int64, PrimaryKey]\n"

func TestConstraintCounts(t *testing.T) {
	for _, c := range []struct {
		model       string
		all, proved int
	}{
		{keyColumn + "SELECT DISTINCT id FROM orders", 1, 1},
		{keyColumn + "SELECT id FROM orders", 1, 0},
		{keyColumn + "SELECT DISTINCT id FROM ordres", 1, 0},
		{keyColumn + "-- lakepact: column status: Annotated[String, PrimaryKey]\nSELECT DISTINCT id, status FROM orders", 1, 1},
		{keyColumn + "-- lakepact: materialization_strategy = APPEND\nSELECT DISTINCT id FROM orders", 1, 0},
		{keyColumn + "-- lakepact: min_rows = 2\nSELECT DISTINCT id FROM orders", 2, 1},
		{keyColumn + "SELECT DISTINCT length(coupon) AS id FROM orders", 1, 0},
		{"-- lakepact: column coupon: Annotated[String | None, Unique]\nSELECT DISTINCT coupon FROM orders", 1, 1},
		{"-- lakepact: column id: Annotated[Int64, Unique(severity=\"warn\")]\nSELECT DISTINCT id FROM orders", 1, 1},
		{"-- lakepact: column id: Annotated[Float64, Unique]\nSELECT DISTINCT id FROM orders", 1, 0},
	} {
		sum := mustCheck(t, testSetup(""), map[string]string{"m.sql": c.model}).Summary()
		if sum.Constraints != c.all || sum.ConstraintsProved != c.proved {
			t.Errorf("%d of %d are proved in\n%s", sum.ConstraintsProved, sum.Constraints, c.model)
		}
	}
}

func TestGrain(t *testing.T) {
	for model, want := range map[string]string{
		keyColumn + "SELECT id FROM orders":                                              "It has one row for each id.",
		"-- lakepact: column id: Int64\nSELECT DISTINCT ID FROM orders":                  "It has one row for each id.",
		"SELECT id, status, count(*) AS n FROM orders GROUP BY ALL":                      "It has one row for each id and status.",
		"SELECT count(*) AS n FROM orders":                                               "It has at most one row.",
		"SELECT id FROM orders":                                                          "",
		"-- lakepact: materialization_strategy = APPEND\nSELECT DISTINCT id FROM orders": "",
	} {
		s := mustCheck(t, testSetup(""), map[string]string{"m.sql": model})
		if got := pipeline.GrainText(s.Grain(s.Table("m", true))); got != want {
			t.Errorf("got %q for\n%s", got, model)
		}
	}
}

// Infer marks the key that the code keeps, and states no other. A partial contract gains one only if it gains all of it.
func TestInferredKeyBesideAContract(t *testing.T) {
	const partial = "-- lakepact: extra = allow\n"
	for _, c := range []struct {
		model   string
		key     []string
		written string
	}{
		{keyColumn + "SELECT DISTINCT id FROM orders", []string{"id"}, ""},
		{keyColumn + "SELECT id FROM orders", nil, ""},
		{partial + "-- lakepact: column id: Int64\nSELECT DISTINCT id, status FROM orders", []string{"id", "status"}, "status: String\n"},
		{partial + "-- lakepact: column n: Int64\nSELECT id, count(*) AS n FROM orders GROUP BY id", []string{"id"}, "id: Annotated[Int64, PrimaryKey]\n"},
		{partial + keyColumn + "SELECT status, max(id) AS id FROM orders GROUP BY status", []string{"status"}, "status: Annotated[String, Unique]\n"},
	} {
		s := mustCheck(t, testSetup(""), map[string]string{"m.sql": c.model})
		d, _ := s.Infer("m")
		var stated []string
		for _, key := range s.Grain(d.Table) {
			stated = append(stated, key.Columns...)
		}
		if marked := d.declarable().PrimaryKey(); !slices.Equal(marked, c.key) || !slices.Equal(stated, c.key) {
			t.Errorf("%v is marked and %v is stated, want %v, in\n%s", marked, stated, c.key, c.model)
		}
		written := ""
		if fix, err := s.WriteContract("m"); err == nil {
			written = strings.TrimPrefix(fix.Edits[0].Text, "-- lakepact: column ")
		}
		if written != c.written {
			t.Errorf("%q is written, want %q, for\n%s", written, c.written, c.model)
		}
	}
}
