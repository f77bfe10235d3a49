package frames_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// limitedInput has a column of each kind of number. Each holds the ends of its range, and a float with an open end an infinity.
func limitedInput() input {
	in := inputOf("t", "qty:Int64 step:Int8? byte:UInt8 wide:Int32 big:Int64 debt:Int64? price:Decimal share:Float64 gain:Float64? huge:Float64 free:Float64 ratio:Float32")
	in.values, in.allowed = map[string]map[string][]any{}, map[string]facts.Values{}
	for i, c := range []struct{ least, most, values string }{
		{"1", "9", "1 9 2 3 9 9 6 7 1"},
		{"-128", "127", "127 -128 null 0 1 -1 127"},
		{"", "200", "0 0 200 200 1 7"},
		{"-5", "2147483647", "2147483647 -5 0 46341"},
		{"9007199254740993", "", "9007199254740993 9223372036854775807 9007199254740995"},
		{"", "-1", "-1 null -7 -9223372036854775808"},
		{"0.05", "99.95", "0.05 99.95 2.5 1.15"},
		{"0.1", "0.7", "0.1 0.7 0.1 0.7 0.5 0.15"},
		{"0", "", "0 inf 1e308 5e-324 null 2.675"},
		{"-1e308", "1e308", "1e308 1e308 -1e308 0"},
		{"", "", "nan -inf inf 1 -3"},
		{"0.1", "2.5", "0.1 2.5"},
	} {
		var cells []any
		for _, text := range slices.Repeat(strings.Fields(c.values), 18)[:18] {
			if cells = append(cells, text); text == "null" {
				cells[len(cells)-1] = nil
			}
		}
		bound := func(text string) *contract.Value {
			if value, ok := contract.Number(text); ok {
				return &value
			}
			return nil
		}
		column := in.columns[i]
		in.values[column.Name] = map[string][]any{"clean": cells[:1], "nulls": cells, "lonely": cells[1:2], "empty": {}}
		in.allowed[column.Name] = facts.Between(column.Type, bound(c.least), bound(c.most))
	}
	return in
}

const rangeConstants = `${0 1 2 3 (-1) (-7) 100 300 0.1 0.5 2.5 (-1.25) 1e308 9007199254740993}`

var rangeGrammars = map[string]grammar{
	"polars": {
		"constant": rangeConstants,
		"value": `pl.col(<num>)
			pl.col(<num>)
			(<value> ${+ - * / // %} ${<value> <constant> <constant>})
			(${<constant> <value>} ${+ - * / // %} <value>)
			<value>.${abs() neg() sign() floor() ceil() sqrt() round() round(1) round(2) cum_sum() rank() cum_count() shift() fill_null(<constant>)}
			<value>.clip(${<constant> 0,<constant> upper_bound=<constant> <value>,<value>})
			<value>.cast(pl.${Int8 UInt8 Int32 Int64 Float32 Float64 Decimal(12,1)}${, ,strict=False})
			pl.${min_horizontal max_horizontal}(<value>, ${<value> <constant>})
			pl.when(<value> <compare> <constant>).then(<value>).otherwise(${<value> <constant>})
			<reduced>.over("qty")`,
		"reduced": `<value>.${sum sum mean mean min max count len n_unique null_count}()
			<value>.filter(<value> <compare> <constant>).${sum count len mean}()
			(pl.len() ${+ - *} <constant>)`,
		"step": `t = t.select(a=<value>, b=<value>, c=<value>)
			t = t.filter(pl.col(<num>) <compare> <constant>).select(a=<value>, b=<value>)
			t = t.select(a=<reduced>, b=<reduced>)
			t = t.group_by("qty").agg(a=<reduced>, b=<reduced> ${+ - *} <constant>)
			t = t.with_row_index("i", offset=${0 1 n}).select(a=pl.col("i") ${+ - *} <constant>, b=pl.struct(<num>))
			t = t.group_by("qty").agg(a=<value>).with_columns(b=pl.col("a").list.${drop_nulls sort unique len}())`,
	},
	"arrow": {
		"constant": rangeConstants,
		"value": `t[<num>]
			t[<num>]
			pc.${add subtract multiply divide add_checked multiply_checked}(<value>, ${<value> <constant> <constant>})
			pc.${subtract divide}(<constant>, <value>)
			pc.${abs negate floor ceil trunc sqrt round cumulative_sum}(<value>)
			pc.round(<value>, ${1 2 -1 ndigits=1,round_mode="up"})
			<value>.cast("${int8 uint8 int32 int64 float32 float64}", safe=${True False})
			pc.${add multiply}(<value>, pc.${sum mean max count}(<value>))
			pc.if_else(pc.${less greater_equal}(<value>, <constant>), <value>, ${<value> <constant>})
			pc.fill_null(<value>, <constant>)`,
		"step": `t = pa.table({"a": <value>, "b": <value>})
			t = t.filter(pc.field(<num>) <compare> <constant>); t = pa.table({"a": <value>})
			t = pa.table({"k": t["qty"], "a": <value>}).group_by(${"k" []}).aggregate([("a", "${sum mean max count list count_distinct}"), ([], "count_all")])`,
	},
	"pandas": {
		"constant": rangeConstants,
		"value": `t[<num>]
			t[<num>]
			(<value> ${+ - * / // %} ${<value> <constant> <constant>})
			(${<constant> <value>.sum() <value>.mean() <value>.count()} ${+ - * / // %} <value>)
			(-<value>)
			<value>.${abs() round() round(1) round(2) cumsum() shift() fillna(<constant>)}
			<value>.clip(${<constant> 0,<constant> upper=<constant> <value>,<value>})
			<value>.astype("${int8 uint8 int32 int64 Int64 float32 float64 double[pyarrow]}")
			<value>.where(<value> <compare> <constant>, ${<value> <constant>})
			t.groupby("${qty step}")[<num>].${transform("sum") transform("mean") transform("count") transform("size") cumsum() cumcount()}`,
		"step": `t = t.assign(a=<value>, b=<value>)[["a", "b"]]
			t = t[t[<num>] <compare> <constant>]; t = t.assign(a=<value>)[["a"]]
			t = t.assign(v=<value>).groupby("qty", as_index=False).agg(a=("v", "${sum mean max count size nunique}"), b=("v", "sum"))`,
	},
}

// TestRandomRanges holds the limits of arithmetic against wrapping, rounding, infinities and NaN.
func TestRandomRanges(t *testing.T) {
	t.Parallel()
	count, seed := effort(400)
	inputs, trials := []input{limitedInput()}, make([]*trial, count)
	for i := range trials {
		start := starts[i%len(starts)]
		w := &writer{Rand: rand.New(rand.NewPCG(seed, uint64(i))), grammar: rangeGrammars[start[1]], table: inputs[0].table(), first: inputs[0]}
		body := w.expand("<step>", 1+w.IntN(2)) + "\nreturn t"
		if start[2] != "" {
			body = "t = t.to_pandas()\n" + body
		}
		trials[i] = newTrial(t, start[0], "", body, inputs)
		trials[i].Thorough = true
	}
	runAll(t, trials, inputs)
	claims, tried := map[string]int{}, map[string]int{}
	for i, tr := range trials {
		library := starts[i%len(starts)][1]
		tried[library]++
		if tr.ran() && slices.ContainsFunc(tr.inference.Output.Columns, func(c facts.Column) bool { return c.Values.Limited() && !c.Copy }) {
			claims[library]++
		}
	}
	t.Logf("pipelines: %v; with limits on a computed column: %v", tried, claims)
	for library, pipelines := range tried {
		if claims[library] < pipelines/6 {
			t.Errorf("too few ranges of %s were put to the test", library)
		}
	}
}
