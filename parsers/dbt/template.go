package dbt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Template is a file's text, or one snapshot in it, with its tags.
type Template struct {
	// Name is a snapshot's, and NameAt where it is written.
	Name   string
	NameAt diag.Span
	// Span is the part of the file that dbt renders.
	Span diag.Span
	// Config has the arguments of its config(…) tags. One that is given under a condition is not Literal.
	Config map[string]Argument
	// Snapshots are a file's {% snapshot %} blocks.
	Snapshots []*Template
	// Fault, if it is set, is where the parse stopped.
	Fault *Fault

	text string
	body []*part
}

type partKind uint8

const (
	textPart partKind = iota
	// relationPart is a literal ref, source or this.
	relationPart
	// outputPart is any other tag or block that writes text, and silentPart one that writes none.
	outputPart
	silentPart
	ifPart
	forPart
)

// part is a stretch of text, a tag, or a block with its tags.
type part struct {
	kind partKind
	// Span is the text, the tag, the opening tag of an if or a for, or the whole of another block.
	diag.Span
	mention *Mention
	// words are those of its own tags. Only an if and a for have branches, whose tags are not its own.
	words    []word
	branches [][]*part
	// key is equal for two parts that do the same, apart from what their branches write.
	key string
	// effects stands for what it does to variables, and is "" if nothing. assigns lists those variables.
	effects string
	assigns []string
	// hasElse means that the last branch is taken if no other is.
	hasElse bool
	// incremental is set for a condition that is is_incremental() alone, and negated if it follows a not.
	incremental, negated bool
}

// deepest is how deeply blocks may nest.
const deepest = 200

// Parse finds the tags of a file's text.
func Parse(text string) *Template {
	t := &Template{text: text, Span: diag.Span{End: len(text)}}
	p := &parser{template: t}
	p.tokens, p.fault = scan(text)
	t.body = p.body(0)
	if p.at < len(p.tokens) {
		p.fail(p.tokens[p.at].Span, "this {%% %s %%} belongs to no block", p.statement())
	}
	t.Fault = p.fault
	return t
}

type parser struct {
	template *Template
	tokens   []token
	at       int
	fault    *Fault
}

func (p *parser) fail(at diag.Span, format string, args ...any) {
	if p.fault == nil {
		p.fault = &Fault{fmt.Sprintf(format, args...), at}
	}
}

// statement gives the first word of the next token, if that is a statement.
func (p *parser) statement() string {
	if p.at == len(p.tokens) || p.tokens[p.at].kind != statementToken || len(p.tokens[p.at].words) == 0 {
		return ""
	}
	return p.tokens[p.at].words[0].text
}

// body reads parts up to a tag that ends or divides a block.
func (p *parser) body(depth int) (parts []*part) {
	for p.at < len(p.tokens) {
		t, name := p.tokens[p.at], p.statement()
		if name == "else" || name == "elif" || strings.HasPrefix(name, "end") {
			break
		}
		p.at++
		var next *part
		switch {
		case t.kind == commentToken:
		case t.kind == textToken:
			next = &part{Span: t.Span}
		case len(t.words) == 0:
			p.fail(t.Span, "this tag is empty")
		case depth > deepest:
			p.fail(t.Span, "blocks nest more than %d deep here", deepest)
		case t.kind == outputToken:
			next = p.output(t, depth)
		case name == "if" || name == "for":
			next = p.branching(t, depth)
		case name == "snapshot" && len(t.words) == 2 && p.template.Name == "":
			p.snapshot(t, depth)
		default:
			next = p.other(t, depth)
		}
		if next != nil {
			parts = append(parts, next)
		}
	}
	return parts
}

// mutators are the methods by which an expression can change a variable.
var mutators = []string{"append", "extend", "insert", "update", "pop", "popitem", "remove", "clear", "setdefault", "add", "sort", "reverse", "next"}

func (p *parser) output(t token, depth int) *part {
	if mention := mentionOf(t); mention != nil {
		return &part{kind: relationPart, Span: t.Span, mention: mention}
	}
	if arguments, ok := argumentsOf(t.words, "config"); ok {
		given := map[string]Argument{}
		addConfig(given, arguments, t.Span)
		if p.template.Config == nil {
			p.template.Config = make(map[string]Argument, len(given))
		}
		for key, argument := range given {
			argument.Literal = argument.Literal && depth == 0
			p.template.Config[key] = argument
		}
		return nil
	}
	made := &part{kind: outputPart, Span: t.Span, words: t.words, key: joined(t.words)}
	for i := 2; i+1 < len(t.words); i++ {
		if t.words[i-1].text == "." && t.words[i+1].text == "(" && slices.Contains(mutators, t.words[i].text) {
			made.effects, made.assigns = made.key, []string{t.words[0].text}
		}
	}
	return made
}

// end takes a block's closing tag.
func (p *parser) end(opening token) {
	if name := opening.words[0].text; p.statement() == "end"+name {
		p.at++
	} else {
		p.fail(opening.Span, "this {%% %s %%} has no {%% end%[1]s %%}", name)
	}
}

func (p *parser) branching(opening token, depth int) *part {
	first := p.at - 1
	block := &part{kind: ifPart, Span: opening.Span, words: opening.words, branches: [][]*part{p.body(depth + 1)}}
	if opening.words[0].text == "for" {
		block.kind = forPart
	}
	for !block.hasElse && (p.statement() == "else" || p.statement() == "elif" && block.kind == ifPart) {
		block.hasElse, block.words = p.statement() == "else", slices.Concat(block.words, p.tokens[p.at].words)
		p.at++
		block.branches = append(block.branches, p.body(depth+1))
	}
	p.end(opening)
	block.key = joined(block.words)
	for i, branch := range block.branches {
		for _, inner := range branch {
			if inner.effects != "" {
				block.effects, block.assigns = fmt.Sprint(block.effects, block.key, i, inner.effects), append(block.assigns, inner.assigns...)
			}
		}
	}
	leaves := func(t token) bool {
		return t.kind == statementToken && len(t.words) == 1 && (t.words[0].text == "break" || t.words[0].text == "continue")
	}
	isWritten := func(inner *part) bool {
		return inner.kind == textPart && strings.TrimSpace(p.template.text[inner.Start:inner.End]) != ""
	}
	switch condition := strings.TrimSuffix(block.key, "else "); {
	case block.kind == forPart && slices.ContainsFunc(p.tokens[first:p.at], leaves):
		return p.whole(first, outputPart, block.assigns)
	case block.kind == forPart && !slices.ContainsFunc(block.branches[0], isWritten):
		block.key += "blank" // The compiled SQL does not show how often such a loop ran.
	case block.effects == "":
		block.negated = condition == "if not is_incremental ( ) "
		block.incremental = block.negated || condition == "if is_incremental ( ) "
	}
	return block
}

func (p *parser) snapshot(opening token, depth int) {
	file := p.template
	p.template = &Template{Name: opening.words[1].text, NameAt: opening.words[1].Span, text: file.text}
	p.template.body, p.template.Span = p.body(depth), diag.Span{Start: opening.End, End: len(file.text)}
	if p.at < len(p.tokens) {
		p.template.Span.End = p.tokens[p.at].Start
	}
	p.end(opening)
	file.Snapshots, p.template = append(file.Snapshots, p.template), file
}

// other reads a statement that is taken as a whole, with its block if it has one.
func (p *parser) other(t token, depth int) *part {
	first, kind := p.at-1, silentPart
	assignment := slices.IndexFunc(t.words, func(w word) bool { return w.text == "=" })
	if slices.ContainsFunc(t.words[:max(assignment, 0)], func(w word) bool { return w.text == "|" }) {
		assignment = -1 // It is the argument of a block's filter.
	}
	var assigns []string
	for _, w := range t.words[1:max(assignment, min(2, len(t.words)))] {
		if w.kind == nameWord {
			assigns = append(assigns, w.text)
		}
	}
	switch name := t.words[0].text; {
	case name == "set" && assignment >= 0, name == "do", name == "import", name == "from":
	case name == "call", name == "filter", name == "with", name == "block", name == "autoescape":
		kind = outputPart
		fallthrough
	case name == "set", name == "macro":
		for _, inner := range p.body(depth + 1) {
			assigns = append(assigns, inner.assigns...)
		}
		p.end(t)
	default:
		kind = outputPart
	}
	if t.words[0].text == "call" {
		assigns = append(assigns, "load_result")
	}
	return p.whole(first, kind, assigns)
}

// whole makes one part of the tokens from the first to the last that was read.
func (p *parser) whole(first int, kind partKind, assigns []string) *part {
	made := &part{kind: kind, Span: diag.Span{Start: p.tokens[first].Start, End: p.tokens[p.at-1].End}, assigns: assigns}
	var key strings.Builder
	for _, t := range p.tokens[first:p.at] {
		made.words = append(made.words, t.words...)
		if t.kind == textToken {
			key.WriteString(strings.ReplaceAll(p.template.text[t.Start:t.End], "\r\n", "\n"))
		} else if t.kind != commentToken {
			key.WriteString("{" + joined(t.words) + "}")
		}
	}
	made.key = key.String()
	if kind == silentPart || len(assigns) > 0 {
		made.effects = made.key
	}
	return made
}

// walk visits each part before those in its branches, which it enters if visit returns true.
func walk(parts []*part, visit func(*part) bool) {
	for _, p := range parts {
		if visit(p) {
			for _, branch := range p.branches {
				walk(branch, visit)
			}
		}
	}
}

// Mentions lists the literal refs, sources and this: all of them, or only those outside every block.
func (t *Template) Mentions(all bool) (mentions []Mention) {
	walk(t.body, func(p *part) bool {
		if p.mention != nil {
			mentions = append(mentions, *p.mention)
		}
		return all
	})
	return mentions
}

// NeedsDbt reports whether it has a tag that only dbt can expand.
func (t *Template) NeedsDbt() (needs bool) {
	walk(t.body, func(p *part) bool {
		needs = needs || p.kind != textPart && p.kind != relationPart && !p.incremental
		return !needs
	})
	return needs
}

// FirstUse finds the first tag that only dbt can expand and that uses one of some names.
func (t *Template) FirstUse(isAmong func(name string) bool) (at diag.Span, name string) {
	walk(t.body, func(p *part) bool {
		if name == "" && !p.incremental {
			at, name = p.Span, p.uses(isAmong)
		}
		return name == ""
	})
	return at, name
}

func (p *part) uses(isAmong func(name string) bool) string {
	for _, w := range p.words {
		if w.kind == nameWord && isAmong(w.text) {
			return w.text
		}
	}
	return ""
}

// AsksIncremental reports whether some condition is is_incremental() alone.
func (t *Template) AsksIncremental() (asks bool) {
	walk(t.body, func(p *part) bool {
		asks = asks || p.incremental
		return true
	})
	return asks
}

// Dependents lists the tags and blocks that use one of some names, themselves or through a variable.
func (t *Template) Dependents(isAmong func(name string) bool) (tags []diag.Span) {
	variables := map[string]bool{}
	walk(t.body, func(p *part) bool {
		if p.uses(func(name string) bool { return variables[name] || isAmong(name) }) == "" {
			return true
		}
		for _, name := range p.assigns {
			variables[name] = true
		}
		if p.kind != silentPart {
			tags = append(tags, p.Span)
		}
		return false
	})
	return tags
}
