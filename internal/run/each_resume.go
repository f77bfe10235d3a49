package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/catalog"
)

// resumeValues adopts the values that a resumed run finished, if they begin this run's and would give the same rows.
func (s *session) resumeValues(ctx context.Context) (err error) {
	e := s.each
	if e.fingerprint, err = s.fingerprintOfRepeated(ctx); err != nil {
		e.fingerprint = s.id // It matches no other run's, and the step that has this fault reports it.
	}
	lost := 0
	progress, err := s.branch.BeginValues(ctx, func(earlier catalog.Progress) bool {
		lost = max(lost, earlier.Done)
		return earlier.Done <= len(e.values) && earlier.Fingerprint == withValues(e.fingerprint, e.values[:earlier.Done]) &&
			s.loadedNow(earlier.Loaded).record().Digest == earlier.Loaded.Digest
	})
	if err != nil {
		return err
	}
	if progress.Done == 0 {
		if lost > 0 {
			s.Observer.Noted(fmt.Sprintf("the resumed run finished %s, but the values, the code, a parameter or a table has changed since, so this one starts from its first",
				english.Plural(lost, "value", "")))
		}
		return nil
	}
	e.done, e.fingerprint, e.loaded = progress.Done, progress.Fingerprint, s.loadedNow(progress.Loaded)
	s.parameters[e.name] = e.values[e.done-1]
	s.Observer.Noted(fmt.Sprintf("up to %s=%s (%d of %d), as the resumed run left them", e.name, e.values[e.done-1].Text, e.done, len(e.values)))
	for _, t := range e.repeated {
		if err := s.adoptValues(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// adoptValues gives a task the output that it had after the last adopted value, which the tasks at the end may read.
func (s *session) adoptValues(ctx context.Context, t *task) (err error) {
	switch {
	case t.isExpectation():
	case t.isUnstored():
		t.output, err = s.postpone(ctx, t)
	default:
		var version *catalog.Table
		if version, err = s.version(ctx, t.table); version != nil {
			t.output, t.report.Rows = s.stored(ctx, version), version.Rows
		}
	}
	close(t.decided)
	t.report.Status, t.report.Values = Adopted, s.each.done
	if err := s.finish(ctx, t, err); err != nil {
		return err
	}
	s.each.totals[t].add(t.report)
	t.report.Values = 0
	return nil
}

// fingerprintOfRepeated digests all but the values that decides the rows of the repeated tasks. An
// unmaterialized model counts by its code, since one that always runs would let no value be adopted.
func (s *session) fingerprintOfRepeated(ctx context.Context) (string, error) {
	e := s.each
	needed := map[*task]bool{}
	for pending := slices.Clone(e.repeated); len(pending) > 0; pending = pending[1:] {
		if t := pending[0]; !needed[t] {
			needed[t] = true
			pending = append(pending, slices.DeleteFunc(slices.Clone(t.needs), func(need *task) bool { return !need.isUnstored() })...)
		}
	}
	parts, outside := []string{e.name, fmt.Sprint(s.FullRefresh)}, &inputs{}
	for _, t := range s.tasks {
		if !needed[t] {
			continue
		}
		own, err := s.definition(ctx, t)
		if err != nil {
			return "", err
		}
		parts = append(parts, own...)
		for _, read := range t.readsAndReferences() {
			pinned := read.Input != nil && read.Input.Ref.Text != ""
			if !pinned && needed[s.byTable[read.Table]] {
				continue
			}
			found, err := s.input(ctx, t, read, nil)
			if err != nil {
				return "", err
			}
			outside.read = append(outside.read, found)
		}
	}
	return outside.fingerprint(parts...), nil
}

// definition lists what decides a task's rows, apart from its inputs and the repeated parameter.
func (s *session) definition(ctx context.Context, t *task) (parts []string, err error) {
	parts = []string{t.report.Kind, t.table}
	if !t.isUnstored() {
		// A table that was unchanged for those values has no draft, so only this ties them to its rows.
		base, err := s.base(ctx, t.table)
		if err != nil {
			return nil, err
		}
		if base != nil {
			parts = append(parts, base.Content)
		}
	}
	if t.file != nil {
		source, err := s.source(ctx, t)
		return append(parts, source.parts...), err
	}
	parts = append(parts, t.step.Fingerprint, t.setup.Environment)
	for _, name := range t.step.Parameters {
		if name != s.each.name {
			parts = append(parts, name, s.parameters[name].stamp())
		}
	}
	return parts, nil
}

// readsAndReferences has a read for each table that the task names.
func (t *task) readsAndReferences() (reads []graph.Read) {
	if t.step != nil {
		reads = slices.Clone(t.step.Reads)
	}
	for _, table := range t.after() {
		if !slices.ContainsFunc(reads, func(read graph.Read) bool { return read.Table == table }) {
			reads = append(reads, graph.Read{Table: table})
		}
	}
	return reads
}

// withValues carries a fingerprint on through some values, one at a time.
func withValues(fingerprint string, values []parameter) string {
	for _, value := range values {
		fingerprint = new(inputs).fingerprint(fingerprint, value.stamp())
	}
	return fingerprint
}
