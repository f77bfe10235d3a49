package ide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Signature is one way to call a function.
type Signature struct {
	Label, Doc string
	// Parameters are spans of the label, which is ASCII. Active indexes them, and is past their end if the call has too many arguments.
	Parameters []diag.Span
	Active     int
	variadic   bool
}

// Signatures gives the ways to call the SQL function whose brackets hold an offset, and the first that has room for its arguments.
func (w Workspace) Signatures(file string, offset int) (all []Signature, active int) {
	s, ok := w.document(file)
	if !ok || offset > len(s.text) {
		return nil, 0
	}
	tree := s.project.ParseAs(s.path, s.sqlBefore(offset))
	name, argument := openCallIn(tree)
	if tree.Dialect != sql.DuckDB {
		return nil, 0
	}
	all = signaturesOf(name)
	for i := range all {
		all[i].Active = argument
		if all[i].variadic {
			all[i].Active = min(argument, len(all[i].Parameters)-1)
		}
	}
	return all, max(0, slices.IndexFunc(all, func(s Signature) bool { return s.Active < len(s.Parameters) }))
}

// sqlBefore gives the SQL that leads up to an offset: a file's, or that of a Python string. It is "" in a comment.
func (s document) sqlBefore(offset int) string {
	text := s.text[:offset]
	if s.isPython() {
		place := scanPython(s.text, diag.Span{End: offset})
		if place.quote == "" || !place.holdsCondition(s.text) && !startsQuery.MatchString(text[place.start:]) {
			return ""
		}
		return text[place.start:]
	}
	for token := range sql.Tokens(text) {
		if token.End == offset && (token.Kind == sql.LineComment || token.Kind == sql.BlockComment && token.Unclosed) {
			return ""
		}
	}
	if !s.isSQL() {
		return ""
	}
	return text
}

// openCallIn names the innermost call that is open at the end of a text, and counts its commas.
func openCallIn(tree *sql.Tree) (name string, commas int) {
	type opener struct {
		name   string
		commas int
		// ends marks a subquery or a template's tag, beyond which no call counts.
		ends bool
	}
	open, w := []opener{{ends: true}}, words{tree}
	for i, token := range tree.Tokens {
		switch top := &open[len(open)-1]; token.Word {
		case "(", "[", "{":
			open = append(open, opener{ends: token.Word == "{" && w.is(i-1, "{")})
			if token.Word == "(" && w.named(i-1) && len(overloadsOf(tree.Tokens[i-1].Word)) > 0 && !w.is(i-2, ".") && !w.is(i-1, "filter") {
				open[len(open)-1].name = tree.Tokens[i-1].Word
			}
		case ")", "]", "}":
			open = open[:max(1, len(open)-1)]
		case ",":
			top.commas++
		case "select":
			*top = opener{ends: true}
		}
	}
	for _, around := range slices.Backward(open) {
		if around.name != "" || around.ends {
			return around.name, around.commas
		}
	}
	return "", 0
}

// signaturesOf joins the overloads that differ only in their types.
func signaturesOf(name string) (all []Signature) {
	for rest := overloadsOf(name); len(rest) > 0; {
		var group, others []duck.Overload
		for _, overload := range rest {
			if slices.Equal(overload.Parameters, rest[0].Parameters) && overload.Variadic == rest[0].Variadic {
				group = append(group, overload)
			} else {
				others = append(others, overload)
			}
		}
		all, rest = append(all, signatureOf(name, group)), others
	}
	return all
}

func signatureOf(name string, group []duck.Overload) Signature {
	s := Signature{Label: name + "(", variadic: group[0].Variadic}
	add := func(parameter string) {
		if len(s.Parameters) > 0 {
			s.Label += ", "
		}
		s.Parameters = append(s.Parameters, diag.Span{Start: len(s.Label), End: len(s.Label) + len(parameter)})
		s.Label += parameter
	}
	for i, parameter := range group[0].Parameters {
		add(parameter + typesOf(group, ": ", func(o duck.Overload) string { return o.Types[i] }))
	}
	if s.variadic {
		add("...")
	}
	s.Label += ")" + typesOf(group, " -> ", func(o duck.Overload) string { return o.Result })
	for _, overload := range group {
		if overload.Description != "" && overload.Example != "" {
			overload.Description += "\n\n" + overload.Example
		}
		s.Doc = cmp.Or(s.Doc, overload.Description)
	}
	return s
}

// typesOf writes the types that some overloads have in one place, unless they are too many to read.
func typesOf(group []duck.Overload, lead string, of func(duck.Overload) string) string {
	const most = 4
	var types []string
	for _, overload := range group {
		if name := strings.Replace(of(overload), " WITH TIME ZONE", "TZ", 1); name != "" && !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	if len(types) == 0 || len(types) > most {
		return ""
	}
	return lead + strings.Join(types, " | ")
}
