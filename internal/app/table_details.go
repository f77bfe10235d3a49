package app

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// TableDetailsResult has what Iceberg records of some tables.
type TableDetailsResult struct {
	Version int            `json:"version"`
	Ref     string         `json:"ref"`
	Commit  string         `json:"commit"`
	Tables  []TableDetails `json:"tables"`
}

// TableDetails is a stored table, in Iceberg's terms.
type TableDetails struct {
	Name string `json:"name"`
	UUID string `json:"uuid"`
	Rows int64  `json:"rows"`
	// Bytes is the size of its files, or nil if its writer did not record that.
	Bytes            *int64            `json:"bytes"`
	Updated          time.Time         `json:"updated"`
	MetadataLocation string            `json:"metadata_location"`
	SchemaID         int               `json:"schema_id"`
	SnapshotID       *int64            `json:"snapshot_id"`
	Snapshots        int               `json:"snapshots"`
	Fields           []StoredField     `json:"fields"`
	Partitions       []StoredPartition `json:"partitions"`
	Properties       map[string]string `json:"properties"`
}

// StoredField is a column with its Iceberg type.
type StoredField struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
}

// StoredPartition is a transform of the column with that name.
type StoredPartition struct {
	Name      string `json:"name"`
	Transform string `json:"transform"`
}

// TableDetails reads the metadata of tables at the ref.
func (e Env) TableDetails(ctx context.Context, tables ...string) (*TableDetailsResult, error) {
	l, err := e.openLake(ctx, false)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	result := &TableDetailsResult{Version: formatVersion, Ref: l.At.Ref, Commit: l.At.Commit.ID}
	for _, name := range tables {
		table, err := l.tableNamed(ctx, name)
		if err != nil {
			return nil, err
		}
		stored, err := scan.Load(ctx, l.Warehouse, table)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", table.Name, err)
		}
		result.Tables = append(result.Tables, detailsOf(table, stored))
	}
	return result, nil
}

func detailsOf(table *catalog.Table, stored *icetable.Table) TableDetails {
	m := stored.Metadata()
	details := TableDetails{
		Name: table.Name, UUID: m.UUID, Rows: table.Rows, Updated: time.UnixMilli(m.LastUpdated).UTC(), MetadataLocation: stored.Location(),
		SchemaID: m.CurrentSchemaID, SnapshotID: m.CurrentSnapshotID, Snapshots: len(m.Snapshots),
		Fields: []StoredField{}, Partitions: []StoredPartition{}, Properties: m.Properties,
	}
	if current := m.Current(); current != nil {
		if size, err := strconv.ParseInt(current.Summary["total-files-size"], 10, 64); err == nil {
			details.Bytes = &size
		}
	}
	for _, field := range m.Schema().Fields() {
		details.Fields = append(details.Fields, StoredField{field.ID, field.Name, field.Type.String(), field.Required})
	}
	if spec := m.Spec(m.DefaultSpecID); spec != nil {
		for _, field := range spec.Fields {
			if column, ok := m.Schema().FindColumnName(field.SourceID); ok && field.Transform != "void" {
				details.Partitions = append(details.Partitions, StoredPartition{column, field.Transform})
			}
		}
	}
	return details
}
