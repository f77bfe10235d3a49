package analyzer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck/stream"
)

// resultOf gives a query's columns and rows as DuckDB has them.
func resultOf(t *testing.T, query string) (result string) {
	t.Helper()
	rows, err := stream.Run(t.Context(), stream.Query{SQL: "FROM (" + query + ") ORDER BY ALL"})
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	defer rows.Release()
	for rows.Next() {
		result += fmt.Sprint(rows.RecordBatch())
	}
	return result
}

func TestAnExpandedStarGivesTheSameRows(t *testing.T) {
	const with = `WITH a(id, x, "Odd one") AS (VALUES (1, 10, 'p'), (2, 20, 'q')), b(id, x, "order") AS (VALUES (2, 5, true), (3, 6, false))` + "\n"
	for _, c := range [][2]string{
		{"SELECT ‸* FROM a", `SELECT id, x, "Odd one" FROM a`},
		{"SELECT‸*FROM b", `SELECT id, x, "order" FROM b`},
		{"SELECT ‸* FROM a l JOIN b ON l.id = b.id", `l.id, l.x, l."Odd one", b.id, b.x, b."order"`},
		{"SELECT ‸* FROM a FULL JOIN b USING (id)", `SELECT id, a.x, a."Odd one", b.x, b."order"`},
		{"SELECT ‸* FROM a RIGHT JOIN b USING (id)", `SELECT id, a.x,`},
		{"SELECT ‸* FROM a NATURAL LEFT JOIN b", `SELECT id, x, a."Odd one", b."order"`},
		{"SELECT ‸* FROM a SEMI JOIN b USING (id)", `"Odd one" FROM`},
		{"SELECT a.‸*, 1 AS n FROM a FULL JOIN b USING (id)", `a.id, a.x, a."Odd one", 1`},
		{"SELECT B.‸* FROM a LEFT JOIN b USING (id)", `B.id, B.x, B."order"`},
		{"SELECT ‸* EXCLUDE (id) REPLACE (-x AS x) RENAME (\"order\" AS o) FROM b ORDER BY x LIMIT 1", `SELECT -x AS x, "order" AS o FROM`},
		{"SELECT ‸COLUMNS('^(id|x)$') FROM a", "SELECT id, x FROM"},
		{"SELECT s.‸* FROM (SELECT {k: id, l: x} AS s FROM a)", "s.k, s.l FROM"},
		{"SELECT x FROM (SELECT ‸* FROM (SELECT 1 AS n), b)", `(SELECT n, b.id, b.x, b."order" FROM`},
		{"SELECT ‸* FROM (SELECT id + 1 FROM a)", ""},
		{"SELECT ‸* FROM (SELECT 1 AS id), a", ""},
		{"SELECT count(‸*) FROM a", ""},
		{"SELECT max(‸COLUMNS(*)) FROM a", ""},
		{"SELECT ‸* FROM a, nowhere", ""},
		{"SELECT ‸* FROM a WHERE", ""},
		{"SELECT ‸* FROM (PIVOT a ON x)", ""},
	} {
		before, after, _ := strings.Cut(with+c[0], "‸")
		s := mustCheck(t, testSetup(""), map[string]string{"m.sql": before + after})
		fix, isOffered := s.ExpandStar(s.Model("m"), len(before))
		expanded := diag.Apply(before+after, fix.Edits)
		switch {
		case isOffered != (c[1] != "") || !strings.Contains(expanded[len(with):], c[1]):
			t.Errorf("%s becomes %s", c[0], expanded[len(with):])
		case isOffered && resultOf(t, expanded) != resultOf(t, before+after):
			t.Errorf("%s gives\n%s\nwant\n%s", expanded, resultOf(t, expanded), resultOf(t, before+after))
		}
	}
}
