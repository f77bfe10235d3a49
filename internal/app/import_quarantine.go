package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/quarantine"
)

// quarantineOf is nil for an import that sets no rows aside.
func quarantineOf(request ImportRequest) (*ingest.Quarantine, error) {
	limit, ok := quarantine.ParseLimit(cmp.Or(request.MaxQuarantined, string(quarantine.DefaultLimit)))
	switch {
	case !request.Quarantine && request.MaxQuarantined != "":
		return nil, errors.New("--max-quarantined goes with --quarantine")
	case !request.Quarantine:
		return nil, nil
	case !ok:
		return nil, fmt.Errorf("--max-quarantined takes %s, not %q", quarantine.LimitForms, request.MaxQuarantined)
	}
	return &ingest.Quarantine{Limit: limit}, nil
}

// loadQuarantine completes a write that sets rows aside with the table that it builds on there, which may be nil.
func loadQuarantine(ctx context.Context, l *lake, write ingest.Request) (*catalog.Table, error) {
	if write.Quarantine == nil {
		return nil, nil
	}
	name := write.Name + quarantine.Suffix
	base, err := l.At.Table(ctx, name)
	if err == nil && base == nil {
		err = l.At.CheckNames(ctx, name)
	}
	if err == nil {
		write.Quarantine.Base, err = scan.Load(ctx, l.Warehouse, base)
	}
	return base, err
}

// withQuarantine gives an import's write, and then that of its quarantine table if it has one.
func withQuarantine(write catalog.Write, written ingest.Result, base *catalog.Table) []catalog.Write {
	if written.Quarantine == nil {
		return []catalog.Write{write}
	}
	beside := ingest.QuarantineWrite(write, base)
	written.Quarantine.Complete(&beside)
	return []catalog.Write{write, beside}
}
