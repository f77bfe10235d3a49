// Package run executes a checked plan on a branch of its own, and publishes all
// of its tables in one commit or none.
//
// It is part of Lakepact's implementation, and has no stable API.
package run

import (
	"context"

	"github.com/lakepact/lakepact/internal/run"
)

type (
	// Options are the user's choices for a run.
	Options = run.Options
	// A Request is a run to make.
	Request = run.Request
	// An Observer follows a run. It is called from several goroutines at once.
	Observer = run.Observer
	// A Result is how a run ended.
	Result = run.Result
	// A Step is the record of one model, expectation or load.
	Step = run.Step
	// A Status is how a step ended.
	Status = run.Status
	// A Violation is a broken constraint of a step's output, or of the projection of an input.
	Violation = run.Violation
)

// The statuses.
const (
	OK          = run.OK
	Unchanged   = run.Unchanged
	Adopted     = run.Adopted
	Warned      = run.Warned
	Failed      = run.Failed
	Skipped     = run.Skipped
	Interrupted = run.Interrupted
	Running     = run.Running
)

// Run makes a run. An error means that it could not begin, and that nothing
// was written. Once it has begun, a failure is in the result.
func Run(ctx context.Context, request Request) (*Result, error) { return run.Run(ctx, request) }
