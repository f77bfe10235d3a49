// Package directive reads the comments that speak to Lakepact: options, columns, row checks and suppressions.
package directive

import (
	"strings"
	"unicode"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Directive is a "-- lakepact: key = value", "-- lakepact: column name: annotation" or "-- lakepact: check name: condition" comment.
type Directive struct {
	// Column means that Key is a column's name and Value its annotation.
	Column bool
	// Value has as many bytes as its span. Where an annotation goes on in the
	// next comment, that comment's dashes are spaces.
	Key, Value source.Text
	// Whole is the directive's comments, without the last line ending.
	Whole diag.Span
}

// Read reads the options, columns and suppressions of a SQL file.
func Read(path, text string) (directives []Directive, ignores []Ignore, problems []diag.Diagnostic) {
	comments := lineComments(text)
	ignores, problems = Ignores(path, text, comments)
	directives = make([]Directive, 0, len(comments))
	for i, comment := range comments {
		body, ok := directiveBody(text, comment)
		if !ok || firstWord(body.Value) == "ignore" {
			continue
		}
		if directive, ok := namedDirective(text, body, comments[i:]); ok {
			if directive.Column {
				directives = append(directives, directive)
			}
		} else if directive, ok := optionDirective(text, body, comment); ok {
			directives = append(directives, directive)
		} else {
			problems = append(problems, malformed(path, body, comment))
		}
	}
	return directives, ignores, problems
}

// Checks reads the row checks of a SQL file. Key is a check's name, and Value its condition.
func Checks(text string) (checks []Directive) {
	if !strings.Contains(text, "check") {
		return nil
	}
	comments := lineComments(text)
	for i, comment := range comments {
		body, ok := directiveBody(text, comment)
		if !ok || firstWord(body.Value) != "check" {
			continue
		}
		if check, ok := namedDirective(text, body, comments[i:]); ok {
			checks = append(checks, check)
		}
	}
	return checks
}

// lineComments stops at the first code after which no directive can follow.
func lineComments(text string) []diag.Span {
	last := max(strings.LastIndex(text, "lakepact:"), strings.LastIndex(text, "bauplan:"))
	if last < 0 {
		return nil
	}
	comments := make([]diag.Span, 0, 16)
	for token := range sql.Tokens(text) {
		if token.Kind == sql.LineComment {
			body := strings.TrimRight(text[token.Start:token.End], "\r\n")
			comments = append(comments, diag.Span{Start: token.Start, End: token.Start + len(body)})
		} else if token.Start > last {
			break
		}
	}
	return comments
}

// directiveBody returns what follows "lakepact:" in a comment that starts with it.
func directiveBody(text string, comment diag.Span) (source.Text, bool) {
	rest := strings.TrimLeftFunc(text[comment.Start+len("--"):comment.End], unicode.IsSpace)
	body, ok := strings.CutPrefix(rest, "lakepact:")
	if !ok {
		body, ok = strings.CutPrefix(rest, "bauplan:")
	}
	return source.Slice(text, comment.End-len(body), comment.End), ok
}

func firstWord(s string) string {
	if end := strings.IndexFunc(s, func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }); end >= 0 {
		return s[:end]
	}
	return s
}

func optionDirective(text string, body source.Text, comment diag.Span) (Directive, bool) {
	key := firstWord(body.Value)
	rest, ok := strings.CutPrefix(strings.TrimSpace(body.Value[len(key):]), "=")
	if !ok || key == "" {
		return Directive{}, false
	}
	start := body.At.End - len(rest)
	length, _ := scanValue(rest, false)
	return Directive{Key: source.Slice(text, body.At.Start, body.At.Start+len(key)), Value: source.Slice(text, start, start+length), Whole: comment}, true
}

// namedDirective reads a column or a check from the first comment, and on through the next ones while a bracket is open.
func namedDirective(text string, body source.Text, comments []diag.Span) (Directive, bool) {
	word := firstWord(body.Value)
	isColumn := word == "column"
	if !isColumn && word != "check" {
		return Directive{}, false
	}
	name, start, ok := columnName(text, source.Slice(text, body.At.Start+len(word), body.At.End))
	if !ok {
		return Directive{}, false
	}
	length, open := scanValue(text[start:body.At.End], isColumn)
	d := Directive{Column: isColumn, Key: name, Value: source.Slice(text, start, start+length), Whole: comments[0]}
	if open <= 0 {
		return d, true
	}
	joined, end := []byte(d.Value.Value), d.Whole.End
	for _, next := range comments[1:] {
		if _, own := directiveBody(text, next); own || strings.TrimSpace(text[end:next.Start]) != "" {
			break
		}
		from := next.Start + len("--")
		length, opened := scanValue(text[from:next.End], isColumn)
		joined = append(joined, strings.Repeat(" ", from-d.Value.At.Start-len(joined))...)
		joined, end = append(joined, text[from:from+length]...), next.End
		open += opened
		if open <= 0 {
			d.Value.Value, d.Value.At.End, d.Whole.End = string(joined), from+length, end
			break
		}
	}
	return d, true
}

// columnName reads `name:` or `"any name":`, and returns the offset after the colon.
func columnName(text string, rest source.Text) (name source.Text, after int, ok bool) {
	start := rest.At.Start
	if !strings.HasPrefix(rest.Value, `"`) {
		colon := strings.IndexByte(rest.Value, ':')
		if colon <= 0 || strings.ContainsAny(rest.Value[:colon], `=["`) {
			return source.Text{}, 0, false
		}
		return source.Slice(text, start, start+colon), start + colon + 1, true
	}
	for token := range sql.Tokens(rest.Value) {
		tail, ok := strings.CutPrefix(strings.TrimSpace(rest.Value[token.End:]), ":")
		if !ok || token.End <= len(`""`) {
			break
		}
		return source.Text{Value: token.Name(rest.Value), At: diag.Span{Start: start + 1, End: start + token.End - 1}}, rest.At.End - len(tail), true
	}
	return source.Text{}, 0, false
}

// scanValue returns the length of s up to a comment outside quotes, and how many
// brackets that leaves open. Only Python's strings have backslash escapes.
func scanValue(s string, python bool) (length, open int) {
	var quote byte
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && c == '\\' && python:
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[' || c == '{':
			open++
		case c == ')' || c == ']' || c == '}':
			open--
		case c == '#' && python || c == '-' && strings.HasPrefix(s[i:], "--"):
			return i, open
		}
	}
	return len(s), open
}

func malformed(path string, body source.Text, comment diag.Span) diag.Diagnostic {
	if body.Value == "" {
		body.At = comment
	}
	word := firstWord(body.Value)
	if word == "column" || diag.Nearest(word, []string{"column"}) != "" {
		return diag.New(diag.Syntax, body.At.In(path), "this column directive does not parse").
			WithHelp("write it like -- lakepact: column fare: Float64 | None")
	}
	if word == "check" || diag.Nearest(word, []string{"check"}) != "" {
		return diag.New(diag.Syntax, body.At.In(path), "this check directive does not parse").
			WithHelp("write it like -- lakepact: check leaves_later: leaves > arrives")
	}
	return diag.New(diag.Syntax, body.At.In(path), "this directive does not parse").
		WithHelp("write option = value, or column name: Type")
}
