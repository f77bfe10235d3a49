package run

import (
	"context"
	"fmt"

	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/run/engine/duckdb"
	"github.com/lakepact/lakepact/internal/run/engine/python"
	"github.com/lakepact/lakepact/internal/run/engine/spark"
)

// newEngines lists the engines in the order in which they are offered a step, and the secrets in their settings.
func newEngines(r Request) (engines []engine.Engine, secrets []string) {
	functions := &python.Engine{
		Root: r.Place.Root, Sources: r.Place.PythonSources, Unsaved: r.Place.Unsaved,
		Version: r.Plan.Project.PythonVersion, Override: r.Python, Notify: r.Observer.Noted,
	}
	cluster := &spark.Engine{Address: r.Spark, Callback: r.SparkCallback, Warehouse: r.Warehouse, Python: functions}
	return []engine.Engine{cluster, duckdb.Engine{}, functions}, cluster.Secrets()
}

// closeEngines ends what the engines keep between steps.
func closeEngines(engines []engine.Engine) {
	for _, e := range engines {
		if keeper, ok := e.(interface{ Close() }); ok {
			keeper.Close()
		}
	}
}

// assignEngines gives each step to the first engine that takes it.
func (s *session) assignEngines(ctx context.Context, engines []engine.Engine) (err error) {
	for _, e := range engines {
		for _, t := range s.tasks {
			if t.step == nil || t.engine != nil || !e.Runs(t.step) {
				continue
			}
			t.engine = e
			if t.setup, err = e.Prepare(ctx, t.report.Model, t.step); err != nil {
				return err
			}
		}
	}
	for _, t := range s.tasks {
		if t.step != nil && t.engine == nil {
			return fmt.Errorf("no engine runs %s, which is a bug in Lakepact", t.report.Model)
		}
	}
	return nil
}

func (s *session) job(t *task, in *inputs) *engine.Job {
	return &engine.Job{
		Step: t.step, Namespace: s.Plan.Project.Namespace, Inputs: tablesOf(in.read), Referenced: tablesOf(in.referenced),
		Parameters: s.parameters.of(t.step), TempDir: s.scratch.folder, Log: t.log, Rows: &t.rows, Judged: t.judged,
		Databases: s.scratch.databases,
	}
}

func tablesOf(relations []*relation) engine.Tables {
	tables := make(engine.Tables, len(relations))
	for i, each := range relations {
		tables[i] = &each.Table
	}
	return tables
}
