package sqlflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/parsers/sql"
)

// typeOf gives a column's type where that is certain.
func typeOf(c *column) contract.Type {
	switch {
	case c.exact.IsSettled():
		return c.exact.Type.Contract
	case c.facts.Copy:
		return c.facts.Type
	}
	return contract.Type{}
}

func (k *keying) typeOf(e *sql.Expr) contract.Type {
	if c := k.scope.columnOf(e); c != nil {
		return typeOf(c)
	}
	return k.exactType(e)
}

func (k *keying) unknownID() grain.ID {
	id := grain.NewID()
	k.rows = k.rows.Varying(id, 0)
	return id
}

func (k *keying) idsOf(list []*sql.Expr) (ids []grain.ID) {
	for _, e := range list {
		ids = append(ids, k.idOf(e))
	}
	return ids
}

// idOf gives an expression's ID, which is the same for all that are written alike.
func (k *keying) idOf(e *sql.Expr) grain.ID {
	if e.Class == sql.Column {
		switch m := k.scope.resolve(e.Path); {
		case m.scope != k.scope || m.part != len(e.Path)-1:
		case m.column != nil && m.column.id != 0:
			return m.column.id
		case m.item != nil && !k.scope.substituting:
			k.scope.substituting = true
			defer func() { k.scope.substituting = false }()
			return k.idOf(m.item)
		}
	}
	signature := k.signature(e)
	if id, met := k.computed[signature]; met {
		return id
	}
	id, reads := grain.NewID(), k.reads(e)
	switch {
	case e.Class == sql.Window && e.Name == "row_number" && e.Orders == nil: // With an ordering of its own, it numbers the frame.
		partition := k.idsOf(e.Frame.Partitions)
		k.rows = k.rows.Numbered(id, partition...)
	case k.isConversion(e) && len(reads) == 1:
		k.rows = k.rows.Converted(id, reads[0])
	case slices.Contains(reads, k.aggregate) || !walkAll(e, k.isExactInput):
		k.rows = k.rows.Varying(id, reads...)
	default:
		k.rows = k.rows.Computed(id, reads...)
	}
	if k.computed == nil {
		k.computed = map[string]grain.ID{}
	}
	if !slices.Contains(reads, 0) || e.Class == sql.Window {
		k.computed[signature] = id
	}
	return id
}

// isExactInput is false of a column whose equal values may give different results, as a float's two zeros do.
func (k *keying) isExactInput(e *sql.Expr) bool {
	if e.Class != sql.Column {
		return e.Class != sql.Collate
	}
	t := k.typeOf(e)
	return grain.ComparesExactly(t, t)
}

// isConversion reports whether e is a cast of a column that keeps different values apart.
func (k *keying) isConversion(e *sql.Expr) bool {
	if e.Class != sql.Cast || e.Try || e.Args[0].Class != sql.Column {
		return false
	}
	return k.dialect == nil && grain.KeepsApart(k.typeOf(e.Args[0]), k.typeOf(e))
}

// signature spells an expression with the IDs of its columns in place of their names.
func (k *keying) signature(e *sql.Expr) string {
	var text strings.Builder
	walkAll(e, func(e *sql.Expr) bool {
		if c := k.scope.columnOf(e); c != nil && c.id != 0 {
			fmt.Fprint(&text, "#", c.id, " ")
			return true
		}
		if e.Class == sql.Function && !isAggregate(e) && e.Path == nil || e.Class == sql.Comparison || e.Class == sql.Case || e.Class == sql.Conjunction {
			fmt.Fprintf(&text, "%d %d %q %d ", e.Class, e.Op, e.Name, len(e.Args))
		} else {
			fmt.Fprintf(&text, "%d %d %q %q ", e.Class, e.Op, e.Name, k.textOf(e.Span))
		}
		for _, arg := range e.Args {
			fmt.Fprintf(&text, "%q ", arg.Alias.Text)
		}
		return !k.spend(1 + (e.Span.End-e.Span.Start)/64)
	})
	return text.String()
}

// reads lists the IDs that decide an expression. The zero ID stands for anything else that does.
func (k *keying) reads(e *sql.Expr) (ids []grain.ID) {
	switch {
	case k.spend(1), e.Class == sql.Window, e.Class == sql.Subquery, e.Class == sql.Star, e.Class == sql.Positional, e.Class == sql.Lambda, e.Class == sql.Broken:
		return []grain.ID{0}
	case isAggregate(e), e.Op == sql.Grouping:
		return []grain.ID{k.aggregate}
	case e.Class == sql.Function && (k.Tree.Outline.Volatile || e.Path != nil || k.dialect.mayFold(e) || !keepsRows(e)):
		return []grain.ID{0}
	case e.Class == sql.Column:
		return k.readsByName(e)
	}
	eachPart(e, func(part *sql.Expr) bool {
		ids = append(ids, k.reads(part)...)
		return true
	})
	return ids
}

func (k *keying) readsByName(e *sql.Expr) []grain.ID {
	switch m := k.scope.resolve(e.Path); {
	case m.column != nil && m.scope != k.scope:
		return nil // A column of an outer query is a constant here.
	case m.column != nil:
		return []grain.ID{m.column.id}
	case m.item != nil && m.scope == k.scope && !k.scope.substituting:
		return []grain.ID{k.idOf(e)}
	}
	return []grain.ID{0}
}

func (k *keying) filter(condition *sql.Expr) {
	if condition != nil {
		c := k.condition(condition)
		k.rows = k.rows.Where(c)
	}
}

func (k *keying) condition(e *sql.Expr) (c grain.Condition) {
	for _, part := range conjuncts(e) {
		reads := k.reads(part)
		c.Reads = append(c.Reads, reads...)
		if !k.addComparison(&c, part) && !k.addTest(&c, part, reads) {
			c.Unknown = append(c.Unknown, reads...)
		}
	}
	return c
}

// addComparison adds a comparison that leaves one value, or makes two columns equal.
func (k *keying) addComparison(c *grain.Condition, e *sql.Expr) bool {
	if e.Class != sql.Comparison || findStar(e) != nil {
		return false
	}
	left, right := e.Args[0], e.Args[1]
	isFirst := e.Op == sql.AtMost && right.Name == "1" || e.Op == sql.Less && right.Name == "2"
	if isFirst && right.Op == sql.Integer && k.countsFromOne(left) {
		c.Constant = append(c.Constant, k.idOf(left))
		return true
	}
	if len(k.reads(left)) == 0 {
		left, right = right, left
	}
	switch t := k.typeOf(left); {
	case e.Op != sql.Equal || t.Kind == contract.Bool:
		return false
	case len(k.reads(right)) > 0 && grain.ComparesExactly(t, k.typeOf(right)):
		c.Equal = append(c.Equal, [2]grain.ID{k.idOf(left), k.idOf(right)})
	case len(k.reads(right)) == 0 && (grain.ComparesExactly(t, k.typeOf(right)) || isText(right) && grain.ComparesExactly(t, t) || right.Op == sql.Integer && k.countsFromOne(left)):
		c.Constant, c.Present = append(c.Constant, k.idOf(left)), append(c.Present, k.idOf(left))
	default:
		return false
	}
	return true
}

// countsFromOne reports whether an expression is a whole number of at least 1, as a row's number is.
func (k *keying) countsFromOne(e *sql.Expr) bool {
	if e.Class == sql.Window {
		return e.Name == "row_number"
	}
	if e.Class != sql.Column {
		return false
	}
	m := k.scope.resolve(e.Path)
	if m.item != nil {
		return m.item.Class == sql.Window && m.item.Name == "row_number"
	}
	return m.column != nil && m.column.numbers
}

// addTest adds a test of one column against constants. A flag, or a test for null, often marks the current row of several,
// and a list of one item leaves one value.
func (k *keying) addTest(c *grain.Condition, e *sql.Expr, reads []grain.ID) bool {
	isPlain := func(e *sql.Expr) bool {
		return e.Op != sql.IsNull && (e.Op != sql.In || len(e.Args) > 2) && (e.Class != sql.Column || k.typeOf(e).Kind != contract.Bool)
	}
	if len(slices.Compact(slices.Clone(reads))) > 1 || slices.Contains(reads, 0) || !walk(e, isPlain) {
		return false
	}
	c.Tested = append(c.Tested, reads...)
	return true
}

// conjuncts gives the parts of a condition that must each be true.
func conjuncts(e *sql.Expr) []*sql.Expr {
	if e.Op == sql.And {
		return e.Args
	}
	return []*sql.Expr{e}
}
