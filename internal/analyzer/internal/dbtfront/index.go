package dbtfront

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// index gives each node its table's name, and finds the node that a ref means. It is never changed.
type index struct {
	project   *dbtproject.Project
	namespace string
	// inFile has each file's nodes with their tables. A disabled node has none.
	inFile map[string][]Node
	// byName lists the nodes of each source's and table's name, with the project's own first.
	byName map[[2]string][]*Node
	// byID and byRelation have the enabled nodes that were compiled. The latter maps lower-case names of two and of three parts.
	byID, byRelation map[string]*Node
	// vague lists the YAML files that may define more than is seen.
	vague []string
	// unused has, for each of the project's own YAML files, the entries that describe no node.
	unused map[string][]unusedEntry
}

// testNamespace keeps singular tests apart, since one may have a model's name.
const testNamespace = "dbt_tests"

func newIndex(s *front.Sources, files map[string]*parsed) *index {
	x := &index{
		project: s.Dbt, namespace: s.Project.Namespace, inFile: make(map[string][]Node, len(files)),
		byName: make(map[[2]string][]*Node, len(files)), byID: make(map[string]*Node, len(files)), byRelation: map[string]*Node{},
	}
	var all []*Node
	entries := map[entryKey]described{}
	for _, path := range s.Paths {
		file := files[path]
		if file != nil && file.properties != nil {
			addEntries(entries, file)
			if isVague(file.properties) {
				x.vague = append(x.vague, path)
			}
		}
		if file != nil && len(file.nodes) > 0 {
			x.inFile[path] = slices.Clone(file.nodes)
			for i := range file.nodes {
				all = append(all, &x.inFile[path][i])
			}
		}
	}
	x.describeAll(all, entries)
	slices.SortStableFunc(all, func(a, b *Node) int { return x.rank(a) - x.rank(b) })
	taken := make(map[string]*Node, len(all))
	for _, n := range all {
		if n.Resource != dbt.Test {
			name := [2]string{n.Source, n.Name}
			x.byName[name] = append(x.byName[name], n)
		}
		if !n.Disabled {
			x.name(n, taken)
		}
		if !n.Disabled && n.Compiled != nil && n.Resource != dbt.Test {
			x.addRelation(n)
		}
	}
	x.unused = map[string][]unusedEntry{}
	for path, file := range files {
		if file.properties != nil && file.pkg == x.project.Package {
			x.unused[path] = x.unusedEntries(file)
		}
	}
	return x
}

// rank orders the nodes that may ask for one name.
func (x *index) rank(n *Node) (rank int) {
	if n.Package != x.project.Name {
		rank += 2
	}
	if n.Doubt.File != "" {
		rank++
	}
	return rank
}

// name gives a node its table. Two of one package get the same, which is reported, unless one of them may be disabled.
func (x *index) name(n *Node, taken map[string]*Node) {
	namespace, name := x.namespace, n.Name
	switch {
	case n.Resource == dbt.Test:
		namespace = testNamespace
	case n.Resource == dbt.Source && ident.Same(n.Source, x.namespace):
		namespace = "source_" + n.Source
	case n.Resource == dbt.Source:
		namespace = n.Source
	case n.Version != "":
		name += "_v" + n.Version
	}
	n.Table = undotted(namespace) + "." + undotted(name)
	switch first := taken[ident.Fold(n.Table)]; {
	case first == nil:
	case first.Package != n.Package && n.Resource == dbt.Source:
		n.Table = n.Package + "_" + n.Table
	case first.Package != n.Package:
		n.Table = n.Package + "." + undotted(name)
	case n.Doubt.File != "" || n.Resource == dbt.Source:
		n.Table, n.Disabled = "", true
		return
	}
	taken[ident.Fold(n.Table)] = n
}

func undotted(name string) string { return strings.ReplaceAll(name, ".", "_") }

func (x *index) addRelation(n *Node) {
	c := n.Compiled
	x.byID[c.ID] = n
	names := []string{c.Schema + "." + c.Identifier, c.Database + "." + c.Schema + "." + c.Identifier}
	if c.Config.Materialized == dbt.Ephemeral {
		names = []string{dbt.InlinedName(c.Identifier)}
	}
	for _, name := range names {
		// A source may name the table of a seed or a model, of which more is known.
		if first := x.byRelation[ident.Fold(name)]; first == nil || first.Resource == dbt.Source && n.Resource != dbt.Source {
			x.byRelation[ident.Fold(name)] = n
		}
	}
}

// aliases maps the other names of tables to their own: those in the warehouse, and a versioned model's without its version.
func (x *index) aliases() map[string]string {
	aliases := map[string]string{}
	for _, n := range x.byRelation {
		if c := n.Compiled; c.Config.Materialized != dbt.Ephemeral && x.byRelation[ident.Fold(c.Schema+"."+c.Identifier)] == n {
			aliases[c.Schema+"."+c.Identifier] = n.Table
		}
		if n.Version != "" && n.Latest {
			aliases[x.namespace+"."+n.Name] = n.Table
		}
	}
	for _, nodes := range x.inFile {
		for _, n := range nodes {
			delete(aliases, n.Table)
		}
	}
	return aliases
}

// target is what a ref means. It is zero if there is no such node that is enabled.
type target struct {
	table string
	// schema and name are what a query calls it. The name is the warehouse's, since it may qualify a column.
	schema, name string
}

func (t target) written() string { return t.schema + "." + t.name }

func targetOf(n *Node) target {
	if n == nil || n.Disabled {
		return target{}
	}
	t := target{table: n.Table, name: n.Identifier}
	if n.Materialized == dbt.Ephemeral {
		t.name = dbt.InlinedName(n.Identifier)
	}
	t.schema, _, _ = strings.Cut(n.Table, ".")
	if n.Resource == dbt.Source {
		t.schema = "source_" + t.schema // DuckDB keeps names such as system for itself.
	} else if t.name != pipeline.Bare(n.Table) {
		t.schema += "_" + pipeline.Bare(n.Table)
	}
	return t
}

// find gives the node that a ref in a package means. It is a disabled one only if there is no other.
func (x *index) find(ref dbt.Ref, from string) (found *Node) {
	var own, disabled *Node
	for _, n := range x.byName[[2]string{ref.Source, ref.Name}] {
		switch {
		case ref.Package != "" && n.Package != ref.Package:
		case n.Version != ref.Version && (ref.Version != "" || !n.Latest):
		case n.Disabled:
			disabled = cmp.Or(disabled, n)
		case n.Package == from:
			own = cmp.Or(own, n)
		default:
			found = cmp.Or(found, n)
		}
	}
	if found != nil && found.Package == x.project.Name {
		return found // The project's own node takes the place of a package's.
	}
	return cmp.Or(own, found, disabled)
}

// concerns reports whether a file that was declared with another index would come out differently.
func (x *index) concerns(old *index, path string, kept *state) bool {
	nodes := x.inFile[path]
	if kept.guessed || !slices.Equal(nodes, old.inFile[path]) || !slices.Equal(x.unused[path], old.unused[path]) {
		return true
	}
	for ref, meant := range kept.resolved {
		if targetOf(x.find(ref, nodes[0].Package)) != meant {
			return true
		}
	}
	return false
}

// follows reports whether one node was built from another, at any distance, at the compile.
func (x *index) follows(later *dbt.Node, earlier string, seen map[string]bool) bool {
	if later == nil || seen[later.ID] {
		return false
	}
	seen[later.ID] = true
	return slices.ContainsFunc(later.DependsOn.Nodes, func(id string) bool { return id == earlier || x.follows(x.project.Manifest.Node(id), earlier, seen) })
}
