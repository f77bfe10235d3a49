package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/marker"
)

// ChangeKind says what differs between two contracts.
type ChangeKind string

// The kinds of change.
const (
	ColumnAdded       ChangeKind = "added"
	ColumnRemoved     ChangeKind = "removed"
	TypeChanged       ChangeKind = "type"
	NullableChanged   ChangeKind = "nullable"
	ConstraintChanged ChangeKind = "constraint"
	DocChanged        ChangeKind = "doc"
	LineageChanged    ChangeKind = "lineage"
)

// Change is one difference between two contracts.
type Change struct {
	Kind ChangeKind `json:"change"`
	// Column is the column's name, a dotted path inside it, or "" for the table.
	Column string `json:"column,omitempty"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
	// Breaking means that something a reader could rely on no longer holds.
	// A type that widens as Iceberg allows is compatible.
	Breaking bool `json:"breaking"`
}

// Diff lists what changed from one contract to another.
func Diff(from, to Contract) []Change {
	var out []Change
	if from.Doc != to.Doc {
		out = append(out, Change{Kind: DocChanged, From: from.Doc, To: to.Doc})
	}
	if from.MinRows != to.MinRows {
		out = append(out, Change{ConstraintChanged, "", fmt.Sprintf("min_rows=%d", from.MinRows),
			fmt.Sprintf("min_rows=%d", to.MinRows), to.MinRows < from.MinRows})
	}
	if was, is := from.PrimaryKey(), to.PrimaryKey(); !subset(was, is) || !subset(is, was) {
		// A key of fewer columns implies the old one.
		out = append(out, Change{ConstraintChanged, "", describeKey(was), describeKey(is),
			len(was) > 0 && (len(is) == 0 || !subset(is, was))})
	}
	return slices.Concat(out, diffChecks(from, to), diffColumns("", from.Columns, to.Columns, to.PrimaryKey()))
}

func describeKey(columns []string) string {
	if len(columns) == 0 {
		return ""
	}
	return "PrimaryKey(" + strings.Join(columns, ", ") + ")"
}

func subset(a, b []string) bool {
	return !slices.ContainsFunc(a, func(name string) bool { return !slices.Contains(b, name) })
}

// diffColumns takes the primary key that the new columns have.
func diffColumns(prefix string, from, to []Column, key []string) []Change {
	var out []Change
	was, is := byName(from), byName(to)
	for _, old := range from {
		if now, ok := is[old.Name]; ok {
			out = append(out, diffColumn(prefix+old.Name, old, now, slices.Equal(key, []string{now.Name}))...)
		} else {
			out = append(out, Change{Kind: ColumnRemoved, Column: prefix + old.Name, From: old.Type.String(), Breaking: true})
		}
	}
	for _, now := range to {
		if _, ok := was[now.Name]; !ok {
			out = append(out, Change{Kind: ColumnAdded, Column: prefix + now.Name, To: now.Type.String()})
		}
	}
	return out
}

func diffColumn(path string, old, now Column, isWholeKey bool) []Change {
	var out []Change
	if old.Type.Kind.IsNested() && old.Type.Kind == now.Type.Kind {
		out = diffColumns(path+".", old.Type.Fields, now.Type.Fields, nil)
	} else if !old.Type.Equal(now.Type) {
		out = append(out, Change{TypeChanged, path, old.Type.String(), now.Type.String(), !Evolves(old.Type, now.Type)})
	}
	if old.Nullable != now.Nullable {
		word := map[bool]string{true: "nullable", false: "required"}
		out = append(out, Change{NullableChanged, path, word[old.Nullable], word[now.Nullable], now.Nullable})
	}
	if was, is := describeMarkers(old), describeMarkers(now); was != is {
		lost := slices.ContainsFunc(old.Constraints, func(c Constraint) bool { return !now.implies(c) && (c.Kind != Unique || !isWholeKey) })
		out = append(out, Change{ConstraintChanged, path, was, is, lost})
	}
	if old.Doc != now.Doc {
		out = append(out, Change{Kind: DocChanged, Column: path, From: old.Doc, To: now.Doc})
	}
	if was, is := describeLineage(old), describeLineage(now); was != is {
		out = append(out, Change{Kind: LineageChanged, Column: path, From: was, To: is})
	}
	return out
}

// implies reports whether the column's constraints guarantee all that want did.
func (c Column) implies(want Constraint) bool {
	if want.Warn {
		return true
	}
	switch marker.Of(want.Kind).Implied {
	case marker.ByTable:
		return true
	case marker.ByValues:
		_, listed, bounds := c.Allowed()
		stated := listed || want.Kind == Range && cmp.Or(bounds.Min, bounds.Max) != nil
		return stated && c.exceeds(want) == ""
	case marker.BySizes:
		count := Of(Int64)
		return slices.ContainsFunc(c.Constraints, func(have Constraint) bool {
			return have.Kind == want.Kind && !have.Warn &&
				(want.Min == nil || have.Min != nil && !before(count, have.Min, want.Min)) &&
				(want.Max == nil || have.Max != nil && !before(count, want.Max, have.Max))
		})
	case marker.BySame:
	}
	return slices.ContainsFunc(c.Constraints, func(have Constraint) bool { return have.String() == want.String() })
}

func describeMarkers(c Column) string {
	var parts []string
	for _, constraint := range c.Constraints {
		if constraint.Kind != PrimaryKey {
			parts = append(parts, constraint.String())
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func describeLineage(c Column) string {
	parts := make([]string, len(c.Lineage))
	for i, ref := range c.Lineage {
		parts[i] = ref.Table + "." + ref.Column
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}
