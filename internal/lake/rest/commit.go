package rest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// tableChange is the protocol's CommitTableRequest.
type tableChange struct {
	Identifier   identifier            `json:"identifier"`
	Requirements []icemeta.Requirement `json:"requirements"`
	Updates      []icemeta.Update      `json:"updates"`
}

// complete runs before any requirement is checked, since a client would repeat a malformed commit after a 409.
func (change tableChange) complete() (err error) {
	if change.Identifier.Name == "" || change.Requirements == nil && change.Updates == nil {
		return badRequest("a commit needs its table's identifier, requirements and updates")
	}
	for _, requirement := range change.Requirements {
		err = cmp.Or(err, requirement.Complete())
	}
	for _, update := range change.Updates {
		err = cmp.Or(err, update.Complete())
	}
	return clientError(change.Identifier.Name, err)
}

func (c *call) updateTable() (any, error) {
	var change tableChange
	if err := c.decode(&change); err != nil {
		return nil, err
	}
	change.Identifier = c.identifier()
	tables, err := c.change([]tableChange{change})
	if err != nil {
		return nil, err
	}
	return loadedFrom(tables[0]), nil
}

func (c *call) commitTransaction() (any, error) {
	var request struct {
		Changes []tableChange `json:"table-changes"`
	}
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	if request.Changes == nil {
		return nil, badRequest("a transaction needs table-changes")
	}
	_, err := c.change(request.Changes)
	return nil, err
}

// change makes one commit of all the changes, and returns each table as it then is.
func (c *call) change(changes []tableChange) (tables []*icetable.Table, err error) {
	for _, change := range changes {
		if err := change.complete(); err != nil {
			return nil, err
		}
	}
	var writes []Write
	var names []string
	seen := map[string]bool{}
	for _, change := range changes {
		write, err := c.prepare(change)
		if err == nil && write.Table != write.Base {
			writes, names = append(writes, write), append(names, write.Name)
		}
		if err == nil && seen[write.Name] {
			err = badRequest("the transaction changes %s twice", write.Name)
		}
		if err != nil {
			c.discard(writes)
			return nil, err
		}
		seen[write.Name], tables = true, append(tables, write.Table)
	}
	if len(writes) == 0 {
		return tables, nil
	}
	return tables, c.commit("Write "+strings.Join(names, ", "), writes...)
}

func (c *call) prepare(change tableChange) (write Write, err error) {
	var before, next *icemeta.Metadata
	if slices.ContainsFunc(change.Requirements, func(r icemeta.Requirement) bool { return r.Type == icemeta.AssertCreate }) {
		write.Name, err = c.unusedName(change.Identifier, commitFailed)
		next = c.newMetadata(write.Name)
	} else {
		write.Name, write.Base, err = c.existing(change.Identifier)
	}
	if err != nil {
		return write, err
	}
	if write.Base != nil {
		before, next = write.Base.Metadata(), write.Base.Next()
	}
	for _, requirement := range change.Requirements {
		if err := requirement.Check(before); err != nil {
			return write, clientError(write.Name, err)
		}
	}
	write.Table = write.Base
	if before != nil && len(change.Updates) == 0 {
		return write, nil
	}
	if err := next.Apply(change.Updates); err != nil {
		return write, clientError(write.Name, err)
	}
	return c.save(write.Name, write.Base, next)
}

// save checks the step from base to next, and writes next's metadata file.
func (c *call) save(name string, base *icetable.Table, next *icemeta.Metadata) (Write, error) {
	warehouse := c.Warehouse
	if base != nil {
		warehouse = base.Warehouse()
	}
	write, err := classify(warehouse, base, next)
	if err == nil {
		err = warehouse.Adopt(c.ctx, base, next)
	}
	if err != nil {
		return write, clientError(name, err)
	}
	write.Name = name
	write.Table, err = warehouse.Save(c.ctx, base, next)
	if err != nil || write.Kind != catalog.Append || write.SameRows {
		return write, err
	}
	// A snapshot's operation is only what its writer says, and merges rely on it.
	kept, err := write.Table.KeepsRowsOf(c.ctx, base)
	if !kept {
		write.Kind = catalog.Overwrite
	}
	return write, err
}

func (c *call) commit(message string, writes ...Write) error {
	err := c.Commit(c.ctx, message, writes)
	if _, refused := errors.AsType[*catalog.Refusal](err); refused {
		c.discard(writes)
	} else if err == nil {
		_, _ = fmt.Fprintf(c.Log, "%s: %s\n", c.ref, message)
	}
	return err
}

// discard removes the metadata files that were saved for writes. Their other files are the client's.
func (c *call) discard(writes []Write) {
	for _, write := range writes {
		if write.Table != nil && write.RenamedFrom == "" {
			write.Table.Discard(c.ctx)
		}
	}
}
