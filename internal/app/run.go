package app

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/app/rowformat"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/run"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/workspace"
)

// RunRequest asks for a project to be checked, run and published.
type RunRequest struct {
	run.Options
	// Path is in the project. Namespace overrides the project's.
	Path, Namespace string
	// ResumeLatest resumes the project's latest run on the branch.
	ResumeLatest bool
	// Observer may be nil. Checked, if not nil, sees the diagnostics before any code runs.
	Observer run.Observer
	Checked  func(*CheckResult)
}

// RunResult is how a run ended. If the check stopped it, it has no id and no steps.
type RunResult struct {
	Version int `json:"version"`
	run.Result
	// Preview is an array of objects, and PreviewText the same rows as a table.
	Preview     json.RawMessage `json:"preview,omitempty"`
	PreviewText string          `json:"-"`
	Diagnostics []Diagnostic    `json:"diagnostics,omitempty"`
	// SecretNames are the parameters whose values must not be printed.
	SecretNames []string `json:"-"`
}

// Succeeded reports whether the run did all that was asked.
func (r *RunResult) Succeeded() bool {
	return r.Status == catalog.Published || r.Status == catalog.DryRun
}

// Run checks a project, runs it and publishes its tables. A failed check or run is a result, not an error.
func (e Env) Run(ctx context.Context, request RunRequest) (*RunResult, error) {
	checked, err := e.plan(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.Checked != nil {
		request.Checked(checked.Check)
	}
	result := &RunResult{Version: formatVersion}
	if checked.Plan == nil {
		result.Result = run.Result{Status: catalog.Failed, Steps: []run.Step{}, Target: checked.Place.Ref, Error: "the project does not check"}
		result.Diagnostics = checked.Check.Diagnostics
		return result, nil
	}

	lake, err := e.movedTo(checked.Place).openCatalog(ctx, true)
	if err != nil {
		return nil, err
	}
	defer lake.Close()
	full := run.Request{
		Options: request.Options, Plan: checked.Plan, Place: placeForRun(checked.Place, nil),
		Project: cmp.Or(checked.Plan.Project.Name, filepath.Base(checked.Place.Root)),
		Catalog: lake.Catalog, Warehouse: lake.Warehouse, Observer: cmp.Or[run.Observer](request.Observer, unobserved{}),
		ShowPreview: func(query stream.Query) (err error) {
			result.Preview, result.PreviewText, err = preview(ctx, query)
			return err
		},
	}
	if full.Target, err = targetAsChecked(ctx, lake.Catalog, checked.Place.Ref, checked.Commit); err != nil {
		return nil, err
	}
	if err := full.Target.CheckNames(ctx, storedTables(checked.Plan)...); err != nil {
		return nil, err
	}
	if request.ResumeLatest {
		if full.Resume, err = lake.Catalog.Resumable(ctx, full.Project, full.Target.Ref); err != nil {
			return nil, err
		}
	}
	ended, err := run.Run(ctx, full)
	if err != nil {
		return nil, err
	}
	result.Result = *ended
	for _, parameter := range checked.Plan.Project.Parameters {
		if parameter.Type == "secret" {
			result.SecretNames = append(result.SecretNames, parameter.Name.Value)
		}
	}
	return result, nil
}

// placeForRun takes unsaved texts by absolute path.
func placeForRun(place workspace.Place, overlays map[string]string) run.Place {
	isPython := func(path string) bool { return analyzer.LanguageOf(path) == source.Python }
	unsaved := maps.Clone(overlays)
	maps.DeleteFunc(unsaved, func(path, _ string) bool { return !isPython(path) })
	return run.Place{Root: place.Root, DataSource: place.DataSource, Unsaved: unsaved, PythonSources: func() []string {
		texts := slices.Collect(maps.Values(unsaved))
		workspace.EachFile(place.Root, func(path string) {
			if isPython(path) {
				text, _ := workspace.ReadText(path)
				texts = append(texts, text)
			}
		})
		return texts
	}}
}

// WithVariables fills in the interpreter and the cluster from their variables, where the options name none.
func (e Env) WithVariables(options run.Options) run.Options {
	options.Python = cmp.Or(options.Python, os.Getenv("LAKEPACT_PYTHON"))
	if strings.ContainsRune(options.Python, filepath.Separator) {
		options.Python = e.Abs(options.Python)
	}
	options.Spark = cmp.Or(options.Spark, os.Getenv("LAKEPACT_SPARK"), os.Getenv("SPARK_REMOTE"))
	options.SparkCallback = cmp.Or(options.SparkCallback, os.Getenv("LAKEPACT_SPARK_CALLBACK"))
	return options
}

func storedTables(plan *graph.Plan) (tables []string) {
	for _, file := range plan.Files {
		tables = append(tables, file.Table)
	}
	for _, step := range plan.Steps {
		if step.Materialized() {
			tables = append(tables, step.Table)
		}
		if step.Quarantine != "" {
			tables = append(tables, step.Table+quarantine.Suffix)
		}
	}
	return tables
}

// targetAsChecked is the branch at the commit that the check saw, even if it has moved since.
func targetAsChecked(ctx context.Context, lake *catalog.Catalog, ref, commit string) (*catalog.Snapshot, error) {
	head, err := lake.At(ctx, ref)
	if err != nil || commit == "" || commit == head.Commit.ID {
		return head, err
	}
	checked, err := lake.At(ctx, commit)
	if err != nil {
		return nil, err
	}
	head.Commit = checked.Commit
	return head, nil
}

func preview(ctx context.Context, query stream.Query) (json.RawMessage, string, error) {
	var objects, table bytes.Buffer
	_, err := rowformat.Write(ctx, &objects, query, rowformat.JSON, 0)
	if err == nil {
		_, err = rowformat.Write(ctx, &table, query, rowformat.Table, 0)
	}
	return objects.Bytes(), table.String(), err
}

type unobserved struct{}

func (unobserved) Began(string, int)            {}
func (unobserved) Started(string, func() int64) {}
func (unobserved) Printed(string, string)       {}
func (unobserved) Finished(run.Step)            {}
func (unobserved) Noted(string)                 {}
