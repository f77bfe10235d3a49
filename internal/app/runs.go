package app

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/run"
)

// RunsResult lists past and present runs, newest first.
type RunsResult struct {
	Version int                 `json:"version"`
	Runs    []catalog.RunRecord `json:"runs"`
}

// RunDetail is one run with its steps, their logs and their violations.
type RunDetail struct {
	Version int `json:"version"`
	catalog.RunRecord
	Steps []run.Step `json:"steps"`
}

// Runs lists at most limit runs, or all of them if it is 0.
func (e Env) Runs(ctx context.Context, limit int) (*RunsResult, error) {
	result := &RunsResult{Version: formatVersion, Runs: []catalog.RunRecord{}}
	lake, err := e.openCatalog(ctx, false)
	if err != nil {
		return result, e.unlessNoCatalog(err)
	}
	defer lake.Close()
	result.Runs, err = lake.Catalog.Runs(ctx, limit)
	return result, err
}

// RunDetail finds a run by its id, a prefix of that, or its branch.
func (e Env) RunDetail(ctx context.Context, id string) (*RunDetail, error) {
	lake, err := e.openCatalog(ctx, false)
	if err != nil {
		return nil, err
	}
	defer lake.Close()
	record, err := lake.Catalog.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	detail := &RunDetail{Version: formatVersion, RunRecord: *record, Steps: make([]run.Step, len(record.Steps))}
	for i, recorded := range record.Steps {
		step := &detail.Steps[i]
		decoder := json.NewDecoder(bytes.NewReader(recorded))
		decoder.UseNumber() // A sample may have more digits than a float.
		if err := decoder.Decode(step); err != nil {
			return nil, fmt.Errorf("the record of run %s is damaged: %w", record.ID, err)
		}
		if step.Status == run.Running && record.Status != catalog.Running {
			step.Status = run.Interrupted
		}
	}
	return detail, nil
}
