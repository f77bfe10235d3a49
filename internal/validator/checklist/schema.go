package checklist

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/nullable"
)

func positions(columns []contract.Column) map[string]int {
	index := make(map[string]int, len(columns))
	for i, column := range slices.Backward(columns) {
		index[column.Name] = i
	}
	return index
}

// undeclared gives each produced column that the contract does not name the type Any.
func undeclared(produced, declared []contract.Column) []contract.Column {
	var others []contract.Column
	known := positions(declared)
	for _, column := range produced {
		if _, ok := known[column.Name]; !ok {
			known[column.Name] = 0
			others = append(others, contract.Column{Name: column.Name, Type: contract.Of(contract.Any), Nullable: true, Doc: column.Doc})
		}
	}
	return others
}

// match returns each declared column's position among those produced, or -1.
func (p *Plan) match(prefix string, produced, declared []contract.Column, place string) []int {
	const maxSuggestions = 20 // each compares a name with every spare one
	have, want := positions(produced), positions(declared)
	var spare []string
	for i, column := range produced {
		path := prefix + column.Name
		_, wanted := want[column.Name]
		if !wanted {
			spare = append(spare, column.Name)
		}
		switch {
		case !wanted && p.opts.Projection && prefix == "":
		case have[column.Name] != i:
			p.fault(path, Extra, place, "%q occurs more than once; give each column its own name", path)
		case !wanted:
			p.fault(path, Extra, place, "%q is not in the contract; drop it or declare it", path)
		}
	}
	sources, missing := make([]int, len(declared)), 0
	for i, column := range declared {
		var ok bool
		sources[i], ok = have[column.Name]
		if ok {
			continue
		}
		sources[i], missing = -1, missing+1
		hint := ""
		if missing <= maxSuggestions {
			if near := diag.Nearest(column.Name, spare); near != "" {
				hint = fmt.Sprintf("; is it %q?", prefix+near)
			}
		}
		p.fault(prefix+column.Name, Missing, cmp.Or(column.Place, place), "%q is declared, but is not there%s", prefix+column.Name, hint)
	}
	return sources
}

// accepts asks the cast table, and places a refusal on the innermost part that causes it.
func (p *Plan) accepts(path string, from contract.Type, to contract.Column) bool {
	before := len(p.Rules)
	open := to.Type.Kind == contract.Any || to.Type.Kind == contract.Unknown
	if open {
		to.Type = contract.Of(contract.Any)
	}
	if from.Kind == to.Type.Kind && from.Kind.IsNested() {
		p.acceptsParts(path, from, to)
		return len(p.Rules) == before
	}
	switch verdict := contract.Cast(from, to.Type); {
	case verdict <= contract.Widened && from.Known(), verdict == contract.Checked && (open || !p.opts.Projection):
		return true
	case open:
		p.fault(path, Type, to.Place, "%q is %s, which Iceberg cannot hold; cast it to a string or a number", path, from)
	default:
		p.fault(path, Type, to.Place, "%q is %s, but the contract declares %s; cast it to %[3]s or change the contract%s",
			path, from, to.Type, p.likelyCause(from, to.Type))
	}
	return false
}

func (p *Plan) acceptsParts(path string, from contract.Type, to contract.Column) {
	sources := []int{0, 1}
	if from.Kind == contract.Struct {
		sources = p.match(path+".", from.Fields, to.Type.Fields, to.Place)
	}
	for i, part := range to.Type.Fields {
		part.Place = cmp.Or(part.Place, to.Place)
		if sources[i] >= 0 {
			p.accepts(partPath(path, from.Kind, part.Name), from.Fields[sources[i]].Type, part)
		}
	}
}

func (p *Plan) likelyCause(from, to contract.Type) string {
	if p.opts.Pandas && from.Kind.IsFloat() && to.Kind.IsInteger() {
		return `. In pandas a missing value turns integers into floats; .astype("Int64") keeps them`
	}
	return ""
}

// resolve replaces each Any in a declared type by what is produced there.
func resolve(from, to contract.Type) contract.Type {
	if to.Kind == contract.Any || to.Kind == contract.Unknown {
		stored, _ := from.Stored()
		return nullable.Inside(stored)
	}
	if to.Known() {
		return to
	}
	parts := from.Fields
	if from.Kind == contract.List && to.Kind == contract.Map {
		parts = parts[0].Type.Fields
	}
	index := positions(parts)
	to.Fields = slices.Clone(to.Fields)
	for i, field := range to.Fields {
		part := contract.Of(contract.Null)
		if len(parts) > 0 && to.Kind == contract.List {
			part = parts[0].Type
		} else if len(parts) > 0 {
			part = parts[index[field.Name]].Type
		}
		to.Fields[i].Type = resolve(part, field.Type)
	}
	return to
}
