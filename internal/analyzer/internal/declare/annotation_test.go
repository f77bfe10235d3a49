package declare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// annotationCases mean the same in a class and in a directive. An empty want is the annotation itself.
var annotationCases = []struct{ annotation, want, problems string }{
	{annotation: "Int64"},
	{annotation: "TimestampNanoUTC | None"},
	{annotation: "dict[String, list[Annotated[Float32 | None, Finite]]]"},
	{annotation: "Annotated[Decimal | None, Precision(12, 2), Range(min=-0.5)]"},
	{annotation: `Annotated[String, Pattern("[A-Z]--#"), Length(min=1, max=9), Unique(severity="warn")]`},
	{annotation: "Annotated[Int64, PrimaryKey]"},
	{"Optional[lp.Date64]", "Date32 | None", ""},
	{"Union[None, bytes]", "Binary | None", ""},
	{`"List['int']"`, "list[Int64]", ""},
	{`Literal["a", "b"] | Literal["b", None]`, `Annotated[String | None, Enum("a", "b")]`, ""},
	{"Literal[1, -2]", "Annotated[Int64, Enum(1, -2)]", ""},
	{"Annotated[Annotated[int, Range(0, 9)] | None, Range(min=2 ** 2, max=1_000)]", "Annotated[Int64 | None, Range(min=4, max=9)]", ""},
	{"Annotated[datetime.date, Range(max=datetime.date(2026, 1, 31))]", `Annotated[Date32, Range(max="2026-01-31")]`, ""},
	{"Annotated[TimestampMicroUTC, Range(datetime.datetime(2026, 1, 2, 3, tzinfo=datetime.timezone(datetime.timedelta(hours=-5))))]",
		`Annotated[TimestampMicroUTC, Range(min="2026-01-02 03:00:00-05:00")]`, ""},
	{`Annotated[Decimal, Enum(decimal.Decimal("1.50")), Precision(4, scale=2)]`, "Annotated[Decimal, Precision(4, 2), Enum(1.50)]", ""},
	{`Annotated[float, Range(0, float("inf")), Required()]`, "Annotated[Float64, Range(min=0)]", ""},
	{`Annotated[int, References("zones", "id")]`, `Annotated[Int64, References("public.zones", "id")]`, ""},

	{"Int65", "?", "invalid-contract<Int65>"},
	{"lp.Int65 | None", "?", "invalid-contract<Int65>"},
	{"datetime.datetime", "?", "invalid-contract<datetime.datetime>"},
	{"set[int]", "?", "invalid-contract<set[int]>"},
	{"list", "?", "invalid-contract<list>"},
	{"None", "?", "invalid-contract<None>"},
	{"int | str", "?", "invalid-contract<int | str>"},
	{"Decimal", "?", "invalid-contract<Decimal>"},
	{"Annotated[Decimal, Precision(39, 0)]", "?", "invalid-contract<Precision(39, 0)>"},
	{`Literal["a", 1]`, "?", `invalid-contract<Literal["a", 1]>`},
	{"dict[str | None, int]", "dict[String, Int64]", "invalid-contract<str | None>"},
	{"Annotated[int | None, Required]", "Int64 | None", "invalid-contract<Required>"},
	{"Annotated[int | None, PrimaryKey]", "Int64 | None", "invalid-contract<PrimaryKey>"},
	{`Annotated[int, Enum("one")]`, "Int64", `invalid-contract<Enum("one")>`},
	{`Annotated[str, Enum(["a"])]`, "String", `invalid-contract<["a"]>`},
	{"Annotated[int, Range(min=5, max=1)]", "Int64", "invalid-contract<Range(min=5, max=1)>"},
	{"Annotated[int, Range(mn=5)]", "Int64", "invalid-contract<mn>"},
	{"Annotated[int, Enum(1), Range(min=2)]", "Annotated[Int64, Enum(1)]", "invalid-contract<Range(min=2)>"},
	{"Annotated[int, Precision(3)]", "Int64", "invalid-contract<Precision(3)>"},
	{"Annotated[int, Uniqe]", "Int64", "invalid-contract<Uniqe>"},
	{`Annotated[int, "the id"]`, "Int64", `invalid-contract<"the id">`},
	{`Annotated[int, Unique(severity="soft")]`, "Int64", "invalid-contract<soft>"},
	{`Annotated[str, Pattern("(?=a)")]`, "String", `invalid-contract<Pattern("(?=a)")>`},
	{`Annotated[str, References("t")]`, "String", `invalid-contract<References("t")>`},
	{`Annotated[str, TableField(lineage="trips.fare")]`, "String", `invalid-contract<"trips.fare">`},
	{"list[Annotated[int, PrimaryKey]]", "list[Int64]", "invalid-contract<PrimaryKey>"},
	{`"list[int"`, "?", "syntax<[>"},
}

func inBothLanguages(annotation string) (sources, map[string]*File) {
	files := sources{"m.py": preamble + "class S(TableSchema):\n    c: " + annotation + "\n"}
	python := files.program().File("m.py")
	files["m.sql"] = "-- lakepact: column c: " + annotation + "\nSELECT 1"
	return files, map[string]*File{"m.py": python, "m.sql": SQL(plainProject, "m.sql", files["m.sql"], nil)}
}

func onlyField(f *File) pipeline.Field {
	if len(f.Schemas) > 0 {
		return f.Schemas[0].Fields[0]
	}
	return f.Models[0].Output.Fields[0]
}

func TestAnnotations(t *testing.T) {
	for _, c := range annotationCases {
		if c.want == "" {
			c.want = c.annotation
		}
		// The second time, a directive's annotation is remembered.
		for range 2 {
			files, read := inBothLanguages(c.annotation)
			for path, f := range read {
				field := onlyField(f)
				if got, problems := showColumn(field.Column), files.problems(f.Problems); got != c.want || problems != c.problems {
					t.Errorf("%s in %s:\n got %s  %s\nwant %s  %s", c.annotation, path, got, problems, c.want, c.problems)
				}
				if field.Doubtful != (c.problems != "" && !strings.Contains(c.annotation, "lineage")) {
					t.Errorf("%s in %s: Doubtful is %v", c.annotation, path, field.Doubtful)
				}
			}
		}
	}
}

func TestPlacesInAField(t *testing.T) {
	for annotation, want := range map[string]string{
		"Int64 | None":                                       "c=c type=Int64 | None",
		`Annotated["float", Name("Mass (g)")]`:               "Mass (g)=Mass (g) type=float",
		"Annotated[int, Unique] | None":                      "c=c type=",
		`Annotated[int, TableField(lineage="raw.t['a b']")]`: "c=c type=int from=raw.t,a b",
	} {
		for range 2 {
			files, read := inBothLanguages(annotation)
			for path, f := range read {
				field, at := onlyField(f), func(l diag.Location) string { return files[path][l.Start:l.End] }
				got := fmt.Sprintf("%s=%s type=%s", field.Name, at(field.At), at(field.TypeAt))
				for _, claim := range field.Claims {
					got += fmt.Sprintf(" from=%s,%s", at(claim.Owner.At), at(claim.Column.At))
				}
				if got != want {
					t.Errorf("%s in %s: got %s, want %s", annotation, path, got, want)
				}
			}
		}
	}
}

func TestSchemas(t *testing.T) {
	doubling := "class D0(TableSchema):\n  a: int\n"
	for i := 1; i < 40; i++ {
		doubling += fmt.Sprintf("class D%d(TableSchema):\n  a: D%d\n  b: D%[2]d\n", i, i-1)
	}
	for _, c := range []struct {
		name, code, want, problems string
		others                     sources
	}{
		{name: "inheritance", code: `
class Mixin:
    seen: Date32
class A(TableSchema, extra="allow", min_rows=2):
    id: Int32
    name: str
class B(A):
    name: str | None
class C(A): pass
class S(C, B, Mixin):
    """Doc."""
    limit: ClassVar[int] = 3
    id: Int64
    def method(self): pass
`, want: "id: Int64; name: String | None; seen: Date32; extra; min_rows 2"},
		{name: "constants", code: `
KINDS = ["a"] + "b c".split()
LOW, HIGH = 1, 2
HIGH += 1
LIMITS = {"min": LOW, **dict(max=HIGH)}
class Color(str, enum.Enum):
    RED = "red"
    BLUE = "blue"
type Kind = Annotated[str, Enum(*KINDS, *(c.value for c in Color), f"x{HIGH}")]
class S(TableSchema):
    kind: Kind
    n: Annotated[NewType("N", int), Range(**LIMITS)]
HIGH = 100
`, want: `kind: Annotated[String, Enum("a", "b", "c", "red", "blue", "x3")]; n: Annotated[Int64, Range(min=1, max=3)]`},
		{name: "a column named as its type", code: "from datetime import date\nclass S(TableSchema):\n  date: date = None\n  later: 'Later'\nclass Later(TableSchema):\n  x: int\n",
			want: "date: Date32; later: Struct(x Int64)"},
		{name: "imports", code: `
if TYPE_CHECKING:
    from shop.types import Money
try:
    from sibling import Code
except ImportError:
    Code = None
from ..top import *
import shop.types
class S(Base):
    a: Money
    b: Code
    c: shop.types.Money
`, others: sources{
			"src/shop/__init__.py": "", "src/shop/types.py": "from ._real import Money as Money", "src/shop/_real.py": "from bauplan import Float64 as Money",
			"sibling.py": "Code = int", "models/sibling.py": "import typing_extensions as te\nCode = te.Literal['x']", "top.py": "import lakepact\nclass Base(lakepact.TableSchema):\n  id: int",
		}, want: `id: Int64; a: Float64; b: Annotated[String, Enum("x")]; c: Float64`},
		{name: "only running code could tell", code: `
import company
GROWS = ["a"]
GROWS.append("b")
if os.name == "nt":
    TOP = 1
else:
    TOP = 2
class S(TableSchema):
    a: Annotated[str, Enum(*GROWS)]
    b: Annotated[int, Range(max=TOP)]
    c: company.Money
    d: Annotated[int, company.positive(), Range(min=int(os.environ["LOW"]))]
`, want: "a: String; b: Int64; c: ?; d: Int64",
			problems: `unchecked<GROWS> unchecked<TOP> unchecked<company.Money> unchecked<company.positive()> unchecked<int(os.environ["LOW"])>`},
		{name: "a base from outside", code: "import company\nclass S(company.Base):\n  id: Int64\nclass NotOurs(company.Base):\n  id: Nothing\n",
			want: "id: Int64; incomplete", problems: "unchecked<company.Base>"},
		{name: "one fault in an alias", code: "from shared import Bad, Absent\nclass S(TableSchema):\n  a: Bad\n  b: Bad\n  c: Absent\n  d: Absent\n",
			others: sources{"shared.py": preamble + "Bad = Annotated[int, Finite]\nclass T(TableSchema):\n  a: Bad\n"},
			want:   "a: Int64; b: Int64; c: ?; d: ?", problems: "invalid-contract<Absent> invalid-contract<Finite>"},
		{name: "slips", code: "class S(TableSchema, extras='allow'):\n  a = Int64\n  b: int = Unique\n  b: str\n  c: pa.int64()\n  d: Annotated[int, Name('b')]\n",
			want:     "b: Int64; c: ?; incomplete",
			problems: "invalid-contract<extras> invalid-contract<a = Int64> invalid-contract<Unique> duplicate-name<b> invalid-contract<pa.int64()> duplicate-name<b>"},
		{name: "lineage from nothing", code: "class S(TableSchema):\n  a: Annotated[int, Nothing['a']]\n", want: "a: Int64", problems: "unknown-schema<Nothing>"},
		{name: "broken text", code: "def helper():\n  x = 1 +\nclass S(TableSchema):\n  a: Annotated[int, Range(\n  b: int\n", want: "b: Int64; incomplete", problems: "syntax<(>"},
		{name: "an alias of itself", code: "Loop = list['Loop']\nclass S(TableSchema):\n  a: Loop\n", want: "a: ?", problems: "invalid-contract<Loop>"},
		{name: "a type that doubles", code: doubling + "class S(TableSchema):\n  a: D39\n", want: "a: ?", problems: "*"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := sources{"models/m.py": preamble + c.code}
			for path, text := range c.others {
				files[path] = text
			}
			p := files.program()
			got := ""
			for _, schema := range p.File("models/m.py").Schemas {
				if schema.Name == "S" {
					got = showSchema(schema)
				}
			}
			if problems := files.allProblems(p); got != c.want || problems != c.problems && (c.problems != "*" || !strings.Contains(problems, "invalid-contract")) {
				t.Errorf("\n got %s  %s\nwant %s  %s", got, problems, c.want, c.problems)
			}
		})
	}
}

func TestLineageNamesAnAttribute(t *testing.T) {
	f := sources{"m.py": preamble + "class A(TableSchema):\n  mass: Annotated[int, Name('Mass (g)')]\nclass B(TableSchema):\n  m: Annotated[int, A['mass']]\n"}.program().File("m.py")
	if claim := f.Schemas[1].Fields[0].Claims[0]; claim.Schema != f.Schemas[0].At || claim.Column.Text != "Mass (g)" || claim.Column.Exact {
		t.Errorf("got %+v", claim)
	}
}

func checkSpans(t *testing.T, files sources, f *File) {
	for _, d := range f.Problems {
		if d.Start < 0 || d.Start > d.End || d.End > len(files[d.File]) || d.Message == "" {
			t.Errorf("%+v is not in %q", d, files[d.File])
		}
	}
}

func FuzzAnnotation(f *testing.F) {
	for _, c := range annotationCases {
		f.Add(c.annotation)
	}
	f.Fuzz(func(t *testing.T, annotation string) {
		files, read := inBothLanguages(annotation)
		for _, file := range read {
			checkSpans(t, files, file)
		}
	})
}
