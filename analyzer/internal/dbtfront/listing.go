package dbtfront

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/dbtcontract"
	"github.com/lakepact/lakepact/internal/diag"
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
	s.Enforced, s.TestConfigs, s.Redefined = d.isEnforced(n), d.testConfigs(n), d.redefined.Has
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
	if d.kind == dbt.PythonModel {
		return pythonConfig(d.file.Text)[key]
	}
	if d.template == nil {
		return dbt.Argument{}
	}
	return d.template.Config[key]
}

// projectSetting is nil for a node of an installed package.
func (d *declarer) projectSetting(n *Node, key string) any {
	if n.Package != d.project.Name {
		return nil
	}
	return d.project.Setting(n.Resource, n.At.File, n.Name, key)
}

// materialized gives "" if only the next compile can tell.
func (d *declarer) materialized(n *Node) string {
	own, listed := d.ownConfig("materialized"), n.entry().Get("config", "materialized")
	switch {
	case n.Resource != dbt.Model:
		return string(n.Resource)
	case own.Literal:
		return own.Text
	case own.Text == "" && plain(listed) != "":
		return plain(listed)
	case n.Compiled != nil && !d.project.Changed && (own.Text == "" || dbt.SameText(d.file.Text, n.Compiled.Raw)):
		return n.Materialized
	case own.Text != "" || listed != nil || n.Package != d.project.Name:
		return ""
	}
	setting, _ := d.projectSetting(n, "materialized").(string)
	return cmp.Or(setting, "view")
}

var enforcesContract = regexp.MustCompile(`^\{'enforced':[Tt]rue[,}]|,'enforced':[Tt]rue[,}]`)

func (d *declarer) isEnforced(n *Node) bool {
	if n.Resource != dbt.Model || d.kind != dbt.SQLModel {
		return false
	}
	if own := d.ownConfig("contract"); own.Text != "" {
		return enforcesContract.MatchString(own.Text)
	}
	if listed := n.Entry.Get("config", "contract", "enforced"); listed != nil {
		isEnforced, _ := listed.Bool()
		return isEnforced
	}
	setting, _ := d.projectSetting(n, "contract").(map[string]any)
	return setting["enforced"] == true
}

var keepsRows = regexp.MustCompile(`(?i)^\s*(grant|revoke|analyze|vacuum|comment|optimize|create\s+(unique\s+)?index)\b[^;]*;?\s*$`)

// isAltered reports whether a hook that runs after a node may change its rows.
func (d *declarer) isAltered(n *Node) bool {
	if n.Compiled != nil && len(n.Compiled.Config.PostHooks) > 0 {
		return slices.ContainsFunc(n.Compiled.Config.PostHooks, func(hook dbt.Hook) bool { return !keepsRows.MatchString(hook.SQL) })
	}
	return slices.ContainsFunc([]string{"post_hook", "post-hook"}, func(key string) bool {
		return d.ownConfig(key).Text != "" || n.entry().Get("config", key) != nil || d.projectSetting(n, key) != nil
	})
}

// testConfigs lists the levels of the project files that configure a node's tests, which go by the folder of their YAML.
func (d *declarer) testConfigs(n *Node) (levels []*properties.Node) {
	_, pkg := d.project.KindOf(n.Entry.Name.At.File)
	steps := append([]string{pkg.Name}, pkg.FoldersAbove(n.Entry.Name.At.File)...)
	for _, owner := range slices.Compact([]*dbt.Package{pkg, d.project.Package}) {
		root := d.settings[owner]
		level := cmp.Or(root.Get("data_tests"), root.Get("tests"))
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

// redefinedTests lists the tests, and other macros that dbt looks up by name, of which the project has its own.
func redefinedTests(project *dbt.Project) dbt.Names {
	names := dbt.Names{}
	for _, macro := range project.Manifest.Macros {
		if macro.Package == project.Name {
			name := macro.Name
			if _, dispatched, found := strings.Cut(name, "__"); found {
				name = dispatched
			}
			names[name] = true
		}
	}
	return names
}

// tableOfCall resolves the target of a relationship. dbt only warns of one that is not there, and leaves the test out.
func (d *declarer) tableOfCall(n *Node, call *properties.Node) string {
	t := dbt.Parse("{{ " + strings.Trim(call.String(), "{} \n") + " }}")
	mentions := t.Mentions(true)
	if len(mentions) != 1 || t.NeedsDbt() || mentions[0].This {
		return ""
	}
	table := d.resolve(mentions[0].Ref).table
	if table == "" && d.index.find(mentions[0].Ref, n.Package) == nil {
		if problem, isSure := d.missing(mentions[0]); isSure {
			problem.Location, problem.Severity, problem.Fixes = call.At, diag.Warning, nil
			problem.Message += ", so dbt leaves this test out"
			d.file.Problems = append(d.file.Problems, problem)
		}
	}
	return table
}
