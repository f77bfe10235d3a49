package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/workspace"
)

// missingTable is a name that the catalog does not have at a ref.
type missingTable struct {
	name, ref, nearest string
	// reason says what the project knows of the name, if anything.
	reason string
}

func (m *missingTable) Error() string {
	advice := "see `lakepact tables`"
	switch {
	case m.reason != "":
		advice = m.reason
	case m.nearest != "":
		advice = "did you mean " + m.nearest + "?"
	}
	return fmt.Sprintf("%v %s at %s; %s", catalog.ErrUnknownTable, m.name, m.ref, advice)
}

func (*missingTable) Unwrap() error { return catalog.ErrUnknownTable }

// explainMissing tells a table that the project has yet to store from a misspelt name.
func (e Env) explainMissing(ctx context.Context, err error) error {
	missing, ok := errors.AsType[*missingTable](err)
	root := workspace.RootOf(e.Dir)
	if !ok || root == "" {
		return err
	}
	w, openErr := e.open(ctx, []string{root}, workspace.Options{})
	if openErr != nil {
		return err
	}
	defer w.Close()
	project := w.Projects[0].Snapshot
	name := project.Short(missing.name)
	switch table := project.Table(missing.name, true); {
	case table == nil:
	case table.Model != nil && table.Model.IsDbt():
		missing.reason = "dbt runs this project, and keeps that table in its own warehouse"
	case table.Model != nil && !table.Model.Materialized():
		missing.reason = fmt.Sprintf("that model is not stored: see its rows with `lakepact run --preview %s`, or give it a materialization_strategy", project.Short(table.Name))
	case table.Origin == pipeline.FromModel || table.Origin == pipeline.FromFile:
		missing.reason = fmt.Sprintf("the project has %s, but it is not stored there yet; `lakepact run` publishes it", name)
	}
	return err
}
