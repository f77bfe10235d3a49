package dbt

import (
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
)

var callStart = regexp.MustCompile(`\b(ref|source)\s*\(`)

// longestCall bounds the search for a call's closing bracket.
const longestCall = 1000

// Calls finds each literal ref(…) and source(…) in any text: inside other tags, in YAML and in Python too.
func Calls(text string) (calls []Mention) {
	for _, match := range callStart.FindAllStringSubmatchIndex(text, -1) {
		arguments, end := readWords(text[:min(len(text), match[1]+longestCall)], match[1], ")")
		if end < 0 {
			continue
		}
		words := slices.Concat([]word{{text: text[match[2]:match[3]]}, {text: "("}}, arguments, []word{{text: ")"}})
		if mention := mentionOf(token{Span: diag.Span{Start: match[0], End: end + 1}, words: words}); mention != nil {
			calls = append(calls, *mention)
		}
	}
	return calls
}

// Comments finds a text's {# … #}.
func Comments(text string) (comments []diag.Span) {
	tokens, _ := scan(text)
	for _, t := range tokens {
		if t.kind == commentToken {
			comments = append(comments, t.Span)
		}
	}
	return comments
}

// Sketch gives a rough query with no help from a compile, for completion at an offset. A block
// gives the branch around the offset or else its first, once, and an unknown tag gives a null.
func (t *Template) Sketch(request Request, offset int) *Query {
	r := &renderer{Request: request, template: t, query: &Query{}}
	r.sketch(t.body, offset)
	r.query.Text, r.query.Origin = r.text.String(), diag.Location{File: request.File}
	return r.query
}

func (r *renderer) sketch(parts []*part, offset int) {
	holdsOffset := func(branch []*part) (holds bool) {
		walk(branch, func(p *part) bool {
			holds = holds || p.Contains(offset)
			return !holds
		})
		return holds
	}
	for _, p := range parts {
		switch p.kind {
		case textPart, relationPart:
			r.parts([]*part{p}, nil)
		case outputPart:
			r.write("null", p.Span, false)
		case ifPart, forPart:
			r.sketch(p.branches[max(0, slices.IndexFunc(p.branches, holdsOffset))], offset)
		case silentPart:
		}
	}
}
