package scan

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table/dv"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// deleteFiles delete rows without rewriting their files.
type deleteFiles struct {
	metadata  *icemeta.Metadata
	listing   icetable.Listing
	positions []file
	equality  map[iceberg.DataFile]file
	// vectors go by the data file's recorded location.
	vectors map[string]file
}

func sortDeletes(t *icetable.Table, listing icetable.Listing, files []file) (deleteFiles, error) {
	d := deleteFiles{metadata: t.Metadata(), listing: listing, equality: map[iceberg.DataFile]file{}, vectors: map[string]file{}}
	for _, f := range files {
		switch {
		case f.ContentType() == iceberg.EntryContentEqDeletes && len(f.EqualityFieldIDs()) > 0:
			d.equality[f.DataFile] = f
		case f.FileFormat() == iceberg.PuffinFile && f.ReferencedDataFile() != nil:
			d.vectors[*f.ReferencedDataFile()] = f
		case f.ContentType() == iceberg.EntryContentPosDeletes && len(f.columns) >= 2:
			d.positions = append(d.positions, f)
		default:
			return d, fmt.Errorf("the delete file %s does not say which rows it deletes", f.FilePath())
		}
	}
	return d, nil
}

// conditions returns what a row of the group must satisfy not to be deleted by its position.
func (d deleteFiles) conditions(group []file) ([]string, error) {
	deleted, err := d.deletedPositions(group)
	if len(deleted) == 0 {
		return nil, err
	}
	// One number names a row. With a subquery that refers to the row, DuckDB would first gather the places of all rows.
	const fileRows = 1 << 40
	return []string{fmt.Sprintf(
		"%s::BIGINT * %d + d.file_row_number NOT IN (SELECT file::BIGINT * %[2]d + pos FROM (%[3]s) gone(file, pos) WHERE pos >= 0 AND pos < %[2]d)",
		filePositions(group), fileRows, unionAll(deleted))}, nil
}

// deletedPositions returns SELECTs of a file's position in the part and a row's in the file.
func (d deleteFiles) deletedPositions(group []file) (selects []string, err error) {
	var byPath []string
	for _, data := range group {
		vector, ok := d.vectors[data.FilePath()]
		if !ok {
			byPath = append(byPath, fmt.Sprintf("(%s, %d)", duck.Literal(data.FilePath()), data.position))
			continue
		}
		rows, err := dv.ReadDV(oneFile(vector.path), vector.DataFile)
		if err != nil {
			return nil, fmt.Errorf("the deletion vector in %s is damaged: %w", vector.FilePath(), err)
		}
		var positions []byte
		for position := range rows.Positions() {
			positions = append(strconv.AppendUint(positions, position, 10), ',')
		}
		// One text is far cheaper for DuckDB to parse than a list of as many literals.
		selects = append(selects, fmt.Sprintf("SELECT %d, unnest('[%s]'::BIGINT[])", data.position, strings.TrimSuffix(string(positions), ",")))
	}
	if len(byPath) > 0 {
		for _, alike := range groupBy(d.positions, func(f file) string { return f.layout }) {
			selects = append(selects, fmt.Sprintf("SELECT known.file, p.c1 FROM %s JOIN (VALUES %s) known(path, file) ON p.c0 = known.path",
				from(alike, "p"), strings.Join(byPath, ", ")))
		}
	}
	return selects, nil
}

// oneFile is the file system in which every name is this path.
type oneFile string

func (f oneFile) Open(string) (icebergio.File, error) { return os.Open(string(f)) }
func (oneFile) Remove(string) error                   { return errors.ErrUnsupported }
