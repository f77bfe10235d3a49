package analyzer

import (
	"encoding/binary"
	"sync"

	"github.com/shamaton/msgpack/v3"
	"github.com/zeebo/xxh3"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Key is a hash of everything that a result depends on, but the program's version.
type Key = [16]byte

// Cache keeps the results that need a parser or DuckDB. It is safe for parallel
// use, may forget anything, and holds the work of one version of the program.
type Cache interface {
	Get(Key) []byte
	Put(Key, []byte)
}

func keyOf(parts ...string) Key {
	joined := make([]byte, 0, 256)
	for _, part := range parts {
		joined = append(binary.AppendUvarint(joined, uint64(len(part))), part...)
	}
	return xxh3.Hash128(joined).Bytes()
}

func (s *Snapshot) recall(key Key, result any) bool {
	if s.setup.Cache == nil {
		return false
	}
	data := s.setup.Cache.Get(key)
	return data != nil && msgpack.UnmarshalAsArray(data, result) == nil
}

func (s *Snapshot) remember(key Key, result any) {
	if s.setup.Cache == nil {
		return
	}
	if data, err := msgpack.MarshalAsArray(result); err == nil {
		s.setup.Cache.Put(key, data)
	}
}

func keyOfValue(value any) Key {
	data, err := msgpack.MarshalAsArray(value)
	if err != nil {
		panic(err) // only plain data is passed
	}
	return xxh3.Hash128(data).Bytes()
}

// view is a table with what is derived from it on demand.
type view struct {
	*pipeline.Table
	// key changes whenever a reader's inference could.
	key func() Key
	// columns is its SQL column list, and the columns in it whose type is made up.
	columns func() (list string, untyped []string)
}

// newView takes a key for the table's facts if one is at hand, since hashing them is slower.
func newView(t *pipeline.Table, key Key) *view {
	return &view{
		Table: t,
		key: sync.OnceValue(func() Key {
			if key == (Key{}) {
				key = keyOfValue(t.Facts)
			}
			return keyOf(t.Name, string(key[:]))
		}),
		columns: sync.OnceValues(func() (string, []string) {
			columns := make([]contract.Column, len(t.Facts.Columns))
			for i := range columns {
				columns[i] = contract.Column{Name: t.Facts.Columns[i].Name, Type: t.Facts.Columns[i].Type}
			}
			return duck.ColumnList(columns)
		}),
	}
}
