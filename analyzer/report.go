package analyzer

import (
	"cmp"
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers"
)

// report is what one file's declarations and models add to the diagnostics.
type report struct {
	problems []diag.Diagnostic
	ignores  []parsers.Ignore
	// claims lists its nodes that declare lineage.
	claims []int
}

// gather brings the reports up to date, and checks declared lineage, which is
// the one rule that looks further than a model's own inputs.
func (u *update) gather(ctx context.Context) {
	if !u.relinked {
		u.reports = slices.Clone(u.reports)
		for _, f := range u.redeclared {
			u.reports[f] = u.reportOn(f)
		}
		for _, i := range u.rechecked {
			u.reports[u.links.nodes[i].file] = u.reportOn(u.links.nodes[i].file)
		}
	} else {
		u.reports = make([]*report, len(u.files))
		for f := range u.files {
			u.reports[f] = u.reportOn(f)
		}
	}
	u.claims = nil
	for _, r := range u.reports {
		if r != nil {
			for _, i := range r.claims {
				u.claims = append(u.claims, u.judgeClaims(ctx, u.checked[i])...)
			}
		}
	}
}

func (s *Snapshot) reportOn(position int) *report {
	f := s.files[position]
	r := report{problems: slices.Concat(f.declared.Problems, f.problems), ignores: f.declared.Ignores}
	for i := s.links.first[position]; i < s.links.first[position+1]; i++ {
		if r.problems = append(r.problems, s.checked[i].problems...); s.checked[i].model.hasClaims() {
			r.claims = append(r.claims, i)
		}
	}
	if len(r.problems)+len(r.ignores)+len(r.claims) == 0 {
		return nil
	}
	return &r
}

// Diagnostics gives every finding, sorted, at its final level, without the suppressed ones.
func (s *Snapshot) Diagnostics() []diag.Diagnostic {
	all := slices.Concat(s.setup.Project.Problems, s.graphProblems(), s.claims)
	for _, data := range s.data {
		all = append(all, data.problems...)
	}
	ignores := map[string][]parsers.Ignore{}
	for f, r := range s.reports {
		if r != nil {
			if all = append(all, r.problems...); len(r.ignores) > 0 {
				ignores[s.layout.paths[f]] = r.ignores
			}
		}
	}
	saidNoCatalog := false
	all = slices.DeleteFunc(diag.Sort(all), func(d diag.Diagnostic) bool {
		repeat := saidNoCatalog && d.Rule == diag.NoCatalog
		saidNoCatalog = saidNoCatalog || d.Rule == diag.NoCatalog
		return repeat
	})
	all = s.suppress(all, ignores)
	for i, d := range all {
		all[i].Severity = cmp.Or(d.Severity, d.Rule.Level())
		// A finding that is milder than its rule stays so, unless the rule is milder still.
		if chosen, ok := s.setup.Project.Rules[d.Rule]; ok && (d.Severity == diag.Default || chosen > d.Severity) {
			all[i].Severity = chosen
		}
	}
	return slices.DeleteFunc(all, func(d diag.Diagnostic) bool { return d.Severity == diag.Off })
}

// suppress drops what the comments ignore, and reports the comments that ignore nothing.
func (s *Snapshot) suppress(all []diag.Diagnostic, ignores map[string][]parsers.Ignore) []diag.Diagnostic {
	if len(ignores) == 0 {
		return all
	}
	used := map[diag.Location]bool{}
	all = slices.DeleteFunc(all, func(d diag.Diagnostic) (ignored bool) {
		for _, ignore := range ignores[d.File] {
			for _, rule := range ignore.Rules {
				if diag.Rule(rule.Value) == d.Rule && ignore.Line.Contains(d.Start) {
					used[rule.At.In(d.File)], ignored = true, true
				}
			}
		}
		return ignored
	})
	for path, list := range ignores {
		// Where the check saw only part of a model, the finding may just be out of sight.
		partly := slices.ContainsFunc(s.Models(path), func(c *Checked) bool { return c.partly }) || !s.setup.Lake.Known() && len(s.data) == 0 && isPython(path)
		for _, ignore := range list {
			for _, rule := range ignore.Rules {
				if known := slices.Contains(diag.RuleNames, diag.Rule(rule.Value)); !used[rule.At.In(path)] && (!partly || !known) {
					all = append(all, s.unusedIgnore(path, ignore, rule, known))
				}
			}
		}
	}
	return diag.Sort(all)
}

func (s *Snapshot) unusedIgnore(path string, ignore parsers.Ignore, rule parsers.Text, known bool) diag.Diagnostic {
	if !known {
		names := make([]string, len(diag.RuleNames))
		for i, name := range diag.RuleNames {
			names[i] = string(name)
		}
		return diag.New(diag.UnusedIgnore, rule.At.In(path), "there is no rule named %q", rule.Value).
			WithHelp("`lakepact rules` lists them").Suggest(rule.Value, names, diag.Verbatim)
	}
	text, _ := s.Text(path)
	return diag.New(diag.UnusedIgnore, rule.At.In(path), "there is no %s on this line to ignore", rule.Value).WithHelp("remove it").
		WithFix(diag.Fix{Title: "Remove the unused suppression", Safe: true, Edits: []diag.Edit{{Location: ignoreRemoval(text, ignore, rule).In(path)}}})
}

// Summary counts a project's models and their declared columns.
type Summary struct {
	Models, Columns int
	// Proved columns have a type and a nullability that are certain to hold.
	Proved int
}

// Summary counts what was checked.
func (s *Snapshot) Summary() (sum Summary) {
	for _, c := range s.checked {
		if sum.Models++; c.Schema != nil {
			sum.Columns, sum.Proved = sum.Columns+len(c.Schema.Fields), sum.Proved+c.proved
		}
	}
	return sum
}
