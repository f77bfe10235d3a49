package rest

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

type createRequest struct {
	Name       string            `json:"name"`
	Location   string            `json:"location"`
	Schema     icemeta.Schema    `json:"schema"`
	Spec       icemeta.Spec      `json:"partition-spec"`
	Order      icemeta.SortOrder `json:"write-order"`
	Stage      bool              `json:"stage-create"`
	Properties map[string]string `json:"properties"`
}

func (c *call) newMetadata(name string) *icemeta.Metadata {
	return icemeta.New(uuid.NewString(), c.Warehouse.NewLocation(name))
}

func (c *call) createTable() (any, error) {
	var request createRequest
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	name, err := c.unusedName(identifier{c.identifier().Namespace, request.Name}, alreadyExists)
	if err != nil {
		return nil, err
	}
	next := c.newMetadata(name)
	if err := request.applyTo(next); err != nil {
		return nil, clientError(name, err)
	}
	if request.Stage {
		_, err := classify(c.Warehouse, nil, next)
		return loaded{Metadata: next}, clientError(name, err)
	}
	write, err := c.save(name, nil, next)
	if err != nil {
		return nil, err
	}
	return loadedFrom(write.Table), c.commit("Create "+name, write)
}

// applyTo numbers the fields afresh, as the protocol leaves that to the server.
func (r createRequest) applyTo(m *icemeta.Metadata) error {
	if r.Schema.Schema == nil {
		return errors.New("a table needs a schema")
	}
	if r.Location != "" {
		return errLocation
	}
	if err := icemeta.CheckSchema(r.Schema.Schema); err != nil {
		return err
	}
	schema, err := iceberg.AssignFreshSchemaIDs(r.Schema.Schema, nil)
	if err != nil {
		return err
	}
	ids := map[int]int{}
	pairIDs(ids, r.Schema.Fields(), schema.Fields())
	schema = icemeta.RenumberDefaults(schema, ids)
	for i, field := range r.Spec.Fields {
		r.Spec.Fields[i].SourceID, r.Spec.Fields[i].FieldID = ids[field.SourceID], 0
	}
	for i, field := range r.Order.Fields {
		r.Order.Fields[i].SourceID = ids[field.SourceID]
	}
	version := 2
	if text, ok := r.Properties["format-version"]; ok {
		if version, err = strconv.Atoi(text); err != nil {
			return fmt.Errorf("format-version is 2 or 3, not %q", text)
		}
	} else if icemeta.NeedsVersion3(icemeta.Columns(schema.Fields())) {
		version = 3
	}
	last := new(-1)
	return m.Apply([]icemeta.Update{
		{Action: "upgrade-format-version", FormatVersion: version},
		{Action: "add-schema", Schema: icemeta.Schema{Schema: schema}}, {Action: "set-current-schema", SchemaID: last},
		{Action: "add-spec", Spec: &r.Spec}, {Action: "set-default-spec", SpecID: last},
		{Action: "add-sort-order", SortOrder: &r.Order}, {Action: "set-default-sort-order", SortOrderID: last},
		{Action: "set-properties", Updates: orEmpty(r.Properties)}, {Action: "remove-properties", Removals: []string{"format-version"}},
	})
}

// pairIDs maps the field ids of one schema to those of the same schema renumbered.
func pairIDs(ids map[int]int, from, to []iceberg.NestedField) {
	for i, field := range from {
		ids[field.ID] = to[i].ID
		if nested, ok := field.Type.(iceberg.NestedType); ok {
			pairIDs(ids, nested.Fields(), to[i].Type.(iceberg.NestedType).Fields())
		}
	}
}
