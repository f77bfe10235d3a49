package sqlflow_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/facts"
)

// tpcKeys are the primary keys of both specifications, each after its table.
var tpcKeys = templates(`
	region r_regionkey; nation n_nationkey; part p_partkey; supplier s_suppkey; partsupp ps_partkey ps_suppkey;
	customer c_custkey; orders o_orderkey; lineitem l_orderkey l_linenumber;
	call_center cc_call_center_sk; catalog_page cp_catalog_page_sk; customer c_customer_sk; customer_address ca_address_sk;
	customer_demographics cd_demo_sk; date_dim d_date_sk; household_demographics hd_demo_sk; income_band ib_income_band_sk;
	item i_item_sk; promotion p_promo_sk; reason r_reason_sk; ship_mode sm_ship_mode_sk; store s_store_sk; time_dim t_time_sk;
	warehouse w_warehouse_sk; web_page wp_web_page_sk; web_site web_site_sk;
	store_sales ss_item_sk ss_ticket_number; store_returns sr_item_sk sr_ticket_number;
	catalog_sales cs_item_sk cs_order_number; catalog_returns cr_item_sk cr_order_number;
	web_sales ws_item_sk ws_order_number; web_returns wr_item_sk wr_order_number;
	inventory inv_date_sk inv_item_sk inv_warehouse_sk`)

func (e *engine) declareKeys(t testing.TB) {
	for _, line := range tpcKeys {
		words := strings.Fields(line)
		table := e.tables[words[0]]
		if _, has := table.Column(words[1]); has {
			table.Grain = facts.Grain{Keys: []facts.Key{{Columns: words[1:]}}, Closed: true}
			e.tables[words[0]] = table
		}
	}
	for name, table := range e.tables {
		if !table.Grain.Closed {
			t.Fatalf("%s has no key", name)
		}
	}
}

// tpcDoubleCounts lists the queries that add up a value once for each row that it is joined to.
// In 17, 25 and 29, each sale in a store meets every catalog sale of its customer and item. 18 averages customers over their sales.
var tpcDoubleCounts = map[string][]string{"tpcds": {"17", "18", "25", "29"}}

// TestTPCKeys relies on verify to hold each proved key against the rows.
func TestTPCKeys(t *testing.T) {
	for _, suite := range suites {
		t.Run(suite.name, func(t *testing.T) {
			e, queries := suite.open(t, 0.01)
			e.countNulls(t)
			e.declareKeys(t)
			keyed, doubled := 0, map[string]bool{}
			for _, query := range queries {
				tree := parse(query[1])
				bound, err := e.bind(query[1])
				must(t, err)
				rows, err := e.run(tree)
				must(t, err)
				result := e.verify(t, tree, bound, rows)
				if len(result.Output.Grain.Keys) > 0 {
					keyed++
				} else if suite.name == "tpch" && len(tree.Root.Groups) > 0 {
					t.Errorf("query %s has no key", query[0])
				}
				for _, hazard := range result.Hazards {
					if hazard.Kind == facts.DoubleCount {
						doubled[query[0]] = true
					}
				}
			}
			t.Logf("%d of %d queries have a proved key", keyed, len(queries))
			if got := slices.Sorted(maps.Keys(doubled)); !slices.Equal(got, tpcDoubleCounts[suite.name]) {
				t.Errorf("the double counts are in %q", got)
			}
		})
	}
}
