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
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/validator"
	"github.com/lakepact/lakepact/internal/writemode"
)

// A fileSource is the files of a files: entry, and how to load them.
type fileSource struct {
	request  ingest.Request
	patterns []string
	options  datafile.Options
	// parts change with the files and the settings.
	parts []string
}

func (s *session) source(ctx context.Context, t *task) (source fileSource, _ error) {
	entry := s.Plan.Project.Files[t.file.Index]
	source.request = ingest.Request{
		Change: icetable.Change{Name: t.table, Mode: writemode.Replace, Contract: contract.Contract{AllowExtra: true}},
		Check:  validator.Options{TempDir: s.scratch.folder},
	}
	if t.file.Contract != nil {
		source.request.Contract, source.request.Declared = *t.file.Contract, true
	}
	declared, err := json.Marshal(source.request.Contract)
	if err != nil {
		return source, err
	}
	source.parts = []string{string(declared)}
	for _, option := range entry.Options {
		source.parts = append(source.parts, option.Key.Value, option.Value.Value)
	}
	var problems []diag.Diagnostic
	if source.patterns, source.options, problems = s.Place.DataSource(entry); len(problems) > 0 {
		return source, errors.New(problems[0].Message)
	}
	// The files that are loaded are those that were digested, even if more arrive meanwhile.
	source.options.Buckets = storage.NewObjects()
	if source.options.Listed, err = datafile.List(ctx, source.patterns, source.options); err != nil {
		return source, err
	}
	content, err := datafile.Digest(ctx, source.patterns, source.options)
	source.parts = append(source.parts, content)
	return source, err
}

// load replaces a files: entry's table, if its files or settings have changed.
func (s *session) load(ctx context.Context, t *task) (*relation, error) {
	source, err := s.source(ctx, t)
	if err != nil {
		return nil, err
	}
	request := source.request
	in, err := s.gather(ctx, t, nil)
	if err != nil {
		return nil, err
	}
	write := catalog.Write{Table: t.table, Kind: catalog.Replace, Fingerprint: in.fingerprint(source.parts...), Reads: in.reads(t.file.Contract)}
	if write.Base, err = s.base(ctx, t.table); err != nil {
		return nil, err
	}
	return s.produceVersion(ctx, t, in, write, true, func(ctx context.Context, into *icetable.Warehouse, base *icetable.Table) (ingest.Result, error) {
		request.Base, request.Check.Referenced = base, tablesOf(in.referenced).Values
		written, err := ingest.Files(ctx, into, request, source.patterns, source.options)
		for _, note := range written.Notes {
			_, _ = fmt.Fprintln(t.log, strings.TrimPrefix(note, s.Place.Root+string(filepath.Separator)))
		}
		t.rows.Store(written.Report.Rows)
		return written, t.validated(written.Report, err)
	})
}
