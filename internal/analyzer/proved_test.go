package analyzer

import (
	"fmt"
	"strings"
	"testing"
)

const provedSchemas = `from typing import Annotated
from lakepact import *
class Person(TableSchema):
    id: Annotated[Int64, PrimaryKey]
    code: Annotated[String, Length(min=2, max=4), Pattern("[A-Z]+")]
class Sale(TableSchema):
    buyer: Annotated[Int64, References("people", "id")]
    seller: Int64
    qty: Annotated[Int64, Range(min=1, max=9)]
    price: Annotated[Float64, Range(min=0)]
    age: Int64 | None
`

// TestVerdictsOnConstraints gives each model one column x, and says whether its one constraint is proved, left to the run, or warned of.
func TestVerdictsOnConstraints(t *testing.T) {
	project := map[string]string{
		"schemas.py": provedSchemas,
		"people.sql": "-- lakepact: output_schema = Person\nSELECT id, status AS code FROM orders",
		"sales.sql":  "-- lakepact: output_schema = Sale\nSELECT id AS buyer, id AS seller, id AS qty, total AS price, id AS age FROM orders",
	}
	before := mustCheck(t, testSetup(""), project).Summary()
	const person = `Annotated[Int64 | None, References("people", "id")]`
	for _, c := range [][3]string{
		{"proved", "Annotated[Int64, Range(min=3, max=19)]", "SELECT qty * 2 + 1 AS x FROM sales"},
		{"possible-violation", "Annotated[Int64, Range(max=18)]", "SELECT qty * 2 + 1 AS x FROM sales"},
		{"left", "Annotated[Int64, Range(max=18)]", "SELECT qty * 2 + 1 AS x FROM sales WHERE qty % 3 = 1"},
		{"left", "Annotated[Int64, Range(max=0)]", "SELECT qty - qty AS x FROM sales"},
		{"left", "Annotated[Int64, Range(max=100)]", "SELECT count(*) AS x FROM sales"},
		{"proved", "Annotated[Float64, Range(min=0)]", "SELECT sum(qty * price) AS x FROM sales GROUP BY buyer"},
		{"left", "Annotated[Float64, Range(min=0)]", "SELECT price * (qty - 1) AS x FROM sales"},
		{"left", "Annotated[Float64, Finite]", "SELECT price AS x FROM sales"},
		{"proved", "Annotated[Float64, Finite]", "SELECT qty / 2 AS x FROM sales"},
		{"proved", "Annotated[Int64, Enum(0, 1)]", "SELECT qty % 2 AS x FROM sales"},
		{"proved", "Annotated[String, Length(max=2)]", "SELECT if(qty > 1, 'né', 'a') AS x FROM sales"},
		{"possible-violation", "Annotated[String, Length(max=2)]", "SELECT if(qty > 1, 'abc', 'a') AS x FROM sales"},
		{"proved", "Annotated[String, Length(max=5)]", "SELECT code AS x FROM people"},
		{"left", "Annotated[String, Length(max=3)]", "SELECT code AS x FROM people"},
		{"proved", `Annotated[String, Pattern("[A-Z]+")]`, "SELECT max(code) AS x FROM people GROUP BY id"},
		{"left", `Annotated[String, Pattern("[A-Z]+")]`, "SELECT lower(code) AS x FROM people"},
		{"possible-violation", `Annotated[String, Pattern("[A-Z]+")]`, "SELECT 'A1' AS x"},
		{"proved", person, "SELECT buyer AS x FROM sales"},
		{"proved", person, "SELECT id AS x FROM people"},
		{"proved", person, "SELECT seller AS x FROM sales JOIN people ON seller = id"},
		{"proved", person, "SELECT seller AS x FROM sales WHERE seller IN (SELECT id FROM people)"},
		{"left", person, "SELECT seller AS x FROM sales WHERE seller NOT IN (SELECT id FROM people)"},
		{"left", person, "SELECT seller AS x FROM sales LEFT JOIN people ON seller = id"},
		{"left", person, "SELECT seller AS x FROM sales FULL JOIN people ON seller = id"},
		{"left", person, "SELECT seller AS x FROM sales ANTI JOIN people ON seller = id"},
		{"left", person, "SELECT seller AS x FROM sales JOIN people ON seller = id OR qty = 1"},
		{"left", person, "SELECT seller AS x FROM sales ASOF JOIN (SELECT id AS seller FROM people) USING (seller)"},
		{"left", person, "SELECT coalesce(nullif(buyer, 1), 0) AS x FROM sales"},
		{"left", person, "SELECT buyer + 1 AS x FROM sales"},
		{"left", person, "SELECT lag(buyer, 1, 0) OVER () AS x FROM sales"},
		{"left", person, "SELECT buyer AS x FROM sales UNION ALL SELECT seller FROM sales"},
		{"left", person, "-- lakepact: materialization_strategy = APPEND\nSELECT buyer AS x FROM sales"},
		{"proved", person, `sales.join(people, left_on="seller", right_on="id").select(x="seller")`},
		{"left", person, `sales.join(people, left_on="seller", right_on="id", how="left").select(x="seller")`},
		{"left", person, `sales.join(people, left_on="seller", right_on="id", how="anti").select(x="seller")`},
		{"left", person, `sales.join_asof(people.select(seller="id"), on="seller").select(x="seller")`},
		{"proved", "Annotated[Int64, Range(min=2, max=18)]", `sales.select(x=pl.col("qty") * 2)`},
		{"possible-violation", "Annotated[Int64, Range(max=17)]", `sales.select(x=pl.col("qty") * 2)`},
		{"left", "Annotated[Int64, Range(min=0)]", `sales.select(x=pl.col("seller").abs())`},
		{"proved", "list[Int64]", "SELECT list(age) FILTER (age > 0) AS x FROM sales GROUP BY buyer HAVING count(*) FILTER (age > 0) > 0"},
		{"proved", "list[Int64]", "SELECT list_append([qty], buyer) AS x FROM sales"},
		{"possible-null", "list[Int64]", "SELECT list_concat([qty], [age]) AS x FROM sales"},
		{"possible-null", "list[Int64]", `sales.group_by("buyer").agg(x=pl.col("age")).select("x")`},
		{"proved", "list[Int64]", `sales.group_by("buyer").agg(x=pl.col("age").drop_nulls()).select("x")`},
	} {
		want, annotation, body := c[0], c[1], c[2]
		delete(project, "model.sql")
		delete(project, "model.py")
		if strings.Contains(body, "SELECT") {
			project["model.sql"] = "-- lakepact: column x: " + annotation + "\n" + body
		} else {
			project["model.py"] = fmt.Sprintf(`from typing import Annotated
import polars as pl
from lakepact import *
class Out(TableSchema):
    x: %s
@model()
def made(sales: Annotated[pl.DataFrame, Model("sales")], people: Annotated[pl.DataFrame, Model("people")]) -> Annotated[pl.DataFrame, Out]:
    return %s
`, annotation, body)
		}
		s, got := mustCheck(t, testSetup(""), project), "left"
		after := s.Summary()
		if after.ConstraintsProved > before.ConstraintsProved || after.Constraints == before.Constraints && after.Proved > before.Proved {
			got = "proved"
		}
		for _, d := range s.Diagnostics() {
			if strings.HasPrefix(d.File, "model.") {
				got = string(d.Rule)
			}
		}
		if got != want {
			t.Errorf("%s as %s: got %s, want %s %v", body, annotation, got, want, s.Diagnostics())
		}
	}
}
