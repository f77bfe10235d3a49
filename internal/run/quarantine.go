package run

import (
	"context"
	"fmt"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/runtimecheck"
)

// quarantineTable is where the task sets rows aside, or "".
func (t *task) quarantineTable() string {
	if t.step == nil || t.step.Quarantine == "" {
		return ""
	}
	return t.table + quarantine.Suffix
}

// quarantineWrite gives the write that goes beside a model's own, or nil.
func (s *session) quarantineWrite(ctx context.Context, t *task, write catalog.Write) (*catalog.Write, error) {
	if t.quarantineTable() == "" {
		return nil, nil
	}
	base, err := s.base(ctx, t.quarantineTable())
	return new(ingest.QuarantineWrite(write, base)), err
}

// quarantineRequest is nil for no write. What a preview writes outside the lake builds on nothing in it.
func (s *session) quarantineRequest(ctx context.Context, t *task, into *icetable.Warehouse, write *catalog.Write) (_ *ingest.Quarantine, err error) {
	if write == nil {
		return nil, nil
	}
	request := &ingest.Quarantine{Limit: t.step.Quarantine}
	if into == s.Warehouse {
		request.Base, err = scan.Load(ctx, into, write.Base)
	}
	return request, err
}

// isPublished reports whether a write, if there is one, would repeat the version that it builds on.
func isPublished(write *catalog.Write) bool {
	return write == nil || write.Base != nil && write.Base.Fingerprint == write.Fingerprint
}

// countQuarantined gives a task that did not run the rows of its quarantine table.
func (s *session) countQuarantined(ctx context.Context, t *task) error {
	if t.quarantineTable() == "" || t.report.Status == Running {
		return nil
	}
	version, err := s.version(ctx, t.quarantineTable())
	if version != nil {
		t.report.Quarantined = version.Rows
	}
	return err
}

// heldQuarantine is the quarantine table of a preview's step, which no branch has. It is nil in a run, and if the step did not run.
func (s *session) heldQuarantine(t *task) *relation {
	if s.sampled == nil || t.setAside == nil {
		return nil
	}
	return s.held(t.quarantineTable(), t.setAside.Table, nil)
}

// quarantineNote comes before a report's violations, and is "" if no row was set aside.
func (t *task) quarantineNote(report runtimecheck.Report) string {
	if report.Quarantined == 0 {
		return ""
	}
	return fmt.Sprintf("%d of its %d rows went to %s\n\n", report.Quarantined, report.Rows, t.report.Model+quarantine.Suffix)
}
