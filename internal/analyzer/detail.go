package analyzer

import (
	"context"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// followAgain follows a model once more, for what a check does not keep.
func (s *Snapshot) followAgain(ctx context.Context, c *Checked, steps bool) (*front.Job, error) {
	job := &front.Job{Model: c.job.Model, Tables: c.job.Tables, Plain: c.job.Plain, Detail: true, Steps: steps}
	err := s.sources.Infer(ctx, job)
	if err != nil {
		job.Body.Output.Open = true
	}
	return job, err
}

// Detail follows a model again, for the places where it names columns and frames.
// If the engine fails or ctx ends, it gives what it has.
func (s *Snapshot) Detail(ctx context.Context, c *Checked) facts.Inference {
	job, _ := s.followAgain(ctx, c, false)
	for i, filter := range job.Filters {
		job.Body.Uses, job.Body.Places = append(job.Body.Uses, filter.Uses...), job.Body.Places.Plus(filter.Places)
		if written := job.Inputs[i].Filter; written.Text != "" && job.Tables[i] != nil {
			job.Body.Scopes = append(job.Body.Scopes, facts.Scope{At: written.At, Table: job.Tables[i].Facts})
		}
	}
	return job.Body
}

// ParseAs parses a text in the dialect of a SQL file.
func (s *Snapshot) ParseAs(path, text string) *sql.Tree {
	if f := s.sources.File(path); f != nil {
		return sql.Parse(text, f.Dialect)
	}
	return sql.Parse(text, sql.DuckDB)
}

// DetailOfQuery gives the places where a SQL file would name columns if it held another text, which may be broken.
func (s *Snapshot) DetailOfQuery(ctx context.Context, path, text string) facts.Inference {
	tree := s.ParseAs(path, text)
	q := query.New(s.sources, source.File(path, text), tree)
	for _, named := range tree.Outline.Tables {
		if table := s.WithContext(ctx).Table(strings.TrimPrefix(named.Namespace+"."+named.Name, "."), true); table != nil {
			q.Add(table.Name, front.NewView(table, Key{}))
		}
	}
	return q.Places(ctx, s.sources)
}

// Steps follows a model again, for what a rename must leave as it is: the Steps of
// its filters and its code. If the engine fails or ctx ends, a step says so.
func (s *Snapshot) Steps(ctx context.Context, c *Checked) facts.Inference {
	job, err := s.followAgain(ctx, c, true)
	if err != nil {
		job.Body.Steps = []facts.Step{{Kind: facts.Unseen, Text: err.Error()}}
	}
	if len(job.Body.Steps) == 0 {
		job.Body.Steps = []facts.Step{{Kind: facts.Unseen, Text: job.Body.Lost.Message}}
	}
	var steps []facts.Step
	for i, filter := range job.Filters {
		for _, step := range filter.Steps {
			step.At = job.Inputs[i].Filter.At
			steps = append(steps, step)
		}
	}
	job.Body.Steps = append(steps, job.Body.Steps...)
	return job.Body
}
