package declare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/pipeline"
)

func showModel(m *pipeline.Model) string {
	parts := []string{m.Name.Text}
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(m.Expectation, "expectation")
	add(m.Warn, "warn")
	add(m.Strategy != pipeline.None, "%s", m.Strategy)
	for _, p := range m.Partitions {
		add(true, "%s/%d/%s", p.Transform, p.Size, p.Column.Text)
	}
	add(m.OverwriteFilter.Text != "", "where(%s)", m.OverwriteFilter.Text)
	add(m.Quarantine != "", "quarantine(%s)", m.Quarantine)
	add(m.NoFullRefresh, "no-full-refresh")
	add(m.DeleteWhen.Text != "", "delete(%s)", m.DeleteWhen.Text)
	add(m.NoCache, "no-cache")
	add(m.Spark, "spark")
	for _, in := range m.Inputs {
		add(true, "%s=%s:%s", in.Argument, in.Table.Text, in.Frame)
		if in.Projection != nil {
			add(true, "as{%s}", showSchema(in.Projection))
		}
		for _, column := range in.Columns {
			add(true, ".%s", column.Text)
		}
		add(in.Filter.Text != "", "filter(%s)", in.Filter.Text)
		add(in.Ref.Text != "", "@%s", in.Ref.Text)
		add(in.Connector, "connector")
	}
	for _, arg := range m.Arguments {
		add(true, "%s=$%s", arg.Argument, arg.Parameter.Text)
	}
	for _, column := range m.Listed {
		add(true, "+%s", column.Text)
	}
	add(m.OutputName.Text != "", "->%s", m.OutputName.Text)
	if m.Output != nil {
		add(true, "{%s}", showSchema(m.Output))
	}
	add(m.Environment != nil, "%v", m.Environment)
	add(m.Timeout != 0, "%s", m.Timeout)
	add(m.Broken, "broken")
	add(m.Dynamic != "", "dynamic")
	return strings.Join(parts, " ")
}

func showModels(f *File) string {
	var shown []string
	for _, m := range f.Models {
		shown = append(shown, showModel(m))
	}
	return strings.Join(shown, " | ")
}

var functionCases = []struct{ code, want, problems string }{
	{`@lp.python("3.12", pip={"polars": "1.44.2", "duckdb": ">=1"})
@lp.model(name="raw.m", materialization_strategy="OVERWRITE_PARTITIONS", partitioned_by=("day(at)", "bucket(4, id), x"), overwrite_filter="x = $x", cache_strategy="NONE")
def f(a: Annotated[pl.LazyFrame, Model("t", projection_schema=S, filter="id > 0")], x: Annotated[int, Parameter("x")], rounds=3) -> Annotated[pa.Table, S]: pass`,
		"raw.m OVERWRITE_PARTITIONS day/0/at bucket/4/id identity/0/x where(x = $x) no-cache a=t:polars.LazyFrame as{id: Int64} filter(id > 0) x=$x ->S {id: Int64} &{3.12 [duckdb>=1 polars==1.44.2]}", ""},
	{`import bauplan
@bauplan.resources(cpus=2, timeout=90)
@bauplan.model(columns=["*", "n"], materialization_strategy=None, internet_access=True)
def f(a=bauplan.Model("t", columns=["x"], ref="main"), b=bauplan.Model("a.b.c", ["*"], connector="pg"), p=bauplan.Parameter("p")): pass`,
		"f a=t:pyarrow.Table .x @main b=a.b.c:pyarrow.Table connector p=$p +* +n 1m30s", ""},
	{`@expectation(severity="warn")
def f(a: "Annotated['pd.DataFrame', Model(name='t')]") -> bool: pass`, "f expectation warn a=t:pandas.DataFrame", ""},
	{`from pyspark.sql import DataFrame
stored = functools.partial(model, materialization_strategy="APPEND")
Trips = Annotated[DataFrame, Model(f"trips_{2000 + 26}")]
@stored(name="g")
def f(a: Trips) -> "S": pass
@model
def h() -> pa.Table: pass`, "g APPEND spark a=trips_2026:pyspark.sql.DataFrame ->S {id: Int64} | h", ""},
	{"import pandera\n@model()\ndef f(a: object | list = Model('t')) -> pandera.DataFrame[S]: pass\n@model()\ndef g() -> 'Relation': pass", "f a=t:pyarrow.Table | g", ""},
	{"@model(materialization='REPLACE', overwrite_filter='x')\ndef f(): pass", "f broken", "invalid-model<materialization>"},
	{"@model(materialization_strategy='OVERWRITE_PARTITIONS', partitioned_by='x')\ndef f(): pass", "f OVERWRITE_PARTITIONS identity/0/x broken", "invalid-model<'OVERWRITE_PARTITIONS'>"},
	{"@model(partitioned_by=['week(x)', 'bucket(x)'])\ndef f(): pass", "f broken", "invalid-model<week> invalid-model<bucket(x)>"},
	{"@model(materialization_strategy='APPEND', on_violation='quarantine', max_quarantined=2 * 50, full_refresh='never')\ndef f(): pass", "f APPEND quarantine(100) no-full-refresh", ""},
	{"@model(materialization_strategy='APPEND', on_violation='quarantine', max_quarantined=0.01)\ndef f(): pass", "f APPEND quarantine(1%) broken", "invalid-model<0.01>"},
	{"import pyspark.sql\n@model(materialization_strategy='APPEND', on_violation='quarantine')\ndef f(a: Annotated[pyspark.sql.DataFrame, Model('t')]): pass",
		"f APPEND quarantine(1%) spark a=t:pyspark.sql.DataFrame broken", "invalid-model<'quarantine'>"},
	{"from collections.abc import Iterator\nimport typing\n@model()\ndef f() -> Iterator[Annotated[pa.Table, S]]: pass\n@model()\ndef g() -> Annotated[Iterator[pa.Table], S]: pass\n" +
		"@model()\ndef h() -> 'typing.Generator[Annotated[pa.Table, S], None, None]': pass\n@model()\ndef i() -> Iterator[pa.Table]: pass",
		"f ->S {id: Int64} | g ->S {id: Int64} | h ->S {id: Int64} | i", ""},
	{"@lp.modle()\ndef f(): pass", "f broken", "invalid-model<modle>"},
	{"@model()\ndef f(a: pa.Table, b: Annotated[list, Model('t')]): pass", "f b=t:pyarrow.Table broken", "invalid-model<a> invalid-model<list>"},
	{"@model()\ndef f(a=Model('t', projection_schema=Absent)) -> Annotated[pa.Table, int]: pass",
		"f a=t:pyarrow.Table as{incomplete} {incomplete} broken", "unknown-schema<Absent> unknown-schema<int>"},
	{"from company import Out\n@model()\ndef f(a=Model(os.environ['T'])) -> Annotated[pa.Table, Out]: pass",
		"f a=:pyarrow.Table {incomplete} dynamic", "unchecked<os.environ['T']> unchecked<Out>"},
	{"if os.name:\n  @model()\n  def f(): pass\nelse:\n  @model()\n  def f(): pass", "f dynamic", "unchecked<f>"},
	{"def factory():\n  @model()\n  def f(): pass\n@functools.cache\ndef g(a=Model('t')): pass", "", "unchecked<f> unchecked<g>"},
	{"A, B = ['a', 'b'], ['b', 'c']\n@model()\ndef f(x=Model('t', sorted(set(A + B))), y=Model('t', [*{*A} | frozenset(B)]), z=Model('t', list({c[0] for c in [A, A]})), w=Model('t', [*{'a', 'a'}])): pass",
		"f x=t:pyarrow.Table .a .b .c y=t:pyarrow.Table .a .b .c z=t:pyarrow.Table .a w=t:pyarrow.Table .a", ""},
	{"class C(enum.Enum):\n  A = 'a'\n  B = 'a'\n@model()\ndef f(x=Model('t', [f'c{n}' for n in {1, 1.0, True, 2}] + [c.value for c in C])): pass", "f x=t:pyarrow.Table .c1 .c2 .a", ""},
	{"@model(materialization_strategy='REPLACE')\ndeff f(a=Model('t')):\n  return a", "f REPLACE broken", "syntax<deff f(a=Model('t')):>"},
	{"@model()\nx = 1", "", "syntax<@model()>"},
	{"model()\ndef f(a=Model('t')): pass", "", "unchecked<model()>"},
	{"import lakpact\n@lakpact.model()\ndef f(): pass", "", "invalid-model<lakpact.model>"},
	{"@stord()\ndef f(a=Model('t')): pass\n@cach\ndef helper(): pass", "f a=t:pyarrow.Table broken", "invalid-model<stord>"},
	{"from shared import A B\n@model()\ndef f() -> Annotated[pa.Table, B]: pass", "f {incomplete} broken", "syntax<A>"},
	{"from shared import A B\nlazy import bauplan\n@model()\ndef f(): pass", "f", ""},
	{"@model(name='a'\ndef f(a): pass\ndef helper(:\n  pass", "f broken", "syntax<(>"},
	{"@model()\ndef f(a=Model('t')):\n  return (a,\n@model()\ndef g(): pass", "f a=t:pyarrow.Table broken | g", "syntax<(>"},
}

func readFunctions(code string) (sources, *File) {
	files := sources{"m.py": preamble + "class S(TableSchema):\n  id: int\n" + code + "\n"}
	return files, files.program().File("m.py")
}

func TestFunctions(t *testing.T) {
	for _, c := range functionCases {
		files, f := readFunctions(c.code)
		if got, problems := showModels(f), files.problems(f.Problems); got != c.want || problems != c.problems {
			t.Errorf("%s\n got %s  %s\nwant %s  %s", c.code, got, problems, c.want, c.problems)
		}
	}
}

func TestAModelsPlacesAreInItsOwnFile(t *testing.T) {
	files := sources{
		"shared.py": preamble + "Trips = Annotated[pa.Table, Model('trips', filter='x > 0')]\nZONES = 'zones'\n",
		"m.py":      preamble + "from shared import *\nOWN = 'own'\n@model()\ndef f(a: Trips, b=Model(ZONES), c=Model(OWN)): pass\n",
	}
	var got []string
	for _, in := range files.program().File("m.py").Models[0].Inputs {
		got = append(got, fmt.Sprint(in.Table.At.File, " ", files["m.py"][in.Table.At.Start:in.Table.At.End], " ", in.Table.Exact))
	}
	if want := "m.py a false, m.py ZONES false, m.py own true"; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

// In these, each line that starts with ":" is a directive.
var directiveCases = []struct{ text, want, problems string }{
	{"SELECT '-- lakepact: name = x' /* -- lakepact: name = y */", "m", ""},
	{": name = 'raw.n'\n--bauplan:materialization_strategy=OVERWRITE_PARTITIONS -- why\n: partitioned_by = ['day(at)', \"a b\"]\n: overwrite_filter = 'a' = '--'\n: output_schema = S",
		"raw.n OVERWRITE_PARTITIONS day/0/at identity/0/a b where('a' = '--') ->S", ""},
	{": kind = expectation\n: severity = warn\n: engine = spark\n: cache_strategy = None", "m expectation warn no-cache spark", ""},
	{": extra = allow\n: min_rows = 1\n: column \"a: b\": Annotated[str,  -- why\r\n--   Enum('x',\r\n--  'y')]\n: column größe: Place | None -- lakepact: ignore[possible-null]",
		`m {a: b: Annotated[String, Enum("x", "y")]; größe: Struct(x Int64) | None; extra; min_rows 1}`, ""},
	{": column a: Annotated[Date32, Range(min=date(2026, 1, 2)), Other['a']]", `m {a: Annotated[Date32, Range(min="2026-01-02")]}`, ""},
	{": materialization_strategy = REPLACED\n: overwrite_filter = x", "m broken", "invalid-model<REPLACED>"},
	{": materialization_strategy = APPEND\n: overwrite_filter = x", "m APPEND broken", "invalid-model<x>"},
	{": max_quarantined = 0.5 %\n: on_violation = QUARANTINE\n: materialization_strategy = REPLACE\n: full_refresh = allow", "m REPLACE quarantine(0.5%)", ""},
	{": materialization_strategy = merge\n: delete_when = op = 'D'", "m MERGE delete(op = 'D')", ""},
	{": materialization_strategy = APPEND\n: delete_when = gone", "m APPEND broken", "invalid-model<gone>"},
	{": on_violation = quarantine", "m quarantine(1%) broken", "invalid-model<quarantine>"},
	{": on_violation = quarantine\n: kind = expectation", "m expectation broken", "invalid-model<quarantine>"},
	{": on_violation = fail\n: max_quarantined = 3", "m broken", "invalid-model<3>"},
	{": on_violation = quarantin\n: max_quarantined = 3", "m broken", "invalid-model<quarantin>"},
	{": materialization_strategy = REPLACE\n: full_refresh = never", "m REPLACE no-full-refresh broken", "invalid-model<never>"},
	{": nme = x\n: name = a\n: name = b\n: engine =", "a broken", "invalid-model<nme> invalid-model<name> invalid-model<engine>"},
	{": kind = expectation\n: materialization_strategy = REPLACE", "m expectation REPLACE broken", "invalid-model<REPLACE>"},
	{": output_schema = S\n: column a: int", "m {incomplete} broken", "invalid-model<S>"},
	{": column a: int\n: column a: str\n: column b int", "m {a: Int64; incomplete} broken", "duplicate-name<a> syntax<column b int>"},
	{": column a: list[int\n-- prose\n: column b: Annotated[str, Enum(red)]", "m {a: ?; b: String}", "syntax<[> invalid-contract<red>"},
	{"SELECT 1 -- lakepact: ignore", "m", "unused-ignore<-- lakepact: ignore>"},
	{"\xff\xfeS\x00E\x00", "m broken", "syntax<>"},
}

func readDirectives(text string) (sources, *File) {
	text = strings.TrimPrefix(strings.ReplaceAll("\n"+text, "\n: ", "\n-- lakepact: "), "\n")
	place := sources{"p.py": preamble + "class Place(TableSchema):\n  x: int\n"}.program()
	return sources{"dir/m.SQL": text}, SQL(plainProject, "dir/m.SQL", text, func(name string) []*pipeline.Schema {
		if name != "Place" {
			return nil
		}
		return place.File("p.py").Schemas
	})
}

func TestDirectives(t *testing.T) {
	for _, c := range directiveCases {
		files, f := readDirectives(c.text)
		if got, problems := showModels(f), files.problems(f.Problems); got != c.want || problems != c.problems {
			t.Errorf("%s\n got %s  %s\nwant %s  %s", c.text, got, problems, c.want, c.problems)
		}
	}
}

func FuzzDirectives(f *testing.F) {
	for _, c := range directiveCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files, file := readDirectives(text)
		checkSpans(t, files, file)
	})
}

func FuzzFunctions(f *testing.F) {
	for _, c := range functionCases {
		f.Add(c.code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		files, file := readFunctions(code)
		checkSpans(t, files, file)
	})
}

func BenchmarkDirectives(b *testing.B) {
	var text strings.Builder
	for i, name := range []string{"Int64", "String", "Float64", "Int64", "TimestampMicro", "String", "Float64"} {
		fmt.Fprintf(&text, "-- lakepact: column column%d: %s | None\n", i, name)
	}
	text.WriteString("SELECT id, kind, amount * 7 AS amount, qty, seen, note FROM events WHERE qty > 0\n")
	for b.Loop() {
		SQL(plainProject, "models/m.sql", text.String(), nil)
	}
}
