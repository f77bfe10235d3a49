package analyzer

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pyproject"
	"github.com/lakepact/lakepact/internal/rules"
)

// shownInLoose gives the findings in the files that were asked for, each at the level that its nearest settings choose.
func shownInLoose(loose *pyproject.Loose, all []diag.Diagnostic, suppressions []rules.Suppressions) (shown []diag.Diagnostic) {
	found, comments := map[*pyproject.Root][]diag.Diagnostic{}, map[*pyproject.Root][]rules.Suppressions{}
	for _, d := range all {
		if loose.Checks(d.File) {
			settings := loose.SettingsOf(d.File)
			found[settings] = append(found[settings], d)
		}
	}
	for _, file := range suppressions {
		if loose.Checks(file.Path) {
			settings := loose.SettingsOf(file.Path)
			comments[settings] = append(comments[settings], file)
		}
	}
	shown = rules.Shown(found[nil], nil, comments[nil])
	for _, root := range loose.Roots {
		governs := slices.ContainsFunc(loose.Named, func(named string) bool { return pyproject.Within(root.Dir(), named) })
		if governs || loose.Checks(root.File) {
			found[root] = append(found[root], root.Problems...)
		}
		shown = append(shown, rules.Shown(found[root], root.Rules, comments[root])...)
	}
	return diag.Sort(shown)
}

// LooseFiles counts the files that are checked where there is no project. It is 0 for a project.
func (s *Snapshot) LooseFiles() (count int) {
	if loose := s.sources.Project.Loose; loose != nil {
		for _, path := range s.sources.Paths {
			if loose.Checks(path) {
				count++
			}
		}
	}
	return count
}
