package dbtfront

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// postHooks lists the SQL that may run after a node: what the compile saw, and what is written now.
func (d *declarer) postHooks(n *Node) (hooks []string) {
	compiled := cmp.Or(n.Compiled, &dbt.Node{})
	hooks = slices.Clone(compiled.Config.PostHooks)
	for _, key := range []string{"post_hook", "post-hook"} {
		if own := d.ownConfig(key).Text; own != "" && own != dbt.Parse(compiled.Raw).Config[key].Text {
			hooks = append(hooks, own)
		}
		for _, setting := range d.settings(n, key) {
			for _, item := range append([]*properties.Node{setting}, setting.List()...) {
				if hook := cmp.Or(item.Get("sql"), item); hook.IsScalar() {
					hooks = append(hooks, hook.Text)
				}
			}
		}
	}
	return hooks
}

var keepsRows = regexp.MustCompile(`(?i)^\s*(grant|revoke|analyze|vacuum|comment|optimize|create\s+(unique\s+)?index)\b[^;]*;?\s*$`)

// isAltered reports whether a hook that runs after a node may change its rows.
func (d *declarer) isAltered(n *Node) bool {
	return slices.ContainsFunc(d.postHooks(n), func(hook string) bool { return !keepsRows.MatchString(hook) })
}

// plainMaterializations store the query's columns and no others, apart from a snapshot's own.
var plainMaterializations = []string{
	"", "view", "table", "incremental", dbt.Ephemeral, "materialized_view", "streaming_table", "external", "snapshot", "test", "seed", "source",
}

var (
	addsConstraint = regexp.MustCompile(`(?i)\badd\s+(constraint|primary|unique|foreign|check)\b`)
	altersColumns  = regexp.MustCompile(`(?is)(add|rename)\s*column|\balter\s+table\b.*\b(add|rename)\s`)
	calledName     = regexp.MustCompile(`(\w+)\s*\(`)
)

func addsColumns(sql string) bool {
	return strings.Contains(strings.ToLower(sql), "alter") && altersColumns.MatchString(addsConstraint.ReplaceAllString(sql, ""))
}

func addingColumns(m *dbt.Manifest) macroNames {
	return callers(m, func(macro *dbt.Macro) bool { return addsColumns(macro.SQL) })
}

// mayGainColumns reports whether something besides its query shapes a node's table.
func (d *declarer) mayGainColumns(n *Node) bool {
	isAdding := func(call []string) bool { return d.addingColumns()[call[1]] }
	alters := func(hook string) bool {
		return addsColumns(hook) || strings.Contains(strings.ToLower(hook), "column") || slices.ContainsFunc(calledName.FindAllStringSubmatch(hook, -1), isAdding)
	}
	return !slices.Contains(plainMaterializations, cmp.Or(d.materialized(n), n.Materialized)) || slices.ContainsFunc(d.postHooks(n), alters)
}
