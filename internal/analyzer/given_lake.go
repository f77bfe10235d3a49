package analyzer

import (
	"context"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// LakeOf is a lake that has only some contracts, by "name" or "namespace.name".
func LakeOf(namespace string, tables map[string]contract.Contract) Lake {
	lake := givenLake{}
	for table, c := range tables {
		table = pipeline.Qualify(namespace, table)
		lake[ident.Fold(table)] = pipeline.SourceTable(table, pipeline.FromImport, c, nil, -1)
	}
	return &lake
}

// givenLake is a lake of tables by lower-case name, with no readers.
type givenLake map[string]*pipeline.Table

func (l *givenLake) Known() bool { return true }

func (l *givenLake) Tables(_ context.Context, _ string, names []string) ([]*pipeline.Table, error) {
	tables := make([]*pipeline.Table, len(names))
	for i, name := range names {
		tables[i] = (*l)[ident.Fold(name)]
	}
	return tables, nil
}

func (l *givenLake) Names(context.Context) (names []string, _ error) {
	for _, table := range *l {
		names = append(names, table.Name)
	}
	return names, nil
}

func (l *givenLake) Readers(context.Context, []string) (map[string][]Reader, error) { return nil, nil }

func (l *givenLake) File(_ context.Context, table string, _ parsers.DataFile, _ []contract.Column) (*pipeline.Table, []diag.Diagnostic) {
	if given := (*l)[ident.Fold(table)]; given != nil {
		return given, nil
	}
	return pipeline.UnknownTable(table, false), nil
}
