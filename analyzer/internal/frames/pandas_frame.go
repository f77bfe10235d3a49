package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

func init() {
	define("pandas", map[string]operation{
		"DataFrame": {"data", newPandas},
		"merge":     {"left right " + mergeParams, func(c *call) value { return c.merge(c.arg("left")) }},
		"concat":    {"objs * ignore_index sort", pandasConcat},
	})
	define("pandas.Index", map[string]operation{
		"tolist to_list": {"", func(c *call) value { return c.newList(c.self.(view).detail.(tuple)) }},
		"str":            {property, func(c *call) value { return view{"pandas.Index.str", nil, c.self.(view).detail} }},
		"str.lower str.upper str.strip str.replace": {"old new", respellIndex},
	})
	define("pandas.Frame", map[string]operation{
		"columns":     {property, columnNames},
		"shape":       {property, dimensions},
		"empty":       {property, givesFlag},
		"loc":         {property, func(c *call) value { return view{owner: "pandas.Loc", of: c.self} }},
		"__getattr__": {"name", pandasAttribute},
		"__getitem__": {"key", pandasItem},
		"__setitem__": {"key value", pandasSetItem},
		"__setattr__": {"name value", setColumnNames},
		"__delitem__": {"key", deleteColumn},
		"insert":      {"loc column value", insertColumn},
		"copy":        {"", unchanged},
		"pipe":        {"*rest **", pipe},

		"assign":      {"**", assignColumns},
		"rename":      {"* columns inplace errors", inPlace(pandasRename)},
		"drop":        {"labels * axis columns inplace errors", inPlace(pandasDrop)},
		"astype":      {"dtype", pandasAstype},
		"fillna":      {"value * inplace", inPlace(pandasFillFrame)},
		"round":       {"decimals", pandasRound},
		"reset_index": {"* drop inplace", inPlace(pandasResetIndex)},
		"set_index":   {"keys * inplace", inPlace(setIndex)},

		"dropna":             {"* subset how inplace ignore_index", inPlace(dropna)},
		"query":              {"expr * inplace", inPlace(pandasQuery)},
		"sort_values":        {"by * ascending kind na_position inplace ignore_index", inPlace(pandasRowsBy("by"))},
		"drop_duplicates":    {"subset * keep inplace ignore_index", inPlace(pandasRowsBy("subset"))},
		"nlargest nsmallest": {"n columns keep", inPlace(pandasRowsBy("columns"))},
		"sort_index":         {"* ascending inplace ignore_index", inPlace(func(c *call) *shape { return c.shape().subset() })},
		"head tail":          {"n", func(c *call) value { return c.asView(someRows(c)) }},
		"sample":             {"n frac * random_state", someRows},

		"merge":   {"right " + mergeParams, func(c *call) value { return c.merge(c.self) }},
		"groupby": {"by * as_index sort dropna observed", pandasGroupBy},
	})
	define("pandas.Loc", map[string]operation{"__getitem__": {"key", locItem}, "__setitem__": {"key value", locSetItem}})
}

// inPlace is the row of a method that takes inplace, and perhaps ignore_index.
func inPlace(change func(*call) *shape) func(*call) value {
	return func(c *call) value {
		itself, known := c.flag("inplace", false)
		recount, sure := c.flag("ignore_index", false)
		if !known || !sure {
			return nil
		}
		s := change(c)
		if s != nil && recount {
			s = s.recounted()
		}
		if s == nil || !itself {
			return c.like(s)
		}
		return c.become(s)
	}
}

// become changes the receiver in place.
func (c *call) become(s *shape) value {
	if s == nil {
		return nil
	}
	c.step(len(s.columns) / 8)
	c.mutate(&c.frame().cell, s, c.at)
	return none
}

// recounted is s with a fresh index.
func (s *shape) recounted() *shape {
	t := s.clone()
	if t.labels, t.index = counted, nil; s.labels != counted {
		t.rows = &rows{}
	}
	return t
}

// levels is s with its index among its columns, for the methods that take either.
func (s *shape) levels() *shape {
	if s.labels == unsureLabels {
		return s.opened(nil)
	}
	return s.holding(slices.Concat(s.columns, s.index))
}

func newPandas(c *call) value {
	if s, ok := frameArg(c.arg("data"), pandas); ok {
		// Older pandas shares the columns between the two.
		copied := c.newFrame(pandas, s)
		copied.mayBe(&c.arg("data").(*frame).cell)
		return copied
	}
	var shared *series
	s := c.fromDict(c.arg("data"), func(v value) *column {
		if given, ok := v.(*series); ok && shared == nil {
			shared = given
		} else if ok && given.rows != shared.rows {
			shared = &series{}
		}
		return c.pandasValues(v, shared)
	})
	if s == nil || shared != nil && shared.rows == nil {
		return nil
	}
	if shared != nil {
		s.rows, s.labels = shared.rows, unsureLabels
		if shared.owner != nil && shared.owner.shape().rows == shared.rows {
			s.labels, s.index = shared.owner.shape().labels, shared.owner.shape().index
		}
		s = s.explained(cause(c.at, "the index of this frame is not known"))
	}
	return c.newFrame(pandas, s)
}

// explained records why s would be open, if its index turns out to matter.
func (s *shape) explained(why *facts.Cause) *shape {
	t := s.opened(why)
	t.open = s.open
	return t
}

// pandasValues is the column that pandas makes of a list, a scalar or a series like shared.
func (c *call) pandasValues(v value, shared *series) *column {
	if _, isList := v.(*list); !isList {
		if shared == nil {
			return c.aligned(v, nil)
		}
		return c.aligned(v, shared.rows)
	}
	col := c.listed(v)
	col.backing = numpyBacked
	if kind := col.Type.Kind; kind != contract.String && kind != contract.Bool && !isWide(kind) || mayHoldNaN(col) {
		return col.blurred(cause(c.at, "the type that pandas gives these values is not known"))
	}
	return numpyHolds(col, c.at)
}

func (c *call) seriesOf(s *shape, name constant) value {
	c.noteScope(name.at, s)
	result := c.newSeries(pandas, c.lookup(s, name), s.rows)
	if result.owner = c.frame(); s.labels == keyed {
		result.index = s.index
	}
	return result
}

func pandasAttribute(c *call) value {
	name, _ := asText(c.arg("name"))
	if !c.shape().has(name.text) || slices.Contains(reckless, name.text) {
		return nil
	}
	return c.asView(c.seriesOf(c.shape(), name))
}

func pandasItem(c *call) value {
	key := c.bound["key"]
	if name, ok := asText(key.value); ok {
		return c.asView(c.seriesOf(c.shape(), name))
	}
	if _, isList := key.value.(*list); isList {
		c.noteScope(key.at, c.shape())
		return c.like(c.pick(c.shape(), key))
	}
	return c.pickedBy(key.value, c.like(c.masked(c.shape(), key)))
}

// pickedBy is the result of picking rows by a key. A mask copies them, and a slice does not.
func (c *call) pickedBy(key, result value) value {
	if _, isSlice := key.(*bounds); isSlice {
		return c.asView(result)
	}
	return result
}

// masked is the rows of s that a boolean series or a slice picks.
func (c *call) masked(s *shape, key argument) *shape {
	if b, ok := key.value.(*bounds); ok {
		if b.lower == nil && b.upper == nil {
			return s
		}
		return s.subset()
	}
	mask, ok := key.value.(*series)
	if !ok || mask.library != pandas {
		return nil
	}
	// Other series hold labels, but not one that is computed from the frame's own rows.
	if col := mask.column(); !col.is(contract.Bool) && (col.Type.Known() || !mask.rows.covers(s.rows)) {
		return nil
	}
	return s.where(c.aligned(mask, s.rows), key.at)
}

func locItem(c *call) value {
	key := c.bound["key"]
	parts, isPair := key.value.(tuple)
	if !isPair || len(parts) != 2 {
		return c.pickedBy(key.value, c.like(c.masked(c.shape(), key)))
	}
	s := c.masked(c.shape(), argument{value: parts[0], at: key.at})
	if name, ok := asText(parts[1]); ok && s != nil {
		return c.pickedBy(parts[0], c.seriesOf(s, name))
	}
	if _, isList := parts[1].(*list); !isList || s == nil {
		return nil
	}
	return c.like(c.pick(s, argument{value: parts[1], at: key.at}))
}

func pandasRename(c *call) *shape {
	errors, _ := c.option("errors", "ignore")
	return c.rename(c.shape(), c.arg("columns"), errors == "raise")
}

func pandasDrop(c *call) *shape {
	what := c.arg("columns")
	if axis, _ := c.option("axis", "0"); axis == "1" || axis == "columns" && absent(what) {
		what = c.arg("labels")
	}
	names, ok := texts(what)
	errors, _ := c.option("errors", "raise")
	if !ok {
		return nil
	}
	return c.drop(c.shape(), names, errors == "raise")
}

// perColumn reads an argument that is one value for all columns or a dictionary of them.
func (c *call) perColumn(arg value, strict bool, change func(*column, value) *column) *shape {
	s := c.shape()
	apply := func(col *column, v value) *column {
		changed := c.inAnyUnit(numpyHolds(change(col, v), c.at)).clone()
		changed.Name, changed.label, changed.unnamed = col.Name, col.label, false
		return c.stored(changed, c.parens)
	}
	mapping, isDict := entriesOf(arg)
	names, ok := texts(arg)
	if _, isScalar := arg.(constant); !isDict && (isScalar || ownerOf(arg) != "object" && asScalar(arg) != nil || pandasType(arg).Known()) {
		return s.each(func(col *column) *column { return apply(col.term(), arg) })
	}
	if !isDict || !ok {
		return nil
	}
	var changed []*column
	for i, name := range names {
		if strict || s.has(name.text) {
			changed = append(changed, apply(c.lookup(s, name), mapping.values[i]))
		}
	}
	return s.with(changed...)
}

func pandasAstype(c *call) value {
	return c.like(c.perColumn(c.arg("dtype"), true, func(col *column, t value) *column { return astype(col, pandasType(t), c.site()) }))
}

func pandasFillFrame(c *call) *shape {
	if c.is("inplace", true, false) {
		c.overwrite(c.self, cause(c.at, "before pandas 3, this also changes the views of its frame"))
	}
	return c.perColumn(c.arg("value"), false, func(col *column, fill value) *column {
		if col.Nulls == facts.NeverNull && !mayHoldNaN(col) {
			return col
		}
		return pandasFill(c.site(), []*column{col, c.aligned(fill, c.shape().rows)})
	})
}

func pandasRound(c *call) value {
	return c.like(c.shape().each(func(col *column) *column {
		if kind := col.Type.Kind; !kind.IsNumber() && kind != contract.Unknown {
			return col
		}
		return c.stored(rule{gives: sameIf(isPlainNumber), nulls: clean}.apply(c.site(), col), col.At)
	}))
}

func pandasResetIndex(c *call) *shape {
	drop, known := c.flag("drop", false)
	switch {
	case !known:
		return nil
	case drop:
		return c.shape().recounted()
	}
	return c.resetIndex(c.shape())
}

func (c *call) resetIndex(s *shape) *shape {
	index := s.index
	if s.labels == unsureLabels || s.labels != keyed && (s.open || s.has("index")) {
		return s.recounted().opened(cause(c.at, "the index of this frame is not known"))
	}
	if s.labels != keyed {
		position, _ := c.made("", "index", contract.Int64)
		index = []*column{position}
	}
	return s.recounted().holding(slices.Concat(index, s.columns)).distinct(c.at)
}

func setIndex(c *call) *shape {
	keys, ok := c.lookupAll(c.shape(), c.arg("keys"))
	if !ok || len(keys) == 0 {
		return nil
	}
	s := c.shape().without(namesOf(keys)...)
	s.labels, s.rows = keyed, &rows{}
	s.index = mapColumns(keys, func(key *column) *column {
		if key.backing != arrowBacked && key.Type.Kind.IsInteger() && !key.is(contract.Int64) {
			key = key.withType(contract.Type{}, cause(c.at, "pandas may keep evenly spaced integers as a range of 64 bits"))
		}
		return c.renewed(c.asIndex(key))
	})
	return s
}

func dropna(c *call) *shape {
	s := c.shape()
	columns, ok := c.lookupAll(s, c.arg("subset"))
	if absent(c.arg("subset")) {
		columns, ok = s.columns, true
		c.readShape(s)
	}
	if how, _ := c.option("how", "any"); !ok || how != "any" {
		c.readShape(s)
		return s.where(anonymous(nil), c.parens)
	}
	return s.withoutNulls(columns)
}

// pandasQuery knows only that the columns named in the text are restricted.
func pandasQuery(c *call) *shape {
	query, known := asText(c.arg("expr"))
	why := cause(c.parens, "what a query() proves is not followed")
	return c.shape().subset().each(func(col *column) *column {
		if known && !strings.Contains(query.text, col.Name) {
			return col
		}
		c.read(col)
		return col.sifted(why)
	})
}

func pandasRowsBy(param string) func(*call) *shape {
	return func(c *call) *shape {
		if _, ok := c.lookupAll(c.shape().levels(), c.arg(param)); !ok {
			c.readShape(c.shape())
		}
		return c.shape().subset()
	}
}
