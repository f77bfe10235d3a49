package sqlflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// suspect notes a mistake, and the text that takes it out of the query.
func (f *flow) suspect(d diag.Diagnostic, mask diag.Edit) {
	f.suspects = append(f.suspects, Suspect{d, mask})
}

// NullMask is the text of a mask that takes out a whole expression.
const NullMask = " NULL "

// asNull masks an expression. An item keeps its name, which the queries around it may use.
func (f *flow) asNull(e *sql.Expr, s *scope) diag.Edit {
	mask := diag.Edit{Location: f.at(e.Span), Text: NullMask}
	if s != nil && s.clause == inSelect && e.Class == sql.Column && e.Alias.Text == "" && s.item == e {
		mask.Text += "AS " + sql.Spell(e.Path[len(e.Path)-1].Text) + " "
	}
	return mask
}

func (f *flow) textOf(at diag.Span) string { return f.Tree.Text[at.Start:at.End] }

func (f *flow) replacement(title string, at diag.Span, text string) diag.Fix {
	return diag.Fix{Title: title, Edits: []diag.Edit{{Location: f.at(at), Text: text}}}
}

// unresolved reports a name that means nothing.
func (f *flow) unresolved(e *sql.Expr, m meaning, s *scope) {
	name := e.Path[m.part]
	switch {
	case m.lacking != nil:
		f.missing(name, []*table{m.lacking}, nil, f.asNull(e, s))
		f.pointToOtherTable(e, m, s)
		return
	case len(e.Path) > 1:
		f.unknownQualifier(e, s)
		return
	}
	var tables []*table
	var aliases []string
	for at := s; at != nil; at = at.outer {
		item := at.aliased(name.Text)
		if item != nil && (e.Span.Start < item.Span.Start || e.Span.End > item.Span.End) {
			f.aliasTooEarly(e, item, s)
			return
		}
		if len(tables) == 0 {
			tables = at.tables
		}
		for _, c := range at.aliases {
			aliases = append(aliases, c.name)
		}
	}
	f.missing(name, tables, aliases, f.asNull(e, s))
}

// maxSuggestions bounds the mistakes that look for the nearest name, which costs a pass over all names.
const maxSuggestions = 100

func (f *flow) missing(name sql.Ident, tables []*table, candidates []string, mask diag.Edit) {
	var labels []string
	for _, t := range tables {
		if !slices.Contains(labels, t.label) {
			labels = append(labels, t.label)
		}
		for _, c := range t.columns {
			if len(f.suspects) < maxSuggestions && c.name != "" {
				candidates = append(candidates, c.name)
			}
		}
	}
	if slices.Contains(labels, "") {
		labels = nil
	}
	problem := diag.NoColumn(f.at(name.Span), name.Text, labels...).Suggest(name.Text, candidates, f.Tree.Dialect.Spell)
	if len(f.suspects) < maxSuggestions && f.looksLikeString(name.Span) {
		fix := f.replacement("Change to a string", name.Span, "'"+strings.ReplaceAll(name.Text, "'", "''")+"'")
		problem.Help, problem.Fixes = "double quotes name a column; a string takes single quotes", append([]diag.Fix{fix}, problem.Fixes...)
	}
	f.suspect(f.withQuotingHelp(problem, name), mask)
}

// withQuotingHelp knows a string by its curly quotes, and a date function's unit by its place.
func (f *flow) withQuotingHelp(d diag.Diagnostic, name sql.Ident) diag.Diagnostic {
	text, at := name.Text, f.Tree.TokenAt(name.Start)
	isUnit := at > 1 && f.Tree.Tokens[at-1].Word == "(" && strings.HasPrefix(f.Tree.Tokens[at-2].Word, "date") && slices.Contains(timeUnits, sql.Fold(text))
	switch {
	case isUnit:
		d.Help = "a unit is a string: write '" + text + "'"
	case strings.ContainsAny(text, "‘’“”"):
		d.Help, text = "these quotes are curly; a string takes straight single ones", strings.Trim(text, "‘’“”")
	default:
		return d
	}
	d.Fixes = []diag.Fix{f.replacement("Change to a string", name.Span, "'"+text+"'")}
	return d
}

// looksLikeString reports whether a name is in double quotes where a value usually stands.
func (f *flow) looksLikeString(at diag.Span) bool {
	tokens := f.Tree.Tokens
	i := f.Tree.TokenAt(at.Start)
	if i == len(tokens) || tokens[i].Kind != sql.QuotedName || f.Tree.Dialect == sql.Spark {
		return false
	}
	is := func(i int, words ...string) bool { return i >= 0 && slices.Contains(words, tokens[i].Word) }
	for is(i-1, ",") && i > 1 && tokens[i-2].Kind == sql.QuotedName {
		i -= 2
	}
	return is(i-1, "=", "==", "<>", "!=", ">", ">=", "<=", "like", "ilike", "then", "else") || is(i-1, "(") && is(i-2, "in")
}

// pointToOtherTable improves the last mistake, if exactly one other table has the column.
func (f *flow) pointToOtherTable(e *sql.Expr, m meaning, s *scope) {
	name := e.Path[m.part].Text
	having := slices.DeleteFunc(slices.Clone(s.tables), func(t *table) bool { return t.find(name) == nil })
	if len(having) != 1 || m.part != 1 || having[0].label == "" {
		return
	}
	d, meant := &f.suspects[len(f.suspects)-1].Diagnostic, f.Tree.Dialect.Spell(having[0].name)
	d.Help = fmt.Sprintf("%q has it: write %s.%s", having[0].label, meant, f.Tree.Dialect.Spell(name))
	d.Fixes = append([]diag.Fix{f.replacement("Change to "+meant+"."+f.Tree.Dialect.Spell(name), e.Path[0].Span, meant)}, d.Fixes...)
}

func (f *flow) unknownQualifier(e *sql.Expr, s *scope) {
	qualifier := e.Path[0]
	var names, quoted []string
	d := diag.New(diag.InvalidQuery, f.at(qualifier.Span), "there is no table or struct %q here", qualifier.Text)
	for at := s; at != nil; at = at.outer {
		for _, t := range at.tables {
			if t.label == "" {
				continue
			}
			names, quoted = append(names, t.name), append(quoted, fmt.Sprintf("%q", t.name))
			if sql.SameName(t.label, qualifier.Text) {
				d.Message = fmt.Sprintf("%q is called %q here", t.label, t.name)
				d.Fixes = []diag.Fix{f.replacement("Change to "+sql.Spell(t.name), qualifier.Span, sql.Spell(t.name))}
			}
		}
	}
	if d.Fixes == nil {
		d = d.Suggest(qualifier.Text, names, sql.Spell)
	}
	if d.Help == "" && len(quoted) > 0 {
		d = d.WithHelp("this FROM clause has %s", strings.Join(quoted, ", "))
	}
	f.suspectInDuckDB(d, f.asNull(e, s))
}

// suspectInDuckDB is for the mistakes that only a typed query is held to.
func (f *flow) suspectInDuckDB(d diag.Diagnostic, mask diag.Edit) {
	if f.Typer != nil {
		f.suspect(d, mask)
	}
}

func (f *flow) aliasTooEarly(e, item *sql.Expr, s *scope) {
	name := e.Path[0].Text
	f.suspectInDuckDB(diag.New(diag.InvalidQuery, f.at(e.Span), "%q is used before the select list defines it", name).
		WithRelated(f.at(item.Alias.Span), "it is defined here").WithHelp("move its definition before this use"), f.asNull(e, s))
}

func (f *flow) ambiguous(e *sql.Expr, s *scope) {
	name := e.Path[0]
	d := diag.New(diag.InvalidQuery, f.at(name.Span), "more than one table here has a column %q", name.Text)
	var choices []string
	for _, t := range s.tables {
		if t.find(name.Text) != nil && t.label != "" {
			qualified := sql.Spell(t.name) + "." + f.textOf(name.Span)
			choices, d.Fixes = append(choices, qualified), append(d.Fixes, f.replacement("Change to "+qualified, name.Span, qualified))
		}
	}
	d.Help = "give its tables aliases, and write one before it"
	if len(choices) > 1 {
		d.Help = "write " + strings.Join(choices, " or ")
	}
	d.Column = name.Text
	f.suspect(d, f.asNull(e, s))
}

// checkField reports a field that a struct lacks.
func (f *flow) checkField(parent *facts.Column, name sql.Ident, e *sql.Expr) {
	if parent.Type.Kind != contract.Struct || findField(parent.Type, name.Text) >= 0 {
		return
	}
	problem := diag.New(diag.UnknownColumn, f.at(name.Span), "this struct has no field %q", name.Text)
	problem.Column = name.Text
	f.suspect(problem.Suggest(name.Text, contract.Contract{Columns: parent.Type.Fields}.Names(), f.Tree.Dialect.Spell), f.asNull(e, nil))
}
