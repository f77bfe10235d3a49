package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/runtimecheck"
)

// ValidateRequest names rows and a contract. The rows are the Files, or else
// the Table's. The contract is the Schema, or else the Table's.
type ValidateRequest struct {
	// Files are paths or globs, read as one table; "-" is standard input.
	Files   []string
	Schema  string
	Table   string
	Options datafile.Options
}

// ValidateResult lists what the rows break.
type ValidateResult struct {
	Version int `json:"version"`
	runtimecheck.Report
}

// Validate checks rows against a contract. A stored table that keeps its own is marked as validated.
func (e Env) Validate(ctx context.Context, request ValidateRequest) (*ValidateResult, error) {
	validate := e.validateFiles
	switch {
	case request.Table == "" && (len(request.Files) == 0 || request.Schema == ""):
		return nil, errors.New("name files and their contract, as in `validate FILE --schema NAME`, or a stored table with --table")
	case request.Table != "" && len(request.Files) > 0 && request.Schema != "":
		return nil, errors.New("files are validated against one contract; pass --schema or --table, not both")
	case request.Table != "":
		validate = e.validateWithTable
	}
	report, err := validate(ctx, request)
	if err != nil {
		return nil, err
	}
	return &ValidateResult{formatVersion, report}, nil
}

// validateFiles needs a catalog only if the contract has a References.
func (e Env) validateFiles(ctx context.Context, request ValidateRequest) (report runtimecheck.Report, err error) {
	c, err := e.contractNamed(ctx, request.Schema)
	if err != nil {
		return report, err
	}
	place, err := e.place()
	if err != nil {
		return report, err
	}
	var l *lake
	defer func() {
		if l != nil {
			l.Close()
		}
	}()
	opts := runtimecheck.Options{Referenced: func(ctx context.Context, table, column string) (_ array.RecordReader, err error) {
		if l == nil {
			if l, err = e.openLake(ctx, false); err != nil {
				return nil, err
			}
		}
		return scan.Referenced(l.Warehouse, l.lookup(ctx))(ctx, table, column)
	}}
	opts.Table, _ = catalog.TableName(place.Namespace, request.Schema) // a model may reference itself
	return e.validateAgainst(ctx, request, c, opts)
}

func (e Env) validateAgainst(ctx context.Context, request ValidateRequest, c contract.Contract, opts runtimecheck.Options) (runtimecheck.Report, error) {
	request.Options.Root, request.Options.Buckets = e.Dir, storage.NewObjects()
	rows, err := datafile.Open(ctx, e.paths(request.Files), c.Columns, request.Options)
	if err != nil {
		return runtimecheck.Report{}, err
	}
	defer rows.Release()
	for _, note := range rows.Notes() {
		_, _ = fmt.Fprintln(e.Log, note)
	}
	return runtimecheck.Validate(ctx, c, rows, opts)
}

func (e Env) validateWithTable(ctx context.Context, request ValidateRequest) (report runtimecheck.Report, err error) {
	l, err := e.openLake(ctx, false)
	if err != nil {
		return report, err
	}
	defer l.Close()
	table, err := l.tableNamed(ctx, request.Table)
	if err != nil {
		return report, err
	}
	c := table.Contract
	if len(request.Files) > 0 {
		return e.validateAgainst(ctx, request, c, runtimecheck.Options{Table: table.Name, Referenced: scan.Referenced(l.Warehouse, l.lookup(ctx))})
	}
	if request.Schema != "" {
		if c, err = e.contractNamed(ctx, request.Schema); err != nil {
			return report, err
		}
	}
	report, err = scan.Validate(ctx, l.Warehouse, catalog.Validation{Table: table, Lookup: l.lookup(ctx)}, c)
	if err == nil && !report.Failed() && request.Schema == "" && table.Unvalidated {
		err = l.Catalog.MarkValidated(ctx, table)
	}
	return report, err
}
