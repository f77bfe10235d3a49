package frames_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

var randomInputs = []input{
	inputOf("t", "k:Int64 kn:Int64? i:Int32 d:Float64 dn:Float64? b:Bool s:String sn:String?"),
	inputOf("u", "k:Int64 j:Int64? s:String v:Float64"),
}

// A grammar's <name> expands to one of its lines, and <num>, <str>, <int>, <any> and <new> to column names.
type grammar map[string]string

var grammars = map[string]grammar{
	"polars": {
		"value": `pl.col(<num>)
			pl.col(<num>)
			(<value> <op> <value>)
			(<value> <op> <literal>)
			<value>.fill_null(<literal>)
			<value>.${abs() shift() cum_sum() diff() cast(pl.Float64) forward_fill() rank() clip(0,2) fill_nan(None) reverse()}
			<reduced>${.over(<any>) .over(<str>) .alias("r")}
			pl.when(<test>).then(<value>).otherwise(${<value> <literal>})
			pl.when(<test>).then(${<value> <literal>})
			pl.${coalesce max_horizontal sum_horizontal}(<value>, <value>)
			<value>.${shift(<number>) shift(<number>,fill_value=0) diff(<number>) log(<number>) clip(<number>,2) fill_nan(<number>)}
			<text>.str.${len_chars() count_matches(<piece>)}
			<value>.${interpolate() ewm_mean(span=2) rolling_sum(2) cum_max() replace(1,2) fill_null(strategy="backward") shuffle()}
			${np.abs np.sqrt pl.mean_horizontal}(<value>)
			pl.concat_list(<value>, <value>).list.${sum() first() eval(pl.element()*2).list.max() mean()}`,
		"picked": `cs.${numeric() integer() float() string() first() by_name(<any>) contains("n") by_dtype(pl.Int64)}
			(<picked> ${| & - ^} <picked>)
			(~<picked>)`,
		"number": `${1 n None <int> pl.col(<int>)}`,
		"piece":  `${"1" word None <str> pl.col(<str>)}`,
		"text": `pl.col(<str>)
			<text>.str.${strip_chars strip_prefix strip_suffix}(<piece>)
			<text>.str.${head(<number>) zfill(<number>) slice(<number>,<number>) replace("1",<piece>)}`,
		"reduced": `<value>.${sum mean min max first last count std median}()
			<value>.filter(<test>).${sum max}()
			pl.len()`,
		"test": `(pl.col(<num>) <compare> <literal>)
			(<value> <compare> <value>)
			pl.col(<any>).${is_null is_not_null}()
			pl.col(<str>).is_in(["1", "2"])
			<text>.str.${starts_with ends_with contains}(<piece>)
			(<test> ${& |} <test>)
			(~<test>)`,
		"step": `t = t.with_columns(<value>.alias(${<new> <any>}))
			t = t.with_columns(${<value> <text>})
			t = t.with_columns(<test>.alias(<new>), pl.col(<any>).alias("c"))
			t = t.filter(<test>)
			t = t.filter(<test>, <test>)
			t = t.select(${<any> <reduced>}, ${<value> <reduced>}.alias(<new>))
			t = t.group_by(<any>).agg(<reduced>.alias(<new>), c=${<reduced> <value>})
			t = t.join(u, left_on=<int>, right_on="${k j}", how="${inner left right full semi anti}")
			t = t.join(t, on=<any>, how="${inner left full}", coalesce=${True False})
			t = t.${drop(<any>) drop_nulls(<any>) rename(dict([(<any>,<new>)])) sort(<any>) unique(<any>) head(0) fill_null(0)}
			t = t.${select with_columns}(<picked>${.is_null() .shift() .name.suffix("_p") .exclude(<any>)}, c=pl.col(<any>))
			t = t.${drop(<picked>) remove(<test>) shift() fill_nan(None) max() null_count() gather_every(2) join_where(u,pl.col(<int>)>pl.col("j"))}
			t = pl.concat([t, ${t t.head(1) t.filter(<test>)}.select(<value>.alias(<new>))], how="horizontal_extend")
			t = pl.concat([t, ${u t.filter(<test>)}], how="diagonal_relaxed")`,
		"chosen": `t.select(names)`,
		"held":   `g = t.group_by(<any>)\n<step>\nt = g.agg(c=<reduced>)`,
	},
	"arrow": {
		"value": `t[<num>]
			t[<num>]
			pc.${add subtract multiply}(<value>, ${<value> <literal> pc.max(<value>) pc.sum(<value>)})
			pc.${fill_null coalesce}(<value>, ${<value> <literal>})
			pc.if_else(<test>, <value>, ${<value> <literal>})
			pc.${abs cumulative_sum cumulative_max fill_null_forward}(<value>)
			pc.max_element_wise(<value>, <value>)
			<value>.cast("float64")
			t.sort_by(<any>)[<num>]`,
		"test": `pc.${equal not_equal less greater_equal}(<value>, ${<value> <literal>})
			pc.${is_null is_valid}(t[<any>])
			pc.is_in(t[<str>], pa.array(["1", "2"]))
			pc.${and_ or_ and_kleene or_kleene}(<test>, <test>)
			pc.invert(<test>)`,
		"step": `t = t.append_column(<new>, ${<value> <test>})
			t = t.set_column(0, <new>, <value>)
			t = t.filter(<test>)
			t = t.filter((pc.field(<num>) <compare> <literal>) ${& |} pc.field(<any>).is_valid())
			t = pa.table({<new>: <value>, "c": t[<any>]})
			t = t.group_by(${<any> []}).aggregate([(<num>, "${sum mean max count}")])
			t = t.join(u, <int>, "${k j}", join_type="${inner left_outer right_outer full_outer left_anti}".replace("_", " "), right_suffix="_u")
			t = t.${drop_columns(<any>) select([<num>,<str>]) drop_null() slice(1) sort_by(<any>) take([0,0]) remove_column(0)}
			t = ${pl.from_arrow(t).to_arrow() pa.concat_tables([t,t]) pa.Table.from_pandas(t.to_pandas())}
			t = duckdb.sql('SELECT *, coalesce(<num>, 0) AS <new> FROM t WHERE <num> > 1').to_arrow_table()`,
		"chosen": `t.select(list(names))`,
		"held": `db = ${duckdb.connect() duckdb}\nheld = db.${sql execute}(<query>)\n<write>\nt = held.to_arrow_table()
			db = duckdb.connect()\ndb.execute('CREATE TABLE kept AS SELECT s FROM u')\nheld = db.sql("FROM kept")\n<write>\nt = ${held db.sql("FROM\tkept")}.to_arrow_table()
			df = t.to_pandas()\ndb = duckdb.connect()\ndb.register("kept", df)\nheld = db.sql("FROM ${kept df}")\ndf[${<new> <any>}] = None\nt = ${held db.sql("FROM\tkept")}.to_arrow_table()`,
		"query": `'SELECT <any> AS c FROM t'
			'SELECT <str> AS s FROM t'`,
		"write": `db.${sql execute}(<query>)${.fetchall() .fetchone() .df()}
			db.sql("SELECT NULL AS s")${.limit(1) .select("s")}.insert_into("kept")
			db.execute('CREATE OR REPLACE TABLE kept AS SELECT <any> AS s FROM t')
			db.table("kept").insert([None])
			<step>`,
	},
	"pandas": {
		"value": `t[<num>]
			t[<num>]
			(<value> <op> ${<value> <literal> <value>.max() <value>.mean()})
			<value>.${fillna(<literal>) abs() shift() cumsum() round() astype(float) ffill() clip(0,2) diff()}
			<value>.where(<test>, ${<value> <literal>})
			<value>.${rolling(2).mean() cumprod() replace(1,2) sort_values() dropna() interpolate() reset_index(drop=True)}
			np.${abs floor log10 square}(<value>)
			t[[<num>, <num>]].${sum max mean count}(axis=1)
			u[${"k" "j" "v"}]
			t.groupby(<any>)[<num>].${transform("sum") transform("max") transform("mean") transform("count") cumsum() cummax() shift() cumcount()}`,
		"test": `(t[<num>] <compare> <literal>)
			(<value> <compare> <value>)
			t[<any>].${isna notna}()
			t[<str>].isin(["1", "2"])
			(<test> ${& |} <test>)
			(~<test>)`,
		"step": `t[${<new> <any>}] = ${<value> <value> <test>}
			t[<new>] = np.where(<test>, <value>, <literal>)
			t.loc[<test>, <num>] = <literal>
			t = t[<test>]
			t = t.assign(c=t[<any>])
			alias = t; alias[<new>] = <literal>
			old = t; t = t[<test>].copy(); t[<new>] = old[<num>]
			t = t.groupby(<any>, as_index=False, dropna=${True False}).agg(c=(<num>, "${sum mean max first count}"))
			t = t.groupby(<any>)[<num>].${sum max size}().reset_index(name=<new>)
			t = t.merge(u, ${on="k" on="s" left_on=<int>,right_on="j"}, how="${inner left right outer}")
			t = t.${drop(columns=<any>) dropna(subset=<any>) sort_values(<any>) reset_index(drop=True) set_index(<any>) reset_index() head(0) fillna(dict([(<num>,0)]))}
			t.dropna(inplace=True)
			t[<num>] ${/= += *=} <literal>
			t = t[<any>].value_counts().reset_index()
			t = pd.concat([t, ${u[["j","v"]] <value>.rename(<new>)}], axis=1)
			t = t.join(${u[["j","v"]] u.set_index("k")[["v"]],on=<int>}, how="${left inner}", rsuffix="_u")
			t = t.${iloc[1:,:4] melt(<any>,[<num>,<num>]) ffill() replace(1,0) select_dtypes("number") reindex([0,9]) add_suffix("_")}
			t.${k d s} = <value>
			assert len(t); t[<new>] = t[<any>].${map apply}(lambda v: ${v v*2 str(v) v==1})
			assert len(t); t[<new>] = t.apply(lambda r: r[<num>] <op> ${<literal> r[<num>]}, axis=1)
			assert t.k.notna().any(); t = t.groupby("k", as_index=False).agg(c=(<num>, ${max np.mean len lambda\tg:g.sum()}))
			t = pd.concat([t, u], ignore_index=True)`,
		"chosen": `t[list(names)]`,
		"held": `g = t.groupby(<any>${, ,as_index=False})\n<change>\nt = g${.agg(c=(<num>,"sum")) .max() [<num>].max().reset_index()}
			g = t.groupby(<any>)${[<num>] [[<num>]]}\n<change>\nt = g.max().reset_index()
			g = t.groupby(<any>)\nt["late"] = <value>\nt[<new>] = g["late"].transform("max")
			held = t[<num>]\n<change>\nt[<new>] = held
			t = t.copy()\nheld = t[<num>]\nheld${/=2 +=0.5 [held.notna()]=None .fillna(0,inplace=True)}
			t = t.copy()\nheld = t${.head() [:2] .loc[:]}\nheld.loc[held.index == 0, <any>] = None
			t = t.copy()\nheld = t${.head() [:2] .loc[:]}\n<change>\nt = held`,
		"change": `t[${<new> <num>}] = <value>
			t[<num>] ${/= +=} <literal>
			t.loc[<test>, <any>] = None
			t.${dropna( fillna(0, sort_values(<any>, drop(columns=<any>,}inplace=True)`,
	},
}

var (
	everywhere = grammar{
		"op": "${+ - * / //}", "compare": "${== != < <= > >=}", "literal": "${0 1 2 -1 1.5}",
		"statement": strings.Repeat("<step>\n", 14) + strings.Repeat("<held>\n", 5) + `if ${n>1 n>2 len(u)}:\n    <step>
			if n > 2:\n    <step>\nelse:\n    <step>
			try:\n    <step>\n    <step>\nexcept Exception:\n    pass
			for _ in range(${2 n}):\n    <step>
			def change(t):\n    <step>\n    return t\nt = change(t)
			def change():\n    nonlocal t\n    try:\n        <step>\n        return\n    finally:\n        <step>\nchange()
			for _ in range(${2 n}):\n    try:\n        ${break continue pass}\n    finally:\n        <step>
			<names>\n${pass list(names) print(names) "k"in(names)}\nt = <chosen>
			<names>\n<step>\nsource${[<any>]=1 .pop(<any>,1) .get(1)}\nt = <chosen>`,
		"names":     `source = {<any>: 1}; names = ${source.keys() source (c\tfor\tc\tin\tlist(source)) (c\tfor\tc,_\tin\tzip(list(source),[1,2]))}`,
		"decorator": `def around(f):\n    @functools.wraps(f)\n    def wrapper(t, u, **others):\n        <step>\n        t = f(t, u, **others)\n        <step>\n        return t\n    return wrapper\n@around\n`,
	}
	escapes     = strings.NewReplacer(`\n`, "\n", `\t`, " ")
	nonterminal = regexp.MustCompile(`<[a-z]+>`)
)

// writer makes up pipelines, mostly over the columns that inference says there are.
type writer struct {
	*rand.Rand
	grammar grammar
	table   facts.Table
	// first has the names to fall back on.
	first input
	names int
}

func (w *writer) expand(text string, depth int) string {
	text = alternatives.ReplaceAllStringFunc(text, func(list string) string {
		words := strings.Fields(list[2 : len(list)-1])
		return words[w.IntN(len(words))]
	})
	return nonterminal.ReplaceAllStringFunc(text, func(symbol string) string {
		name := symbol[1 : len(symbol)-1]
		lines := strings.Split(w.grammar[name]+everywhere[name], "\n")
		if lines[0] == "" {
			return strconv.Quote(w.column(name))
		}
		if depth > 4 {
			lines = lines[:1]
		}
		return w.expand(strings.TrimSpace(lines[w.IntN(len(lines))]), depth+1)
	})
}

func (w *writer) column(kind string) string {
	if kind == "new" {
		w.names++
		return fmt.Sprint("x", w.names)
	}
	var names []string
	for _, c := range w.table.Columns {
		k := c.Type.Kind
		if map[string]bool{"any": k != contract.List, "num": k.IsNumber() || k == contract.Unknown, "int": k == contract.Int64, "str": k == contract.String}[kind] {
			names = append(names, c.Name)
		}
	}
	if len(names) == 0 || w.IntN(40) == 0 {
		names = w.first.table().Names()
	}
	return names[w.IntN(len(names))]
}

// starts has the kind of frame that a pipeline is given, its grammar, and its first line.
var starts = [][3]string{
	{"polars", "polars"}, {"lazy", "polars"}, {"arrow", "arrow"}, {"pandas", "pandas"}, {"arrow", "pandas", "t, u = t.to_pandas(), u.to_pandas()\n"},
}

// effort gives how many pipelines to make up, and from which seed.
func effort(usual int) (count int, seed uint64) {
	if !thorough {
		return usual, 1
	}
	seed, _ = strconv.ParseUint(os.Getenv("LAKEPACT_TEST_THOROUGH"), 10, 64)
	return 10 * usual, seed
}

func TestRandomPipelines(t *testing.T) {
	t.Parallel()
	count, seed := effort(300)
	trials := make([]*trial, count)
	for i := range trials {
		start := starts[i%len(starts)]
		w := &writer{Rand: rand.New(rand.NewPCG(seed, uint64(i))), grammar: grammars[start[1]], table: randomInputs[0].table(), first: randomInputs[0]}
		above, body := "", start[2]
		if body == "" && w.IntN(10) == 0 {
			above = escapes.Replace(w.expand("<decorator>", 0))
		}
		for range 1 + w.IntN(4) {
			body += escapes.Replace(w.expand("<statement>", 0)) + "\n"
			trials[i] = newTrial(t, start[0], above, body+"return t", randomInputs)
			w.table = trials[i].inference.Output
		}
	}
	runAll(t, trials, randomInputs)
	ran, closed, faults := 0, 0, 0
	for _, tr := range trials {
		faults += len(tr.inference.Problems)
		if tr.ran() {
			ran++
			if !tr.inference.Output.Open {
				closed++
			}
		}
	}
	t.Logf("%d of %d ran, %d of them with every name known; %d faults were found", ran, count, closed, faults)
	if ran < count/2 || closed < ran/2 || faults == 0 {
		t.Error("too few pipelines put inference to the test")
	}
}
