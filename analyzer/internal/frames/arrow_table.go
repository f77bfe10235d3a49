package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
)

func init() {
	define("pyarrow", map[string]operation{
		"table Table.from_arrays":             {"data names * schema", newTable},
		"Table.from_pydict Table.from_pylist": {"data schema", newTable},
		"Table.from_pandas":                   {"df schema preserve_index", fromPandas},
		"concat_tables":                       {"tables * promote_options", concatTables},
	})
	define("pyarrow.RecordBatchReader", map[string]operation{
		"read_all": {"", func(c *call) value { return c.newFrame(arrow, c.shape().subset().relabelled(c.shape())) }},
	})
	define("pyarrow.Schema", map[string]operation{
		"names": {property, columnNames},
		"get_field_index": {"name", func(c *call) value {
			if name, ok := asText(c.arg("name")); ok {
				return integer(c.shape().position(name.text))
			}
			return nil
		}},
	})
	define("pyarrow.Table", map[string]operation{
		"column_names":       {property, columnNames},
		"schema":             {property, schemaView("pyarrow.Schema")},
		"num_rows":           {property, rowCount},
		"shape":              {property, dimensions},
		"__getitem__ column": {"name", arrowColumn},
		"combine_chunks":     {"", unchanged},
		"to_reader":          {"max_chunksize", func(c *call) value { return c.newFrame(arrowReader, c.shape()) }},
		"to_pandas":          {"* types_mapper date_as_object split_blocks use_threads", arrowToPandas},

		"select":            {"columns", func(c *call) value { return c.like(c.pick(c.shape(), c.bound["columns"])) }},
		"drop drop_columns": {"columns", arrowDrop},
		"rename_columns":    {"names", arrowRename},
		"append_column":     {"field_ column", placeColumn(0)},
		"add_column":        {"i field_ column", placeColumn(0)},
		"set_column":        {"i field_ column", placeColumn(1)},
		"cast":              {"target_schema", func(c *call) value { return c.like(c.conform(c.shape(), c.arg("target_schema"))) }},

		"filter": {"mask", arrowFilter},
		"drop_null": {"", func(c *call) value {
			c.readShape(c.shape())
			return c.arrowRows(c.shape().withoutNulls(c.shape().columns))
		}},
		"sort_by":  {"sorting", arrowSort},
		"slice":    {"offset length", func(c *call) value { return c.arrowRows(c.shape().subset()) }},
		"group_by": {"keys use_threads", arrowGroupBy},
		"join":     {"right_table keys right_keys join_type left_suffix right_suffix coalesce_keys use_threads", arrowJoin},
	})
	define("pyarrow.TableGroupBy", map[string]operation{"aggregate": {"aggregations", arrowAggregate}})
}

// relabelled is s with the pandas metadata of the table that it came from.
func (s *shape) relabelled(from *shape) *shape {
	if t := s.clone(); !from.fromPandas {
		t.labels = counted
		return t
	}
	return s
}

func (c *call) arrowRows(s *shape) value { return c.like(s.relabelled(c.shape())) }

func newTable(c *call) value {
	data := c.arg("data")
	s := c.fromDict(data, c.arrayOf)
	if names, ok := items(c.arg("names")); ok {
		if arrays, ok := items(data); ok && len(arrays) == len(names) {
			s = c.fromDict(c.newDict(&entries{names, arrays}), c.arrayOf)
		}
	}
	if given, ok := frameArg(data, arrow, arrowReader, polars); ok {
		s = given
	} else if given, ok := frameArg(data, duckdb); ok {
		s = given.each(outOfDuckDB)
	} else if given, ok := frameArg(data, pandas); ok {
		s = c.withIndexColumns(given, nil)
	}
	if s == nil {
		c.expose(c.values()...)
		s = unknownShape(c.why())
	}
	if !absent(c.arg("schema")) {
		s = c.conform(s, c.arg("schema"))
	}
	return c.newFrame(arrow, s)
}

// conform picks and casts the columns that a schema lists.
func (c *call) conform(s *shape, to value) *shape {
	target, ok := to.(*schema)
	if !ok {
		c.readShape(s)
		return unknownShape(reason(to, c.at, "the schema given to %s is not known", c.title()))
	}
	t := s.only()
	for _, f := range target.fields {
		col := c.lookup(s.opened(cause(c.at, "the values given to %s are not followed", c.title())), f.name)
		t.columns = append(t.columns, c.stored(converted(col, f.t.Type, c.site()), f.name.at))
	}
	return t.distinct(c.at)
}

func concatTables(c *call) value {
	if parts, ok := framesArg(c.arg("tables"), arrow); ok {
		s := c.stack(parts, sameType)
		s.labels = parts[0].labels
		return c.newFrame(arrow, s)
	}
	return nil
}

func arrowColumn(c *call) value {
	s := c.shape()
	name, ok := asText(c.arg("name"))
	if i, isInt := asInt(c.arg("name")); isInt && !s.open && 0 <= i && i < len(s.columns) {
		name, ok = text(s.columns[i].Name), true
	}
	if !ok {
		return nil
	}
	c.noteScope(name.at, s)
	return c.newSeries(arrow, c.lookup(s, name), s.rows)
}

func arrowDrop(c *call) value {
	if names, ok := texts(c.arg("columns")); ok {
		return c.like(c.drop(c.shape(), names, true))
	}
	return nil
}

func arrowRename(c *call) value {
	if _, isDict := entriesOf(c.arg("names")); isDict {
		return c.like(c.rename(c.shape(), c.arg("names"), true))
	}
	return c.like(c.retitle(c.shape(), c.arg("names")))
}

// placeColumn puts a column in at a position, or at the end, in place of this many.
func placeColumn(replaced int) func(*call) value {
	return func(c *call) value {
		s := c.shape()
		name, ok := asText(c.arg("field_"))
		if f, isField := c.arg("field_").(*field); isField {
			name, ok = f.name, true
		}
		i, isInt := asInt(c.arg("i"))
		if c.arg("i") == nil {
			i, isInt = len(s.columns), true
		} else if s.open {
			return nil
		}
		if !ok || !isInt || i < 0 || i+replaced > len(s.columns) {
			return nil
		}
		// A list here is one of chunks.
		col := mystery("", reason(c.arg("column"), c.bound["column"].at, "the values of this column are not followed"))
		if _, isSeries := c.arg("column").(*series); isSeries {
			col = c.arrayOf(c.arg("column")).detached()
		}
		added := c.stored(c.named(col, name), c.parens)
		return c.like(s.holding(slices.Replace(slices.Clone(s.columns), i, i+replaced, added)).distinct(c.at))
	}
}

func arrowFilter(c *call) value {
	s := c.shape()
	for _, condition := range c.stage(s).run(c.operand(arrow, c.arg("mask"))) {
		if !condition.Traced {
			c.readShape(s)
		}
		s = s.where(condition, c.parens)
	}
	return c.arrowRows(s)
}

func arrowSort(c *call) value {
	keys, ok := items(c.arg("sorting"))
	if !ok {
		keys = tuple{c.arg("sorting")}
	}
	for _, key := range keys {
		if pair, ok := items(key); ok && len(pair) > 0 {
			key = pair[0]
		}
		if name, ok := asText(key); ok && !strings.HasPrefix(name.text, ".") {
			c.lookup(c.shape(), name)
		} else {
			c.readShape(c.shape())
		}
	}
	return c.arrowRows(c.shape().subset())
}

func arrowGroupBy(c *call) value {
	if keys, ok := texts(c.arg("keys")); ok {
		return view{"pyarrow.TableGroupBy", c.self, keys}
	}
	return nil
}

func arrowAggregate(c *call) value {
	from, s := c.shape(), newShape()
	c.noteScope(c.parens, from)
	keys := c.self.(view).detail.([]constant)
	for _, key := range keys {
		s.columns = append(s.columns, c.stored(c.lookup(from, key).detached(), key.at))
	}
	all, ok := items(c.arg("aggregations"))
	for _, item := range all {
		col := c.aggregation(from, item, len(keys) == 0)
		if col == nil {
			return nil
		}
		s.columns = append(s.columns, col)
	}
	if !ok {
		return nil
	}
	return c.like(s.distinct(c.at))
}

// aggregation is the column for one (column, function, options) of a group_by.
func (c *call) aggregation(from *shape, item value, mayBeEmpty bool) *column {
	parts, ok := items(item)
	if !ok || len(parts) < 2 {
		return nil
	}
	function, ok := asText(parts[1])
	name, isName := asText(parts[0])
	result := typed(contract.Of(contract.Int64)).column
	switch {
	case ok && function.text == "count_all":
		result.Name = function.text
	case !ok || !isName || strings.HasPrefix(function.text, "hash_"):
		return nil
	default:
		r := ruleNamed(arrowAggregates, function.text)
		if function.text == "list" || function.text == "distinct" {
			r = rule{gives: listOf, nulls: never}
		}
		if len(parts) > 2 && r.nulls != never {
			r.nulls = unsureNulls
		}
		r.reach = aggregate
		result = r.apply(site{function.text, function.at, mayBeEmpty}, c.lookup(from, name))
		result.Name, result.label = name.text+"_"+function.text, nil
	}
	return c.stored(result, function.at)
}

// ruleNamed finds a rule in a table whose keys hold several names. The zero rule knows nothing.
func ruleNamed(rules map[string]rule, name string) rule {
	for names, r := range rules {
		if slices.Contains(strings.Fields(names), name) {
			return r
		}
	}
	return rule{}
}

func arrowJoin(c *call) value {
	right, ok := frameArg(c.arg("right_table"), arrow)
	if !ok {
		return nil
	}
	j, rightNames := join{left: c.shape(), right: right}, c.arg("right_keys")
	if absent(rightNames) {
		rightNames = c.arg("keys")
	}
	c.noteScope(c.bound["right_keys"].at, right)
	leftKeys, okLeft := c.lookupAll(j.left, c.arg("keys"))
	rightKeys, okRight := c.lookupAll(right, rightNames)
	j.leftKeys, j.rightKeys = leftKeys, rightKeys
	how, _ := c.option("join_type", "left outer")
	if !okLeft || !okRight || len(leftKeys) != len(rightKeys) {
		return nil
	}
	if how == "left semi" || how == "left anti" {
		j.keepsLeft = how == "left anti"
		kept, _ := c.sides(j)
		return c.like(beside(kept, newShape()))
	}
	if !j.keeping(strings.TrimSuffix(how, " outer")) {
		return nil
	}
	return c.like(c.arrowBeside(j))
}

func (c *call) arrowBeside(j join) *shape {
	leftSuffix, okLeft := c.option("left_suffix", "")
	rightSuffix, okRight := c.option("right_suffix", "")
	coalesce, known := c.flag("coalesce_keys", true)
	if !okLeft || !okRight || !known || (j.left.open || j.right.open) && leftSuffix+rightSuffix != "" {
		return nil
	}
	left, right := c.sides(j)
	switch {
	case !coalesce:
	case j.keepsRight && !j.keepsLeft:
		left = left.without(namesOf(j.leftKeys)...)
	default:
		right = right.without(namesOf(j.rightKeys)...)
		for i, key := range j.leftKeys {
			if j.keepsRight && right.has(key.Name) {
				return nil
			} else if j.keepsRight {
				left = left.with(c.mergedKey(j, i))
			}
		}
	}
	return beside(c.suffixed(left, right, leftSuffix), c.suffixed(right, left, rightSuffix)).distinct(c.at)
}
