package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// rejected reports the mistakes in a query that the binder refuses. doubt says why its word may not hold in a run.
func (q *Query) rejected(ctx context.Context, s *front.Sources, followed sqlflow.Result, bound *duck.Bound, doubt *facts.Cause) (facts.Inference, error) {
	inference := followed.Inference
	if q.madeUpValue && !q.failsForAnyValue(bound) {
		doubt = cmp.Or(doubt, q.lost("a parameter has no default, and DuckDB needs its value"))
	}
	confirmed, left, err := q.confirm(ctx, s, followed.Suspects, bound)
	inference.Problems = confirmed
	// DuckDB's own error is added unless it goes away with the mistakes that are reported.
	theirs := q.explain(bound.Error)
	isOther := len(confirmed) == 0 || left != nil && left.Message == bound.Error.Message && theirs.Rule != diag.UnknownColumn
	if isOther && (theirs.Rule == diag.UnknownColumn || doubt == nil) {
		inference.Problems = append(inference.Problems, ownWords(theirs, followed.Suspects))
	}
	if len(inference.Problems) == 0 {
		inference.Lost = doubt
	}
	return inference, err
}

// ownWords prefers our report of a column that DuckDB also cannot find.
func ownWords(theirs diag.Diagnostic, suspects []sqlflow.Suspect) diag.Diagnostic {
	for _, suspect := range suspects {
		if suspect.Rule == diag.UnknownColumn && theirs.Rule == diag.UnknownColumn && sql.SameName(suspect.Column, theirs.Column) {
			return suspect.Diagnostic
		}
	}
	return theirs
}

// faulty reports a query's syntax errors, and the mistakes in the parts that they leave intact.
func (q *Query) faulty(ctx context.Context, s *front.Sources, followed sqlflow.Result) (facts.Inference, error) {
	inference := withPlaces(q.opaque(nil), followed)
	for _, fault := range q.tree.Outline.Faults[:max(1, len(q.tree.Errors))] {
		inference.Problems = append(inference.Problems, fault.In(q.file))
	}
	if q.tree.Repairs == nil {
		return inference, nil
	}
	// A repair is a guess. It may change what the rest of its own SELECT needs, though not the columns of its tables.
	intact := slices.DeleteFunc(followed.Suspects[:min(len(followed.Suspects), mostTried)], func(suspect sqlflow.Suspect) bool {
		return slices.ContainsFunc(q.tree.Repairs, func(repair diag.Edit) bool {
			touches := repair.Start <= suspect.Mask.End && suspect.Mask.Start <= repair.End
			return touches || suspect.Rule != diag.UnknownColumn && q.tree.QueryAt(repair.Start) == q.tree.QueryAt(suspect.Start)
		})
	})
	confirmed, _, err := q.confirm(ctx, s, intact, nil)
	inference.Problems = append(inference.Problems, confirmed...)
	return inference, err
}

// mostTried is how many suspects are tried one by one. If all of them hold, the unknown names after them are believed.
const mostTried = 20

// confirm keeps the suspects that DuckDB bears out. It stops at its first error, so each is tried with all the others
// masked: the error must change, or go away, once that one is masked too. left is the error that no mask takes away.
// written is its answer on the text as it is, if that has been asked.
func (q *Query) confirm(ctx context.Context, s *front.Sources, suspects []sqlflow.Suspect, written *duck.Bound) (confirmed []diag.Diagnostic, left *duck.Error, err error) {
	if len(suspects) == 0 {
		return nil, nil, nil
	}
	var texts []string
	var bound []duck.Bound
	if written != nil {
		texts, bound = []string{q.tree.Text}, []duck.Bound{*written}
	}
	try := func(masks []diag.Edit) int {
		text := sql.Edited(q.tree.Text, slices.Concat(q.tree.Repairs, masks))
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
		return slices.Index(texts, text)
	}
	masks := make([]diag.Edit, len(suspects))
	for i, suspect := range suspects {
		masks[i] = suspect.Mask
	}
	all := try(masks)
	trials := make([]struct{ with, without int }, min(len(suspects), mostTried))
	for i := range trials {
		others := q.masksAround(masks, masks[i])
		trials[i].with, trials[i].without = try(others), try(append(others, masks[i]))
	}
	requests := make([]duck.Query, len(texts)-len(bound))
	for i, text := range texts[len(bound):] {
		var known bool
		requests[i], known = q.request(text)
		if !known {
			return nil, nil, nil
		}
		requests[i].Variants, requests[i].Parameters = nil, slices.DeleteFunc(slices.Clone(q.parameters), func(p duck.Parameter) bool { return !sql.UsesParameter(text, p.Name) })
	}
	answers, err := bind(ctx, s, requests)
	if err != nil {
		return nil, nil, err
	}
	bound = append(bound, answers...)
	for i, trial := range trials {
		with, without := bound[trial.with], bound[trial.without]
		if with.Error != nil && without.Unchecked == "" && (without.Error == nil || without.Error.Message != with.Error.Message) {
			confirmed = append(confirmed, suspects[i].Diagnostic)
		}
	}
	allHold := len(confirmed) == len(trials)
	for _, suspect := range suspects[len(trials):] {
		if allHold && suspect.Rule == diag.UnknownColumn {
			confirmed = append(confirmed, suspect.Diagnostic)
		}
	}
	return confirmed, bound[all].Error, nil
}

// masksAround gives the masks that leave one mistake in the text. An expression around it is masked on both its sides.
func (q *Query) masksAround(masks []diag.Edit, own diag.Edit) (others []diag.Edit) {
	var outermost *diag.Edit
	for i, mask := range masks {
		switch {
		case mask.Start > own.Start || mask.End < own.End:
			others = append(others, mask)
		case mask.Span != own.Span && mask.Text == sqlflow.NullMask && (outermost == nil || mask.End-mask.Start > outermost.End-outermost.Start):
			outermost = &masks[i]
		}
	}
	if outermost == nil || q.tree.QueryAt(outermost.Start) != q.tree.QueryAt(own.Start) {
		return others
	}
	before, after := *outermost, *outermost
	before.End, before.Text = own.Start, " CASE WHEN ("
	after.Start, after.Text = own.End, ") IS NULL THEN NULL END "
	return append([]diag.Edit{before, after}, others...)
}
