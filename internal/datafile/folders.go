package datafile

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
)

// A folder named key=value holds one column of the files below it, as Hive, Spark, PyArrow and DuckDB write them.
type folder struct{ key, value string }

const nullFolder = "__HIVE_DEFAULT_PARTITION__"

// foldersOf leaves out the folders that root is in as well. Of two with one key, the inner counts.
func foldersOf(root, path string) (folders []folder) {
	if relative, err := filepath.Rel(root, path); err == nil {
		path = relative
	}
	for name := range strings.SplitSeq(filepath.Dir(path), string(filepath.Separator)) {
		key, value, ok := strings.Cut(name, "=")
		if !ok || key == "" {
			continue
		}
		if value == nullFolder {
			value = ""
		}
		f := folder{unescapeFolder(key), unescapeFolder(value)}
		folders = append(slices.DeleteFunc(folders, func(outer folder) bool { return strings.EqualFold(outer.key, f.key) }), f)
	}
	return folders
}

func unescapeFolder(text string) string {
	if plain, err := url.PathUnescape(text); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

func (in *input) folder(key string) (value string, ok bool) {
	i := slices.IndexFunc(in.folders, func(f folder) bool { return strings.EqualFold(f.key, key) })
	if i < 0 {
		return "", false
	}
	return in.folders[i].value, true
}

func (in *input) hasFolder(key string) bool {
	_, ok := in.folder(key)
	return ok
}

// A folderTable is a table with a column for each key of its files' folders.
type folderTable struct {
	table
	columns []folderColumn
	arrow   *arrow.Schema
}

type folderColumn struct {
	contract.Column
	spelling
	values   map[*input]string // "" is null
	hasNulls bool
}

// withFolders passes over a key that the files hold as a column themselves.
func withFolders(t table, inputs []*input, implied *implied, opts Options) (table, error) {
	folders, fields := &folderTable{table: t}, t.schema().Fields()
	taken := map[string]bool{}
	for _, field := range fields {
		taken[strings.ToLower(field.Name)] = true
	}
	for _, in := range inputs {
		for _, f := range in.folders {
			if taken[strings.ToLower(f.key)] {
				continue
			}
			taken[strings.ToLower(f.key)] = true
			if !implied.admit(in, f.key, "the folders' names") {
				continue
			}
			column, err := examineFolders(f.key, inputs, implied, opts)
			if err != nil {
				return nil, in.fault(err)
			}
			schema, err := looseSchema([]contract.Column{column.Column})
			if err != nil {
				return nil, in.fault(err)
			}
			folders.columns, fields = append(folders.columns, column), append(fields, schema.Field(0))
		}
	}
	if len(folders.columns) == 0 {
		return t, nil
	}
	folders.arrow = arrow.NewSchema(fields, nil)
	return folders, nil
}

// examineFolders types a key's values as a CSV column's, but what is ambiguous stays text.
func examineFolders(key string, inputs []*input, implied *implied, opts Options) (folderColumn, error) {
	c := folderColumn{Column: contract.Column{Name: key, Type: implied.declared[key].Type}, values: map[*input]string{}}
	text := &textColumn{name: key, guess: guess{stated: opts.dateOrder}}
	var bare *input
	for i, in := range inputs {
		value, ok := in.folder(key)
		if !ok {
			bare = cmp.Or(bare, in)
		}
		c.values[in] = value
		text.observe(value, i+1)
	}
	if bare != nil {
		implied.report.add(bare, "it is in no folder %s=…, so column %q is null in its rows", key, key)
	}
	text.mark = '.'
	unclear := text.chooseOrder(opts.dateOrder, unknownOrder)
	switch kind := c.Type.Kind; {
	case unclear != nil && (kind == contract.Date32 || kind.IsTimestamp()):
		return c, errors.Unwrap(unclear)
	case kind.IsNested() || c.Type.Known():
		c.Type = withUnknownAsText(c.Type)
	case unclear != nil || text.reading('.').grouped:
		c.Type = contract.Of(contract.String)
	default:
		c.Type, _ = contract.Of(inferKind(text.family(), []*textColumn{text}, false)).Stored()
	}
	if c.Type.Kind.IsNumber() && text.code.line > 0 && slices.Contains(opts.Stored, key) {
		implied.report.add(inputs[text.code.line-1], "column %q is %s in the table, so the folder's %q is read as a number", key, c.Type, text.code.text)
	}
	c.spelling, c.hasNulls = text.spelling, text.empty+text.missing > 0
	return c, nil
}

func (t *folderTable) schema() *arrow.Schema { return t.arrow }

func (t *folderTable) count(ctx context.Context) (int64, []int64, error) {
	if slices.ContainsFunc(t.columns, func(c folderColumn) bool { return c.hasNulls }) {
		return countByReading(ctx, t)
	}
	rows, nulls, err := t.table.count(ctx)
	return rows, append(slices.Clip(nulls), make([]int64, len(t.columns))...), err
}

func (t *folderTable) read(ctx context.Context, yield func(batch) bool) error {
	return t.table.read(ctx, func(b batch) bool {
		columns := slices.Clone(b.Columns())
		for _, c := range t.columns {
			builder := array.NewBuilder(memory.DefaultAllocator, t.arrow.Field(len(columns)).Type)
			decode, text := newCellDecoder(c.Type, builder, c.spelling), c.values[b.from]
			for row := range int(b.NumRows()) {
				if !decode(text) {
					b.badCells = append(b.badCells, badCell{row: row, column: len(columns), text: text, file: b.from.name})
				}
			}
			columns = append(columns, builder.NewArray())
		}
		b.RecordBatch = array.NewRecordBatch(t.arrow, columns, b.NumRows())
		defer b.Release()
		return yield(b)
	})
}
