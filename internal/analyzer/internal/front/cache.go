package front

import (
	"encoding/binary"

	"github.com/shamaton/msgpack/v3"
	"github.com/zeebo/xxh3"
)

// Key is a hash of everything that a result depends on, but the program's version.
type Key = [16]byte

// Cache keeps the results that need a parser or DuckDB. It is safe for parallel
// use, may forget anything, and holds the work of one version of the program.
type Cache interface {
	Get(Key) []byte
	Put(Key, []byte)
}

// KeyOf hashes some texts.
func KeyOf(parts ...string) Key {
	var hash xxh3.Hasher
	var size [binary.MaxVarintLen64]byte
	for _, part := range parts {
		_, _ = hash.Write(binary.AppendUvarint(size[:0], uint64(len(part))))
		_, _ = hash.WriteString(part)
	}
	return hash.Sum128().Bytes()
}

// Recall reads a result from the cache, and reports whether it was there.
func (s *Sources) Recall(key Key, result any) bool {
	if s.Cache == nil {
		return false
	}
	data := s.Cache.Get(key)
	return data != nil && msgpack.UnmarshalAsArray(data, result) == nil
}

// Remember puts a result in the cache.
func (s *Sources) Remember(key Key, result any) {
	if s.Cache == nil {
		return
	}
	if data, err := msgpack.MarshalAsArray(result); err == nil {
		s.Cache.Put(key, data)
	}
}

// KeyOfValue hashes plain data.
func KeyOfValue(value any) Key {
	data, err := msgpack.MarshalAsArray(value)
	if err != nil {
		panic(err) // only plain data is passed
	}
	return xxh3.Hash128(data).Bytes()
}
