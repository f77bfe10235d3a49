package analyzer

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
)

const saleHead = `from typing import Annotated
import polars as pl
import lakepact as lp
class Sale(lp.TableSchema):
    shop: lp.String
    price: lp.Float64
Sales = Annotated[pl.DataFrame, Sale]
`

func TestWhichFindingsStopARun(t *testing.T) {
	model := func(result string) string {
		return "@lp.model()\ndef m(orders: Annotated[pl.DataFrame, lp.Model('orders')]):\n    return " + result + "\n"
	}
	for _, c := range []struct {
		name, code string
		stops      bool
	}{
		{"no model calls it", "def f(s: Sales): return s.sort('x')\n" + model("orders"), false},
		{"a statement of the file", "if __name__ == '__main__': pl.DataFrame({'a': [1]}).sort('x')\n" + model("orders"), false},
		{"a model calls it", "def f(s: Sales): return s.sort('x')\n" + model("f(orders.select(shop='status', price='total'))"), true},
		{"the body needs what the call lacks", "def f(s: Sales): return s.sort('price')\n" + model("f(orders.select(shop='status'))"), true},
		{"the body does without it", "def f(s: Sales): return s.sort('shop')\n" + model("f(orders.select(shop='status'))"), false},
		{"the call is validated", "@lp.validated\ndef f(s: Sales): return s\n" + model("f(orders.select(shop='status'))"), true},
		{"the frame is validated", model("lp.validate(orders.select(shop='status'), Sale)"), true},
		{"the result is wider than declared", "def f(s) -> Sales: return s\ndef g(s: Sales) -> Sales: return s.with_columns(n=1)\n" +
			model("g(orders.select(shop='status', price='total')).sort('n')"), false},
	} {
		found := mustCheck(t, testSetup(""), map[string]string{"m.py": saleHead + c.code}).Diagnostics()
		if len(found) != 1 || found[0].Severity != diag.Error || found[0].SparesRun == c.stops {
			t.Errorf("%s: got %+v", c.name, found)
		}
	}
}

func TestARunRestsOnNoAnnotationThatIsNotEnforced(t *testing.T) {
	const head = saleHead + `import functools
import pandera.polars as pa
from elsewhere import unseen
def load() -> Sales: return unseen()
@pa.check_types
def checked() -> Sales: return unseen()
@lp.validated
def validated() -> Sales: return unseen()
@functools.cache
def shared() -> Sales: return pl.DataFrame({"shop": ["a"], "price": [1.5]})
def lower(s: Sales): return s.select("price").lazy().sort("tax").collect()
LOADED: Sales = unseen()
class Till:
    sales: Sales
class Taxed(lp.TableSchema):
    tax: lp.Float64
@lp.model()
`
	setup := testSetup("")
	setup.Cache = &memoryCache{}
	for _, c := range []struct {
		model, query string
		stops        bool
	}{
		{"def m(): return load().sort('tax')", "", false},
		{"def m(): return checked().sort('tax')", "", false},
		{"def m():\n    shared().insert_column(0, unseen())\n    return shared().sort('tax')", "", false},
		{"def m(): return lower(unseen())", "", false},
		{"def m(): return LOADED.select('tax')", "", false},
		{"def m(): return Till().sales.sort('tax')", "", false},
		{"def m():\n    rows: Sales = unseen()\n    return rows.sort('tax')", "", false},
		{"def m() -> Annotated[pl.DataFrame, Taxed]: return load()", "", false},
		{"def m(): return load()", "SELECT tax FROM m", false},
		{"def m(): return validated().sort('tax')", "", true},
		{"def m(): return lp.validate(pl.read_parquet('a'), Sale)", "SELECT tax FROM m", true},
	} {
		texts := map[string]string{"m.py": head + c.model + "\n", "reader.sql": cmp.Or(c.query, "SELECT 1 AS one")}
		for _, setup.Running = range []bool{false, true} {
			stops := slices.ContainsFunc(mustCheck(t, setup, texts).Diagnostics(), func(d diag.Diagnostic) bool {
				return d.Severity == diag.Error && !d.SparesRun
			})
			if stops != (c.stops || !setup.Running) {
				t.Errorf("%s %s: running is %t, and an error is %t", c.model, c.query, setup.Running, stops)
			}
		}
	}
}

func TestAFunctionIsNoTable(t *testing.T) {
	s := mustCheck(t, testSetup(""), map[string]string{"m.py": saleHead + `def dear(s: Sales) -> Sales: return s.filter(pl.col("price") > 9)
def helper(rows): return rows
@lp.model()
def m(orders: Annotated[pl.DataFrame, lp.Model("orders")]): return dear(orders.select(shop="status", price="total"))
`})
	plan, err := s.Plan()
	if sum := s.Summary(); err != nil || len(plan.Steps) != 1 || sum.Models != 1 || sum.Functions != 1 || s.Table("dear", true) != nil {
		t.Errorf("got %+v and %+v, %v", sum, plan, err)
	}
	if d, _ := s.Describe("m"); len(d.Columns[1].Lineage) != 1 || d.Columns[1].Lineage[0].Column != "total" {
		t.Errorf("the lineage through the function is %+v", d.Columns)
	}
}

// countingCache counts what is put in it, which is what had to be worked out.
type countingCache struct {
	memoryCache
	puts atomic.Int64
}

func (c *countingCache) Put(key Key, value []byte) {
	c.puts.Add(1)
	c.memoryCache.Put(key, value)
}

func TestAnEditRechecksOnlyTheFunctionsThatImportIt(t *testing.T) {
	texts := map[string]string{
		"sales.py": saleHead, "user.py": "from sales import Sales\ndef f(s: Sales): return s.sort('price')\n",
		"other.py": "import polars as pl\npl.DataFrame({'a': [1]}).sort('b')\n", "late.py": "import tools\ntools.rows().sort('b')\n", "tools.py": "",
	}
	cache, setup := &countingCache{}, testSetup("")
	setup.Cache = cache
	s := mustCheck(t, setup, texts)
	for _, edit := range []struct {
		path, text string
		files      int64
		found      []string
	}{
		{"sales.py", strings.Replace(saleHead, "price", "cost", 1), 2, []string{"other.py", "user.py"}},
		{"tools.py", "import polars as pl\ndef rows(): return pl.DataFrame({'a': [1]})\n", 2, []string{"late.py", "other.py", "user.py"}},
		{"other.py", "import polars as pl\n", 1, []string{"late.py", "user.py"}},
	} {
		cache.puts.Store(0)
		texts[edit.path] = edit.text
		s, _ = s.Edit(t.Context(), map[string]*string{edit.path: &edit.text})
		var files []string
		for _, d := range s.Diagnostics() {
			files = append(files, d.File)
		}
		// Each file has an entry for its declarations, and one for its functions.
		if !slices.Equal(files, edit.found) || cache.puts.Load() != 2*edit.files {
			t.Errorf("after an edit to %s, %d results are new and the findings are in %q", edit.path, cache.puts.Load(), files)
		}
		if cached := mustCheck(t, setup, texts).Diagnostics(); !reflect.DeepEqual(cached, s.Diagnostics()) {
			t.Errorf("the cache gives %+v", cached)
		}
	}
}
