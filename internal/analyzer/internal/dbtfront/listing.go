package dbtfront

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtcontract"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// A node's configuration is its own config(…), or else its entry's, or else the project file's.

func (n *Node) entry() properties.Entry {
	if n.Entry == nil {
		return properties.Entry{}
	}
	return *n.Entry
}

// listingOf gives what the project says of a node's table.
func (d *declarer) listingOf(n *Node) *pipeline.Listing {
	s := dbtcontract.Setting{Adapter: d.project.Manifest.Metadata.Adapter, Materialized: d.materialized(n), Altered: d.isAltered(n)}
	if n.Entry == nil {
		return dbtcontract.Listing(properties.Entry{}, s)
	}
	s.Enforced, s.TestConfigs, s.Redefined = d.isEnforced(n), d.testConfigs(n), d.redefined.has
	s.Resolve = func(call *properties.Node) string { return d.tableOfCall(n, call) }
	if n.Compiled != nil {
		s.Docs = map[string]string{"": n.Compiled.Description}
		for name, column := range n.Compiled.Columns {
			s.Docs[name] = column.Description
		}
	}
	return dbtcontract.Listing(*n.Entry, s)
}

// ownConfig gives an argument of the config(…) in a model's file.
func (d *declarer) ownConfig(key string) dbt.Argument {
	if d.kind == dbtproject.PythonModel {
		return pythonConfig(d.file.Text)[key]
	}
	if d.template == nil {
		return dbt.Argument{}
	}
	return d.template.Config[key]
}

// settings lists what a node's entry and then the project file say for a key, the strongest first. For a package's node, it has only the entry's.
func (d *declarer) settings(n *Node, key string) (values []*properties.Node) {
	if listed := n.entry().Get("config", key); listed != nil {
		values = append(values, listed)
	}
	if n.Package != d.project.Name {
		return values
	}
	return append(values, d.project.Settings(n.Resource, n.At.File, n.Name, key)...)
}

// setting gives the strongest of those. dbt merges mappings, so it looks in each for the rest of a path.
func (d *declarer) setting(n *Node, key string, path ...string) (value *properties.Node) {
	for _, given := range d.settings(n, key) {
		value = cmp.Or(value, given.Get(path...))
	}
	return value
}

// materialized gives "" if only the next compile can tell.
func (d *declarer) materialized(n *Node) string {
	own, listed := d.ownConfig("materialized"), n.entry().Get("config", "materialized")
	setting := plain(d.setting(n, "materialized"))
	switch {
	case n.Resource != dbt.Model:
		return string(n.Resource)
	case own.Literal:
		return own.Text
	case own.Text == "" && plain(listed) != "":
		return plain(listed)
	case n.Compiled != nil && !d.project.Changed && (own.Text == "" || dbt.SameText(d.file.Text, n.Compiled.Raw)):
		if own.Text == "" && setting != "" && setting != n.Materialized {
			return "" // A macro overrides the project file, or else what did so has been deleted.
		}
		return n.Materialized
	case own.Text != "" || d.setting(n, "materialized").HasJinja() || n.Package != d.project.Name:
		return ""
	}
	return cmp.Or(setting, "view")
}

var enforcesContract = regexp.MustCompile(`^\{'enforced':[Tt]rue[,}]|,'enforced':[Tt]rue[,}]`)

func (d *declarer) isEnforced(n *Node) bool {
	if n.Resource != dbt.Model || d.kind != dbtproject.SQLModel {
		return false
	}
	if own := d.ownConfig("contract"); own.Text != "" {
		return enforcesContract.MatchString(own.Text)
	}
	isEnforced, _ := d.setting(n, "contract", "enforced").Bool()
	return isEnforced
}

// testConfigs lists the levels of the project files that configure a node's tests, which go by the folder of their YAML.
func (d *declarer) testConfigs(n *Node) (levels []*properties.Node) {
	_, pkg := d.project.KindOf(n.Entry.Name.At.File)
	steps := append([]string{pkg.Name}, pkg.FoldersAbove(n.Entry.Name.At.File)...)
	for _, owner := range slices.Compact([]*dbtproject.Package{pkg, d.project.Package}) {
		level := cmp.Or(owner.Root.Get("data_tests"), owner.Root.Get("tests"))
		for i := 0; level != nil; i++ {
			levels = append(levels, level)
			if i == len(steps) {
				break
			}
			level = level.Get(steps[i])
		}
	}
	return levels
}

// tableOfCall resolves the target of a relationship.
func (d *declarer) tableOfCall(n *Node, call *properties.Node) string {
	t := dbt.Parse("{{ " + strings.Trim(call.String(), "{} \n") + " }}")
	mentions := t.Mentions(true)
	if len(mentions) != 1 || t.NeedsDbt() || mentions[0].This {
		return ""
	}
	table := d.resolve(mentions[0].Ref).table
	if table == "" && d.index.find(mentions[0].Ref, n.Package) == nil {
		if problem, isSure := d.missing(mentions[0]); isSure {
			problem.Location, problem.Fixes = call.At, nil
			d.warnOfTestLeftOut(problem)
		}
	}
	return table
}
