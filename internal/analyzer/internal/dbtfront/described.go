package dbtfront

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// The YAML defines sources and some snapshots, and says of other files' nodes which version they are and whether they are enabled.

// isVague reports whether a YAML file may define what its entries do not show.
func isVague(file *properties.File) bool {
	hasVagueName := func(item *properties.Node) bool { return item.Get("name").HasJinja() }
	return len(file.Problems) > 0 || slices.ContainsFunc(file.Root.Get("sources").List(), func(source *properties.Node) bool {
		return hasVagueName(source) || source.Get("tables").HasJinja() || slices.ContainsFunc(source.Get("tables").List(), hasVagueName)
	})
}

// plain gives a scalar's text, or "" if only dbt knows it.
func plain(n *properties.Node) string {
	if n.HasJinja() {
		return ""
	}
	return n.String()
}

// nodesInYAML gives the sources' tables and the snapshots that a file defines.
func (p *parsed) nodesInYAML(s *front.Sources, file string) (nodes []Node) {
	manifest := s.Dbt.Manifest
	for i := range p.properties.Entries {
		entry := &p.properties.Entries[i]
		n := Node{Resource: dbt.Source, Package: p.pkg.Name, Name: entry.Name.String(), Latest: true, At: entry.Name.At, Identifier: entry.Name.String()}
		if entry.Section == "sources" {
			n.Source = plain(entry.Parent.Get("name"))
		} else if entry.Section == "snapshots" {
			n.Resource, n.Relation = dbt.Snapshot, entry.Get("relation").String()
		}
		if n.Source == "" && n.Relation == "" {
			continue
		}
		for _, compiled := range manifest.Named(n.Package, n.Name) {
			if compiled.Resource == n.Resource && compiled.SourceName == n.Source {
				n.Compiled, n.Identifier, n.Disabled = compiled, compiled.Identifier, compiled.Disabled
			}
		}
		if n.Disabled {
			n.Doubt = n.At
		}
		n.Identifier = cmp.Or(plain(entry.Own.Get("identifier")), n.Identifier)
		n.describe(entry, s.Dbt)
		nodes = append(nodes, n)
	}
	if !isVague(p.properties) {
		return nodes
	}
	var others []Node
	for _, compiled := range manifest.InFile(p.pkg.Name, p.pkg.Relative(file)) {
		if !slices.ContainsFunc(nodes, func(n Node) bool { return n.Compiled == compiled }) {
			n := fromManifest(compiled, diag.Location{File: file})
			n.Absent = true
			others = append(others, n)
		}
	}
	return append(nodes, sorted(others)...)
}

// describe gives a node its entry, whose word on being enabled comes before the project file's.
func (n *Node) describe(entry *properties.Entry, project *dbtproject.Project) {
	n.Entry = entry
	switch enabled := entry.Get("config", "enabled"); {
	case enabled == nil || n.ownsEnabled || n.Package != project.Name:
	case enabled.HasJinja() && project.Changed:
		n.Doubt = n.At
	case strings.EqualFold(enabled.String(), "false"):
		n.Disabled, n.Doubt = true, diag.Location{}
	case strings.EqualFold(enabled.String(), "true"):
		n.Disabled, n.Doubt = false, diag.Location{}
	}
}

// entryKey is a package, a section of the YAML, and a file's name without its extension or else a snapshot's name.
type entryKey struct{ pkg, section, name string }

// described is an entry, and whether it is its model's latest version.
type described struct {
	*properties.Entry
	latest bool
}

// addEntries notes which file each entry of a YAML file describes.
func addEntries(entries map[entryKey]described, file *parsed) {
	for i := range file.properties.Entries {
		entry := &file.properties.Entries[i]
		key := entryKey{file.pkg.Name, entry.Section, entry.Name.String()}
		latest := entry.Version == "" || entry.Version == latestVersion(entry.Parent)
		if own := entry.Own.Get("defined_in").String(); entry.Version != "" && own != "" {
			key.name, _, _ = strings.Cut(own, ".")
		} else if entry.Version != "" {
			if latest {
				entries[key] = described{entry, latest}
			}
			key.name += "_v" + entry.Version
		}
		entries[key] = described{entry, latest}
	}
}

// latestVersion is the stated one, or else the greatest.
func latestVersion(model *properties.Node) (latest string) {
	if stated := model.Get("latest_version"); stated.IsScalar() {
		latest, _ = stated.Printed()
		return latest
	}
	for _, version := range model.Get("versions").List() {
		name, _ := version.Get("v").Printed()
		a, errA := strconv.ParseFloat(name, 64)
		b, errB := strconv.ParseFloat(latest, 64)
		if areNumbers := errA == nil && errB == nil; areNumbers && a > b || !areNumbers && name > latest {
			latest = name
		}
	}
	return latest
}

// describeAll gives the nodes of other files their entries, and each model the version that the YAML gives it now.
func (x *index) describeAll(nodes []*Node, entries map[entryKey]described) {
	for _, n := range nodes {
		if n.Entry != nil || n.Absent || n.Resource == dbt.Test {
			continue
		}
		name := n.Name
		if n.Resource == dbt.Model {
			name = strings.TrimSuffix(path.Base(n.At.File), path.Ext(n.At.File))
		}
		entry, found := entries[entryKey{n.Package, string(n.Resource) + "s", name}]
		if found {
			n.Name, n.Version, n.Latest = entry.Name.String(), entry.Version, entry.latest
			n.describe(entry.Entry, x.project)
		} else if len(x.vague) == 0 {
			n.Name, n.Version, n.Latest = name, "", true
		}
	}
}

// mayLack reports whether a YAML file that could not be read in full may define what a ref names.
func (x *index) mayLack(s *front.Sources, ref dbt.Ref) bool {
	return slices.ContainsFunc(x.vague, func(file string) bool { return ref.Source != "" || strings.Contains(s.File(file).Text, ref.Name) })
}
