package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
)

// aligned is two versions of a contract, made equal in all that either leaves unknown, so that each difference is certain.
type aligned struct {
	was, is contract.Contract
	// before and after are what each side does not know.
	before, after gaps
}

type gaps struct {
	stored, columns        bool
	types, nulls, promises []string
}

// version is one side of a table.
type version struct {
	*stored
	*analyzer.Description
	columns map[string]*analyzer.Described
	gaps    *gaps
}

func versionOf(t *stored, g *gaps) version {
	v := version{t, t.describe(), map[string]*analyzer.Described{}, g}
	// Columns that files in S3 may have gained since they were loaded are no change of a revision's.
	g.stored, g.columns = t.doubtful, v.Open && (t.unread == "" || len(v.Columns) == 0)
	for i := range v.Columns {
		v.columns[v.key(v.Columns[i].Name)] = &v.Columns[i]
	}
	return v
}

// key folds a name where the warehouse does.
func (v version) key(column string) string {
	if v.Listing != nil {
		return ident.Fold(column)
	}
	return column
}

func (v version) field(column string) *pipeline.Field {
	if v.Schema == nil {
		return nil
	}
	return v.Schema.Field(column)
}

// isIncomplete reports whether it may declare more than could be read.
func (v version) isIncomplete() bool {
	if v.Schema != nil || v.model == nil {
		return v.Schema != nil && v.Schema.Incomplete
	}
	_, hasFault := v.side.faults[v.model.File]
	return hasFault || v.model.Broken || v.model.Dynamic != ""
}

// hidesConstraints reports whether a column may have constraints that could not be read.
func (v version) hidesConstraints(column contract.Column) bool {
	if field := v.field(column.Name); field != nil {
		return field.Doubtful || pipeline.Unread(field.Column)
	}
	return v.isIncomplete() || v.Listing != nil && !column.Type.Known()
}

func (v version) isTraced(column string) bool {
	_, complete := v.side.Snapshot.Sources(contract.ColumnRef{Table: v.Name, Column: column})
	return complete
}

func (v version) table() contract.Contract {
	return contract.Contract{Doc: plain(v.Doc), MinRows: v.Contract.MinRows, Checks: v.Contract.Checks}
}

func align(before, after *stored) *aligned {
	a := &aligned{}
	was, is := versionOf(before, &a.before), versionOf(after, &a.after)
	if before.doubtful || after.doubtful {
		return a
	}
	if after.unread != "" && after.unread != before.unread { // What was last loaded tells nothing of other files.
		a.after = gaps{columns: true}
		return a
	}
	a.was, a.is = was.table(), is.table()
	if was.isIncomplete() || is.isIncomplete() {
		a.is = a.was
	}
	for _, old := range was.Columns {
		now := is.columns[is.key(old.Name)]
		if now == nil && is.Open {
			// Whether it is there is unknown, but it is known that nothing is promised of it.
			now = &analyzer.Described{Column: contract.Column{Name: old.Name, Doc: old.Doc, Lineage: old.Lineage}, NullsUnknown: true}
		}
		if now != nil {
			old.Column, now = alignColumn(was, is, old, *now)
			a.is.Columns = append(a.is.Columns, now.Column)
		}
		a.was.Columns = append(a.was.Columns, old.Column)
	}
	for _, now := range is.Columns {
		mayBeOld := was.Open && (is.field(now.Name) == nil || was.isIncomplete())
		if was.columns[was.key(now.Name)] == nil && !mayBeOld {
			a.is.Columns = append(a.is.Columns, now.Column)
		}
	}
	return a
}

func alignColumn(was, is version, old, now analyzer.Described) (contract.Column, *analyzer.Described) {
	if was.hidesConstraints(old.Column) || is.hidesConstraints(now.Column) {
		now.Constraints = old.Constraints
	}
	if was.isTraced(old.Name) != is.isTraced(now.Name) {
		now.Lineage = old.Lineage
	}
	wasUnknown, isUnknown := was.noteGaps(old), is.noteGaps(now)
	if wasUnknown || isUnknown {
		now.Nullable = old.Nullable
	}
	parts := partNulls{isDeclared: is.field(now.Name) != nil}
	var proved contract.Type
	if old.Type.Kind.IsNested() && was.field(old.Name) == nil {
		made, _ := facts.Table{Columns: is.made()}.Column(now.Name)
		proved = made.Type
	}
	now.Type = parts.alignType(old.Type, now.Type, proved)
	if parts.isLost && !isUnknown {
		is.gaps.nulls = append(is.gaps.nulls, now.Name)
	}
	now.Name, old.Doc, now.Doc = old.Name, plain(old.Doc), plain(now.Doc)
	return old.Column, &now
}

// noteGaps records what is unknown of a column, and reports whether its nulls are.
func (v version) noteGaps(column analyzer.Described) bool {
	field := v.field(column.Name)
	nullsUnknown := column.NullsUnknown || field != nil && field.Type.Kind == contract.Unknown
	switch {
	case v.columns[v.key(column.Name)] == nil:
	case !column.Type.Known():
		v.gaps.types = append(v.gaps.types, column.Name)
	case nullsUnknown:
		v.gaps.nulls = append(v.gaps.nulls, column.Name)
	case field != nil && field.Doubtful:
		v.gaps.promises = append(v.gaps.promises, column.Name)
	}
	return nullsUnknown
}

// partNulls compares the nulls inside one column. An inferred part is nullable unless it is proved not to be,
// so only a declared one shows a new null.
type partNulls struct {
	isDeclared bool
	// isLost means that a part which was never null is no longer proved to be so.
	isLost bool
}

// alignType gives the new type, with the old one's part wherever either is unknown. `infer` writes each part as
// nullable, so where the old type was only inferred, proved is the type that the new code makes, and what that keeps counts.
func (p *partNulls) alignType(old, now, proved contract.Type) contract.Type {
	isUnknown := func(t contract.Type) bool { return t.Kind == contract.Unknown || t.Kind == contract.Any }
	if isUnknown(old) || isUnknown(now) {
		return old
	}
	if old.Kind != now.Kind {
		return now
	}
	now.Fields = slices.Clone(now.Fields)
	for i, part := range now.Fields {
		was, ok := contract.Contract{Columns: old.Fields}.Column(part.Name)
		if !ok {
			continue
		}
		made, isMade := contract.Contract{Columns: proved.Fields}.Column(part.Name)
		now.Fields[i].Type = p.alignType(was.Type, part.Type, made.Type)
		isKept := isMade && !made.Nullable && !was.Nullable
		if !p.isDeclared || isKept || part.Type.Kind == contract.Unknown {
			p.isLost = p.isLost || part.Nullable && !was.Nullable && !isKept
			now.Fields[i].Nullable = was.Nullable
		}
	}
	return now
}

// isOneSided reports whether the change has made something known or unknown.
func (a *aligned) isOneSided() bool { return a.before.String() != a.after.String() }

// unknown says what could not be compared, or is "".
func (a *aligned) unknown(revision string) string {
	switch before, after := a.before.String(), a.after.String(); {
	case before == after, before == "":
		return after
	case after == "":
		return before + " at " + revision
	default:
		return fmt.Sprintf("%s, and at %s, %s", after, revision, before)
	}
}

func (g gaps) String() string {
	if g.stored {
		return "whether it is stored"
	}
	var parts []string
	if g.columns {
		parts = append(parts, "its full list of columns")
	}
	add := func(what string, columns []string) {
		if len(columns) > 0 {
			parts = append(parts, what+" of "+rules.FirstNames(columns, 3))
		}
	}
	add("the type", g.types)
	add("the nulls", g.nulls)
	add("the constraints", g.promises)
	return strings.Join(parts, ", ")
}

// columnsOf gives the old table's columns that a change concerns: none for one that holds for all its rows.
func columnsOf(change contract.Change, was *stored) []string {
	if change.Column == "" {
		if strings.HasPrefix(change.From, "PrimaryKey(") {
			return was.Contract.PrimaryKey()
		}
		return nil
	}
	owner := ""
	for _, column := range was.Facts.Columns {
		if len(column.Name) > len(owner) && strings.HasPrefix(change.Column+".", column.Name+".") {
			owner = column.Name
		}
	}
	return []string{owner}
}
