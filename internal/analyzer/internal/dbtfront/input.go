package dbtfront

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtcontract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// readInput says where the columns of a seed or of a source's table are to be found.
func (d *declarer) readInput(c *code) {
	n := c.node
	if n.Resource == dbt.Seed && !n.Absent {
		c.seed = d.seedSetting(n)
	}
	if n.Resource != dbt.Source {
		return
	}
	schema := n.schema()
	if schema != "" && !strings.Contains(schema+n.Identifier, ".") {
		c.need(pipeline.Need{Table: schema + "." + n.Identifier, At: n.At, AnyCase: true, Optional: true, Stored: true})
	}
	seed := d.index.byRelation[ident.Fold(schema+"."+n.Identifier)]
	if seed != nil && seed.Resource == dbt.Seed && n.Compiled != nil && seed.Compiled.Database == n.Compiled.Database {
		c.need(pipeline.Need{Table: d.resolve(dbt.Ref{Package: seed.Package, Name: seed.Name}).table, At: n.At, Optional: true})
	}
}

// schema gives that of a source's table in the warehouse, or "".
func (n *Node) schema() string {
	if written := n.entry().Parent.Get("schema"); n.Entry != nil && !written.HasJinja() {
		return cmp.Or(written.String(), n.Source)
	}
	if n.Compiled == nil {
		return ""
	}
	return n.Compiled.Schema
}

// seedSetting takes the compile's word only for a package's seed, and where the YAML has Jinja or cannot be read.
func (d *declarer) seedSetting(n *Node) *dbtcontract.SeedSetting {
	var last dbt.Config
	if n.Compiled != nil {
		last = n.Compiled.Config
	}
	isUnseen := n.Compiled != nil && (n.Package != d.project.Name || n.Entry == nil && len(d.index.vague) > 0)
	value := func(written *properties.Node, compiled dbt.Scalar) string {
		if isUnseen || written.HasJinja() {
			return string(compiled)
		}
		return written.String()
	}
	typeOf := func(name string, written *properties.Node) string {
		if !isUnseen && plain(written) != "" {
			return written.Text
		}
		if d.project.Changed {
			return ""
		}
		return string(last.ColumnTypes[name])
	}
	s := &dbtcontract.SeedSetting{Types: map[string]string{}}
	mappings := d.settings(n, "column_types")
	if isUnseen || slices.ContainsFunc(mappings, (*properties.Node).HasJinja) {
		for name := range last.ColumnTypes {
			s.Types[name] = typeOf(name, nil)
		}
	}
	for _, mapping := range slices.Backward(mappings) {
		for _, pair := range mapping.Mapping() {
			s.Types[pair.Key.Text] = typeOf(pair.Key.Text, pair.Value)
		}
	}
	s.Delimiter, _ = utf8.DecodeRuneInString(cmp.Or(value(d.setting(n, "delimiter"), last.Delimiter), ","))
	s.Unquoted = strings.EqualFold(value(d.setting(n, "quote_columns"), last.QuoteColumns), "false")
	return s
}

// largeSeed is the size from which a seed's facts are worth keeping in the cache.
const largeSeed = 32 << 10

// inferInput finds what is known of a seed, a source's table, or a node that only the manifest has.
func (e FrontEnd) inferInput(job *front.Job) {
	c := codeOf(job)
	if c.seed != nil {
		job.Body, job.Cheap = dbtcontract.Seed(job.File, job.Source.Text, *c.seed, job.Listing), len(job.Source.Text) < largeSeed
		return
	}
	if i := slices.IndexFunc(job.Tables, func(found *front.View) bool { return found != nil && !found.Facts.Open }); i >= 0 {
		job.Body.Output = dbtcontract.Stored(job.Tables[i].Table)
	} else if table, found := e.project.Catalog[c.node.catalogID()]; found && c.node.isCataloged(table) {
		job.Body.Output = dbtcontract.Cataloged(job.Listing.Warehouse, table)
	} else {
		job.Body.Output = dbtcontract.Listed(job.Listing)
		job.Supposed = slices.ContainsFunc(job.Body.Output.Columns, func(c facts.Column) bool { return c.Type.Known() })
	}
}

// catalogID is a source table's key in catalog.json.
func (n *Node) catalogID() string { return "source." + n.Package + "." + n.Source + "." + n.Name }

// isCataloged is false if the YAML has been pointed at another table since catalog.json was written.
func (n *Node) isCataloged(table dbt.CatalogTable) bool {
	return ident.Same(table.Name, n.Identifier) && (n.Compiled == nil || ident.Same(n.schema(), n.Compiled.Schema))
}

// suggestNewCatalog says how to go on if a column that a model misses may be one that a source has gained since catalog.json was written.
func (e FrontEnd) suggestNewCatalog(job *front.Job) {
	for i := range job.Body.Problems {
		problem := &job.Body.Problems[i]
		if problem.Rule != diag.UnknownColumn || problem.Help != "" {
			continue
		}
		// A table that is none of the inputs is a CTE or a subquery, which may pass on the columns of any.
		inputs := slices.DeleteFunc(slices.Clone(job.Tables[:job.Reads]), func(input *front.View) bool { return input == nil })
		if k := slices.IndexFunc(inputs, func(input *front.View) bool { return pipeline.Bare(input.Name) == problem.Table }); k >= 0 {
			inputs = inputs[k : k+1]
		}
		if slices.ContainsFunc(inputs, e.isInCatalog) {
			problem.Help = "if the source has gained this column, run `dbt docs generate` again"
		}
	}
}

func (e FrontEnd) isInCatalog(input *front.View) bool {
	if input.Listing == nil || !input.Listing.Source {
		return false
	}
	return slices.ContainsFunc(e.index.inFile[input.At.File], func(n Node) bool {
		return n.Table == input.Name && len(e.project.Catalog[n.catalogID()].Columns) > 0
	})
}
