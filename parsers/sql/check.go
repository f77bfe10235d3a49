package sql

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Judge is DuckDB's own parser.
type Judge interface {
	// Parse gives each text's json_serialize_sql, or "" where DuckDB gave no answer.
	Parse(ctx context.Context, texts []string) ([]string, error)
}

// Check parses a query in DuckDB's dialect, and asks DuckDB only if that fails. The errors that DuckDB
// confirms join the outline's Faults. If DuckDB finds none, the tree has no Root, and the outline is
// DuckDB's. The tree is nil if DuckDB gave no answer.
func Check(ctx context.Context, text string, judge Judge) (*Tree, error) {
	tree := Parse(ForEngine(text), DuckDB)
	if len(tree.Errors) == 0 {
		return tree, nil
	}
	// Each error is tried with all the others repaired, since DuckDB stops at its first.
	texts := []string{tree.Text, Edited(tree.Text, tree.repairs(-1))}
	for i := 0; i < len(tree.Errors) && len(tree.Errors) > 1; i++ {
		texts = append(texts, Edited(tree.Text, tree.repairs(i)))
	}
	serialized, err := judge.Parse(ctx, texts)
	if err != nil || serialized[0] == "" {
		return nil, err
	}
	verdicts := make([]verdict, len(texts))
	for i := range verdicts {
		verdicts[i] = readVerdict(serialized[i])
	}
	if verdicts[0].parses() {
		tree.adopt(verdicts[0])
	} else {
		tree.confirm(verdicts[0], verdicts[1], verdicts[2:])
	}
	return tree, nil
}

// repairs lists the repairs of every error but one.
func (t *Tree) repairs(except int) (edits []diag.Edit) {
	for i, failure := range t.Errors {
		if i != except {
			edits = append(edits, failure.Repair...)
		}
	}
	return edits
}

// Edited makes edits in any order. Of two that overlap, it makes the one that starts first, or else the longer.
func Edited(text string, edits []diag.Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b diag.Edit) int {
		if a.Start == a.End || b.Start == b.End {
			return cmp.Or(a.Start-b.Start, a.End-b.End)
		}
		return cmp.Or(a.Start-b.Start, b.End-a.End)
	})
	var edited strings.Builder
	at := 0
	for _, edit := range edits {
		if edit.Start >= at {
			edited.WriteString(text[at:edit.Start])
			edited.WriteString(edit.Text)
			at = edit.End
		}
	}
	return edited.String() + text[at:]
}

// confirm keeps the errors that DuckDB bears out. If there is none, DuckDB's own stands for them.
func (t *Tree) confirm(written, repaired verdict, alone []verdict) {
	theirs := written.fault(t)
	var kept []SyntaxError
	for i, failure := range t.Errors {
		isAlone := repaired.parses() && (len(alone) == 0 || alone[i].Kind != "" && !alone[i].parses())
		if isAlone || i == 0 && !repaired.parses() && t.areNear(failure.Span, theirs.Span) {
			kept = append(kept, failure)
		}
	}
	if len(repaired.Statements) == 1 && len(kept) == len(t.Errors) && len(t.Outline.Faults) == 0 {
		t.Repairs = t.repairs(-1)
	}
	if len(kept) == 0 {
		kept = []SyntaxError{{Fault: theirs}}
	}
	t.Errors, t.Outline.Faults = kept, nil
	for _, failure := range kept {
		t.Outline.Faults = append(t.Outline.Faults, failure.Fault)
	}
}

// areNear reports whether two parsers that fail at these places fail at the same mistake.
func (t *Tree) areNear(a, b diag.Span) bool {
	distance := t.TokenAt(a.Start) - t.TokenAt(b.Start)
	return -quietTokens <= distance && distance <= quietTokens
}

// TokenAt gives the index of the first token that ends after an offset, or the number of tokens.
func (t *Tree) TokenAt(offset int) int {
	i, _ := slices.BinarySearchFunc(t.Tokens, offset+1, func(token Token, end int) int { return token.End - end })
	return i
}

// QueryAt gives the start of the innermost query in brackets around an offset, or 0.
func (t *Tree) QueryAt(offset int) int {
	starts := []int{0}
	for i, token := range t.Tokens[:t.TokenAt(offset)] {
		switch {
		case token.Word == "(" && i+1 < len(t.Tokens) && slices.Contains([]string{"select", "with", "from"}, t.Tokens[i+1].Word):
			starts = append(starts, token.End)
		case token.Word == "(":
			starts = append(starts, starts[len(starts)-1])
		case token.Word == ")" && len(starts) > 1:
			starts = starts[:len(starts)-1]
		}
	}
	return starts[len(starts)-1]
}

// verdict is what json_serialize_sql says of a text.
type verdict struct {
	Statements []any  `json:"statements"`
	Kind       string `json:"error_type"`
	Message    string `json:"error_message"`
	// Location is written "[start,length]".
	Location string `json:"location"`
}

func readVerdict(serialized string) (v verdict) {
	_ = json.Unmarshal([]byte(serialized), &v) // It then says nothing.
	return v
}

// parses is also true of a PIVOT without an IN list and of other statements, for which DuckDB gives no tree.
func (v verdict) parses() bool {
	return len(v.Statements) > 0 || strings.HasPrefix(v.Message, "Only SELECT statements")
}

func (v verdict) fault(t *Tree) Fault {
	fault := Fault{Rule: diag.Syntax, Span: t.Errors[0].Span}
	if v.Kind != "parser" && v.Kind != "syntax" {
		fault.Rule = diag.InvalidQuery
	}
	fault.Message, _, _ = strings.Cut(cmp.Or(v.Message, t.Errors[0].Message), "\n")
	written, _, _ := strings.Cut(strings.Trim(v.Location, "[]"), ",")
	if start, err := strconv.Atoi(written); err == nil && len(t.Tokens) > 0 {
		fault.Span = firstLine(t.Text, t.Tokens[min(t.TokenAt(start), len(t.Tokens)-1)].Span)
	}
	return fault
}
