// Package run executes a checked plan on a branch of its own, and publishes all
// of its tables in one commit or none.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/run/steplog"
	"github.com/lakepact/lakepact/parsers"
)

// Options are the user's choices for a run.
type Options struct {
	// Select holds "m", "+m" (with what it reads) and "m+" (with what reads it). Empty means all.
	Select []string
	// Parameters take precedence over LAKEPACT_PARAM_NAME and over the defaults.
	Parameters map[string]string
	// Preview names a model whose first rows are wanted. It implies DryRun.
	Preview                                               string
	DryRun, FullRefresh, NoCache, AllowBreaking, FailFast bool
	// Resume is the id of a run whose finished steps are adopted.
	Resume string
	// Python is an interpreter that overrides every environment.
	Python string
	// Spark is a Spark Connect address. SparkCallback is the name by which the
	// cluster reaches this machine, if not the address that leads to Spark.
	Spark, SparkCallback string
	// Timeout limits each step that declares no limit of its own.
	Timeout time.Duration
	// Jobs is how many steps run at once. Zero chooses by the processors.
	Jobs int
	// Each is NAME=VALUES, with values and ranges FIRST..LAST between commas. The steps that depend on that parameter run for each.
	Each string
}

func (o Options) jobs() int { return cmp.Or(o.Jobs, min(max(runtime.NumCPU(), 2), 8)) }

// Request is a run to make.
type Request struct {
	Options
	Plan  *graph.Plan
	Place Place
	// Project is the project's name in the catalog.
	Project   string
	Catalog   *catalog.Catalog
	Warehouse *icetable.Warehouse
	// Target is the branch to publish on, at the commit that Plan was checked against.
	Target   *catalog.Snapshot
	Observer Observer
	// ShowPreview is given a query for the first rows of the model that Options.Preview names.
	ShowPreview func(stream.Query) error
}

// Place is where the project's files are.
type Place struct {
	// Root is the project's absolute folder.
	Root string
	// DataSource gives the path patterns and reading options of a files: entry.
	DataSource func(parsers.DataFile) ([]string, datafile.Options, []diag.Diagnostic)
	// PythonSources returns the text of each Python file in the project.
	PythonSources func() []string
	// Unsaved has the Python texts that take the place of files, by absolute path.
	Unsaved map[string]string
}

// A session is a run in progress.
type session struct {
	Request
	tasks      []*task
	byTable    map[string]*task
	previewed  *task
	parameters parameters
	secrets    *strings.Replacer
	// each is nil unless steps are repeated for several values.
	each *each
	// earlier is the run that this one resumes, and is empty if there is none.
	earlier catalog.RunRecord
	// A run has a branch, and a preview has sampled instead. Either has an id.
	branch  *catalog.Run
	sampled *sampled
	id      string
	scratch scratch
	slots   chan struct{}
	cancel  context.CancelCauseFunc
	// refs keeps every input from one other ref at one commit.
	refs sync.Map
}

// Run makes a run. An error means that it could not begin, and that nothing
// was written. Once it has begun, a failure is in the result.
func Run(ctx context.Context, request Request) (*Result, error) {
	engines, secrets := newEngines(request)
	defer closeEngines(engines)
	return runOn(ctx, request, engines, secrets)
}

func newSession(request Request) *session {
	return &session{Request: request, slots: make(chan struct{}, request.jobs())}
}

func runOn(ctx context.Context, request Request, engines []engine.Engine, secrets []string) (*Result, error) {
	s := newSession(request)
	s.DryRun = s.DryRun || s.Preview != ""
	if err := s.prepare(ctx, secrets); err != nil {
		return nil, err
	}
	if err := s.assignEngines(ctx, engines); err != nil {
		return nil, err
	}
	public, each := s.recorded()
	var err error
	s.branch, err = s.Catalog.BeginRun(ctx, catalog.RunSpec{
		Target: s.Target, Project: s.Project, Parameters: public, Each: each, Resume: s.Resume, DryRun: s.DryRun,
	})
	if err != nil {
		return nil, err
	}
	defer s.branch.Close()
	s.id = s.branch.ID
	s.noteChangedBranch()
	s.Observer.Began(s.branch.ID, s.steps())

	result := &Result{Run: s.branch.ID, Branch: s.branch.Branch, Target: s.Target.Ref}
	err = s.execute(ctx)
	if err == nil {
		err = s.conclude(ctx, result)
	}
	if err != nil {
		s.fail(ctx, result, err)
	}
	result.Steps, result.Files = s.reports()
	result.Each = s.each.result()
	return result, nil
}

// prepare finds all that can be wrong with the request.
func (s *session) prepare(ctx context.Context, secrets []string) (err error) {
	if !s.DryRun {
		if err := s.Target.Writable(); err != nil {
			return err
		}
	}
	if err := s.chooseTasks(); err != nil {
		return err
	}
	for _, t := range s.tasks {
		if t.file != nil && t.file.Unreadable != nil {
			return t.file.Unreadable
		}
	}
	s.earlier = s.resumed(ctx)
	given, err := s.prepareEach(s.earlier.Each)
	if err != nil {
		return err
	}
	if s.parameters, err = resolveParameters(s.Plan.Project, given, s.tasks); err != nil {
		return err
	}
	s.secrets = steplog.Concealer(append(s.parameters.secrets(), secrets...))
	s.noteChangedParameters(s.earlier.Parameters)
	s.noteProtectedTables()
	return nil
}

// refreshes reports whether a model's table is rebuilt from nothing, whatever its strategy.
func (s *session) refreshes(t *task) bool { return s.FullRefresh && !t.step.NoFullRefresh }

func (s *session) noteProtectedTables() {
	for _, t := range s.tasks {
		if s.FullRefresh && t.step != nil && t.step.NoFullRefresh {
			s.Observer.Noted(t.report.Model + " says full_refresh = never, so it keeps its rows and runs as it does without --full-refresh")
		}
	}
}

// resumed is the record of the resumed run, if there is one.
func (s *session) resumed(ctx context.Context) catalog.RunRecord {
	if s.Resume == "" {
		return catalog.RunRecord{}
	}
	earlier, err := s.Catalog.Run(ctx, s.Resume)
	if err != nil {
		return catalog.RunRecord{} // Beginning the run reports it.
	}
	return *earlier
}

func (s *session) noteChangedBranch() {
	if s.earlier.Target != "" && s.earlier.Target != s.Target.Ref {
		s.Observer.Noted(fmt.Sprintf("run %s was on %s, but this run is on %s, and adopts the finished steps that hold there too", s.earlier.ID, s.earlier.Target, s.Target.Ref))
	}
}

func (s *session) noteChangedParameters(earlier map[string]string) {
	public, _ := s.recorded()
	for name, now := range public {
		if then, ok := earlier[name]; ok && then != now {
			s.Observer.Noted(fmt.Sprintf("parameter %s was %q and is now %q, so the steps that use it run again", name, then, now))
		}
	}
}

func (s *session) execute(ctx context.Context) (err error) {
	sweepScratch(ctx, s.Catalog)
	if s.scratch, err = newScratch(s.id); err != nil {
		return err
	}
	defer s.cleanUp(ctx)
	if s.each == nil {
		s.schedule(ctx)
	} else {
		err = s.scheduleEach(ctx)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if failed := s.ended(Failed); failed != "" {
		return fmt.Errorf("%s failed%s", failed, s.each.where())
	}
	if unfinished := s.ended(Skipped, Interrupted); unfinished != "" {
		return fmt.Errorf("%s did not finish", unfinished)
	}
	return s.preview(ctx)
}

// ended names the steps that have one of these statuses.
func (s *session) ended(statuses ...Status) string {
	var names []string
	for _, t := range s.tasks {
		if slices.Contains(statuses, t.report.Status) {
			names = append(names, t.report.Model)
		}
	}
	return strings.Join(names, ", ")
}

func (s *session) cleanUp(ctx context.Context) {
	for _, t := range s.tasks {
		if t.temporary != nil {
			t.temporary.Discard(ctx)
		}
		if s.heldQuarantine(t) != nil {
			t.setAside.Discard(ctx)
		}
	}
	s.scratch.remove()
}

func (s *session) conclude(ctx context.Context, result *Result) (err error) {
	if s.DryRun {
		result.Status = "dry-run"
		if result.Changes, err = s.branch.RowCounts(ctx); err != nil {
			return err
		}
		return s.branch.Discard(ctx)
	}
	outcome, err := s.branch.Publish(ctx, s.AllowBreaking)
	if err != nil {
		return err
	}
	result.Status, result.Commit, result.Tables, result.Warnings = "published", outcome.Commit, outcome.Changed, outcome.Warnings
	result.Changes = outcome.RowCounts
	return nil
}

func (s *session) fail(ctx context.Context, result *Result, cause error) {
	result.Status, result.Error = "failed", s.secrets.Replace(cause.Error())
	recorded := errors.New(result.Error)
	switch {
	case errors.Is(cause, catalog.ErrUnknownOutcome):
		result.Status = "unknown"
	case ctx.Err() != nil:
		result.Status, result.Error, recorded = "interrupted", "interrupted", context.Canceled
	}
	if err := s.branch.Fail(ctx, recorded); err != nil {
		result.Warnings = append(result.Warnings, "the failure could not be recorded: "+err.Error())
	}
}
