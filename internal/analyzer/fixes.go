package analyzer

import (
	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/analyzer/internal/rewrite"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

// ruleEditor is the front end of some code as rules.Editor.
type ruleEditor struct {
	*Snapshot
	job *front.Job
}

func (e ruleEditor) Cast(made facts.Column, field *pipeline.Field) []diag.Fix {
	fixes := e.sources.FrontEnd(e.job.Source).Cast(e.sources, made, field)
	if len(fixes) == 0 || rewrite.FailsOnAValue(e.sources.Types.Typer(e.ctx, ""), made, field.Type) {
		return nil
	}
	return fixes
}

func (e ruleEditor) Declare(schema *pipeline.Schema, column contract.Column) []diag.Edit {
	return rewrite.Columns(e.sources, schema, []contract.Column{column})
}

func (e ruleEditor) Rename(at diag.Location, from, to string) []diag.Edit {
	job, err := e.followAgain(e.ctx, &Checked{job: e.job}, false)
	if err != nil {
		return nil
	}
	return rewrite.OutputName(e.sources, job, at, from, to)
}

func (e ruleEditor) Spell(path, name string) (string, []diag.Edit) {
	return rewrite.Name(e.sources, path, name)
}

// ExpandStar gives the edit that lists the columns of the star at an offset of a query's file, if they are all known.
func (s *Snapshot) ExpandStar(c *Checked, offset int) (diag.Fix, bool) {
	if c.Language != source.SQL {
		return diag.Fix{}, false
	}
	at, items := query.StarAt(s.sources, c.job, offset)
	if len(items) == 0 {
		return diag.Fix{}, false
	}
	title := "Expand * into " + english.Plural(len(items), "column", "")
	return diag.Fix{Title: title, Edits: []diag.Edit{rewrite.Items(s.sources, at, items)}}, true
}
