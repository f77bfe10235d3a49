package dbtcontract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
	"github.com/lakepact/lakepact/parsers/sql"
)

// call is one entry of a list of tests.
type call struct {
	name, body *properties.Node
	// defaults are those of dbt_project.yml, the outermost first.
	defaults []*properties.Node
}

func (r reader) callOf(item *properties.Node) call {
	c := call{name: item, defaults: r.TestConfigs}
	if name := item.Get("test_name"); name != nil {
		c.name, c.body = name, item
	} else if pairs := item.Mapping(); len(pairs) == 1 {
		c.name, c.body = pairs[0].Key, pairs[0].Value
	}
	if len(r.TestConfigs) > 0 {
		// The innermost key may name this test: by its own name, or by one that dbt makes up and that starts with its kind.
		for _, pair := range r.TestConfigs[len(r.TestConfigs)-1].Mapping() {
			key := strings.TrimPrefix(strings.TrimPrefix(pair.Key.Text, "dbt_utils_"), "source_")
			if pair.Key.Text == c.body.Get("name").String() || strings.HasPrefix(key, strings.TrimPrefix(c.name.String(), "dbt_utils.")+"_") {
				c.defaults = append(slices.Clip(c.defaults), pair.Value)
			}
		}
	}
	return c
}

func (c call) argument(name string) *properties.Node {
	return cmp.Or(c.body.Get("arguments", name), c.body.Get(name))
}

func (c call) config(name string) *properties.Node {
	value := cmp.Or(c.body.Get("config", name), c.argument(name))
	for _, defaults := range slices.Backward(c.defaults) {
		value = cmp.Or(value, defaults.Get("+"+name), defaults.Get(name))
	}
	return value
}

// flag reads an argument that is true or false.
func (c call) flag(name string, otherwise bool) (value, ok bool) {
	if n := c.argument(name); n != nil {
		return n.Bool()
	}
	return otherwise, true
}

var (
	anyFailure  = regexp.MustCompile(`^\s*(!=\s*0|<>\s*0|>\s*0|>=\s*1)\s*$`)
	someFailure = regexp.MustCompile(`^\s*(!=\s*0|<>\s*0|>\s*\d+|>=\s*[1-9]\d*)\s*$`)
)

// addTest reads a test, which stands under a column unless that is nil.
func (r reader) addTest(item *properties.Node, column *pipeline.ColumnName) {
	c := r.callOf(item)
	isEnabled, isSure := true, true
	if enabled := c.config("enabled"); enabled != nil {
		isEnabled, isSure = enabled.Bool()
	}
	if !c.name.IsScalar() || isSure && !isEnabled {
		return
	}
	t := pipeline.Test{Name: written(c.name), Runs: isSure, Where: written(c.config("where"))}
	if column != nil {
		t.Columns = []pipeline.ColumnName{*column}
	} else if name := c.argument("column_name"); name != nil {
		t.Columns = []pipeline.ColumnName{r.name(name, false)}
	}
	matches := func(name string, pattern *regexp.Regexp) bool {
		return c.config(name) == nil || pattern.MatchString(c.config(name).Text)
	}
	countsRows := c.config("fail_calc") == nil || c.config("fail_calc").Text == "count(*)"
	isError := c.config("severity") == nil || strings.EqualFold(c.config("severity").Text, "error")
	t.Provable = countsRows && matches("error_if", someFailure) && matches("warn_if", someFailure)
	t.Holds = isSure && countsRows && isError && matches("error_if", anyFailure) && t.Where.Text == "" && c.config("limit").String() != "0"
	if c.config("where").HasJinja() || t.Where.Text != "" && r.Redefined("get_where_subquery") {
		t.Where, t.Provable = pipeline.Name{}, false
	}
	r.Tests = append(r.Tests, settled(r.withMeaning(t, c)))
}

func (r reader) withMeaning(t pipeline.Test, c call) pipeline.Test {
	kind := strings.TrimPrefix(t.Name.Text, "dbt.")
	switch {
	case r.Redefined("test_" + strings.TrimPrefix(kind, "dbt_utils.")):
	case kind == "dbt_utils.unique_combination_of_columns":
		areQuoted, ok := c.flag("quote_columns", false)
		t.Kind, t.Columns = pipeline.UniqueWithNulls, r.names(c.argument("combination_of_columns"), areQuoted)
		if ok && len(t.Columns) > 0 {
			return t
		}
	case kind == "dbt_utils.expression_is_true":
		return expressionTest(t, c.argument("expression"))
	case len(t.Columns) == 0:
	case kind == "not_null":
		t.Kind, t.RowCheck = pipeline.NotNull, filtered(t, sql.Spell(t.Columns[0].Text)+" IS NOT NULL")
		return t
	case kind == "unique":
		t.Kind = pipeline.Unique
		return t
	case kind == "accepted_values":
		return acceptedValues(t, c)
	case kind == "dbt_utils.accepted_range":
		return acceptedRange(t, c)
	case kind == "relationships":
		return r.relationship(t, c.argument("to"), c.argument("field"))
	}
	t.Runs = false // A macro need not use the column that it is given.
	return unknownTest(t)
}

// unknownTest is one that needs its columns, and of which nothing else is known.
func unknownTest(t pipeline.Test) pipeline.Test {
	return pipeline.Test{Name: t.Name, IsConstraint: t.IsConstraint, Columns: t.Columns, Runs: t.Runs, Where: t.Where}
}

// settled promises nothing of a name that may be no column's.
func settled(t pipeline.Test) pipeline.Test {
	if slices.ContainsFunc(t.Columns, func(name pipeline.ColumnName) bool { return name.Doubtful }) {
		return unknownTest(t)
	}
	return t
}

// filtered gives the row check of a test that has a filter, and "" for any other, which the facts of its column decide.
func filtered(t pipeline.Test, condition string) string {
	if t.Where.Text == "" {
		return ""
	}
	return "NOT ((" + t.Where.Text + "\n) IS TRUE) OR (" + condition + "\n)"
}

func expressionTest(t pipeline.Test, expression *properties.Node) pipeline.Test {
	if !expression.IsScalar() || expression.HasJinja() {
		return unknownTest(t)
	}
	condition := written(expression)
	if len(t.Columns) > 0 {
		condition.Text, condition.Exact = sql.Spell(t.Columns[0].Text)+" "+condition.Text, false
	}
	return withCondition(t, condition)
}

func withCondition(t pipeline.Test, condition pipeline.Name) pipeline.Test {
	t.Kind, t.Condition, t.RowCheck = pipeline.Expression, condition, cmp.Or(filtered(t, condition.Text), condition.Text)
	return t
}

var plainString = regexp.MustCompile(`^'([^'\\]*)'$`)

// literal reads SQL that is one string, number, true or false.
func literal(text string) (contract.Value, bool) {
	if inner := plainString.FindStringSubmatch(text); inner != nil {
		return contract.Text(inner[1]), true
	}
	if folded := sql.Fold(text); folded == "true" || folded == "false" {
		return contract.Boolean(folded == "true"), true
	}
	if strings.ContainsAny(text, "eE") { // It is a float, to which the column is cast.
		return contract.Value{}, false
	}
	return contract.Number(text)
}

func acceptedValues(t pipeline.Test, c call) pipeline.Test {
	isQuoted, isRead := c.flag("quote", true)
	var texts []string
	for _, item := range c.argument("values").List() {
		text, isPrinted := item.Printed()
		if isQuoted {
			text = "'" + text + "'"
		}
		value, isLiteral := literal(text)
		texts, t.Literals.Values, isRead = append(texts, text), append(t.Literals.Values, value), isRead && isPrinted && isLiteral
	}
	if !isRead || len(texts) == 0 {
		return unknownTest(t)
	}
	t.Kind, t.Literals.Kind = pipeline.Accepted, contract.Enum
	t.RowCheck = filtered(t, sql.Spell(t.Columns[0].Text)+" IN ("+strings.Join(texts, ", ")+")")
	return t
}

// acceptedRange is an expression unless it includes its bounds and they are literals. A bound may be any SQL, such as another column.
func acceptedRange(t pipeline.Test, c call) pipeline.Test {
	isInclusive, isRead := c.flag("inclusive", true)
	isPlain := isInclusive
	var parts []string
	bound := func(name, operator string) *contract.Value {
		if c.argument(name) == nil {
			return nil
		}
		text, isPrinted := c.argument(name).Printed()
		value, isLiteral := literal(text)
		if isInclusive {
			operator += "="
		}
		parts, isRead, isPlain = append(parts, sql.Spell(t.Columns[0].Text)+" "+operator+" "+text), isRead && isPrinted, isPlain && isLiteral
		return &value
	}
	bounds := contract.Constraint{Kind: contract.Range, Min: bound("min_value", ">"), Max: bound("max_value", "<")}
	condition := strings.Join(parts, " AND ")
	switch {
	case !isRead || len(parts) == 0:
		return unknownTest(t)
	case !isPlain:
		return withCondition(t, pipeline.Name{Text: condition, At: cmp.Or(c.argument("min_value"), c.argument("max_value")).At})
	}
	t.Kind, t.Literals, t.RowCheck = pipeline.Accepted, bounds, filtered(t, condition)
	return t
}

func (r reader) relationship(t pipeline.Test, to, field *properties.Node) pipeline.Test {
	t.Kind, t.Field = pipeline.Relationship, r.name(field, false)
	if r.Resolve != nil {
		t.Target = r.Resolve(to)
	}
	t.Runs = t.Runs && t.Target != "" // dbt disables a test that leads nowhere.
	if t.Target == "" || t.Field.Doubtful {
		return unknownTest(t)
	}
	return t
}
