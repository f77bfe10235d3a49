package duckdb

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/polars"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/sql"
)

func defineQueries(reg *frames.Registry) {
	for _, owner := range []string{"duckdb", "duckdb.Connection"} {
		reg.Define(owner, map[string]frames.Operation{
			"sql query":          {Params: "query * params alias", Run: runSQL},
			"execute":            {Params: "query params", Run: execute},
			"register":           {Params: "view_name python_object", Run: register},
			"from_arrow from_df": {Params: "data", Run: relationOf},
		})
	}
	reg.Define("duckdb", map[string]frames.Operation{"connect": {Params: "database", Run: connect}})
	reg.Define("duckdb.Connection", map[string]frames.Operation{
		"close": {Run: func(*frames.Call) frames.Value { return pyconst.None }},
		"fetchall fetchone fetchmany fetchnumpy": {Params: "size", Run: fetched(func(c *frames.Call) frames.Value {
			c.Expose(c.Self)
			return frames.UnknownAt(c.At, "%s is not followed", c.Title())
		})},
	})
	for names, row := range map[string]frames.Operation{
		"to_arrow_table fetch_arrow_table":         {Params: "batch_size", Run: exported(arrow.Table)},
		"arrow to_arrow_reader fetch_record_batch": {Params: "batch_size", Run: exported(arrow.Reader)},
		"pl": {Run: func(c *frames.Call) frames.Value {
			return c.NewFrame(polars.Eager, c.Shape().MapColumns(outOfDuckDB).MapColumns(polars.ConvertColumn))
		}},
		"df fetchdf": {Run: toPandas},
	} {
		reg.Define("duckdb.Relation", map[string]frames.Operation{names: row})
		reg.Define("duckdb.Connection", map[string]frames.Operation{names: {Params: row.Params, Run: fetched(row.Run)}})
	}
	reg.Define("duckdb.Connection", map[string]frames.Operation{"fetch_df": {Run: fetched(toPandas)}})
	reg.Define("duckdb.Relation", map[string]frames.Operation{
		"to_df":   {Run: toPandas},
		"filter":  {Params: "sql", Run: clause("SELECT * FROM relation WHERE ", "")},
		"project": {Params: "sql", Run: clause("SELECT ", " FROM relation")},
		"order":   {Params: "sql", Run: clause("SELECT * FROM relation ORDER BY ", "")},
		"limit":   {Params: "n offset", Run: func(c *frames.Call) frames.Value { c.ReadShape(c.Shape()); return frames.FirstRows(c) }},
		"distinct": {Run: func(c *frames.Call) frames.Value {
			c.ReadShape(c.Shape())
			return c.FrameLike(c.Deduplicated(c.Shape()))
		}},
	})
}

// execute gives the connection, which holds the result until it executes something else.
func execute(c *frames.Call) frames.Value {
	s := frames.UnknownShape(frames.Because(c.At, "the result of this statement is not followed"))
	if f, ok := runSQL(c).(*frames.Frame); ok {
		s = f.Shape()
	}
	c.Set(&c.Connection().Result, s)
	return c.Connection()
}

// fetched applies a row of a relation to the result that a connection holds.
func fetched(run func(*frames.Call) frames.Value) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		conn := c.Connection()
		s, ok := conn.Result.Value.(*frames.Shape)
		if _, known := conn.Value.(*frames.Catalog); !ok || !known {
			s = frames.UnknownShape(cmp.Or(frames.FirstCause(frames.Tuple{conn.Value, conn.Result.Value}, 0), frames.VagueCause(c.At, "what this connection last ran is not followed")))
		}
		c.Self = c.NewFrame(Relation, s)
		return run(c)
	}
}

func connect(c *frames.Call) frames.Value {
	if database, _ := c.Option("database", ":memory:"); database != ":memory:" {
		return nil
	}
	return c.NewConnection("duckdb.Connection")
}

func register(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("view_name"))
	f, isFrame := c.Arg("python_object").(*frames.Frame)
	if !isFrame {
		c.Expose(c.Arg("python_object"))
		f = c.NewFrame(arrow.Table, frames.UnknownShape(c.Why()))
	}
	if !ok {
		return nil
	}
	store(c, name.Text, c.NewLive(Relation, intoDuckDB(c, f), nil, f))
	return c.Connection()
}

func store(c *frames.Call, name string, f *frames.Frame) {
	if known, ok := c.Connection().Value.(*frames.Catalog); ok {
		tables, key := maps.Clone(known.Tables), ident.Fold(name)
		tables[key] = f
		if known.Tables[key] == nil && c.VisibleFrames()[key] == nil {
			c.Set(&c.Connection().Cell, &frames.Catalog{Tables: tables}) // no relation reads it yet
		} else {
			c.Mutate(&c.Connection().Cell, &frames.Catalog{Tables: tables}, c.At)
		}
	} else {
		c.Expose(f)
	}
}

func relationOf(c *frames.Call) frames.Value {
	if f, ok := c.Arg("data").(*frames.Frame); ok {
		return c.NewLive(Relation, intoDuckDB(c, f), frames.Tuple{c.Connection()}, f)
	}
	return nil
}

var (
	creation = regexp.MustCompile(`(?is)^\s*CREATE\s+(?:OR\s+REPLACE\s+)?(?:TEMP\s+|TEMPORARY\s+)?TABLE\s+(\w+)\s+AS\s`)
	tuning   = regexp.MustCompile(`(?i)^\s*(?:SET|PRAGMA)\s+(?:threads|memory_limit|temp_directory|preserve_insertion_order)\b[^;]*;?\s*$`)
)

// runSQL follows a query, or the creation of a table from one. Any other
// statement may change what later ones mean.
func runSQL(c *frames.Call) frames.Value {
	sql, exact, isText := frames.QueryText(c.Arg("query"))
	known, isKnown := c.Connection().Value.(*frames.Catalog)
	tables := c.VisibleFrames()
	if isText && tuning.MatchString(sql.Text) {
		return frames.Unknown{}
	}
	created := creation.FindStringSubmatch(sql.Text)
	if created != nil {
		sql.Text = strings.Repeat(" ", len(created[0])) + sql.Text[len(created[0]):]
	}
	outline, isQuery := outlineOf(sql.Text)
	if !isText || !isKnown || !isQuery {
		why := frames.Reason(c.Connection().Value, c.At, "SQL other than a single query is not followed")
		if !isText {
			why = frames.Reason(c.Arg("query"), c.Bound["query"].At, "the text of this query is only known at run time")
		}
		c.Expose((&frames.Catalog{Tables: tables}).Frames()...)
		c.Expose(c.Connection())
		c.Mutate(&c.Connection().Cell, frames.Unknown{Why: why}, c.At)
		return c.NewLive(Relation, frames.UnknownShape(why), frames.Tuple{c.Connection()})
	}
	maps.Copy(tables, known.Tables)
	s := inferQuery(c, sql, tables)
	if !exact {
		s = s.MapColumns(func(col *frames.Column) *frames.Column {
			col = col.Clone()
			col.Values = facts.Values{}
			return col
		})
	}
	if created != nil {
		store(c, created[1], c.NewFrame(Relation, s))
		return frames.Unknown{}
	}
	return c.NewLive(Relation, s, frames.Tuple{c.Connection()}, tablesNamed(tables, outline)...)
}

// tablesNamed returns the tables that a query reads. One that does not parse may read any.
func tablesNamed(tables map[string]*frames.Frame, outline sql.Outline) (found []*frames.Frame) {
	if outline.Open {
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			found = append(found, tables[name])
		}
		return found
	}
	for _, table := range outline.Tables {
		if f := tables[ident.Fold(table.Name)]; f != nil {
			found = append(found, f)
		}
	}
	return found
}

// outlineOf gives what a text names, and whether it is a single query.
func outlineOf(text string) (outline sql.Outline, isQuery bool) {
	tree := sql.Parse(text, sql.DuckDB)
	starts := []string{"select", "with", "from", "values", "("}
	isOther := slices.ContainsFunc(tree.Outline.Faults, func(fault sql.Fault) bool { return fault.Rule == diag.InvalidModel })
	return tree.Outline, len(tree.Tokens) > 0 && slices.Contains(starts, tree.Tokens[0].Word) && !isOther
}

func clause(before, after string) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		part, ok := frames.AsText(c.Arg("sql"))
		sql, known := pyconst.Concat(part.At, pyconst.String(before), part, pyconst.String(after))
		if !ok || !known {
			return nil
		}
		var s *frames.Shape
		// The relation may have an alias that the clause uses.
		c.Quietly(func() { s = inferQuery(c, sql, map[string]*frames.Frame{"relation": c.Frame()}) })
		return c.FrameLike(s)
	}
}

// inferQuery infers SQL over frames.
func inferQuery(c *frames.Call, sql frames.Constant, tables map[string]*frames.Frame) *frames.Shape {
	shapes, lower := map[string]*frames.Shape{}, ident.Fold(sql.Text)
	for name, f := range tables {
		if strings.Contains(lower, name) {
			shapes[name] = intoDuckDB(c, f)
		}
	}
	return c.InferSQL("DuckDB", sql, shapes, parameterTypes(c))
}

func parameterTypes(c *frames.Call) map[string]contract.Type {
	types := map[string]contract.Type{}
	add := func(name string, v frames.Value) {
		if s := frames.AsScalar(v); s != nil && s.Nulls == facts.NeverNull {
			types[name] = s.Type
		}
	}
	if named, ok := frames.EntriesOf(c.Arg("params")); ok {
		for i, key := range named.Keys {
			add(key.(frames.Constant).Text, named.Values[i])
		}
	} else if all, ok := frames.ItemsOf(c.Arg("params")); ok {
		for i, v := range all {
			add(strconv.Itoa(i+1), v)
		}
	}
	return types
}
