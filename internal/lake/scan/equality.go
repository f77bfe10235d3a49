package scan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// equalityFor returns the equality deletes that apply to any of some data files.
func (d deleteFiles) equalityFor(data ...file) (deletes []file) {
	if len(d.equality) == 0 {
		return nil
	}
	listed := make([]iceberg.DataFile, len(data))
	for i, f := range data {
		listed[i] = f.DataFile
	}
	for _, entry := range d.listing.DeletesOf(listed...) {
		if f, ok := d.equality[entry.DataFile()]; ok {
			deletes = append(deletes, f)
		}
	}
	return deletes
}

// equalityScope is the same for data files among which only sequence numbers decide where an equality delete applies.
func (d deleteFiles) equalityScope(data file) string {
	deletes := d.equalityFor(data)
	switch {
	case len(deletes) == 0:
		return ""
	case slices.ContainsFunc(deletes, func(f file) bool { return d.metadata.IsPartitioned(int(f.SpecID())) }):
		return icetable.Partition(data)
	}
	return "all partitions"
}

// antiJoins returns the joins that take out what equality deletes name. The group's files have one equalityScope.
// The joins compare sequence numbers, so that each delete file is read once and not for every commit before it.
func (d deleteFiles) antiJoins(group []file) (joins string, err error) {
	for i, alike := range groupBy(d.equalityFor(group...), func(f file) string { return fmt.Sprint(f.EqualityFieldIDs(), f.layout) }) {
		alias := fmt.Sprint("e", i)
		conditions := []string{sequences(alike, alias) + " > " + sequences(group, "d")}
		for _, id := range alike[0].EqualityFieldIDs() {
			field, path, err := d.keyField(id)
			if err != nil {
				return "", fmt.Errorf("the delete file %s: %w", alike[0].FilePath(), err)
			}
			key := []iceberg.NestedField{field}
			conditions = append(conditions, fmt.Sprintf("(%s)%s IS NOT DISTINCT FROM (%s)%s",
				project(alike, alias, key, d.metadata)[0], path, project(group, "d", key, d.metadata)[0], path))
		}
		joins += " ANTI JOIN " + from(alike, alias) + " ON " + strings.Join(conditions, " AND ")
	}
	return joins, nil
}

// sequences returns an expression for the sequence number of each row's file.
func sequences(files []file, alias string) string {
	values := make([]string, len(files))
	for i, f := range files {
		values[i] = strconv.FormatInt(f.sequence, 10)
	}
	return perFile(alias, values)
}

// keyField returns the column that holds a field, and the way down to it through
// structs. The field may have been dropped since, and its deletes still hold.
func (d deleteFiles) keyField(id int) (iceberg.NestedField, string, error) {
	for _, schema := range slices.Backward(append(slices.Clone(d.metadata.Schemas), d.metadata.Schema())) {
		path := icemeta.PathTo(schema.Fields(), id)
		if path == nil {
			continue
		}
		field, names := schema.Field(path[0]), ""
		for _, i := range path[1:] {
			field = field.Type.(*iceberg.StructType).FieldList[i]
			names += "." + duck.Quote(field.Name)
		}
		return schema.Field(path[0]), names, nil
	}
	return iceberg.NestedField{}, "", fmt.Errorf("the table never had a field %d", id)
}
