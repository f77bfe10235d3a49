package dbtfront

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// Node is one of dbt's nodes, as the project's files have it now.
type Node struct {
	Resource dbt.Resource
	// Source is set for a source's table, and Version for a versioned model.
	Package, Source, Name, Version string
	Latest                         bool
	// At is where its name is written, or the start of the file that gives it its name.
	At diag.Location
	// Table is its "namespace.name" in a check, and Identifier its name in the warehouse.
	Table, Identifier string
	Materialized      string
	// Entry describes it in the YAML, or is nil. Relation is set for a snapshot that is defined there.
	Entry    *properties.Entry
	Relation string
	// ownsEnabled means that its own file says whether it is enabled, which nothing overrides.
	ownsEnabled bool
	// Compiled is the node in the manifest, or nil for a new one.
	Compiled *dbt.Node
	// Absent means that only the manifest has it, as for a package that is not installed.
	Absent bool
	// Disabled means that dbt leaves it out. Doubt, if it is set, is the place that may say otherwise at the next compile.
	Disabled bool
	Doubt    diag.Location
}

// fromManifest gives a node as it was at the compile.
func fromManifest(n *dbt.Node, at diag.Location) Node {
	return Node{
		Resource: n.Resource, Package: n.Package, Source: n.SourceName, Name: n.Name, Version: string(n.Version), Latest: n.Version == n.LatestVersion,
		At: at, Identifier: n.Identifier, Materialized: n.Config.Materialized, Compiled: n, Disabled: n.Disabled,
	}
}

func parseFile(s *front.Sources, f *front.File) *parsed {
	p := &parsed{}
	p.kind, p.pkg = s.Dbt.KindOf(f.Path)
	start, name := diag.Location{File: f.Path}, strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
	switch p.kind {
	case dbtproject.SQLModel:
		p.template = dbt.Parse(f.Text)
		p.nodes = []Node{p.node(s, dbt.Model, name, start, p.template.Config)}
	case dbtproject.SingularTest:
		p.template = dbt.Parse(f.Text)
		p.nodes = []Node{p.node(s, dbt.Test, name, start, p.template.Config)}
	case dbtproject.SnapshotFile:
		p.template = dbt.Parse(f.Text)
		for _, block := range p.template.Snapshots {
			p.nodes = append(p.nodes, p.node(s, dbt.Snapshot, block.Name, block.NameAt.In(f.Path), block.Config))
		}
	case dbtproject.PythonModel:
		p.nodes = []Node{p.node(s, dbt.Model, name, start, pythonConfig(f.Text))}
	case dbtproject.SeedFile:
		p.nodes = []Node{p.node(s, dbt.Seed, name, start, nil)}
	case dbtproject.Properties:
		p.properties = properties.Parse(f.Path, f.Text)
		p.nodes = p.nodesInYAML(s, f.Path)
	case dbtproject.Settings:
		p.nodes = absentNodes(s, start)
	case dbtproject.MacroFile, dbtproject.NotRead:
	}
	return p
}

// node gives what a file makes, from the manifest and from what is written now.
func (p *parsed) node(s *front.Sources, resource dbt.Resource, name string, at diag.Location, config map[string]dbt.Argument) Node {
	n := Node{Resource: resource, Package: p.pkg.Name, Name: name, Latest: true, At: at, Identifier: name}
	isIt := func(c *dbt.Node) bool { return c.Resource == resource && (resource != dbt.Snapshot || c.Name == name) }
	inFile, named := s.Dbt.Manifest.InFile(p.pkg.Name, p.pkg.Relative(at.File)), s.Dbt.Manifest.Named(p.pkg.Name, name)
	hasMoved := func(c *dbt.Node) bool { return isIt(c) && c.Version == "" && s.File(p.pkg.Path(c.File)) == nil }
	settled := false
	if i := slices.IndexFunc(inFile, isIt); i >= 0 {
		n, settled = fromManifest(inFile[i], at), !s.Dbt.Changed
	} else if i := slices.IndexFunc(named, hasMoved); i >= 0 {
		n = fromManifest(named[i], at)
	}
	if given := config["alias"]; given.Literal {
		n.Identifier = given.Text
	}
	if given := config["materialized"]; given.Literal {
		n.Materialized = given.Text
	}
	if p.pkg == s.Dbt.Package {
		n.settleEnabled(s.Dbt, config["enabled"], settled)
	} else if n.Compiled == nil || n.Disabled {
		n.Doubt = at // The project may set anything for a package's nodes.
	}
	return n
}

// settleEnabled takes the node's own word, or else the compile's if the project file is the same, or else that file's.
func (n *Node) settleEnabled(project *dbtproject.Project, own dbt.Argument, settled bool) {
	before := ""
	if n.Compiled != nil && strings.Contains(n.Compiled.Raw, "enabled") {
		before = cmp.Or(dbt.Parse(n.Compiled.Raw).Config["enabled"].Text, pythonConfig(n.Compiled.Raw)["enabled"].Text)
	}
	setting := cmp.Or(project.Settings(n.Resource, n.At.File, n.Name, "enabled")...)
	isEnabled, isLiteral := setting.Bool()
	n.ownsEnabled = own.Text != ""
	switch {
	case own.Literal && (own.Text == "true" || own.Text == "false"):
		n.Disabled = own.Text == "false"
	case own.Text != "" && (!settled || own.Text != before):
		n.Doubt = own.Tag.In(n.At.File)
	case own.Text == "" && isLiteral && !isEnabled && (n.Disabled || !settled || before != ""):
		n.Disabled = true
	case own.Text == "" && before != "" && (setting == nil || isLiteral):
		n.Disabled = false
	case n.Disabled, !settled && setting != nil && !isLiteral:
		n.Doubt = n.At
	}
}

var pythonSetting = regexp.MustCompile(`\b(enabled|alias|materialized)\s*=\s*(?:(True|False)\b|["'](\w+)["'])`)

// pythonConfig reads the literal arguments of dbt.config(…), which takes no others.
func pythonConfig(text string) map[string]dbt.Argument {
	_, call, _ := strings.Cut(text, "dbt.config(")
	call, _, _ = strings.Cut(call, ")")
	config := map[string]dbt.Argument{}
	for _, match := range pythonSetting.FindAllStringSubmatch(call, -1) {
		config[match[1]] = dbt.Argument{Text: strings.ToLower(match[2]) + match[3], Literal: true}
	}
	return config
}

// absentNodes gives the tables of the packages that are not installed, and of the folders that only dbt finds.
func absentNodes(s *front.Sources, at diag.Location) (nodes []Node) {
	present := map[string]bool{s.Dbt.Name: true}
	for _, installed := range s.Dbt.Installed {
		present[installed.Name] = true
	}
	for _, section := range []map[string]*dbt.Node{s.Dbt.Manifest.Nodes, s.Dbt.Manifest.Sources} {
		for _, compiled := range section {
			kind, _ := s.Dbt.KindOf(s.Dbt.Path(compiled.File))
			isUnread := !present[compiled.Package] || compiled.Package == s.Dbt.Name && kind == dbtproject.NotRead
			if isUnread && slices.Contains([]dbt.Resource{dbt.Model, dbt.Seed, dbt.Snapshot, dbt.Source}, compiled.Resource) {
				n := fromManifest(compiled, at)
				n.Absent = true
				nodes = append(nodes, n)
			}
		}
	}
	return sorted(nodes)
}

func sorted(nodes []Node) []Node {
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Compare(a.Compiled.ID, b.Compiled.ID) })
	return nodes
}
