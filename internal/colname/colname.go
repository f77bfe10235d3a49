// Package colname finds columns by name, and says which names a table cannot have.
// The checker, the table writer and the REST server all ask it.
package colname

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/ident"
)

// Index returns the columns by their exact names.
func Index(columns []contract.Column) map[string]contract.Column {
	index := make(map[string]contract.Column, len(columns))
	for _, column := range columns {
		index[column.Name] = column
	}
	return index
}

// Unnamed is the name under which a column or field is read that an earlier Lakepact stored without one.
const Unnamed = "_unnamed"

// NameTheNameless calls each nameless column and field Unnamed, in place.
func NameTheNameless(columns []contract.Column) {
	for i := range columns {
		columns[i].Name = cmp.Or(columns[i].Name, Unnamed)
		NameTheNameless(columns[i].Type.Fields)
	}
}

// Fault is a name that some reader could not use.
type Fault struct {
	// Column is the position of the top-level column that has the name, or holds the field that does.
	Column int
	// Clash means that the name is sound, but another column or field answers to it too.
	Clash           bool
	Problem, Advice string
}

func (f Fault) Error() string { return f.Problem + "; " + f.Advice }

// Faults lists the faults at every depth, in the columns' order.
func Faults(columns []contract.Column) []Fault {
	s := search{seen: make(map[string]place, len(columns))}
	for i, column := range columns {
		s.column = i
		s.visit("", i, column)
	}
	return s.faults
}

type search struct {
	// seen goes by lower-case paths, as Spark and Iceberg's libraries do.
	seen   map[string]place
	column int
	faults []Fault
}

// place is a name within its parent's path, which is "" for a column.
type place struct{ parent, name string }

func (p place) path() string {
	if p.parent == "" {
		return p.name
	}
	return p.parent + "." + p.name
}

func (p place) String() string {
	if p.parent == "" {
		return fmt.Sprintf("column %q", p.name)
	}
	return fmt.Sprintf("field %q of %q", p.name, p.parent)
}

func (s *search) visit(parent string, position int, column contract.Column) {
	here := place{parent, column.Name}
	key := ident.Fold(here.path())
	other, taken := s.seen[key]
	switch {
	case here.name == "" && parent == "":
		s.report(false, "give it one", "column %d has no name", position+1)
	case here.name == "":
		s.report(false, "give it one", "field %d of %q has no name", position+1, parent)
	case !utf8.ValidString(here.name) || strings.ContainsRune(here.name, 0):
		s.report(false, "rename it", "%s has a zero byte, or bytes that are not UTF-8, in its name", here)
	case taken && other == here:
		s.report(true, "rename one", "%s occurs twice", here)
	case taken && other.parent == parent:
		s.report(true, "rename one", "%s and %s differ only in case, so SQL cannot tell them apart", other, here)
	case taken:
		s.report(true, "rename one", "%s and %s have one path, so Iceberg's readers cannot tell them apart", other, here)
	default:
		s.seen[key] = here
		for i, field := range column.Type.Fields {
			s.visit(here.path(), i, field)
		}
	}
}

func (s *search) report(clash bool, advice, format string, args ...any) {
	s.faults = append(s.faults, Fault{s.column, clash, fmt.Sprintf(format, args...), advice})
}
