package analyzer

import (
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
