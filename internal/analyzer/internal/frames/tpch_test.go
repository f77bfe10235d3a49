package frames_test

import (
	"os"
	"strings"
	"testing"
)

var tpchInputs = []input{
	inputOf("region", "r_regionkey:Int32 r_name:String r_comment:String"),
	inputOf("nation", "n_nationkey:Int32 n_name:String n_regionkey:Int32 n_comment:String"),
	inputOf("supplier", "s_suppkey:Int64 s_name:String s_address:String s_nationkey:Int32 s_phone:String s_acctbal:Decimal s_comment:String"),
	inputOf("customer", `c_custkey:Int64 c_name:String c_address:String c_nationkey:Int32 c_phone:String c_acctbal:Decimal
		c_mktsegment:String c_comment:String`),
	inputOf("part", `p_partkey:Int64 p_name:String p_mfgr:String p_brand:String p_type:String p_size:Int32 p_container:String
		p_retailprice:Decimal p_comment:String`),
	inputOf("partsupp", "ps_partkey:Int64 ps_suppkey:Int64 ps_availqty:Int64 ps_supplycost:Decimal ps_comment:String"),
	inputOf("orders", `o_orderkey:Int64 o_custkey:Int64 o_orderstatus:String o_totalprice:Decimal o_orderdate:Date32
		o_orderpriority:String o_clerk:String o_shippriority:Int32 o_comment:String`),
	inputOf("lineitem", `l_orderkey:Int64 l_partkey:Int64 l_suppkey:Int64 l_linenumber:Int64 l_quantity:Decimal l_extendedprice:Decimal
		l_discount:Decimal l_tax:Decimal l_returnflag:String l_linestatus:String l_shipdate:Date32 l_commitdate:Date32
		l_receiptdate:Date32 l_shipinstruct:String l_shipmode:String l_comment:String`),
}

func TestTPCHInPolars(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/tpch.txt")
	if err != nil {
		t.Fatal(err)
	}
	var trials []*trial
	for body := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r", ""), "\n\n") {
		trials = append(trials, newTrial(t, "lazy", "", body, tpchInputs))
	}
	runAll(t, trials, tpchInputs)
	columns, typed := 0, 0
	for _, tr := range trials {
		if !tr.ran() || tr.inference.Output.Open {
			t.Errorf("%.30s: error %q, lost at %+v", tr.body, tr.runs[0].Error, tr.inference.Lost)
		}
		for _, c := range tr.inference.Output.Columns {
			columns++
			if c.Type.Known() {
				typed++
			}
		}
	}
	t.Logf("%d of %d types are known", typed, columns)
	if len(trials) != 22 || typed*10 < columns*9 {
		t.Errorf("%d of %d types are known in %d queries, want 90%% in 22", typed, columns, len(trials))
	}
}
