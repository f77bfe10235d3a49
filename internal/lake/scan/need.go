package scan

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/duck/pushdown"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// Source returns a version's rows for a query to read. The query opens only the manifests and files that its filters may match.
func Source(ctx context.Context, t *icetable.Table) (stream.Source, error) {
	p := Part{}.As(t)
	source, err := p.deferred(ctx, "", hasSeveralFiles(t), p.fromManifests)
	source.Check = p.twins().checker()
	return p.forSQL(source, ""), err
}

// fromManifests is sourceFor with the files of the part's table.
func (p Part) fromManifests(ctx context.Context, need pushdown.Need) (source stream.Source, err error) {
	mayMatch := p.matcher(need.Rows)
	p.data, p.deletes, err = p.table.EntriesOf(ctx, func(manifest iceberg.ManifestFile) bool {
		return mayMatch == nil || manifest.ManifestContent() != iceberg.ManifestContentData || mayMatch(manifestZone(manifest, p.table.Metadata()))
	})
	if err != nil {
		return source, err
	}
	p.data, _ = p.matching(mayMatch)
	return p.prune(ctx, p.onPartitions(need.Rows)).sourceFor(ctx, "", need)
}

func hasSeveralFiles(t *icetable.Table) bool {
	current := t.Metadata().Current()
	return current != nil && !slices.Contains([]string{"0", "1"}, current.Summary["total-data-files"])
}

// deferred returns a source that is opened once its query is planned, unless there is nothing to gain by that.
func (p Part) deferred(ctx context.Context, fileColumn string, mayPrune bool, open stream.Opener) (stream.Source, error) {
	if !mayPrune && !p.table.Warehouse().IsRemote() || len(p.twins()) > 0 {
		return open(ctx, pushdown.Need{})
	}
	return stream.Deferred(ctx, icemeta.Columns(p.withFileColumn(fileColumn)), open)
}

func (p Part) withFileColumn(name string) []iceberg.NestedField {
	if name == "" {
		return p.fields
	}
	return p.With(name, iceberg.Int32Type{}).fields
}

// matcher returns what tells whether a zone may have a row that passes a condition, or nil if any may.
func (p Part) matcher(condition pushdown.Expr) func(zone) bool {
	maker := sieveMaker{fields: p.fields}
	s := maker.sieve(condition)
	if mayPass, _ := s(zone{}); mayPass && maker.compared == 0 {
		return nil
	}
	return func(z zone) bool {
		mayPass, _ := s(z)
		return mayPass
	}
}

// matching returns the data files that a matcher takes, and their positions.
func (p Part) matching(mayMatch func(zone) bool) (data []iceberg.ManifestEntry, positions []int) {
	for i, entry := range p.data {
		if mayMatch == nil || mayMatch(fileZone(entry.DataFile(), p.table.Metadata())) {
			data, positions = append(data, entry), append(positions, i)
		}
	}
	return data, positions
}
