package sql

import (
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

const (
	// quietTokens is how many tokens must be read after an error before the next counts as a new mistake.
	quietTokens = 3
	maxErrors   = 20
)

// fail records an error, unless it follows from the last. It reports whether it did.
func (p *parser) fail(at diag.Span, message, help string) bool {
	p.stopSeeking()
	isNew := p.sinceError >= quietTokens && len(p.Errors) < maxErrors && !p.tooLarge
	p.sinceError = 0
	if isNew {
		p.Errors = append(p.Errors, SyntaxError{Fault: Fault{Rule: diag.Syntax, Span: at, Message: message, Help: help}})
	}
	return isNew
}

// repair notes how the parser read the text at the last error.
func (p *parser) repair(at diag.Span, text string) {
	if len(p.Errors) > 0 {
		last := &p.Errors[len(p.Errors)-1]
		last.Repair = append(last.Repair, diag.Edit{Location: diag.Location{Span: at}, Text: text})
	}
}

// mend records an error whose repair is also its fix.
func (p *parser) mend(at diag.Span, message, help, title string, edit diag.Span, text string) {
	if p.fail(at, message, help) {
		p.Errors[len(p.Errors)-1].Fix = diag.Fix{Title: title, Edits: []diag.Edit{{Location: diag.Location{Span: edit}, Text: text}}}
	}
	p.repair(edit, text)
}

// here is where to report something missing: on the next token, or on the last one if the query ends there.
func (p *parser) here() diag.Span {
	if p.atEnd() || p.is(";") {
		return p.token(-1).Span
	}
	return firstLine(p.Text, p.token(0).Span)
}

func firstLine(text string, at diag.Span) diag.Span {
	if n := strings.IndexAny(text[at.Start:at.End], "\r\n"); n > 0 {
		at.End = at.Start + n
	}
	return at
}

// quoted gives a token for a message.
func (p *parser) quoted(t *Token) string {
	const longest = 40
	if t.Kind == end {
		return "the end of the query"
	}
	at := firstLine(p.Text, t.Span)
	text := strings.ToValidUTF8(p.Text[at.Start:min(at.End, at.Start+longest)], "")
	if t.Kind == String || t.Kind == QuotedName {
		return text
	}
	return `"` + text + `"`
}

// expected words the commonest error.
func (p *parser) expected(what string) string {
	return fmt.Sprintf("expected %s, but found %s", what, p.quoted(p.token(0)))
}

// skip passes over one token or one pair of brackets.
func (p *parser) skip() {
	start := p.start()
	p.at += p.after(0)
	p.at = min(p.at, len(p.Tokens)-1)
	p.sinceError = 0
	if len(p.Errors) > 0 {
		repairs := p.Errors[len(p.Errors)-1].Repair
		if n := len(repairs) - 1; n >= 0 && repairs[n].Text == "" && strings.TrimSpace(p.Text[min(repairs[n].End, start):start]) == "" {
			repairs[n].End = p.token(-1).End
			return
		}
	}
	p.repair(p.since(start), "")
}

// skipJunk passes over text that belongs to no part of a query, up to where another could start.
func (p *parser) skipJunk(q *Query) {
	p.unexpected()
	q.Open = true
	p.skip()
	for !p.atEnd() && !p.is(")") && !p.is(";") && !p.startsClause() {
		p.skip()
	}
}

// recoverClause goes on inside a SELECT, where the next token starts none of its clauses.
func (p *parser) recoverClause(q *Query) {
	if !p.misspeltClause() {
		p.skipJunk(q)
	}
}

// recoverBracket goes on where a closing bracket should be. If the text is short of one and a
// clause starts here, this is where it was left out. Otherwise the rest of the brackets is passed over.
func (p *parser) recoverBracket(open int) {
	opener := &p.Tokens[open]
	closer := closerOf(opener.Word)
	isLeftOut := p.unclosed > 0 && (p.atEnd() || p.is(";") || p.is("as") || p.startsClause() || p.is(",") || p.startsJoin())
	if isLeftOut || int(opener.closer) < p.at {
		p.unclosed = max(0, p.unclosed-1)
		p.unclosedBracket(opener, closer)
		return
	}
	if int(opener.closer) > p.at {
		p.unexpectedInBrackets(opener, closer)
		start := p.start()
		p.at, p.sinceError = int(opener.closer), 0
		p.repair(p.since(start), "")
	}
	if !p.take(closer) {
		wrong := p.next()
		p.mend(wrong.Span, fmt.Sprintf("%s does not close %s", p.quoted(wrong), p.quoted(opener)), "write "+closer, "Change to "+closer, wrong.Span, closer)
	}
}
