package frames

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// connection is a DuckDB connection. Its cell holds a *catalog.
type connection struct {
	cell
	// result holds the *shape of what execute last ran.
	result cell
}

// catalog holds the frames that were registered with a connection, by name in lower case.
type catalog struct{ tables map[string]*frame }

func (c *catalog) frames() []value {
	var all []value
	for _, name := range slices.Sorted(maps.Keys(c.tables)) {
		all = append(all, c.tables[name])
	}
	return all
}

func (in *interpreter) newConnection() *connection {
	conn := &connection{}
	in.connections = append(in.connections, conn)
	in.set(&conn.cell, &catalog{map[string]*frame{}})
	return conn
}

func init() {
	for _, owner := range []string{"duckdb", "duckdb.Connection"} {
		define(owner, map[string]operation{
			"sql query":          {"query * params alias", runSQL},
			"execute":            {"query params", execute},
			"register":           {"view_name python_object", register},
			"from_arrow from_df": {"data", relationOf},
		})
	}
	define("duckdb", map[string]operation{"connect": {"database", connect}})
	define("duckdb.Connection", map[string]operation{
		"close": {"", func(*call) value { return none }},
		"fetchall fetchone fetchmany fetchnumpy": {"size", fetched(func(c *call) value {
			c.expose(c.self)
			return lost(c.at, "%s is not followed", c.title())
		})},
	})
	for names, row := range map[string]operation{
		"to_arrow_table fetch_arrow_table":         {"batch_size", exported(arrow)},
		"arrow to_arrow_reader fetch_record_batch": {"batch_size", exported(arrowReader)},
		"pl":         {"", func(c *call) value { return c.newFrame(polars, c.shape().each(outOfDuckDB).each(intoPolars)) }},
		"df fetchdf": {"", duckToPandas},
	} {
		define("duckdb.Relation", map[string]operation{names: row})
		define("duckdb.Connection", map[string]operation{names: {row.params, fetched(row.run)}})
	}
	define("duckdb.Connection", map[string]operation{"fetch_df": {"", fetched(duckToPandas)}})
	define("duckdb.Relation", map[string]operation{
		"to_df":          {"", duckToPandas},
		"filter":         {"sql", clause("SELECT * FROM relation WHERE ", "")},
		"project":        {"sql", clause("SELECT ", " FROM relation")},
		"order":          {"sql", clause("SELECT * FROM relation ORDER BY ", "")},
		"limit distinct": {"n offset", func(c *call) value { c.readShape(c.shape()); return someRows(c) }},
	})
}

// writing are the methods of a relation that change its database.
var writing = strings.Fields("create create_view insert insert_into query to_table to_view update")

// newRelation is a query, which DuckDB runs on its sources as they are when it is used.
func (in *interpreter) newRelation(s *shape, connections tuple, sources ...*frame) *frame {
	f := in.newFrame(duckdb, s)
	f.connections = connections
	for _, conn := range connections {
		conn.(*connection).readers = append(conn.(*connection).readers, &f.cell)
	}
	for _, source := range sources {
		source.readers = append(source.readers, &f.cell)
	}
	return f
}

// execute gives the connection, which holds the result until it executes something else.
func execute(c *call) value {
	s := unknownShape(cause(c.at, "the result of this statement is not followed"))
	if f, ok := runSQL(c).(*frame); ok {
		s = f.shape()
	}
	c.set(&c.connection().result, s)
	return c.connection()
}

// fetched applies a row of a relation to the result that a connection holds.
func fetched(run func(*call) value) func(*call) value {
	return func(c *call) value {
		conn := c.connection()
		s, ok := conn.result.value.(*shape)
		if _, known := conn.value.(*catalog); !ok || !known {
			s = unknownShape(reason(tuple{conn.value, conn.result.value}, c.at, "what this connection last ran is not followed"))
		}
		c.self = c.newFrame(duckdb, s)
		return run(c)
	}
}

// unlistedOfDuckDB is a function of the module that no row covers. Most work on the default connection.
func (c *call) unlistedOfDuckDB(name string) value {
	why := c.why()
	c.escape(why, c.values()...)
	if strings.HasPrefix(name, "read_") || strings.HasPrefix(name, "from_") {
		return c.newRelation(unknownShape(why), tuple{c.duck})
	}
	if name != "connect" {
		c.escape(why, c.duck)
	}
	return unknown{why}
}

func connect(c *call) value {
	if database, _ := c.option("database", ":memory:"); database != ":memory:" {
		return nil
	}
	return c.newConnection()
}

// connection is the receiver, or the default connection for a function of the module.
func (c *call) connection() *connection {
	if conn, ok := c.self.(*connection); ok {
		return conn
	}
	return c.duck
}

func register(c *call) value {
	name, ok := asText(c.arg("view_name"))
	f, isFrame := c.arg("python_object").(*frame)
	if !isFrame {
		c.expose(c.arg("python_object"))
		f = c.newFrame(arrow, unknownShape(c.why()))
	}
	if !ok {
		return nil
	}
	c.store(name.text, c.newRelation(c.intoDuckDB(f), nil, f))
	return c.connection()
}

func (c *call) store(name string, f *frame) {
	if known, ok := c.connection().value.(*catalog); ok {
		tables, key := maps.Clone(known.tables), strings.ToLower(name)
		tables[key] = f
		if known.tables[key] == nil && c.visibleFrames()[key] == nil {
			c.set(&c.connection().cell, &catalog{tables}) // no relation reads it yet
		} else {
			c.mutate(&c.connection().cell, &catalog{tables}, c.at)
		}
	} else {
		c.expose(f)
	}
}

func relationOf(c *call) value {
	if f, ok := c.arg("data").(*frame); ok {
		return c.newRelation(c.intoDuckDB(f), tuple{c.connection()}, f)
	}
	return nil
}

// duckHolds are the types that do not come out of DuckDB as they went in, or for which that is not known.
var duckHolds = map[contract.Kind]contract.Kind{
	contract.Null: contract.Unknown, contract.Float16: contract.Unknown, contract.FixedBinary: contract.Binary, contract.Date64: contract.Date32,
	contract.TimeSecond: contract.Unknown, contract.TimeMilli: contract.Unknown, contract.TimeNano: contract.Unknown,
	contract.TimestampSecondUTC: contract.Unknown, contract.TimestampMilliUTC: contract.Unknown, contract.TimestampNanoUTC: contract.Unknown,
	contract.Unsupported: contract.Unknown,
}

func (c *call) intoDuckDB(f *frame) *shape {
	s := f.shape()
	if f.library == pandas {
		s = outOfPandas(s)
	}
	if f.library == duckdb {
		return s
	}
	return s.each(func(col *column) *column {
		// DuckDB goes by the values of Python objects, and there may be none.
		objects := col.is(contract.Date32) || col.is(contract.Binary) || col.is(contract.String) && c.pandasBefore(3)
		if objects && (f.library == pandas && col.backing != arrowBacked || s.fromPandas && col.backing == numpyBacked) {
			return col.withType(contract.Type{}, cause(c.at, "DuckDB picks the type of %q by its values", col.Name))
		}
		return col.withType(retyped(col.Type, duckHolds), nil)
	})
}

func outOfDuckDB(c *column) *column {
	kinds := map[contract.Kind]contract.Kind{contract.UUID: contract.Unknown, contract.UInt128: contract.Unknown, contract.Unsupported: contract.Unknown}
	return c.withType(retyped(c.Type, kinds), nil)
}

func exported(l library) func(*call) value {
	return func(c *call) value { return c.newFrame(l, c.shape().each(outOfDuckDB)) }
}

func duckToPandas(c *call) value {
	why := cause(c.at, "the type that %s gives some columns is not known", c.title())
	s := c.shape().each(func(col *column) *column {
		switch kind := col.Type.Kind; {
		case kind == contract.Decimal || kind == contract.Int128:
			col = col.withType(contract.Of(contract.Float64), nil)
			col.Copy = false
		case !isPlainNumber(kind) && kind != contract.Bool && kind != contract.String && kind != contract.TimestampMicro || kind == contract.UInt128:
			col = col.withType(contract.Type{}, why)
		}
		return col
	})
	s.labels, s.fromPandas = counted, false
	return c.intoPandas(s, false, false)
}

var (
	creation = regexp.MustCompile(`(?is)^\s*CREATE\s+(?:OR\s+REPLACE\s+)?(?:TEMP\s+|TEMPORARY\s+)?TABLE\s+(\w+)\s+AS\s`)
	tuning   = regexp.MustCompile(`(?i)^\s*(?:SET|PRAGMA)\s+(?:threads|memory_limit|temp_directory|preserve_insertion_order)\b[^;]*;?\s*$`)
)

// runSQL follows a query, or the creation of a table from one. Any other
// statement may change what later ones mean.
func runSQL(c *call) value {
	sql, exact, isText := queryText(c.arg("query"))
	known, isKnown := c.connection().value.(*catalog)
	tables := c.visibleFrames()
	if isText && tuning.MatchString(sql.text) {
		return unknown{}
	}
	created := creation.FindStringSubmatch(sql.text)
	if created != nil {
		sql.text = strings.Repeat(" ", len(created[0])) + sql.text[len(created[0]):]
	}
	if !isText || !isKnown || !isQuery(sql.text) {
		why := reason(c.connection().value, c.at, "SQL other than a single query is not followed")
		if !isText {
			why = reason(c.arg("query"), c.bound["query"].at, "the text of this query is only known at run time")
		}
		c.expose((&catalog{tables}).frames()...)
		c.expose(c.connection())
		c.mutate(&c.connection().cell, unknown{why}, c.at)
		return c.newRelation(unknownShape(why), tuple{c.connection()})
	}
	maps.Copy(tables, known.tables)
	s := c.query(sql, tables)
	if !exact {
		s = s.each(func(col *column) *column {
			col = col.clone()
			col.Values = facts.Values{}
			return col
		})
	}
	if created != nil {
		c.store(created[1], c.newFrame(duckdb, s))
		return unknown{}
	}
	return c.newRelation(s, tuple{c.connection()}, (&catalog{tables}).named(sql.text)...)
}

// named returns the tables whose names are words of a query.
func (c *catalog) named(query string) (found []*frame) {
	for token := range sql.Tokens(query) {
		if f := c.tables[strings.ToLower(strings.Trim(token.Text(query), `"'`))]; f != nil {
			found = append(found, f)
		}
	}
	return found
}

func isQuery(query string) bool {
	starts, first, ended := []string{"select", "with", "from", "values", "("}, true, false
	for token := range sql.Tokens(query) {
		word := strings.ToLower(token.Text(query))
		switch {
		case token.Kind == sql.LineComment || token.Kind == sql.BlockComment:
			continue
		case first && !slices.Contains(starts, word) || ended && word != ";" || word == "insert" || word == "update" || word == "delete":
			return false
		}
		first, ended = false, word == ";"
	}
	return !first
}

// visibleFrames are the variables that DuckDB would take for tables.
func (c *call) visibleFrames() map[string]*frame {
	tables := map[string]*frame{}
	for _, name := range slices.Sorted(maps.Keys(c.scope.variables)) {
		f, ok := c.scope.variables[name].value.(*frame)
		key := strings.ToLower(name)
		if tables[key] != nil && ok {
			f = c.newFrame(arrow, unknownShape(cause(c.at, "two variables here differ only in case")))
		}
		if ok {
			tables[key] = f
		}
	}
	return tables
}

func clause(before, after string) func(*call) value {
	return func(c *call) value {
		part, ok := asText(c.arg("sql"))
		sql, known := asText(concatenate(part.at, text(before), part, text(after)))
		if !ok || !known {
			return nil
		}
		var s *shape
		// The relation may have an alias that the clause uses.
		c.quietly(func() { s = c.query(sql, map[string]*frame{"relation": c.frame()}) })
		return c.like(s)
	}
}

// sqlFile stands for the file of a query's text, until its spans are placed in Python's.
const sqlFile = "\x00sql"

// query infers SQL over frames.
func (c *call) query(sql constant, tables map[string]*frame) *shape {
	q := Query{File: sqlFile, Text: sql.text, Tables: map[string]facts.Table{}, Parameters: c.parameterTypes(), Detail: c.Detail}
	shapes, words := map[string]*shape{}, strings.ToLower(sql.text)
	for name, f := range tables {
		if strings.Contains(words, name) {
			shapes[name] = c.intoDuckDB(f)
			q.Tables[name] = shapes[name].table()
		}
	}
	var answer facts.Inference
	if c.step(maxSteps / 200); c.SQL != nil {
		answer = c.SQL(q)
	} else {
		answer = facts.Inference{Output: facts.Unknown(), ReadsAll: slices.Collect(maps.Keys(shapes))}
	}
	p := placement{c.interpreter, sql, shapes}
	p.noteReads(answer)
	s := p.shape(answer)
	for _, d := range answer.Problems {
		p.report(d)
		s = unknownShape(cause(p.place(d.Location), "DuckDB may refuse this query: %s", d.Message))
	}
	return s
}

func (c *call) parameterTypes() map[string]contract.Type {
	types := map[string]contract.Type{}
	add := func(name string, v value) {
		if s := asScalar(v); s != nil && s.Nulls == facts.NeverNull {
			types[name] = s.Type
		}
	}
	if named, ok := entriesOf(c.arg("params")); ok {
		for i, key := range named.keys {
			add(key.(constant).text, named.values[i])
		}
	} else if all, ok := items(c.arg("params")); ok {
		for i, v := range all {
			add(strconv.Itoa(i+1), v)
		}
	}
	return types
}
