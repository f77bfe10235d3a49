package ide

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// detailWith follows the code at the cursor as if the file held another text.
func (c *completer) detailWith(text string) facts.Inference {
	snapshot, err := c.project.Edit(c.ctx, map[string]*string{c.path: &text})
	if err != nil {
		return facts.Inference{}
	}
	if code := (document{&Project{Snapshot: snapshot}, c.path, text}).codeAt(c.offset); code != nil {
		return snapshot.Detail(c.ctx, code)
	}
	return facts.Inference{}
}

// inAttribute offers the columns of a pandas frame, or the fields of a schema whose library makes attributes of them.
func (c *completer) inAttribute(place pythonPlace) {
	if schema := c.foreignSchemaNamed(c.imported(nameBefore(c.text, c.Replace.Start-1))); schema != nil {
		for _, field := range schema.Fields {
			c.offer(Column, slices.Values([]string{field.Foreign.Attribute.Text}), func(string) (string, string) { return typeText(factsOf(field)), field.Doc })
		}
		return
	}
	for _, scope := range c.detailWith(place.closeBrackets(c.text[:c.Replace.Start]+unknownName, c.text[c.Replace.End:])).Scopes {
		if scope.At.File == c.path && scope.At.Start == c.Replace.Start {
			c.offerColumns(facts.Table{Columns: slices.DeleteFunc(slices.Clone(scope.Table.Columns), func(column facts.Column) bool {
				return !identifier.MatchString(column.Name) || slices.Contains(pythonKeywords, column.Name)
			})})
		}
	}
}

// foreignSchemaNamed prefers the file's own. Only a name with a capital is looked for in the others.
func (c *completer) foreignSchemaNamed(name string) *pipeline.Schema {
	for _, schema := range c.schemas() {
		if schema.Name == name && schema.Foreign != nil {
			return schema
		}
	}
	if name == strings.ToLower(name) {
		return nil
	}
	for schema := range c.project.foreignSchemas() {
		if schema.Name == name {
			return schema
		}
	}
	return nil
}

// unknownName stands for the name being typed, and is no column's.
const unknownName = "name_being_typed"

// inBodyString offers what a string in a function can hold: a value, a field, SQL or a column.
func (c *completer) inBodyString(place pythonPlace) {
	if place.closing(c.text) >= 0 && c.offerInString(place, c.detailWith(c.text)) {
		return
	}
	typed := c.text[place.start:c.offset]
	word := placeholder
	if place.bracket(0).callee == "query" || startsQuery.MatchString(typed) {
		// The string is in a language of its own, in which a quote may be open too.
		word += strings.Repeat("'", strings.Count(c.text[place.start:max(c.offset, place.closing(c.text))], "'")%2)
	}
	c.offerInString(place, c.detailWith(place.mend(c.text, diag.Span{Start: c.offset, End: c.Replace.End}, word)))
}

// These match the code between a column's name and a string: first the fields that it picks, and then what takes the string.
const fieldSteps = `^["']?[)\]]?((?:\s*\.struct(?:\.field\(|\[)["'][^"']*["'][)\]])*)\s*`

var (
	beforeValue = regexp.MustCompile(fieldSteps + `(?:[=!]=|\.(?:eq|ne|eq_missing|ne_missing|fill_null|fillna|replace|replace_strict|map)\(\s*\{?|` +
		`\.(?:is_in|isin)\(\s*[\[({](?:\s*["'][^"']*["']\s*,)*)\s*$`)
	beforeField = regexp.MustCompile(fieldSteps + `\.struct(?:\.field\(|\[)\s*$`)
	// beforeArgument counts only in a call of takeValues.
	beforeArgument = regexp.MustCompile(fieldSteps + `[,=]\s*$`)
	takeValues     = []string{"equal", "not_equal", "filter"}
	quotedName     = regexp.MustCompile(`["']([^"']*)["']`)
)

// columnBefore gives the last column that is named before a string, if the code between them matches.
func (c *completer) columnBefore(place pythonPlace, detail facts.Inference, between *regexp.Regexp) (facts.Column, bool) {
	// In an expression that is not followed, a string with the name of one of the frame's columns is taken for it.
	var uses []facts.Use
	for _, scope := range narrowest(detail.Scopes, c.path, c.offset) {
		for _, column := range scope.Table.Columns {
			if at := strings.LastIndex(c.text[:place.start], place.quote+column.Name+place.quote); at >= 0 {
				end := at + len(place.quote) + len(column.Name)
				uses = append(uses, facts.Use{At: diag.Span{Start: at, End: end}.In(c.path), Column: column})
			}
		}
	}
	for _, use := range slices.Backward(append(uses, detail.Uses...)) {
		if use.At.File != c.path || use.At.End > place.start-len(place.quote) || use.Defines {
			continue
		}
		code := c.text[use.At.End : place.start-len(place.quote)]
		if steps := between.FindStringSubmatch(code); steps != nil {
			path := []string{use.Column.Name}
			for _, name := range quotedName.FindAllStringSubmatch(steps[1], -1) {
				path = append(path, name[1])
			}
			return fieldAt(facts.Table{Columns: []facts.Column{use.Column}}, path)
		}
	}
	return facts.Column{}, false
}

// offerInString reports whether the inference shows what the string is for.
func (c *completer) offerInString(place pythonPlace, detail facts.Inference) bool {
	typed, call := c.text[place.start:c.offset], place.bracket(0)
	column, isValue := c.columnBefore(place, detail, beforeValue)
	if !isValue && slices.Contains(takeValues, call.callee) && (call.callee != "filter" || call.keyword != "") {
		column, isValue = c.columnBefore(place, detail, beforeArgument)
	}
	if isValue {
		c.takeWholeString(place)
		c.offer(Value, slices.Values(knownTexts(column)), nil)
		return true
	}
	if column, isField := c.columnBefore(place, detail, beforeField); isField {
		c.takeWholeString(place)
		c.offerColumns(fieldsOf(column))
		return true
	}
	scopes := narrowest(detail.Scopes, c.path, c.offset)
	switch {
	case startsQuery.MatchString(typed) && (len(scopes) > 0 || len(detail.Variables) > 0 && strings.Contains(call.callee, "sql")):
		c.inSQLString(place, &embedded{scopes: scopes, tables: c.frameNames(detail)})
	case len(scopes) == 0:
		return false
	case call.callee == "query":
		// pandas' conditions are like enough to SQL's, apart from their keywords and functions.
		c.inSQLString(place, conditionOn(scopes[0].Table))
		c.Items = slices.DeleteFunc(c.Items, func(item Item) bool { return item.Kind == Keyword || item.Kind == Function })
		for i, item := range c.Items {
			if item.Kind == Column && !identifier.MatchString(item.Label) {
				c.Items[i].Text = place.escape("`" + item.Label + "`")
			} else if item.Kind == Column {
				c.Items[i].Text = item.Label
			}
		}
	default:
		if !strings.ContainsAny(typed, " .(<>=") {
			c.takeWholeString(place)
		}
		if call.callee == "alias" {
			c.offerUnmade()
		}
		for _, scope := range scopes {
			c.offerColumns(scope.Table)
		}
	}
	return true
}

// frameNames lists the variables that hold frames before the cursor.
func (c *completer) frameNames(detail facts.Inference) (names []string) {
	for _, variable := range detail.Variables {
		if variable.At.File == c.path && variable.At.End < c.offset {
			names = append(names, c.text[variable.At.Start:variable.At.End])
		}
	}
	return names
}
