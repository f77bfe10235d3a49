package dbt

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
)

// Run says which way a condition that is is_incremental() alone goes.
type Run uint8

// The runs.
const (
	FirstRun Run = iota
	LaterRun
	AsCompiled
)

// Request asks for the query that a template stands for.
type Request struct {
	File string
	// Last is the last compile of the file, or nil.
	Last *Expansion
	Run  Run
	// Relation gives the text for a literal ref, source or this.
	Relation func(Ref) string
	// Marked are tags and blocks whose output is to be found.
	Marked []diag.Span
}

// Query is a template's SQL. The text outside tags is the file's own, and a tag gives what it gave at the last compile.
type Query struct {
	source.Unit
	// Mentions are the literal tags that the text holds, once for each time.
	Mentions []Mention
	// Marked has the stretch of the text that each marked tag gave, which may be empty.
	Marked []source.Piece
	// Stale, if it is set, is a place of which only dbt knows the output. The rest is then of no use.
	Stale *Fault
}

// Render gives the query that a template stands for.
func (t *Template) Render(request Request) *Query {
	last := request.Last
	switch {
	case last != nil && len(last.readings) == 0 && t.IsUnchanged(last.Template.text):
		return unaligned(request)
	case t.Fault != nil:
		return &Query{Stale: t.Fault}
	case last == nil || len(last.readings) == 0:
		return t.render(request, nil)
	}
	q := t.render(request, last.readings[0])
	if len(last.readings) == 1 || q.Stale != nil {
		return q
	}
	// The compiled SQL does not always show where one tag's output ends. That must not matter to the result.
	other := t.render(request, last.readings[1])
	if q.Stale = other.Stale; q.Stale != nil {
		return q
	}
	if offset, differs := firstDifference(q.Text, other.Text); differs && t.IsUnchanged(last.Template.text) {
		return unaligned(request)
	} else if differs {
		at, _ := q.Locate(diag.Span{Start: offset, End: min(offset+1, len(q.Text))})
		q.Stale = &Fault{"the last compile does not show what the tags around this edit give", at.Span}
	}
	return q
}

// IsUnchanged reports whether the template is one that dbt has read.
func (t *Template) IsUnchanged(raw string) bool {
	return SameText(t.text[t.Span.Start:t.Span.End], raw)
}

// SameText compares a file's text with the raw code in a manifest.
func SameText(text, raw string) bool {
	trimmed := func(s string) string { return strings.TrimSpace(strings.TrimPrefix(Normalized(s), diag.BOM)) }
	return trimmed(text) == trimmed(raw)
}

// unaligned is the compiled SQL as a whole, with every finding at the file's start.
func unaligned(request Request) *Query {
	q := &Query{Unit: source.Written(request.Last.sql, diag.Location{File: request.File}, false)}
	for _, tag := range request.Marked {
		q.Marked = append(q.Marked, source.Piece{Span: diag.Span{End: len(q.Text)}, Written: tag.In(request.File)})
	}
	return q
}

// firstDifference compares two texts without their spaces, and gives an offset in the first.
func firstDifference(a, b string) (offset int, differs bool) {
	for rest := a; ; rest, b = rest[1:], b[1:] {
		rest, b = strings.TrimLeftFunc(rest, unicode.IsSpace), strings.TrimLeftFunc(b, unicode.IsSpace)
		if rest == "" || b == "" || rest[0] != b[0] {
			return len(a) - len(rest), rest != b
		}
	}
}

type renderer struct {
	Request
	template *Template
	query    *Query
	text     strings.Builder
}

func (t *Template) render(request Request, last *pass) *Query {
	r := &renderer{Request: request, template: t, query: &Query{}}
	r.parts(t.body, last)
	r.query.Text, r.query.Origin = r.text.String(), diag.Location{File: request.File}
	return r.query
}

func (r *renderer) write(text string, from diag.Span, exact bool) {
	if text != "" {
		start := r.text.Len()
		r.text.WriteString(text)
		r.query.Pieces = append(r.query.Pieces, source.Piece{Span: diag.Span{Start: start, End: r.text.Len()}, Written: from.In(r.File), Exact: exact})
	}
}

// parts renders a list with the results that its like had at the last compile, if last is not nil.
func (r *renderer) parts(parts []*part, last *pass) {
	m := &matcher{last: last}
	for _, p := range parts {
		if r.query.Stale != nil {
			return
		}
		start := r.text.Len()
		switch p.kind {
		case textPart:
			r.write(r.template.text[p.Start:p.End], p.Span, true)
		case relationPart:
			r.query.Mentions = append(r.query.Mentions, *p.mention)
			r.write(r.Relation(p.mention.Ref), p.Span, false)
		default:
			r.tag(p, m.find(p))
		}
		if slices.Contains(r.Marked, p.Span) {
			r.query.Marked = append(r.query.Marked, source.Piece{Span: diag.Span{Start: start, End: r.text.Len()}, Written: p.In(r.File)})
		}
	}
}

func (r *renderer) tag(p *part, last *result) {
	switch {
	case p.incremental && r.Run != AsCompiled:
		branch := 0
		if (r.Run == LaterRun) == p.negated {
			branch = 1
		}
		var same *pass
		if last != nil && len(last.passes) > 0 && last.branch == branch {
			same = last.passes[0]
		}
		if branch < len(p.branches) {
			r.parts(p.branches[branch], same)
		}
	case last == nil && r.Last == nil:
		r.query.Stale = &Fault{"dbt has not compiled this tag", p.Span}
	case last == nil:
		r.query.Stale = &Fault{"this tag, or one that it follows, has changed since the last compile", p.Span}
	default:
		r.write(last.text, p.Span, false)
		for _, inner := range last.passes {
			r.parts(p.branches[last.branch], inner)
		}
	}
}

// matcher finds the results of the last compile for the tags of one list, in order. A tag may
// be moved, copied or deleted, but not past a tag that changes a variable, and those must stay as they were.
type matcher struct {
	last *pass
	// from is the part after the last one with effects that was found.
	from int
	// seen counts the tags of each key since then.
	seen map[string]int
}

// find returns nil if the last compile had no such tag here.
func (m *matcher) find(p *part) (found *result) {
	if m.last == nil {
		return nil
	}
	skip := m.seen[p.key]
	for i := m.from; i < len(m.last.parts); i++ {
		old := m.last.parts[i]
		isSame := old.kind == p.kind && old.key == p.key && old.effects == p.effects
		if old.effects != "" && isSame {
			m.from, m.seen = i+1, nil
			return &m.last.results[i]
		}
		if old.effects != "" {
			break
		}
		if isSame && skip >= 0 {
			found, skip = &m.last.results[i], skip-1
		}
	}
	if m.seen == nil {
		m.seen = map[string]int{}
	}
	m.seen[p.key]++
	return found
}
