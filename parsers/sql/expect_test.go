package sql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/parsers/sql"
)

func TestExpect(t *testing.T) {
	// A phrase must be offered, unless "!" is before it.
	for text, wants := range map[string]string{
		"":                                        "select,with,!where,!OPERAND",
		"WITH a AS (":                             "select,!OPERAND",
		"WITH a AS (SELECT 1) ":                   "select,!with,!where",
		"SELECT ":                                 "distinct,case,OPERAND,!from",
		"SELECT a, ":                              "OPERAND,!distinct",
		"SELECT a ":                               "as,from,is null,!join,!OPERAND",
		"SELECT a AS ":                            "!from,!OPERAND",
		"SELECT * ":                               "from,exclude,!like",
		"SELECT a::":                              "TYPE,!OPERAND,!from",
		"SELECT CAST(a ":                          "as,!from",
		"SELECT sum(a) ":                          "over,filter,as",
		"SELECT sum(a ":                           "order by,!from,!as",
		"SELECT rank() OVER (":                    "partition by,order by,!OPERAND",
		"SELECT rank() OVER (PARTITION ":          "by,!order by",
		"SELECT CASE WHEN a ":                     "then,and,!end,!from",
		"SELECT CASE WHEN a THEN b ":              "when,else,end,!then,!from",
		"SELECT INTERVAL 3 ":                      "day",
		"SELECT a FROM t ":                        "left join,where,group by,as,!from,!and",
		"SELECT a FROM t LEFT ":                   "join,outer,!where,!TABLE",
		"SELECT a FROM (":                         "select,TABLE",
		"SELECT a FROM t JOIN u ":                 "on,using,!where",
		"SELECT a FROM t WHERE a NOT ":            "in,like,!group by",
		"SELECT a FROM t WHERE a IS NOT ":         "null,distinct,!not,!OPERAND",
		"SELECT a FROM t WHERE a IN (":            "select,OPERAND",
		"SELECT a FROM t WHERE EXISTS (":          "select",
		"SELECT a FROM t GROUP BY a ":             "having,order by,!where,!join,!desc",
		"SELECT a FROM t ORDER ":                  "by,!limit",
		"SELECT a FROM t ORDER BY a ":             "desc,nulls last,limit,!where",
		"SELECT a FROM t UNION ":                  "all,select",
		"SELECT a b c, + FROM t WHERE a > 0 AND ": "OPERAND",
	} {
		found := sql.Expect(text, sql.DuckDB)
		for want := range strings.SplitSeq(wants, ",") {
			phrase, absent := strings.CutPrefix(want, "!")
			if has := slices.Contains(found.Keywords, phrase) || phrase == "OPERAND" && found.Operand || phrase == "TYPE" && found.Type || phrase == "TABLE" && found.Table; has == absent {
				t.Errorf("after %q, want %s, got %+v", text, want, found)
			}
		}
	}
	if found := sql.Expect("SELECT a FROM t ", sql.PostgreSQL); slices.Contains(found.Keywords, "qualify") {
		t.Errorf("PostgreSQL has no QUALIFY, got %+v", found)
	}
}
