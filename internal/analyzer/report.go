package analyzer

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
)

// report is what one file's declarations and models add to the diagnostics.
type report struct {
	problems  []diag.Diagnostic
	ignores   []parsers.Ignore
	inherited []rules.Inherited
	// claims lists its nodes that look beyond their inputs.
	claims []int
}

// gather brings the reports up to date, and checks declared lineage and dbt's
// relationships, which look further than a model's own inputs.
func (u *update) gather(ctx context.Context) {
	if !u.relinked {
		u.reports = u.reports.fork()
		for _, f := range u.change.Declared {
			u.reports.set(f, u.reportOn(f))
		}
		for _, i := range u.rechecked {
			u.reports.set(u.links.nodes[i].file, u.reportOn(u.links.nodes[i].file))
		}
	} else {
		u.reports = newPages[report](len(u.sources.Files))
		for f := range u.sources.Files {
			u.reports.set(f, u.reportOn(f))
		}
	}
	u.claims = nil
	for r := range u.reports.values() {
		for _, i := range r.claims {
			if c := u.checked.at(i); c.Listing != nil {
				u.claims = append(u.claims, u.judgeRelationships(c)...)
			} else {
				u.claims = append(u.claims, u.judgeClaims(ctx, c)...)
			}
		}
	}
}

func (s *Snapshot) reportOn(position int) *report {
	f := s.sources.Files[position]
	r := report{problems: slices.Concat(f.Declared.Problems, f.Problems, s.bindClasses(f), s.inFunctions[f.Path]), ignores: f.Declared.Ignores}
	for i := s.links.first[position]; i < s.links.first[position+1]; i++ {
		r.problems, r.inherited = append(r.problems, s.checked.at(i).problems...), append(r.inherited, s.checked.at(i).inherited...)
		if hasClaims(s.checked.at(i).Schema) || hasRelationships(s.checked.at(i).Listing) {
			r.claims = append(r.claims, i)
		}
	}
	if len(r.problems)+len(r.ignores)+len(r.claims) == 0 {
		return nil
	}
	return &r
}

func hasClaims(schema *pipeline.Schema) bool {
	return schema != nil && slices.ContainsFunc(schema.Fields, func(f pipeline.Field) bool { return len(f.Claims) > 0 })
}

// Diagnostics gives every finding, sorted, at its final level, without the suppressed ones.
func (s *Snapshot) Diagnostics() []diag.Diagnostic {
	all := slices.Concat(s.sources.Project.Problems, rules.CheckLinks(s.linksForRules()), s.claims, s.testProblems())
	for _, data := range s.data {
		all = append(all, data.problems...)
	}
	var suppressions []rules.Suppressions
	origins, known := map[diag.Location]*rules.Origin{}, map[string]*rules.Origin{}
	for position, r := range s.reports.all() {
		all = append(all, r.problems...)
		for _, note := range r.inherited {
			origins[note.At] = s.originOf(note.Table, known)
		}
		if len(r.ignores) > 0 {
			suppressions = append(suppressions, s.suppressions(s.sources.Files[position], r.ignores))
		}
	}
	if project := s.sources.Dbt; project != nil {
		all = slices.DeleteFunc(all, func(d diag.Diagnostic) bool { return project.IsInstalled(d.File) })
		suppressions = slices.DeleteFunc(suppressions, func(file rules.Suppressions) bool { return project.IsInstalled(file.Path) })
	}
	if loose := s.sources.Project.Loose; loose != nil {
		return shownInLoose(loose, all, suppressions)
	}
	return rules.Shown(rules.ByCause(all, origins, suppressions), s.sources.Project.Rules, suppressions)
}

// originOf follows what is not known of a table up to where that begins. known keeps the answers.
func (s *Snapshot) originOf(table string, known map[string]*rules.Origin) *rules.Origin {
	if known[table] != nil {
		return known[table]
	}
	origin := &rules.Origin{Table: table}
	known[table] = origin // A model may read itself.
	c := s.Model(table)
	if c == nil || c.unknown == nil || s.sources.Dbt.IsInstalled(c.File) {
		return origin
	}
	origin.Model, origin.Why = c.Model, *c.unknown
	if from := c.unknown.Input.Table; from != "" {
		known[table] = s.originOf(from, known)
	}
	return known[table]
}

func (s *Snapshot) suppressions(f *front.File, ignores []parsers.Ignore) rules.Suppressions {
	// A comment may stand in a schema that a model elsewhere projects over a table that is not known.
	hasNoSources := !s.lake.Known() && len(s.data) == 0 && s.sources.FrontEnd(f).Language() == source.Python
	file := rules.Suppressions{Path: f.Path, Text: f.Text, Open: hasNoSources || slices.ContainsFunc(s.Models(f.Path), func(c *Checked) bool { return c.open })}
	for _, ignore := range ignores {
		comment := rules.Ignore{Comment: ignore.Comment, Line: ignore.Line}
		for _, rule := range ignore.Rules {
			comment.Rules = append(comment.Rules, pipeline.Name{Text: rule.Value, At: rule.At.In(f.Path)})
		}
		file.Comments = append(file.Comments, comment)
	}
	return file
}
