package run

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/runtimecheck"
)

func (s *session) expect(ctx context.Context, t *task) error {
	in, err := s.gather(ctx, t, nil)
	if err != nil {
		return err
	}
	err = s.perform(ctx, t, in, func(ctx context.Context) error { return t.engine.Expect(ctx, s.job(t, in)) })
	unmet, ok := errors.AsType[*engine.Unmet](err)
	if !ok {
		return err
	}
	place := fmt.Sprintf("%s:%d", t.step.File, t.step.Line)
	summary, _, _ := strings.Cut(unmet.Message, "\n")
	t.report.Violations = append(t.report.Violations, Violation{Violation: runtimecheck.Violation{
		Constraint: "expectation", Count: unmet.Count, Samples: append([]runtimecheck.Sample{}, unmet.Samples...),
		Warn: t.step.Warn, Message: summary, Place: place,
	}})
	err = fmt.Errorf("%s: %w", place, unmet)
	if t.step.Warn {
		t.report.Status, t.report.Warnings = Warned, append(t.report.Warnings, err.Error())
		return nil
	}
	return err
}
