// Package duckdb describes DuckDB's Python API to the interpreter in frames, with a row for each operation.
package duckdb

import (
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
)

// Relation is the kind of a DuckDB relation.
var Relation = &frames.Kind{Frame: "duckdb.Relation", Live: true, Export: func(_ *frames.Call, s *frames.Shape) *frames.Shape { return s.MapColumns(outOfDuckDB) }}

// Library describes DuckDB.
var Library = &frames.Library{
	Name: "duckdb", Connection: "duckdb.Connection", Unlisted: unlisted,
	Define: []func(*frames.Registry){defineQueries, defineFallbacks},
	InPlace: strings.Fields(`duckdb.Relation.create duckdb.Relation.create_view duckdb.Relation.insert duckdb.Relation.insert_into
		duckdb.Relation.query duckdb.Relation.to_table duckdb.Relation.to_view duckdb.Relation.update`),
	Writes: []string{"insert_into", "create_view", "to_view"},
	Naming: frames.Naming{Role: role},
}

func defineFallbacks(reg *frames.Registry) {
	reg.Otherwise("duckdb.Relation", `aggregate cross distinct drop except_ filter head intersect join limit order project rename
		select set_alias sort union union_by_name unique with_columns`, frames.AnyFrameLike)
}

func role(_ *frames.Call, param string, usual frames.Role) frames.Role {
	if param == "query" || param == "sql" {
		return frames.AsSQL
	}
	return usual
}

// unlisted is a function of the module that no row covers. Most work on the default connection.
func unlisted(c *frames.Call) frames.Value {
	if c.Self != nil {
		return nil
	}
	name, why := strings.TrimPrefix(c.Name, "duckdb."), c.Why()
	c.Escape(why, c.Values()...)
	if strings.HasPrefix(name, "read_") || strings.HasPrefix(name, "from_") {
		return c.NewLive(Relation, frames.UnknownShape(why), frames.Tuple{c.Connection()})
	}
	if name != "connect" {
		c.Escape(why, c.Connection())
	}
	return frames.Unknown{Why: why}
}
