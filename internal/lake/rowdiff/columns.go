package rowdiff

import (
	"reflect"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// field is a column of one version, and its position there.
type field struct {
	iceberg.NestedField
	position int
}

// pair is a column that both versions have.
type pair struct{ from, to field }

func fieldsOf(t *icetable.Table) (fields []field) {
	for i, f := range t.Metadata().Schema().Fields() {
		fields = append(fields, field{f, i})
	}
	return fields
}

// pairColumns matches columns by name, as readers do, and then those that were renamed in place.
func pairColumns(from, to *icetable.Table, result *Result) (pairs []pair) {
	old, next := fieldsOf(from), fieldsOf(to)
	byName := make(map[string]field, len(old))
	for _, f := range old {
		byName[f.Name] = f
	}
	var unmatched []field
	for _, f := range next {
		if was, found := byName[f.Name]; found {
			pairs = append(pairs, pair{was, f})
			delete(byName, f.Name)
		} else {
			unmatched = append(unmatched, f)
		}
	}
	old = slices.DeleteFunc(old, func(f field) bool { return byName[f.Name].Type == nil })
	for _, f := range unmatched {
		i := slices.IndexFunc(old, func(was field) bool { return was.ID == f.ID && isRenamed(from, to, pair{was, f}) })
		if i < 0 {
			result.OnlyTo = append(result.OnlyTo, f.Name)
			continue
		}
		pairs, result.Renamed = append(pairs, pair{old[i], f}), append(result.Renamed, Rename{old[i].Name, f.Name})
		old = slices.Delete(old, i, i+1)
	}
	for _, f := range old {
		result.OnlyFrom = append(result.OnlyFrom, f.Name)
	}
	slices.SortFunc(pairs, func(a, b pair) int { return a.to.position - b.to.position })
	return pairs
}

// isRenamed asks more than that the ids agree, since two branches that each add a column give both the same id.
func isRenamed(from, to *icetable.Table, p pair) bool {
	return from.Metadata().UUID == to.Metadata().UUID && (everHad(to, p.from) || everHad(from, p.to))
}

func everHad(t *icetable.Table, f field) bool {
	return slices.ContainsFunc(t.Metadata().Schemas, func(schema *iceberg.Schema) bool {
		name, _ := schema.FindColumnName(f.ID)
		return name == f.Name
	})
}

// keyFirst moves a primary key's columns to the front, and counts them. The newer
// key is preferred, and a key serves only if both versions have all its columns.
func keyFirst(from, to contract.Contract, pairs []pair) (ordered []pair, keys int) {
	for _, side := range []struct {
		key  []string
		name func(pair) string
	}{
		{to.PrimaryKey(), func(p pair) string { return p.to.Name }},
		{from.PrimaryKey(), func(p pair) string { return p.from.Name }},
	} {
		var key, others []pair
		for _, p := range pairs {
			if slices.Contains(side.key, side.name(p)) {
				key = append(key, p)
			} else {
				others = append(others, p)
			}
		}
		if len(key) > 0 && len(key) == len(side.key) {
			return append(key, others...), len(key)
		}
	}
	return pairs, 0
}

// readFilesAlike reports whether a file that both versions have gives both the same values in the paired columns.
func readFilesAlike(from, to *icetable.Table, pairs []pair) bool {
	return from.Metadata().Properties[icemeta.NameMapping] == to.Metadata().Properties[icemeta.NameMapping] &&
		!slices.ContainsFunc(pairs, func(p pair) bool { return !readsAlike(p.from.NestedField, p.to.NestedField) })
}

func readsAlike(a, b iceberg.NestedField) bool {
	if a.ID != b.ID || !reflect.DeepEqual(a.InitialDefault, b.InitialDefault) {
		return false
	}
	nestedA, isNestedA := a.Type.(iceberg.NestedType)
	nestedB, isNestedB := b.Type.(iceberg.NestedType)
	if isNestedA && isNestedB {
		return slices.EqualFunc(nestedA.Fields(), nestedB.Fields(), func(a, b iceberg.NestedField) bool { return a.Name == b.Name && readsAlike(a, b) })
	}
	typeA, typeB := icemeta.TypeOf(a.Type), icemeta.TypeOf(b.Type)
	return contract.Evolves(typeA, typeB) || contract.Evolves(typeB, typeA)
}
