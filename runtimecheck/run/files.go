package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/writemode"
	"github.com/lakepact/lakepact/runtimecheck"
)

// load replaces a files: entry's table, if its files or settings have changed.
func (s *session) load(ctx context.Context, t *task) (*relation, error) {
	entry := s.Plan.Project.Files[t.file.Index]
	request := ingest.Request{
		Change: icetable.Change{Name: t.table, Mode: writemode.Replace, Contract: contract.Contract{AllowExtra: true}},
		Check:  runtimecheck.Options{TempDir: s.scratch.folder},
	}
	if t.file.Contract != nil {
		request.Contract, request.Declared = *t.file.Contract, true
	}
	declared, err := json.Marshal(request.Contract)
	if err != nil {
		return nil, err
	}
	parts := []string{string(declared)}
	for _, option := range entry.Options {
		parts = append(parts, option.Key.Value, option.Value.Value)
	}
	patterns, options, problems := s.Place.DataSource(entry)
	if len(problems) > 0 {
		return nil, errors.New(problems[0].Message)
	}
	content, err := datafile.Digest(ctx, patterns, options)
	if err != nil {
		return nil, err
	}
	in, err := s.gather(ctx, t, nil)
	if err != nil {
		return nil, err
	}
	write := catalog.Write{Table: t.table, Kind: catalog.Replace, Fingerprint: in.fingerprint(append(parts, content)...), Reads: in.reads(t.file.Contract)}
	if write.Base, err = s.base(ctx, t); err != nil {
		return nil, err
	}
	return s.produceVersion(ctx, t, in, write, true, func(ctx context.Context, into *icetable.Warehouse, base *icetable.Table) (*icetable.Table, error) {
		request.Base, request.Check.Referenced = base, tablesOf(in.referenced).Values
		written, err := ingest.Files(ctx, into, request, patterns, options)
		for _, note := range written.Notes {
			_, _ = fmt.Fprintln(t.log, strings.TrimPrefix(note, s.Place.Root+string(filepath.Separator)))
		}
		t.rows.Store(written.Report.Rows)
		return written.Table, t.validated(written.Report, err)
	})
}
