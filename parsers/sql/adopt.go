package sql

import (
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// adopt takes the outline of a query that only DuckDB can parse from DuckDB's tree.
func (t *Tree) adopt(v verdict) {
	var failure diag.Span
	if len(t.Errors) > 0 {
		failure = t.Errors[0].Span
	}
	t.Root, t.Errors = nil, nil
	o := &t.Outline
	o.Volatile = o.Volatile || VolatilityOf(t.Text) != Steady
	if len(v.Statements) == 0 {
		// Neither parser has a tree, so nothing can say what the text reads.
		switch {
		case len(o.Faults) > 0:
		case slices.ContainsFunc(t.Tokens, func(token Token) bool { return strings.Contains(token.Word, "pivot") }):
			o.Faults = []Fault{{Rule: diag.InvalidQuery, Span: failure, Message: "this form cannot be read in a query that has a PIVOT without an IN list",
				Help: "list the values after IN, or write this part in another way"}}
		default:
			o.Faults = []Fault{notQueryFault("this", o.Statement)}
		}
		return
	}
	*o = Outline{Statement: o.Statement, Volatile: o.Volatile}
	if len(v.Statements) > 1 {
		o.Faults = []Fault{secondStatementFault(o.Statement)}
	}
	t.visit(v.Statements[0], nil)
	slices.SortStableFunc(o.Tables, func(a, b TableName) int { return a.Span.Start - b.Span.Start })
	slices.SortStableFunc(o.Parameters, func(a, b Parameter) int { return a.Span.Start - b.Span.Start })
	o.Tables, o.Parameters = slices.Compact(o.Tables), slices.Compact(o.Parameters)
}

// node is an object in DuckDB's tree.
type node map[string]any

func (n node) text(key string) string {
	text, _ := n[key].(string)
	return text
}

func (n node) child(key string) node {
	child, _ := n[key].(map[string]any)
	return child
}

func (n node) list(key string) []any {
	list, _ := n[key].([]any)
	return list
}

// visit looks at every node under part, whatever key it is under. ctes are the names that are no tables there.
func (t *Tree) visit(part any, ctes []string) {
	switch part := part.(type) {
	case []any:
		for _, item := range part {
			t.visit(item, ctes)
		}
	case map[string]any:
		n := node(part)
		if n.text("type") == "RECURSIVE_CTE_NODE" {
			ctes = append(slices.Clip(ctes), Fold(n.text("cte_name")))
		}
		for _, entry := range n.child("cte_map").list("map") {
			cte, _ := entry.(map[string]any)
			t.visit(cte["value"], ctes)
			t.Outline.CTEs, ctes = append(t.Outline.CTEs, node(cte).text("key")), append(slices.Clip(ctes), Fold(node(cte).text("key")))
		}
		t.note(n, ctes)
		for _, key := range slices.Sorted(maps.Keys(n)) {
			if key != "cte_map" {
				t.visit(n[key], ctes)
			}
		}
	}
}

// note adds what a node names to the outline, and refuses what the parser would.
func (t *Tree) note(n node, ctes []string) {
	o := &t.Outline
	switch kind := n.text("type"); {
	case n.text("class") == "PARAMETER":
		o.Parameters = append(o.Parameters, Parameter{Name: n.text("identifier"), Span: t.spanOf(n, n.text("identifier"))})
	case kind == "BASE_TABLE":
		var path []Ident
		for _, part := range n.child("qualified_name").list("path") {
			name, _ := part.(string)
			path = append(path, Ident{name, t.spanOf(n, name)})
		}
		isLocal := len(path) == 1 || len(path) == 2 && SameName(path[0].Text, "recurring")
		if len(path) > 0 && (!isLocal || !slices.Contains(ctes, Fold(path[len(path)-1].Text))) {
			o.addTable(path, DuckDB)
		}
	case kind == "TABLE_FUNCTION":
		if name := Fold(n.child("function").text("function_name")); !slices.Contains(tableFunctions, name) {
			o.Faults = append(o.Faults, tableFunctionFault(name, t.spanOf(n, name)))
		}
	case kind == "SHOW_REF" && n["query"] == nil:
		o.Faults = append(o.Faults, showFault(o.Statement))
	case strings.HasSuffix(kind, "_QUERY_NODE"):
		verb, _, _ := strings.Cut(kind, "_")
		o.Faults = append(o.Faults, notQueryFault(verb, t.spanOf(n, verb)))
	}
}

// spanOf finds the first token with a name, from where a node starts.
func (t *Tree) spanOf(n node, name string) diag.Span {
	start, _ := n["query_location"].(float64)
	if start > float64(len(t.Text)) {
		start = 0
	}
	for _, token := range t.Tokens[t.TokenAt(int(start)):] {
		if token.Kind != Symbol && SameName(token.Name(t.Text), name) || token.Kind == Param && token.Start == int(start) {
			return token.Span
		}
	}
	return t.Outline.Statement
}
