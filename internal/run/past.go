package run

import (
	"context"
	"slices"
	"sync"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/writemode"
)

// past is what an incremental model sees of itself: its previous rows under its
// present contract. The function removes what was written to show them so.
func (s *session) past(ctx context.Context, t *task, base *catalog.Table, change icetable.Change) (*relation, func()) {
	past, warehouse := &relation{Table: engine.Table{Name: change.Name}}, s.temporaryWarehouse(t)
	keeps := base != nil && change.Mode.KeepsRows()
	if keeps {
		past.identity, past.version, warehouse = base.Content, base, s.Warehouse
	}
	var table *icetable.Table
	past.Open = sync.OnceValues(func() (_ *icetable.Table, err error) {
		change.Mode, change.PartitionedBy = writemode.Append, nil
		if keeps {
			if change.Base, err = warehouse.Load(ctx, base.Metadata); err != nil {
				return nil, err
			}
		}
		change.Contract = completed(change.Contract, past.version)
		writer, err := warehouse.NewWriter(ctx, change)
		if err == nil {
			table, err = writer.Commit()
		}
		return table, err
	})
	return past, func() {
		if table != nil {
			table.Discard(ctx)
		}
	}
}

// completed fills in the unknown types and the extra columns of a contract from the previous version, if there is one.
func completed(declared contract.Contract, previous *catalog.Table) contract.Contract {
	var known contract.Contract
	if previous != nil {
		known = previous.Contract
	}
	complete := declared
	complete.Columns = slices.Clone(declared.Columns)
	for i, column := range complete.Columns {
		if !column.Type.Known() {
			complete.Columns[i].Type = contract.Of(contract.String)
			if stored, found := known.Column(column.Name); found {
				complete.Columns[i].Type = stored.Type
			}
		}
	}
	for _, column := range known.Columns {
		if _, found := declared.Column(column.Name); !found && declared.AllowExtra {
			complete.Columns = append(complete.Columns, column)
		}
	}
	return complete
}
