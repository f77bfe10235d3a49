package dbtfront

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/sql"
)

// text is a query that a template stands for. Its marked tags are those that ask the warehouse.
type text struct {
	*dbt.Query
	outline sql.Outline
	// this lists the names under which it reads its own table.
	this []string
	// decides is the marked tag that may add columns to the output, if there is one.
	decides diag.Location
}

// The schemas under which a query names its own table, and what a ref does not find.
const (
	ownSchema     = "dbt_this"
	missingSchema = "dbt_missing"
)

// templateOf gives a node's template. That of a snapshot in YAML is the one that dbt makes for it.
func (d *declarer) templateOf(n *Node) *dbt.Template {
	switch d.kind {
	case dbtproject.Properties:
		return dbt.Parse("select * from {{ " + n.Relation + " }}")
	case dbtproject.SnapshotFile:
		return d.template.Snapshots[slices.IndexFunc(d.template.Snapshots, func(t *dbt.Template) bool { return t.NameAt == n.At.Span })]
	default:
		return d.template
	}
}

// readQuery gives a node its queries and what they read, or the reason why it has none.
func (d *declarer) readQuery(ctx context.Context, c *code) error {
	t := d.templateOf(c.node)
	c.config = t.Config
	if len(d.file.Declared.Problems) > 0 {
		c.excuse("its text is broken")
		return nil
	}
	mentions := d.render(c, t)
	if d.kind == dbtproject.Properties {
		placeInYAML(c, mentions)
	}
	for _, mention := range mentions {
		d.addMention(c, mention)
	}
	if _, known := d.dialect(); !known { // Without a manifest, it is not known either.
		d.addCompiledNeeds(c, t)
		c.excuse("its dialect is not known")
	}
	for _, query := range []*text{c.first, c.later} {
		if query == nil {
			continue
		}
		if err := d.outline(ctx, c, query); err != nil {
			return err
		}
	}
	d.addCompiledNeeds(c, t)
	d.reportSemicolon(c)
	if c.first != nil {
		c.settings = d.columnSettings(c)
	}
	return nil
}

// render makes a node's queries, and lists the refs that dbt is sure to meet.
func (d *declarer) render(c *code, t *dbt.Template) []dbt.Mention {
	if at := c.node.Doubt; at.File != "" {
		c.skip(at, "whether it is enabled is known after `dbt compile`")
		return nil
	}
	request := dbt.Request{File: d.file.Path, Relation: func(ref dbt.Ref) string { return d.relation(c.node, ref) }}
	if t.NeedsDbt() || t.Fault != nil {
		d.state.expands, request.Last, request.Marked = true, d.project.Manifest.Expansion(c.node.Compiled), d.askingTags(c.node, t)
	}
	first := t.Render(request)
	if first.Stale != nil && t.AsksIncremental() {
		request.Run = dbt.AsCompiled
		if compiled := t.Render(request); compiled.Stale == nil {
			first = compiled
		}
	}
	outdated, changed := d.outdatedTag(c.node, t)
	if stale := cmp.Or(outdated, first.Stale); stale != nil {
		c.model.Listing.Outdated = changed
		c.skip(stale.In(d.file.Path), stale.Message+"; run `dbt compile`")
		return t.Mentions(false)
	}
	c.first, c.secret = &text{Query: first}, d.mayGiveSecret(t)
	// What holds of the warehouse's last answer proves nothing of its next.
	c.model.Listing.OtherRows = c.model.Listing.OtherRows || len(first.Marked) > 0
	if t.AsksIncremental() && (c.node.Materialized == "incremental" || c.node.Materialized == "") {
		request.Run, c.model.Listing.OtherRows = dbt.LaterRun, true
		// A branch that the compile did not take has no query, unless it holds only text and literal refs.
		if later := t.Render(request); later.Stale == nil && later.Text != first.Text {
			c.later = &text{Query: later}
			return slices.Concat(first.Mentions, later.Mentions)
		}
	}
	return first.Mentions
}

// relation writes a table's name for a literal ref.
func (d *declarer) relation(n *Node, ref dbt.Ref) string {
	meant := target{schema: ownSchema, name: n.Identifier}
	if !ref.This {
		meant = cmp.Or(d.resolve(ref), target{schema: missingSchema, name: ref.Name})
	}
	return d.file.Dialect.Spell(meant.schema) + "." + d.file.Dialect.Spell(meant.name)
}

// placeInYAML puts all of a snapshot's query at its relation, since no file holds that query.
func placeInYAML(c *code, mentions []dbt.Mention) {
	at := c.node.At
	if c.node.Entry != nil {
		at = c.node.Entry.Get("relation").At
	}
	for i := range mentions {
		mentions[i].NameAt, mentions[i].OwnerAt = at.Span, at.Span
	}
	if c.first != nil {
		c.first.Unit = source.Written(c.first.Text, at, false)
	} else {
		c.lost.At = at
	}
}

// addCompiledNeeds adds what a node read at the compile, if it has not been edited. A macro may hold the ref.
func (d *declarer) addCompiledNeeds(c *code, t *dbt.Template) {
	if c.skipped || !d.state.expands || c.node.Compiled == nil || !t.IsUnchanged(c.node.Compiled.Raw) {
		return
	}
	for _, id := range c.node.Compiled.DependsOn.Nodes {
		n := d.index.byID[id]
		if n != nil && !slices.ContainsFunc(c.needs, func(need pipeline.Need) bool { return need.Table == n.Table }) {
			d.state.guessed = true
			c.need(pipeline.Need{Table: n.Table, Written: targetOf(n).written(), At: c.node.At, Optional: true})
		}
	}
}

// outline parses a query, and adds the tables that it names without a literal ref.
func (d *declarer) outline(ctx context.Context, c *code, t *text) error {
	tree, err := query.Parse(ctx, d.sources, t.Text, d.file.Dialect)
	if tree == nil {
		t.outline = sql.Outline{Open: true}
		return err
	}
	defer tree.Release()
	t.outline, t.decides = tree.Outline, decidingTag(tree, t.Marked)
	for _, named := range tree.Outline.Tables {
		written := cmp.Or(named.Namespace, d.index.namespace) + "." + named.Name
		isRef := func(need pipeline.Need) bool { return named.Namespace != "" && ident.Same(need.Written, written) }
		switch {
		case named.Namespace == ownSchema:
			t.this = append(t.this, written)
		case named.Namespace != missingSchema && !slices.ContainsFunc(c.needs, isRef):
			d.addRelation(c, t, named)
		}
	}
	return nil
}

// addRelation finds the node of a table's name in the warehouse, as a macro or the author wrote it.
func (d *declarer) addRelation(c *code, t *text, named sql.TableName) {
	d.state.guessed = true
	at, _ := t.Locate(named.Span)
	n := d.index.byRelation[ident.Fold(strings.TrimPrefix(named.Namespace+"."+named.Name, "."))]
	written := cmp.Or(named.Namespace[strings.LastIndexByte(named.Namespace, '.')+1:], d.index.namespace) + "." + named.Name
	isTaken := func(need pipeline.Need) bool { return ident.Same(need.Written, written) && need.Table != n.Table }
	switch {
	case n == c.node:
		t.this = append(t.this, written)
	// Without a ref, dbt may build the other later, and this query then reads what an earlier run left.
	case n == nil || slices.ContainsFunc(c.needs, isTaken) || !d.isBuiltFirst(n, c):
		c.need(pipeline.Need{At: at, Optional: true})
		return
	default:
		c.need(pipeline.Need{Table: n.Table, Written: written, At: at, Optional: true})
	}
	if strings.Contains(named.Namespace, ".") {
		t.Text = withoutDatabase(t.Text, named.Span, d.file.Dialect)
	}
}

// isBuiltFirst is false if reading a node could close a circle, which dbt would not see.
func (d *declarer) isBuiltFirst(n *Node, reader *code) bool {
	compiled := reader.node.Compiled
	return compiled == nil || slices.Contains(compiled.DependsOn.Nodes, n.Compiled.ID) || !d.index.follows(n.Compiled, compiled.ID, map[string]bool{})
}

// withoutDatabase puts spaces for the first part of a table's name, also where that name qualifies a column.
func withoutDatabase(text string, name diag.Span, dialect sql.Dialect) string {
	written := text[name.Start:name.End]
	for token := range dialect.Tokens(written) {
		if token.Kind == sql.Symbol {
			short := strings.Repeat(" ", token.End) + written[token.End:]
			return strings.ReplaceAll(text[:name.Start]+short+text[name.End:], written+".", short+".")
		}
	}
	return text
}
