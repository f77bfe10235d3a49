package mcp

import (
	"context"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/run"
)

type previewInput struct {
	Name     string            `json:"name" jsonschema:"a model, stored or not"`
	CTE      string            `json:"cte,omitempty" jsonschema:"a query of the WITH clause that starts the model, instead of its result"`
	Limit    int64             `json:"limit,omitempty" jsonschema:"the most rows to return; by default 100, at most 10000"`
	Overlays map[string]string `json:"overlays,omitempty" jsonschema:"unsaved texts of SQL files by path, run as if saved; nothing is kept"`
	atRef
}

// previewRows hides the text that repeats the rows for people.
type previewRows struct {
	*app.PreviewResult
	Text string `json:"text,omitempty"`
}

type testInput struct {
	Paths    []string          `json:"paths,omitempty" jsonschema:"folders, test files or models' files; by default all"`
	Select   []string          `json:"select,omitempty" jsonschema:"run only the tests of these models"`
	Names    []string          `json:"names,omitempty" jsonschema:"run only the tests with one of these texts in their names"`
	Overlays map[string]string `json:"overlays,omitempty" jsonschema:"unsaved texts of SQL and *.test.yml files by path, run as if saved; nothing is kept"`
	atRef
}

type runInput struct {
	Ref        string            `json:"ref" jsonschema:"the branch to publish to, which is neither main nor protected"`
	Path       string            `json:"path,omitempty" jsonschema:"the project's folder, if there are several"`
	Select     []string          `json:"select,omitempty" jsonschema:"models: m, +m with what it reads, m+ with what reads it; by default all"`
	Parameters map[string]string `json:"parameters,omitempty" jsonschema:"values of the project's parameters"`
	Each       string            `json:"each,omitempty" jsonschema:"a parameter and its values, as NAME=FIRST..LAST or NAME=A,B,C, to run for each and publish one commit"`
	DryRun     bool              `json:"dry_run,omitempty" jsonschema:"run and validate, but publish nothing"`
}

func (in runInput) ref() string { return in.Ref }

// addRunningTools adds those that execute the projects' code.
func (s *server) addRunningTools() {
	add(s, tool{
		name: "preview", description: "Run one model, and what it needs that has changed, and give its first rows as text. It publishes nothing.",
		hints: runsCode, defaultRef: app.Env.ProjectsRef,
	}, func(ctx context.Context, env app.Env, in previewInput) (*previewRows, error) {
		if err := app.CheckAgentOverlays(in.Overlays); err != nil {
			return nil, err
		}
		result, err := env.PreviewAnywhere(ctx, app.PreviewRequest{Name: in.Name, CTE: in.CTE, Limit: in.Limit, Overlays: in.Overlays})
		return &previewRows{PreviewResult: result}, err
	})
	add(s, tool{
		name: "test", description: "Run models on the rows that *.test.yml files give, and compare what they return. It publishes nothing.",
		hints: runsCode, defaultRef: app.Env.ProjectsRef, anyRef: true,
	}, func(ctx context.Context, env app.Env, in testInput) (*app.TestResult, error) {
		if err := app.CheckAgentOverlays(in.Overlays); err != nil {
			return nil, err
		}
		return env.Test(ctx, app.TestRequest{Paths: in.Paths, Models: in.Select, Names: in.Names, Overlays: in.Overlays})
	})
	add(s, tool{
		name: "run", description: "Check the saved project, run its code, and publish all its tables to a branch, or none. It may replace that branch's rows.",
		hints: replacesRows, defaultRef: app.Env.LakeRef, anyRef: true,
	}, s.run)
}

func (s *server) run(ctx context.Context, env app.Env, in runInput) (*app.RunResult, error) {
	env.Ref = in.Ref // The default ref is for reads alone.
	if err := env.OwnBranch(ctx); err != nil {
		return nil, err
	}
	options := env.WithVariables(run.Options{Select: in.Select, Parameters: in.Parameters, Each: in.Each, DryRun: in.DryRun})
	result, err := env.Run(ctx, app.RunRequest{Path: in.Path, Options: options})
	if err == nil && result.Status == catalog.Published {
		s.published(in.Ref)
	}
	return result, err
}
