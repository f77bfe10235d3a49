package icetable

import (
	"bytes"
	"context"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/twmb/avro/ocf"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// Stored tables may have these faults, which Lakepact itself reads past.
const (
	boundsFault = "other engines skip rows when they filter it, because its partition bounds leave out an empty value"
	scaleFault  = "PyIceberg cannot read it, because its manifests leave out a partition's decimal scale"
	namesFault  = "Spark may fail on it, because a partition field shares its name with another or with a column"
)

// Faults says how a version misleads other engines. Writing the table repairs each.
func (w *Warehouse) Faults(ctx context.Context, metadata string) ([]string, error) {
	t, err := w.Load(ctx, metadata)
	if err != nil {
		return nil, err
	}
	manifests, err := w.liveManifests(ctx, t.metadata)
	if err != nil {
		return nil, err
	}
	faults, err := w.manifestFaults(ctx, t.metadata, manifests)
	if t.metadata.Clone().NamePartitionFields() {
		faults = append(faults, namesFault)
	}
	slices.Sort(faults)
	return slices.DeleteFunc(slices.Compact(faults), func(fault string) bool { return fault == "" }), err
}

// manifestFaults returns each manifest's fault, or "". It opens only those that may have one.
func (w *Warehouse) manifestFaults(ctx context.Context, m *icemeta.Metadata, manifests []iceberg.ManifestFile) ([]string, error) {
	types := map[int][]iceberg.NestedField{}
	for _, spec := range m.Specs {
		types[spec.ID], _ = partitionType(spec, m.SchemaFor(spec)) // one that cannot be bound cannot be repaired
	}
	faults := make([]string, len(manifests))
	return faults, inParallel(ctx, manifests, func(ctx context.Context, i int, manifest iceberg.ManifestFile) (err error) {
		faults[i], err = w.manifestFault(ctx, manifest, types[int(manifest.PartitionSpecID())])
		return err
	})
}

func (w *Warehouse) manifestFault(ctx context.Context, manifest iceberg.ManifestFile, fields []iceberg.NestedField) (string, error) {
	summaries := manifest.Partitions()
	for i, field := range fields {
		canBeEmpty := field.Type == iceberg.StringType{} || field.Type == iceberg.BinaryType{}
		if !canBeEmpty || i >= len(summaries) || summaries[i].LowerBound != nil {
			continue
		}
		// No bound is right only if all values are null.
		lists, err := w.entries(ctx, []iceberg.ManifestFile{manifest})
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(lists[0], func(entry iceberg.ManifestEntry) bool { return entry.DataFile().Partition()[field.ID] != nil }) {
			return boundsFault, nil
		}
	}
	if !slices.ContainsFunc(fields, isWholeDecimal) {
		return "", nil
	}
	data, err := w.Read(ctx, manifest.FilePath())
	if err != nil {
		return "", err
	}
	reader, err := ocf.NewReader(bytes.NewReader(data))
	if err != nil {
		return "", w.damaged("manifest", manifest.FilePath(), err)
	}
	defer func() { _ = reader.Close() }()
	schema := reader.Metadata()["avro.schema"]
	if bytes.Count(schema, []byte(`"scale":`)) < bytes.Count(schema, []byte(`"precision":`)) {
		return scaleFault, nil
	}
	return "", nil
}

func isWholeDecimal(field iceberg.NestedField) bool {
	decimal, ok := field.Type.(iceberg.DecimalType)
	return ok && decimal.Scale() == 0
}
