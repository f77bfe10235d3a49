package frames_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/libraries"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/polars"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

var shop = []input{inputOf("orders", "id:Int64 total:Float64 coupon:String?"), inputOf("people", "id:Int64 name:String")}

const helpers = imports + `
KEPT = ["id", "total"]
GROWN = ["id"]
GROWN.append("total")
class Col:
    TOTAL = "total"
log = logging.getLogger(__name__)
def taxed(df, rate=0.2, *, name="tax"):
    return df.with_columns(**{name: pl.col("total") * rate})
def flag(df):
    df["flag"] = True
@decorated
def wrapped(df):
    return df
def forever(df):
    return forever(df)
`

type example struct {
	t     *testing.T
	files map[string]string
	facts.Inference
}

func follow(t *testing.T, kind, body string, change ...func(*frames.Request)) example {
	t.Helper()
	source := imports + "import helpers\nfrom helpers import taxed, flag\ndef model(orders, people, n, word):\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"
	files := map[string]string{"model.py": source, "helpers.py": helpers}
	request := requestFor(t, files, kindNames[kind], shop...)
	request.SQL = bindOnDuckDB(t)
	for _, apply := range change {
		apply(&request)
	}
	return example{t, files, frames.Follow(request, nil)}
}

func (e example) text(at diag.Location) string { return e.files[at.File][at.Start:at.End] }

// outcome is the output's summary, then each fault's text after "!", then the place where it was lost after "@".
func (e example) outcome() string {
	outcome := summary(e.Output)
	for _, d := range e.Problems {
		outcome += " !" + e.text(d.Location)
	}
	if e.Lost != nil {
		outcome += " @" + e.text(e.Lost.At)
	}
	return outcome
}

// TestBodies reads testdata/bodies.txt: a heading with the kind of frame, a body, and its outcome after "=>".
func TestBodies(t *testing.T) {
	text, err := os.ReadFile("testdata/bodies.txt")
	if err != nil {
		t.Fatal(err)
	}
	for block := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r", ""), "\n\n") {
		heading, rest, _ := strings.Cut(block, "\n")
		kind, name, _ := strings.Cut(heading, ": ")
		body, want, _ := strings.Cut(rest, "\n=> ")
		t.Run(name, func(t *testing.T) {
			if got := follow(t, kind, body).outcome(); got != strings.TrimSpace(want) {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestFaultSuggestsAndFixes(t *testing.T) {
	for body, want := range map[string]string{
		`return orders.select(pl.col('totl'))`:                     `"orders" has no column "totl"`,
		`return orders.drop("id").filter(totl=1)`:                  `this frame has no column "totl"`,
		`return duckdb.sql("SELECT\t1, " 'totl FROM orders').pl()`: `"totl"`,
	} {
		e := follow(t, "polars", body)
		if len(e.Problems) != 1 || len(e.Problems[0].Fixes) != 1 {
			t.Fatalf("%s: got %+v", body, e.Problems)
		}
		d, edit := e.Problems[0], e.Problems[0].Fixes[0].Edits[0]
		if d.Rule != diag.UnknownColumn || !strings.Contains(d.Message, want) || e.text(edit.Location) != "totl" || edit.Text != "total" {
			t.Errorf("%s: got %+v", body, d)
		}
	}
}

func TestDecoratedModel(t *testing.T) {
	const decorators = `
def renaming(f):
    def wrapper(people, **others):
        return f(people=people.rename({"name": "who"}), **others).with_columns(mark=True)
    return wrapper
def listed(f):
    registry.add(f)
    return f
`
	for decorator, want := range map[string]string{
		"renaming": "who:String mark:Bool", "listed": `... !"who"`, "library.retry(3)": "... @library.retry(3)",
	} {
		files := map[string]string{"model.py": imports + decorators + "@" + decorator + "\ndef model(orders, people):\n    return people.select(\"who\")\n"}
		request := requestFor(t, files, polars.Eager, shop...)
		request.Detail = true
		if e := (example{t, files, frames.Follow(request, nil)}); e.outcome() != want || len(e.Scopes) == 0 {
			t.Errorf("@%s: got %s with %d scopes, want %s", decorator, e.outcome(), len(e.Scopes), want)
		}
	}
}

func TestClaimsHoldForThePandasThatMayRun(t *testing.T) {
	for body, want := range map[string][3]string{
		`return df["coupon"].value_counts().reset_index()`:            {"...", "coupon:String count:Int64", "coupon:String count:Int64"},
		`return df.assign(x=df.id.astype("datetime64[us]"))[["x"]]`:   {"x:Unknown", "x:TimestampMicro", "x:TimestampMicro"},
		`return df.assign(x=df.groupby("coupon").id.cumsum())[["x"]]`: {"x:Unknown~", "x:Unknown~", "x:Int64~"},
		`ids = df["id"]; ids /= 2; return df[["id"]]`:                 {"id:Unknown~", "id:Unknown~", "id:Int64"},
		`other(df["id"]); return df[["id"]]`:                          {"id:Unknown~", "id:Unknown~", "id:Int64"},
	} {
		for i := range want {
			if got := summary(follow(t, "pandas", "df = orders\n"+body, func(r *frames.Request) { r.Oldest = map[string]int{"pandas": i + 1} }).Output); got != want[i] {
				t.Errorf("%s for pandas %d: got %s, want %s", body, i+1, got, want[i])
			}
		}
	}
}

func TestOpenInputHasNoFaults(t *testing.T) {
	e := follow(t, "polars", `return orders.select("id", x=pl.col("other").is_null())`, func(r *frames.Request) {
		param := r.Params["orders"]
		param.Table.Open = true
		r.Params["orders"] = param
	})
	if got := e.outcome(); got != "id:Int64 x:Bool" || !slices.Equal(e.ReadsAll, []string{"public.orders"}) {
		t.Errorf("got %s, reading all of %q", got, e.ReadsAll)
	}
}

func TestCausesValuesAndLineage(t *testing.T) {
	e := follow(t, "polars", `return orders.filter(pl.col("coupon") != "x").join(people, on="id", how="left").select(
    "name", size=pl.when(pl.col("total") > 9).then(pl.lit("big")).otherwise(pl.lit("small")))`)
	name, size := e.Output.Columns[0], e.Output.Columns[1]
	if e.text(name.Cause.At) != "join" || !name.Copy || fmt.Sprint(name.Sources) != "[{public.people name}]" {
		t.Errorf("name is %+v", name)
	}
	if !size.Values.Closed || len(size.Values.Known) != 2 || e.text(size.Values.Known[0].At) != `"big"` || size.Copy || !size.Traced ||
		fmt.Sprint(size.Sources) != "[{public.orders total}]" || !strings.HasPrefix(e.text(size.At), "size=pl.when") {
		t.Errorf("size is %+v", size)
	}
	if got := fmt.Sprint(e.Reads, e.ReadsAll); got != "[{public.orders coupon} {public.orders id} {public.orders total} {public.people id} {public.people name}] []" {
		t.Errorf("reads %s", got)
	}
}

func TestWhatIsNotFollowedMayReadAnything(t *testing.T) {
	for _, body := range []string{
		`return other(orders)`, `return orders.select(other())`, `return orders.pivot("id")`, `return [{"a": row} for row in orders.rows()]`,
		`return duckdb.sql(f"FROM orders LIMIT {n}")`, `return orders`,
	} {
		if e := follow(t, "polars", body); !slices.Contains(e.ReadsAll, "public.orders") {
			t.Errorf("%s reads only %v", body, e.Reads)
		}
	}
}

func withDetail(r *frames.Request) { r.Detail = true }

func TestDetail(t *testing.T) {
	e := follow(t, "polars", `df = orders.with_columns(tax=pl.col("total"))
return duckdb.sql("SELECT id, tax FROM df").pl().select("tax", key="id")`, withDetail)
	var uses, variables []string
	for _, u := range e.Uses {
		uses = append(uses, fmt.Sprintf("%s<%s>%s:%t", e.text(u.At), u.Input.Column, u.Output, u.Defines))
	}
	slices.Sort(uses)
	if got := strings.Join(uses, " "); got != "id<id>:false id<id>:false key<>key:true tax<>tax:false tax<>tax:false tax<>tax:true total<total>:false" {
		t.Errorf("uses: %s", got)
	}
	for _, v := range e.Variables {
		variables = append(variables, fmt.Sprintf("%s:%t:%d", e.text(v.At), v.Assigned, len(v.Table.Columns)))
	}
	if got := strings.Join(variables, " "); got != "orders:false:3 people:false:2 orders:false:3 df:true:4" {
		t.Errorf("variables: %s", got)
	}
}

func TestCompletionInHalfTypedBodies(t *testing.T) {
	for body, want := range map[string]string{
		"df = orders.drop('coupon')\ndf = df.select(pl.col(\"§\nreturn df": "id total",
		"return orders.join(people, left_on='id', right_on='§')":           "id name",
		"x = = 1\nreturn orders.group_by('id').agg(pl.sum('§'))":           "id total coupon",
		"if n:\n    people['§":                       "id name",
		"e = pl.col('na§')\nreturn people.select(e)": "id name",
	} {
		e := follow(t, "polars", body, withDetail)
		offset, narrowest := strings.Index(e.files["model.py"], "§"), facts.Scope{}
		for _, scope := range e.Scopes {
			if scope.At.Contains(offset) && (narrowest.At.IsZero() || scope.At.End-scope.At.Start < narrowest.At.End-narrowest.At.Start) {
				narrowest = scope
			}
		}
		if got := strings.Join(narrowest.Table.Names(), " "); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestWideFrame(t *testing.T) {
	var columns strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&columns, "c%d:Int64? ", i)
	}
	e := follow(t, "polars", `return orders.select([pl.col(c).fill_null(0).alias(c.upper()) for c in orders.columns]).unique()`, func(r *frames.Request) {
		r.Params["orders"] = frames.Param{Kind: polars.Eager, Input: "public.orders", Table: inputOf("orders", columns.String()).table()}
	})
	if len(e.Output.Columns) != 5000 || e.Output.Open || e.Output.Columns[4999].Nulls != facts.NeverNull {
		t.Errorf("got %d columns, lost at %+v", len(e.Output.Columns), e.Lost)
	}
}

// FuzzInfer looks for panics, and for spans that are not in their file.
func FuzzInfer(f *testing.F) {
	for _, file := range []string{"bodies.txt", "tpch.txt"} {
		text, err := os.ReadFile("testdata/" + file)
		if err != nil {
			f.Fatal(err)
		}
		for block := range strings.SplitSeq(string(text), "\n\n") {
			f.Add(block[strings.Index(block, "\n")+1:], uint8(len(block)))
		}
	}
	f.Fuzz(func(t *testing.T, body string, kind uint8) {
		e := follow(t, []string{"arrow", "polars", "lazy", "pandas"}[kind%4], body, withDetail, func(r *frames.Request) { r.SQL = nil })
		e.outcome()
		for _, u := range e.Uses {
			e.text(u.At)
		}
	})
}

// TestOddArguments gives every row arguments that it does not expect.
func TestOddArguments(t *testing.T) {
	receivers := map[string]string{
		"polars.Frame": "pl.DataFrame(orders)", "polars.Expr": "pl.col('id')", "polars.GroupBy": "pl.DataFrame(orders).group_by('id')",
		"polars.When": "pl.when('id')", "polars.Column": "pl.DataFrame(orders)['id']", "pyarrow.Table": "orders", "pyarrow.Array": "orders['id']",
		"pyarrow.Expression": "pc.field('id')", "pyarrow.TableGroupBy": "orders.group_by('id')", "pandas.Frame": "df", "pandas.Column": "df.id",
		"pandas.GroupBy": "df.groupby('id')", "pandas.Loc": "df.loc", "duckdb.Relation": "duckdb.from_arrow(orders)",
		"duckdb.Connection": "duckdb.connect()", "str": "'a'", "list": "[1]", "dict": "{1: 2}", "polars": "pl", "pyarrow": "pa", "pandas": "pd",
		"numpy": "np", "builtins": "builtins", "duckdb": "duckdb", "datetime": "datetime", "typing": "typing", "textwrap": "textwrap",
	}
	odd := []string{"", "other", "None", "'id'", "[]", "{}", "()", "df", "df.id", "orders['id']", "pl.all()", "'id', 1", "[[]], []", "other, other, other"}
	for row := range libraries.All.Rows() {
		if !frames.IsIdentifier(strings.TrimSuffix(row[strings.LastIndex(row, ".")+1:], "()")) {
			continue
		}
		var subject string
		for owner, receiver := range receivers {
			if name, ok := strings.CutPrefix(row, owner+"."); ok && (subject == "" || strings.Contains(owner, ".")) {
				subject = receiver + "." + strings.TrimSuffix(name, "()")
			}
		}
		body := "import builtins\n"
		for _, args := range odd {
			body += fmt.Sprintf("df = orders.to_pandas(); x = %s(%s); pl.DataFrame(orders).select(x); orders.filter(x); df['x'] = x\n", subject, args)
		}
		if e := follow(t, "arrow", body+"return people", withDetail, func(r *frames.Request) { r.SQL = nil }); len(e.Output.Columns) != 2 {
			t.Errorf("%s: %s", row, e.outcome())
		}
	}
}
