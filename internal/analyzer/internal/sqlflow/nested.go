package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// elementRule says where the elements of a function's list come from.
type elementRule uint8

const (
	unknownElements elementRule = iota
	// ofFirst are some of those of its first argument, and ofAll those of all its arguments.
	ofFirst
	ofAll
	// appended are those of the first and then the second argument itself, and prepended the other way round.
	appended
	prepended
	// filtered are those of the first that pass a lambda, and mapped are what a lambda gives.
	filtered
	mapped
)

var elementRules = byName([]tableRow[elementRule]{
	{ofFirst, `list_sort list_reverse_sort array_sort array_reverse_sort list_reverse array_reverse`},
	{ofAll, `list_concat list_cat array_concat array_cat ||`},
	{appended, `list_append array_append array_push_back array_push_front`},
	{prepended, `list_prepend array_prepend`},
	{filtered, `list_filter array_filter filter`},
	{mapped, `list_transform list_apply array_transform array_apply apply`},
})

func listOf(items []*facts.Column) *facts.Column {
	v, item := certain(items...), facts.Either(items...)
	element := contract.Column{Nullable: item.Nulls != facts.NeverNull}
	switch kind := item.Type.Kind; {
	case len(items) == 0:
		element.Type = contract.Of(contract.Null)
	case kind.IsNested(), kind == contract.Null:
		element.Type = item.Type
	}
	v.Type, v.Parts, v.Values.Inside = contract.ListOf(element), item.Parts, v.Values.Inside.WithPart(facts.Element, &item)
	return v
}

// structOf gives the struct a type only if it is known which of its fields can be null.
func structOf(args []*sql.Expr, values []*facts.Column) *facts.Column {
	v := certain(values...)
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.Alias.Text
		if arg.Alias.Text == "" && arg.Class == sql.Column {
			names[i] = arg.Path[len(arg.Path)-1].Text
		}
	}
	if slices.Contains(names, "") {
		return v
	}
	v.Parts = facts.PartsOf(names, values)
	fields := make([]contract.Column, len(args))
	for i, value := range values {
		v.Values.Inside = v.Values.Inside.WithPart(names[i], value)
		fields[i] = contract.Column{Name: names[i], Nullable: value.Nulls == facts.MaybeNull}
		if value.Copy || value.Type.Kind.IsNested() {
			fields[i].Type = value.Type
		}
	}
	if !slices.ContainsFunc(values, func(value *facts.Column) bool { return value.Nulls == facts.NullsUnknown }) {
		v.Type = contract.StructOf(fields...)
	}
	return v
}

// followElements says of the list that a call gives which of its elements can be null.
func (f *flow) followElements(call *sql.Expr, args []*facts.Column, v *facts.Column) {
	rule := elementRules[call.Name]
	if rule == unknownElements || len(args) == 0 || v.InnerNull || slices.ContainsFunc(call.Args, hasAlias) {
		return
	}
	var lambda *sql.Expr
	if last := len(call.Args) - 1; last >= 0 && len(args) == 2 && call.Args[last].Class == sql.Lambda {
		lambda = call.Args[last]
	}
	from := args[0]
	switch {
	case rule == ofAll:
		from = new(facts.Either(args...))
	case rule == appended && len(args) == 2:
		from = new(facts.Either(args[0], listOf(args[1:])))
	case rule == prepended && len(args) == 2:
		from = new(facts.Either(listOf(args[:1]), args[1]))
	case rule == mapped && lambda != nil:
		from = listOf([]*facts.Column{f.seenValue(lambda.Args[0])})
		from = withValues(from, facts.Values{})
	case rule == mapped:
		return
	case rule == filtered && lambda != nil && passesNoNull(lambda):
		element := contract.Column{}
		if from.Type.Kind == contract.List {
			element.Type = from.Type.Fields[0].Type
		}
		from = &facts.Column{Type: contract.ListOf(element)}
	case rule == filtered:
		from = withValues(from, facts.Values{})
	}
	if from.Type.Kind == contract.List {
		v.Type, v.Values = from.Type, facts.Values{Inside: from.Values.Inside, Loose: from.Values.Loose}
	}
}

// passesNoNull reports whether a lambda tests its element with IS NOT NULL or a comparison, alone or under AND.
func passesNoNull(lambda *sql.Expr) bool {
	isElement := func(e *sql.Expr) bool {
		return e.Class == sql.Column && len(e.Path) == 1 && sql.SameName(e.Path[0].Text, lambda.Path[0].Text)
	}
	return len(lambda.Path) == 1 && slices.ContainsFunc(conjuncts(lambda.Args[0]), func(test *sql.Expr) bool {
		_, compares := comparisons[test.Op]
		return (compares || test.Op == sql.IsNotNull) && slices.ContainsFunc(test.Args, isElement)
	})
}

// castElements follows a cast of a list, which gives a null element only for a null.
func castElements(from, v *facts.Column) {
	if from.Type.Kind != contract.List || v.Type.Kind != contract.List || from.InnerNull {
		return
	}
	v.Type = contract.ListOf(contract.Column{Nullable: from.Type.Fields[0].Nullable})
	for _, null := range from.Values.Inside.List() {
		if len(null.Path) == 1 && !from.Values.Loose {
			v.Values.Inside = v.Values.Inside.With(null)
		}
	}
}
