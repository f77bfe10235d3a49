package ide

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/sql"
)

// offerOperands offers the names and the values with which an expression can start.
func (q *queryCompleter) offerOperands(isBare bool) {
	q.findScopes()
	spell := q.spell
	if isBare {
		q.offerJoinConditions()
		q.spell = nil
		other, _ := q.resolve(q.counterpart())
		q.offer(Value, slices.Values(mapped(knownTexts(other), duck.Literal)), nil)
	}
	q.spell = spell
	first := len(q.Items)
	q.offerScopes(q.scopes)
	q.offerAliases()
	q.rankColumns(first)
	if q.clause == inStarList {
		return
	}
	qualifiers := q.clues().qualifiers
	// A query that qualifies one name usually qualifies them all.
	isUsed := len(qualifiers) > 0 || q.clause == inOn
	if !q.guessed {
		qualifiers = nil
	}
	for _, scope := range q.scopes {
		if !q.guessed || !scope.At.IsZero() {
			qualifiers = append(qualifiers, scope.Qualifier)
		}
	}
	q.offer(Table, slices.Values(qualifiers), nil)
	q.rank(first, func(item Item) int { return count(isUsed && item.Kind == Table) })
}

func mapped(list []string, change func(string) string) []string {
	changed := make([]string, len(list))
	for i, item := range list {
		changed[i] = change(item)
	}
	return changed
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// offerScopes says of a guessed column which table has it.
func (q *queryCompleter) offerScopes(scopes []facts.Scope) {
	for _, scope := range scopes {
		first, isGuess := len(q.Items), q.guessed && scope.At.IsZero()
		if isGuess {
			q.Partial = true
			scope.Table.Columns = slices.DeleteFunc(slices.Clone(scope.Table.Columns), func(c facts.Column) bool {
				return !strings.Contains("_"+strings.ToLower(c.Name), "_"+strings.ToLower(q.typed()))
			})
		}
		if isGuess && first >= maxItems {
			return
		}
		q.offerColumns(scope.Table)
		for i := first; isGuess && i < len(q.Items); i++ {
			q.Items[i].Detail += ", in " + scope.Qualifier
		}
	}
}

// offerMembers offers what follows a dot: a table's columns, or a struct's fields.
func (q *queryCompleter) offerMembers(path []string) {
	q.findScopes()
	named := func(scope facts.Scope) bool { return ident.Same(scope.Qualifier, path[len(path)-1]) }
	column, isColumn := q.resolve(path)
	switch i := slices.IndexFunc(q.scopes, named); {
	case isColumn && column.Type.Kind == contract.Struct && (i < 0 || len(path) > 1):
		q.offerColumns(fieldsOf(column))
	case i >= 0:
		q.offerScopes(q.scopes[i : i+1])
	case q.guessed && len(path) == 1:
		q.offerScopes(q.scopes)
	}
	q.rankColumns(0)
}

// offerAliases offers the names that the select list makes, where the dialect lets them be used.
func (q *queryCompleter) offerAliases() {
	switch dialect := q.tree.Dialect; {
	case q.clause == inGroupBy, q.clause == inOrderBy:
	case dialect == sql.PostgreSQL, q.clause < inWhere && q.clause != inSelect:
		return
	case q.clause == inWhere && (dialect == sql.Spark || q.draft != nil): // Few of dbt's warehouses allow it.
		return
	}
	for _, item := range q.outputs() {
		isLater := q.clause == inSelect && item.Whole().End >= q.at.Start
		if name := itemName(item); !isLater && (item.Alias.Text != "" || q.query.Kind != sql.Select) {
			q.offer(Column, slices.Values([]string{name}), func(string) (string, string) {
				return strings.Join(strings.Fields(q.tree.Text[item.Span.Start:item.Span.End]), " "), ""
			})
		}
	}
}

// resolve finds the column or the field that a dotted name means.
func (q *queryCompleter) resolve(path []string) (facts.Column, bool) {
	if len(path) == 0 {
		return facts.Column{}, false
	}
	for _, scope := range q.scopes {
		if column, ok := fieldAt(scope.Table, path[1:]); ok && ident.Same(scope.Qualifier, path[0]) {
			return column, true
		}
	}
	// Before FROM, the first name may be an alias that is yet to be given.
	for skipped := range 1 + count(q.guessed) {
		for _, scope := range q.scopes {
			if column, ok := fieldAt(scope.Table, path[skipped:]); ok {
				return column, true
			}
		}
	}
	return facts.Column{}, false
}

// fieldAt follows a column's name, and then those of its fields.
func fieldAt(table facts.Table, path []string) (found facts.Column, ok bool) {
	for _, name := range path {
		i := slices.IndexFunc(table.Columns, func(c facts.Column) bool { return ident.Same(c.Name, name) })
		if i < 0 {
			return facts.Column{}, false
		}
		found, table = table.Columns[i], fieldsOf(table.Columns[i])
	}
	return found, len(path) > 0
}

// fieldsOf gives a struct's fields, and nothing for another type.
func fieldsOf(column facts.Column) facts.Table {
	if column.Type.Kind != contract.Struct {
		return facts.Table{}
	}
	return declaredColumns(column.Type.Fields)
}

func declaredColumns(columns []contract.Column) (table facts.Table) {
	for _, declared := range columns {
		column := facts.Column{Name: declared.Name, Type: declared.Type, Nulls: facts.NeverNull}
		if declared.Nullable {
			column.Nulls = facts.MaybeNull
		}
		for _, constraint := range declared.Constraints {
			for _, value := range constraint.Values {
				column.Values.Known = append(column.Values.Known, facts.Literal{Value: value})
			}
		}
		table.Columns = append(table.Columns, column)
	}
	return table
}

// knownTexts lists the strings that a column is known to hold.
func knownTexts(column facts.Column) (texts []string) {
	for _, known := range column.Values.Known {
		if known.Value.Kind == contract.TextValue {
			texts = append(texts, known.Value.Text)
		}
	}
	return texts
}

// rankColumns puts first the columns of the type that the place needs, and then those that the clause lacks.
func (q *queryCompleter) rankColumns(first int) {
	fits := q.fitsPlace()
	var listed, selected, folded []string
	for _, item := range q.outputs() {
		selected = append(selected, itemName(item))
		eachExpr([]*sql.Expr{item}, func(e *sql.Expr) {
			if e.Class == sql.Window || e.Class == sql.Function && isOfKind(e.Name, "aggregate") {
				folded = append(folded, itemName(item))
			}
		})
	}
	if q.query != nil {
		for _, item := range map[clause][]*sql.Expr{inSelect: q.query.Select, inGroupBy: q.query.Groups, inOrderBy: q.query.Orders}[q.clause] {
			listed = append(listed, itemName(item))
		}
	}
	promised, other := q.promised(), q.counterpart()
	q.rank(first, func(item Item) int {
		column, _ := q.resolve([]string{item.Label})
		score := 4*count(fits(column.Type.Kind)) + count(len(other) > 1 && other[len(other)-1] == item.Label)
		switch {
		case len(q.exprs) > 1:
			return score
		case slices.Contains(listed, item.Label), q.clause == inGroupBy && slices.Contains(folded, item.Label):
			return -1
		case q.clause == inGroupBy, q.clause == inOrderBy:
			return count(slices.Contains(selected, item.Label))
		}
		return count(q.clause == inSelect && slices.Contains(promised, item.Label))
	})
}

// promised lists the columns of the model's contract.
func (q *queryCompleter) promised() (names []string) {
	if q.draft != nil && q.listed != nil {
		for _, column := range q.listed.Listing.Columns {
			names = append(names, column.Text)
		}
	} else if model := q.modelAt(q.offset); model != nil && model.Schema != nil {
		names = model.Schema.Contract().Names()
	}
	return names
}

// fitsPlace gives the test of whether a value is of a kind that its operator or its function takes.
func (q *queryCompleter) fitsPlace() func(contract.Kind) bool {
	var wanted []contract.Kind
	parent := q.around(1)
	switch other, isCompared := q.resolve(q.counterpart()); {
	case isCompared:
		wanted = []contract.Kind{other.Type.Kind}
	case parent.Form == sql.Infix && (parent.Name == "*" || parent.Name == "/"), parent.Name == "sum", parent.Name == "avg":
		wanted = []contract.Kind{contract.Float64}
	case parent.Class == sql.Function:
		wanted = argumentKinds(parent.Name, slices.Index(parent.Args, q.around(0)))
	}
	return func(kind contract.Kind) bool {
		return slices.ContainsFunc(wanted, func(want contract.Kind) bool {
			return kind != contract.Unknown && kind == want || kind.IsNumber() && want.IsNumber() || kind.IsTemporal() && want.IsTemporal()
		})
	}
}

var (
	takeUnit  = strings.Fields("date_trunc datetrunc date_part datepart date_diff datediff date_sub datesub")
	timeUnits = strings.Fields("day week month quarter year hour minute second millisecond microsecond decade century")
)

// inQueryString offers the values of the column that a string is compared with, or the units of time.
func (c *completer) inQueryString(token sql.Token) {
	if c.text[token.Start] != '\'' || strings.ContainsAny(c.text[token.Start:c.offset], "\r\n") {
		return
	}
	// A quote that leaves a later one of its line open is the start of another string.
	isClosed := !token.Unclosed && token.End <= lineEnd(c.text, c.offset)
	for later := range sql.Tokens(c.text[token.End:lineEnd(c.text, token.End)]) {
		isClosed = isClosed && !later.Unclosed
	}
	whole := token.Span
	if isClosed {
		c.Replace = diag.Span{Start: token.Start + 1, End: token.End - 1}
	} else {
		c.Replace.Start, whole.End = token.Start+1, c.Replace.End
	}
	// A name stands for the string, because a constant would narrow the column's values to itself.
	q := c.parseAround(whole, placeholder)
	if q == nil {
		return
	}
	c.spell = func(text string) string { return strings.ReplaceAll(text, "'", "''") }
	if call := q.around(1); slices.Contains(takeUnit, call.Name) && slices.Index(call.Args, q.around(0)) == 0 {
		c.offer(Value, slices.Values(timeUnits), nil)
		return
	}
	if path := q.counterpart(); path != nil {
		q.findScopes()
		for _, given := range q.around(1).Args {
			c.offered[given.Name] = given.Class == sql.Constant
		}
		column, _ := q.resolve(path)
		c.offer(Value, slices.Values(knownTexts(column)), nil)
	}
}
