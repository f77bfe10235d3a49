package icetable

import (
	"encoding/json"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

const retypableProperty = icemeta.PropertyPrefix + "retypable"

// Retypable returns what the version's Change named so, but for the sources of partitions, whose type is in use.
// Another engine or a merge may have given them values since.
func (t *Table) Retypable() (paths []string) {
	if json.Unmarshal([]byte(t.metadata.Properties[retypableProperty]), &paths) != nil {
		return nil
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		field, _ := t.metadata.Schema().FindFieldByName(path)
		return slices.ContainsFunc(t.metadata.Specs, func(spec icemeta.Spec) bool {
			return slices.ContainsFunc(spec.Fields, func(p icemeta.PartitionField) bool { return p.SourceID == field.ID })
		})
	})
}

// setRetypable records those of the paths that the current schema still has as strings.
func setRetypable(m *icemeta.Metadata, paths []string) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		field, _ := m.Schema().FindFieldByName(path)
		_, isString := field.Type.(iceberg.StringType)
		return !isString
	})
	delete(m.Properties, retypableProperty)
	if len(paths) > 0 {
		encoded, _ := json.Marshal(paths) // text always encodes
		m.Properties[retypableProperty] = string(encoded)
	}
}
