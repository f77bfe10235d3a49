package frames_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// wrongKey describes a claimed key on which two rows of a run agree.
func wrongKey(inference facts.Inference, run realRun) string {
	keys := slices.Clone(inference.Output.Grain.Keys)
	for _, verdict := range inference.Keys {
		if verdict.Proved {
			keys = append(keys, facts.Key{Columns: verdict.Columns, Nullable: true})
		}
	}
	for _, key := range keys {
		seen := map[string]bool{}
		for row := 0; len(run.Columns) > 0 && row < len(run.Columns[0].Cells); row++ {
			var cells []string
			for _, c := range run.Columns {
				if slices.Contains(key.Columns, c.Name) {
					cells = append(cells, c.Cells[row])
				}
			}
			text := fmt.Sprintf("%q", cells)
			if seen[text] && (!key.Nullable || !slices.Contains(cells, "")) {
				return fmt.Sprintf("the key %+v has %s twice", key, text)
			}
			seen[text] = true
		}
	}
	return ""
}

// keyedInputs has three tables whose values are so few that all but a key repeat.
// The key of t is a, that of u is a and b, and that of v is a, which may be null.
func keyedInputs(seed uint64) []input {
	random := rand.New(rand.NewPCG(seed, 0))
	return []input{
		keyedInput(random, "t", "a:Int64 b:Int64? c:Int64 s:String d:Float64? l:List?", facts.Key{Columns: []string{"a"}}),
		keyedInput(random, "u", "a:Int64 b:Int64 e:Int64? s:String?", facts.Key{Columns: []string{"a", "b"}}),
		keyedInput(random, "v", "a:Int64? b:Int64? f:Int32", facts.Key{Columns: []string{"a"}, Nullable: true}),
	}
}

func keyedInput(random *rand.Rand, name, columns string, key facts.Key) input {
	in := inputOf(name, columns)
	in.grain, in.values = facts.Grain{Keys: []facts.Key{key}, Closed: true}, map[string]map[string][]any{}
	for _, c := range in.columns {
		in.values[c.Name] = map[string][]any{"empty": {}}
	}
	// The second set of data has integers that are the same as floats.
	const large = 1 << 53
	numbers := [][]int{{1, 2, 3, 4, 257}, {1, large, large + 1, 2, large + 4}, {1, 1, 1, 1, 1}}
	for i, data := range []string{"clean", "nulls", "lonely"} {
		seen := map[string]bool{}
		for range []int{12, 12, 1}[i] {
			row, keyed := map[string]any{}, []any{}
			for _, c := range in.columns {
				row[c.Name] = randomCell(random, c, numbers[i])
			}
			for _, column := range key.Columns {
				keyed = append(keyed, row[column])
			}
			if seen[fmt.Sprint(keyed)] && keyed[0] != nil {
				continue
			}
			seen[fmt.Sprint(keyed)] = true
			for column, cell := range row {
				in.values[column][data] = append(in.values[column][data], cell)
			}
		}
	}
	return in
}

func randomCell(random *rand.Rand, c contract.Column, numbers []int) any {
	switch {
	case c.Nullable && random.IntN(3) == 0:
		return nil
	case c.Name == "a":
		return numbers[random.IntN(len(numbers))]
	case c.Type.Kind == contract.Int64:
		return numbers[random.IntN(3)]
	case c.Type.Kind == contract.String:
		return []string{"1", "x", "X"}[random.IntN(3)]
	case c.Type.Kind == contract.List:
		return [][]int{{}, {1, 1}, {1, 2}}[random.IntN(3)]
	}
	return 1 + random.IntN(2)
}

// describeKeys lists an output's keys, then what can repeat its column a, then its double counts.
func describeKeys(tr *trial) string {
	var parts []string
	for _, key := range tr.inference.Output.Grain.Keys {
		parts = append(parts, "("+strings.Join(key.Columns, ", ")+")"+map[bool]string{true: "?"}[key.Nullable])
	}
	for _, verdict := range tr.inference.Keys {
		if at := verdict.Repeat; at != nil {
			parts = append(parts, "repeats at "+tr.Source[at.At.Start:at.At.End])
		}
	}
	for _, h := range tr.inference.Hazards {
		if h.Kind == facts.DoubleCount {
			parts = append(parts, fmt.Sprintf("%s of %s after %s", h.Subject, h.Column, tr.Source[h.Cause.At.Start:h.Cause.At.End]))
		}
	}
	return strings.Join(parts, " | ")
}

// TestKeys reads testdata/keys.txt, whose lines have a kind of frame, a body, and after "=>" what is found. It also runs them.
func TestKeys(t *testing.T) {
	t.Parallel()
	inputs := keyedInputs(1)
	var trials []*trial
	for code, want := range expectations(t, "testdata/keys.txt") {
		for _, form := range expand(escapes.Replace(code)) {
			kind, body, _ := strings.Cut(form, ": ")
			tr := newTrial(t, kind, "", body, inputs, []string{"a"})
			trials = append(trials, tr)
			if got := describeKeys(tr); got != strings.TrimSpace(want) && oldPandas == 0 {
				t.Errorf("%s\n\tgot  %s\n\twant %s", form, got, strings.TrimSpace(want))
			}
		}
	}
	runAll(t, trials, inputs)
	for _, tr := range trials {
		if !tr.ran() && oldPandas == 0 && !strings.Contains(tr.body, "validate") {
			t.Errorf("%s never runs: %s", tr.body, tr.runs[0].Error)
		}
	}
}

func TestKeysOfAFrameThatIsJoinedToItselfOftenStayCheap(t *testing.T) {
	tr := newTrial(t, "polars", "", "t = t.select('a')\nfor _ in range(40):\n    t = t.join(t, on='a')\nreturn t.unique()", keyedInputs(1))
	if got := describeKeys(tr); got != "(a)" {
		t.Errorf("got %s", got)
	}
}

var keyGrammars = map[string]grammar{
	"polars": {
		"other": `u.select("a", "b")
			v.select("a", "b")
			u.${unique("a") unique("b") unique(["b","e"]) filter(b=1) head(1)}.select("a", b="${b e}")
			${u v}.group_by("${a b}").agg(pl.len().cast(pl.Int64)).select(a=pl.nth(0).cast(pl.Int64), b="len")
			${u v}.group_by("b").agg(pl.col("a").max())
			t.select(a=<int>, b=<int>)`,
		"number": `pl.col(<any>).rank("${ordinal ordinal dense min}")
			pl.col(<any>).cum_count()
			pl.int_range(${pl.len() 0,pl.len() 1,pl.len()+1})`,
		"over": `${.over(<any>) .over(<any>,<any>) .over(<any>,order_by=<any>) .alias("r")}`,
		"test": `(pl.col(<int>) ${== == <= !=} ${1 n pl.col(<int>) pl.col(<int>).max()})
			(<number><over>${+1 -1 +0 .cast(pl.Int64) .alias("r") .alias("r")} ${== <= <} ${0 1 1 2})
			${~ ~~ ~~}${pl.col(<any>) pl.struct(<str>,<int>)}.${is_first_distinct is_last_distinct is_unique is_duplicated}()<over>
			pl.col(<any>).${is_null is_not_null}()
			(<test> ${& & |} <test>)
			(~<test>)`,
		"step": `t = t.filter(<test>)
			t = t.with_columns(<test>.alias("flag")).${sort(<any>) head(5) explode("l") clone()}.filter("flag")
			t = t.with_columns(<number><over>.alias(<new>))
			t = t.with_columns(pl.col(<int>)${.cast(pl.String) .cast(pl.Float64) .cast(pl.Int8,strict=False) .fill_null(1) %2 .shift() .sort() .alias(<new>) .alias(<any>)})
			t = t.select(${<any>,<any> <any>,<any>,<any> pl.col(<any>).unique() pl.col(<any>).max() <any>,pl.col("l").explode()})
			w = <other>\nt = t.join(w, left_on=<int>, right_on="${a b}", how="${inner left left right full semi anti}", suffix=<new>${, , ,coalesce=True ,coalesce=False ,nulls_equal=True ,nulls_equal=True,coalesce=True})
			w = <other>\nt = t.join(w, left_on=[<int>, <int>], right_on=["a", "b"], how="${inner left right full}", suffix=<new>${, ,coalesce=True ,nulls_equal=True})
			w = <other>\nt = t.join(w, left_on=<int>, right_on="${a b}", how="${inner left full}", validate="${m:1 1:m 1:1}", suffix=<new>${, ,nulls_equal=True})
			w = <other>\nt = t.join(w, how="cross", suffix=<new>)
			w = <other>\nt = t.drop_nulls("a").sort("a").join_asof(w.drop_nulls("a").sort("a"), on="a", suffix=<new>)
			t = t.group_by(${<any> <any>,<any> <any>,x=pl.col(<int>)%2}).${len() agg(y=pl.col(<int>).first()) head(1) tail(2) first()}
			t = t.filter(pl.col("a") < 9).sort("a").group_by_dynamic("a", every="1i", period="${1i 3i}"${, ,group_by=<any> ,label="datapoint"}).agg(pl.len())
			t = t.${unique() unique(<any>) unique([<any>,<any>],keep="none") head(1) head(n) top_k(1,by=<any>) reverse() drop_nulls(<any>) drop(<any>) fill_null(1) with_row_index(<new>)}
			t = t.${explode("l") unpivot([<int>,<int>],index=<any>) unpivot(["b","c"],index=["a","s"]) rename(dict(a="b",b="a"))}
			t = t.lazy().collect().${sample(9,with_replacement=True) sample(fraction=0.8) pivot(<str>,index=<any>,values=<int>,aggregate_function="max") get_column(<any>).value_counts()}
			t = pl.concat([t.with_columns(tag=pl.lit(1)), t${.head(3) .clone() .drop(<any>)}.with_columns(tag=pl.lit(${1 2 2 n}))], how="diagonal_relaxed")
			t = ${pl.from_arrow(t.lazy().collect().to_arrow()) pl.from_pandas(t.lazy().collect().to_pandas())}`,
	},
	"arrow": {
		"other": `u.select(["a", "b"])
			v.select(["a", "b"])
			u.filter(pc.field("b") == 1).select(["a", "b"])
			${u v}.group_by("b").aggregate([("a", "max")]).rename_columns(${["a","b"] ["b","a"]})
			pa.table({"a": t[<int>], "b": t[<int>]})`,
		"test": `pc.${equal equal less_equal not_equal}(t[<int>], ${1 n t[<int>] pc.max(t[<int>]) t.sort_by(<any>)[<int>]})
			pc.${is_null is_valid}(t[<any>])
			pc.${and_ and_kleene or_kleene}(<test>, <test>)
			pc.invert(<test>)`,
		"value": `t[<any>]
			t[<int>].cast(${"string" "int32" "double",safe=False "int8",safe=False})
			${t.sort_by(<any>)[<any>] pc.fill_null(t[<int>],1) pc.divide(t[<int>],2)}`,
		"step": `t = t.filter(<test>)
			t = t.filter((pc.field(<int>) == ${1 pc.field(<int>)}) ${& |} pc.field(<any>).is_valid())
			t = t.${append_column( set_column(0,}<new>, <value>)
			t = pa.table({<new>: <value>, <new>: <value>, <new>: t[<int>]})
			t = t.group_by(${<any> [<any>,<any>] []}).aggregate([${(<int>,"max") ([],"count_all")}])
			<join>
			<join>
			<join>
			t = t.${drop_columns(<any>) select([<any>,<any>]) drop_null() slice(1) slice(0,1) sort_by(<any>) take([0,0]) to_reader().read_all()}
			t = pa.concat_tables([t, t.slice(1)])
			t = ${pl.from_arrow(t).unique(<any>).to_arrow() pa.Table.from_pandas(t.to_pandas(),preserve_index=False)}
			t = duckdb.sql('SELECT ${* DISTINCT\t<any> DISTINCT\tON\t(<any>)\t*} FROM t').${limit(1) limit(n) distinct() filter("true")}.to_arrow_table()
			w = <other>\nt = duckdb.sql('SELECT t.*, w.b AS <new> FROM t ${LEFT INNER FULL} JOIN w ON t.<int> = w.${a b}').to_arrow_table()
			t = duckdb.sql(f'FROM t ${LIMIT QUALIFY\trow_number()\tOVER\t(PARTITION\tBY\t<any>)\t<=} {n}').to_arrow_table()`,
		"join": `w = <other>\nt = t.select([c for c in t.column_names if c != "l"]).join(w, ${<int>,"a" <int>,"b" [<int>,<int>],["a","b"]}, join_type="${inner left_outer left_outer right_outer full_outer left_semi left_anti}".replace("_", " "), right_suffix=<new>, coalesce_keys=${True True False})`,
	},
	"pandas": {
		"other": `u[["a", "b"]]
			v[["a", "b"]]
			${u v}.${drop_duplicates("a") drop_duplicates("b") drop_duplicates(["a","b"]) query("b==1") head(1) dropna()}[["a", "b"]]
			${u v}.groupby("b", as_index=False, dropna=${True False})["a"].max()
			pd.DataFrame({"a": t[<int>], "b": t[<num>]})`,
		"by": `${<any> <any> [<any>,<any>]}${, , ,dropna=False}`,
		"number": `t.groupby(<by>).cumcount()
			${t t.groupby(<by>)}[<num>].rank(method="${first first dense}")`,
		"test": `(t[<num>] ${== == <= !=} ${1 n t[<num>] t[<num>].max()})
			(<number>${+1 -1 +0 .astype(int) .copy()} ${== <= <} ${0 1 1 2})
			(<number> ${== <= <} ${0 1 1 2})
			${~ ~ ~~}${t.duplicated(<any>) t.duplicated([<any>,<any>],keep=False) t[<any>].duplicated()}
			t[<any>].${isna notna}()
			(<test> ${& & |} <test>)
			(~<test>)`,
		"step": `t = t${.loc .copy()}[<test>]
			t["flag"] = <test>\nt = t.${sort_values(<any>) reset_index(drop=True) head(5)}\nt = t[t["flag"]]
			t["rn"] = <number>\nt = t.query("rn ${== <= <} ${0 1 2}")
			t[${<new> <any>}] = ${<number> t[<any>] t[<num>]//2 t[<any>].astype(str) t[<num>].astype("int8") t[<num>].astype("Int64") t[<num>].astype(float) t[<num>].shift() u["a"] 1}
			alias = t\n${alias[<any>]=1 alias.loc[<test>,<num>]=1 alias.drop_duplicates(<any>,inplace=True) alias.fillna(dict(b=1),inplace=True) alias[<num>]//=2 alias.iloc[:,0]=1}
			old = t\nt = ${t[<test>].copy() t.sort_values(<any>) t.head(0).copy()}\nt[<new>] = old[<any>]
			t = t[[<any>, <any>]]
			w = <other>\nt = t.merge(w, ${on="a" on="b" on=["a","b"] left_on=<num>,right_on="a" left_on=<num>,right_on="b"}, how="${inner left left right outer}", suffixes=("", <new>))
			w = <other>\nt = t.merge(w, on="${a b}", how="${inner left right outer}", validate="${m:1 1:m one_to_one}", suffixes=("", <new>))
			w = <other>\nt = ${t.merge(w,how="cross",suffixes=("",<new>)) pd.merge_asof(t.dropna(subset="a").sort_values("a"),w.dropna().sort_values("a"),on="a",suffixes=("",<new>))}
			t = t.groupby(<by>)${.head(1) .tail(2) .nth(0) .agg(x=(<num>,"max")).reset_index() [<num>].first() .size().reset_index(name=<new>) [[<num>]].max()}
			t = t.groupby(as_index=False, by=<by>).agg(x=(<num>, "sum"))
			t = t.${drop_duplicates(<any>) drop_duplicates([<any>,<any>],keep="last") head(1) head(n) nlargest(1,<num>) nlargest(1,<num>,keep="all") dropna(subset=<any>) drop(columns=<any>) round(0) round(-1)}
			t = t.${set_index(<any>) reset_index() reset_index(drop=True) explode("l") melt(<any>,[<num>,<num>]) value_counts([<any>,<any>]).reset_index() pivot_table(<num>,<any>,<str>,"max").reset_index()}
			t = t[[<any>, <any>]].drop_duplicates()
			t = t[<any>].value_counts().reset_index()
			t = pd.concat([t.assign(tag=1), t${.head(3) .copy() .drop(columns=<any>)}.assign(tag=${1 2 2 n})]${, ,ignore_index=True})`,
	},
}

const keyStatements = `if n > ${1 2}:\n    <step>
	if len(u) > 1:\n    <step>\nelse:\n    <step>
	try:\n    <step>\n    <step>\nexcept Exception:\n    pass
	for _ in range(${2 n}):\n    <step>`

// indented expands a statement, each of whose steps may have several lines.
func (w *writer) indented(form string) string {
	parts := strings.Split(form, "<step>")
	text := w.expand(parts[0], 0)
	for _, after := range parts[1:] {
		text += strings.ReplaceAll(w.expand("<step>", 0), `\n`, `\n    `) + w.expand(after, 0)
	}
	return text
}

func TestRandomKeys(t *testing.T) {
	t.Parallel()
	count, seed := effort(400)
	inputs, forms := keyedInputs(seed), strings.Split(keyStatements, "\n\t")
	trials := make([]*trial, count)
	for i := range trials {
		start := starts[i%len(starts)]
		first := inputs[i/len(starts)%2]
		w := &writer{Rand: rand.New(rand.NewPCG(seed, uint64(i))), grammar: keyGrammars[start[1]], table: first.table(), first: first}
		body := "t = " + first.name + map[string]string{"pandas": ".copy()"}[start[0]] + "\n"
		if start[2] != "" {
			body += "t, u, v = t.to_pandas(), u.to_pandas(), v.to_pandas()\n"
		}
		for range 1 + w.IntN(3) {
			statement := w.expand("<step>", 0)
			if w.IntN(6) == 0 {
				statement = w.indented(forms[w.IntN(len(forms))])
			}
			body += escapes.Replace(statement) + "\n"
			trials[i] = newTrial(t, start[0], "", body+"return t", inputs, []string{"a"}, []string{"a", "b"})
			trials[i].Thorough, w.table = true, trials[i].inference.Output
		}
	}
	runAll(t, trials, inputs)
	claims, tried := map[string]int{}, map[string]int{}
	for i, tr := range trials {
		library := starts[i%len(starts)][1]
		tried[library]++
		if slices.ContainsFunc(tr.runs, func(run realRun) bool { return len(run.Columns) > 0 && len(run.Columns[0].Cells) > 1 }) {
			claims[library] += len(tr.inference.Output.Grain.Keys)
		}
	}
	t.Logf("pipelines: %v; keys claimed of results with several rows: %v", tried, claims)
	for library, pipelines := range tried {
		if claims[library] < pipelines/5 {
			t.Errorf("too few keys of %s were put to the test", library)
		}
	}
}
