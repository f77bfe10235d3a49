package run

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/internal/writemode"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Trial runs one model on given rows.
type Trial struct {
	Step       *graph.Step
	Parameters map[string]string
	// Given has each table that the step reads or references. Its own table stands for its earlier rows.
	Given []Given
	// Judge is given the rows that the model returns, if they keep its contract, and what hides the secrets in their text.
	// Those that are set aside are left out. Each reader begins with the columns.
	Judge func(columns []contract.Column, rows []array.RecordReader, secrets *strings.Replacer) error
	// Report is filled in.
	Report Step
}

// Given is a table of a trial.
type Given struct {
	Name    string
	Columns []contract.Column
	Rows    array.RecordReader
	// SQLTypes names the types of the columns that hold text for values that no table can store.
	SQLTypes map[string]string
}

// Try makes trials side by side, with no catalog, and removes all that they write.
// The request's plan has only its project. An error means that none could begin, or that ctx ended.
func Try(ctx context.Context, request Request, trials []*Trial) error {
	engines, secrets := newEngines(request)
	defer closeEngines(engines)
	sessions := make([]*session, len(trials))
	for i, trial := range trials {
		s := newSession(request)
		s.Plan = &graph.Plan{Project: request.Plan.Project, Steps: []*graph.Step{trial.Step}}
		s.id, s.DryRun, s.Options.Parameters = rand.Text(), true, trial.Parameters
		if err := s.prepare(ctx, secrets); err != nil {
			return err
		}
		if err := s.assignEngines(ctx, engines); err != nil {
			return err
		}
		sessions[i] = s
	}
	var group errgroup.Group
	group.SetLimit(request.jobs())
	for i, s := range sessions {
		group.Go(func() (err error) {
			if s.scratch, err = newScratch(s.id); err != nil {
				return err
			}
			defer s.scratch.remove()
			t := s.tasks[0]
			_ = s.finish(ctx, t, recovering(func() error { return s.try(ctx, t, trials[i]) }))
			trials[i].Report = t.report
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (s *session) try(ctx context.Context, t *task, trial *Trial) error {
	for _, given := range trial.Given {
		table, err := s.hold(ctx, given)
		if err != nil {
			return fmt.Errorf("cannot hold the rows of %s: %w", given.Name, err)
		}
		maker := &task{table: given.Name, decided: make(chan struct{}), output: table}
		close(maker.decided)
		s.byTable[given.Name] = maker
	}
	var past *relation
	if own := s.byTable[t.table]; own != t {
		past = own.output
	}
	in, err := s.gather(ctx, t, past)
	if err != nil {
		return err
	}
	request := s.modelRequest(t)
	if past != nil {
		if request.Base, err = past.Open(); err != nil {
			return err
		}
	}
	if t.quarantineTable() != "" {
		request.Quarantine = &ingest.Quarantine{Limit: "100%"} // The model's own limit is about real data.
	}
	request.Inspect = func(stored, deleting array.RecordReader) error {
		return trial.Judge(runtimecheck.ColumnsOf(stored.Schema()), []array.RecordReader{stored, deleting}, s.secrets)
	}
	return s.perform(ctx, t, in, func(ctx context.Context) error {
		_, _, err := s.compute(ctx, t, in, s.scratch.warehouse, request)
		return err
	})
}

// hold writes given rows as a table, so that each engine reads them as it does in a run.
func (s *session) hold(ctx context.Context, given Given) (*relation, error) {
	written, err := ingest.Write(ctx, s.scratch.warehouse, ingest.Request{
		Change: icetable.Change{Name: given.Name, Mode: writemode.Replace, Contract: contract.Contract{Columns: given.Columns}},
		Annotate: func(c contract.Contract) contract.Contract {
			c.Columns = untyped.Like(contract.StructOf(c.Columns...), contract.StructOf(given.Columns...)).Fields
			return c
		},
	}, given.Rows)
	standIns := engine.StandIns{}
	for column, name := range given.SQLTypes {
		standIns[column] = engine.StandIn{SQLType: name}
	}
	return s.held(given.Name, written.Table, standIns), err
}
