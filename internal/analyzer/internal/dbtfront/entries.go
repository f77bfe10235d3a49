package dbtfront

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// unusedEntry is an entry of the YAML that describes no node.
type unusedEntry struct {
	name *properties.Node
	// other is the entry that its node has instead. It is zero if there is no such node.
	other diag.Location
}

// unusedEntries lists those of a file, once the index has every node's name.
func (x *index) unusedEntries(file *parsed) (unused []unusedEntry) {
	for i := range file.properties.Entries {
		entry := &file.properties.Entries[i]
		if entry.Section == "sources" || entry.Own.Get("defined_in").HasJinja() {
			continue
		}
		switch nodes := x.byName[[2]string{"", entry.Name.String()}]; {
		case len(nodes) == 0:
			unused = append(unused, unusedEntry{name: entry.Name})
		case len(nodes) == 1 && isSecondEntry(entry, nodes[0]) && nodes[0].Package == file.pkg.Name:
			unused = append(unused, unusedEntry{entry.Name, nodes[0].Entry.Name.At})
		}
	}
	return slices.Compact(unused) // A model's versions share its name.
}

// isSecondEntry reports whether dbt is sure to refuse an entry, since its node has another.
func isSecondEntry(entry *properties.Entry, n *Node) bool {
	isEnabled := !n.Disabled && n.Doubt.File == ""
	hasOther := n.Entry != nil && n.Entry.Name != entry.Name && n.Entry.Section == entry.Section
	return isEnabled && hasOther && n.Relation == "" && n.Version == "" && entry.Version == ""
}

// reportUnusedEntries warns where dbt does, and gives an error where dbt stops.
func (d *declarer) reportUnusedEntries() {
	for _, unused := range d.index.unused[d.file.Path] {
		name, at := unused.name.String(), unused.name.At
		d.state.guessed = true
		switch {
		case d.project.Trouble != "":
		case unused.other.File != "":
			d.file.Problems = append(d.file.Problems, diag.New(diag.DuplicateName, at, "%q has two entries in the YAML, which dbt refuses", name).
				WithRelated(unused.other, "the other is here").WithHelp("merge them into one"))
		case !slices.ContainsFunc(d.index.vague, func(file string) bool { return strings.Contains(d.sources.File(file).Text, name) }):
			problem := diag.New(diag.UnknownTable, at, "there is no model, seed or snapshot named %q, so dbt leaves out this entry and its tests", name).
				WithHelp("correct the name, or remove the entry").Suggest(name, d.index.undescribed(), nil)
			problem.Severity = diag.Warning
			d.file.Problems = append(d.file.Problems, problem)
		}
	}
}

// undescribed lists the names of the project's own nodes that have no entry.
func (x *index) undescribed() (names []string) {
	for name, nodes := range x.byName {
		if name[0] == "" && nodes[0].Entry == nil && nodes[0].Package == x.project.Name {
			names = append(names, name[1])
		}
	}
	slices.Sort(names)
	return names
}
