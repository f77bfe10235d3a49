package analyzer

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/lakepact/lakepact/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/rules"
)

// Python code that is no model makes no table and reads none, so it has no place in the graph.
// Its findings depend on its file and on what that imports, and are kept by file.

// checkFunctions looks at such code in each file that was declared again.
func (u *update) checkFunctions(ctx context.Context) error {
	declared := u.change.Declared
	found, errs := make([][]diag.Diagnostic, len(declared)), make([]error, len(declared))
	parallel.Each(ctx, len(declared), func(i int) { found[i], errs[i] = u.findingsIn(ctx, u.sources.Files[declared[i]]) })
	if err := cmp.Or(ctx.Err(), errors.Join(errs...)); err != nil {
		return err
	}
	u.inFunctions = make(map[string][]diag.Diagnostic, len(u.old.inFunctions))
	maps.Copy(u.inFunctions, u.old.inFunctions)
	for i, position := range declared {
		if path := u.sources.Paths[position]; len(found[i]) > 0 {
			u.inFunctions[path] = found[i]
		} else {
			delete(u.inFunctions, path)
		}
	}
	return nil
}

func (s *Snapshot) findingsIn(ctx context.Context, f *front.File) (found []diag.Diagnostic, err error) {
	if len(f.Declared.Functions) == 0 || !s.sources.Project.Loose.Checks(f.Path) {
		return nil, nil
	}
	key := front.KeyOf("functions", string(s.sources.Key[:]), string(f.CodeKey[:]), string(f.ContextKey[:]))
	if s.sources.Recall(key, &found) {
		return found, nil
	}
	isTransient := false
	for i := range f.Declared.Functions {
		job := front.JobFor(f, &f.Declared.Functions[i])
		if err := s.sources.Infer(ctx, job); err != nil {
			return nil, err
		}
		seen := &rules.Model{Model: job.Model.Model, Project: ruleProject{s}, Body: job.Body, Sound: len(job.Body.Problems) == 0}
		found, isTransient = append(found, rules.CheckFunction(seen)...), isTransient || job.Transient
	}
	if !isTransient {
		s.sources.Remember(key, found)
	}
	return found, nil
}
