package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

// logger is an object that only looks at what it is given, such as a logger.
var logger Value = External("logging.Logger")

func definePython(reg *Registry) {
	reg.Define("builtins", map[string]Operation{
		"print":     {"*rest **", func(*Call) Value { return pyconst.None }},
		"len":       {"of", length},
		"list":      {"of", collect(func(c *Call, all Tuple) Value { return c.ListInOrder(all, OrderOf(c.Arg("of"))) })},
		"tuple":     {"of", collect(func(c *Call, all Tuple) Value { return c.tupleInOrder(all, OrderOf(c.Arg("of"))) })},
		"set":       {"of", toSet},
		"sorted":    {"of", sorted},
		"range":     {"first second step", count},
		"enumerate": {"of start", enumerate},
		"zip":       {"*rest strict", zip},
		"dict":      {"of **", toDict},
		"any":       {"of", quantify(true)},
		"all":       {"of", quantify(false)},
		"str":       {"of", convertScalar(contract.String)},
		"int":       {"of", convertScalar(contract.Int64)},
		"float":     {"of", convertScalar(contract.Float64)},
	})
	reg.Define("logging", map[string]Operation{"getLogger": {"name", func(*Call) Value { return logger }}})
	reg.Define("functools", map[string]Operation{"wraps": {"wrapped", func(*Call) Value { return transparent{} }}})
	reg.Define("typing", map[string]Operation{"cast": {"typ val", func(c *Call) Value { return c.Arg("val") }}})
	reg.Define("datetime", map[string]Operation{
		"date date.today date.fromisoformat": {"*rest year month day", givesScalar(contract.Of(contract.Date32))},
		"datetime":                           {"year month day hour minute second microsecond", givesScalar(contract.Of(contract.TimestampMicro))},
		"datetime.now":                       {"tz", now},
		"timedelta":                          {"*rest **", givesScalar(Duration)},
	})
	reg.Define("time", map[string]Operation{"time": {"", givesScalar(contract.Of(contract.Float64))}, "time_ns": {"", givesScalar(contract.Of(contract.Int64))}})
	reg.Define("textwrap", map[string]Operation{"dedent": {"text", dedent}})
	reg.Define("str", map[string]Operation{
		"lower upper strip":         {"", func(c *Call) Value { return c.stringMethod(nil, true) }},
		"replace":                   {"old new", func(c *Call) Value { return c.stringMethod(constants(c.Arg("old"), c.Arg("new")), true) }},
		"removeprefix removesuffix": {"affix", func(c *Call) Value { return c.stringMethod(constants(c.Arg("affix")), true) }},
		"startswith endswith":       {"affix", func(c *Call) Value { return c.stringMethod(TextsOf(c.Arg("affix"))) }},
		"join": {"of", func(c *Call) Value {
			all, ok := ItemsOf(c.Arg("of"))
			if joined := c.stringMethod(constants(all...), ok); joined != nil || c.callbacks == 0 {
				return joined
			}
			return anyText(c)
		}},
	})
	reg.Define("tuple", map[string]Operation{"__getitem__": {"key", item}})
	reg.Define("list", map[string]Operation{
		"__getitem__": {"key", item},
		"copy":        {"", func(c *Call) Value { return c.CallOther(External("builtins.list"), Argument{Value: c.Self}) }},
		"append":      {"item", func(c *Call) Value { return c.extend(Tuple{c.Arg("item")}) }},
		"extend":      {"of", collect((*Call).extend)},
		"remove":      {"item", remove},
	})
	reg.Define("dict", map[string]Operation{
		"__getitem__": {"key", entry(nil)},
		"get":         {"key default", entry(pyconst.None)},
		"__setitem__": {"key value", setEntry},
		"keys":        {"", viewEntries(func(key, _ Value) Value { return key })},
		"values":      {"", viewEntries(func(_, v Value) Value { return v })},
		"items":       {"", viewEntries(func(key, v Value) Value { return Tuple{key, v} })},
	})
}

func length(c *Call) Value {
	if all, ok := MembersOf(c.Arg("of")); ok {
		return pyconst.Int(len(all))
	}
	if _, ok := c.Arg("of").(*Frame); !ok {
		c.ExposeValues(c.Arg("of"))
	}
	return GivesRowCount(c)
}

// GivesRowCount is the row of anything that gives a number of rows.
func GivesRowCount(*Call) Value { return ScalarOf(contract.Of(contract.Int64)) }

func collect(build func(*Call, Tuple) Value) func(*Call) Value {
	return func(c *Call) Value {
		if all, ok := ItemsOf(c.Arg("of")); ok || c.Arg("of") == nil {
			return build(c, all)
		}
		return nil
	}
}

func toSet(c *Call) Value {
	if all, ok := MembersOf(c.Arg("of")); ok || c.Arg("of") == nil {
		return c.listOf(all, true)
	}
	return nil
}

func sorted(c *Call) Value {
	all, ok := MembersOf(c.Arg("of"))
	all, known := pyconst.Sorted(all, constantOf)
	if !ok || !known {
		return nil
	}
	return c.NewList(all)
}

func count(c *Call) Value {
	const longest = 1000 // a longer loop is more likely over rows than over columns
	numbers, ok := pyconst.Range(constants(c.Values()...), longest)
	if !ok {
		return nil
	}
	all := make(Tuple, len(numbers))
	for i, n := range numbers {
		all[i] = n
	}
	return all
}

func toDict(c *Call) Value {
	content, isDict := EntriesOf(c.Arg("of"))
	pairs, ok := ItemsOf(c.Arg("of"))
	if isDict {
		content, pairs = content.clone(), nil
	} else {
		content, ok = &Entries{}, ok || c.Arg("of") == nil
	}
	for _, keyword := range c.Keywords {
		pairs = append(slices.Clip(pairs), Tuple{keyword.Key, keyword.Value})
	}
	for _, pair := range pairs {
		c.Step(len(content.Keys) / 16)
		both, known := ItemsOf(pair)
		ok = ok && known && len(both) == 2 && content.put(both[0], both[1])
	}
	if !ok {
		return nil
	}
	d := c.NewDict(content)
	d.order = mixedOrder(c.Arg("of"))
	return d
}

// quantify is any or all, which stop at the first item that decides.
func quantify(decisive bool) func(*Call) Value {
	return func(c *Call) Value {
		_, isIterator := c.Arg("of").(*iterator)
		if _, known := ItemsOf(c.Arg("of")); !known && !isIterator {
			return nil
		}
		result, end := &Cell{}, c.fork(c.At)
		c.Set(result, pyconst.Bool(!decisive))
		c.each(c.Arg("of"), c.At, func(item Value) {
			if yes, known := Truth(item); !known {
				c.ExposeValues(item)
				c.Set(result, truthOf(item, result.Value))
			} else if yes == decisive {
				c.Set(result, pyconst.Bool(decisive))
				c.arrive(end)
			}
		})
		c.meet(end)
		return result.Value
	}
}

func convertScalar(kind contract.Kind) func(*Call) Value {
	return func(c *Call) Value {
		given := constantOf(c.Arg("of"))
		if given.Kind == kind {
			return given
		}
		if s, ok := given.Str(); ok && kind == contract.String {
			return s
		}
		return givesScalar(contract.Of(kind))(c)
	}
}

func givesScalar(t contract.Type) func(*Call) Value {
	return func(c *Call) Value {
		c.Expose(c.Values()...)
		return scalarFrom(t, c.Values()...)
	}
}

func now(c *Call) Value {
	zone := c.Arg("tz")
	if Identical(zone, External("datetime.UTC")) || Identical(zone, External("datetime.timezone.utc")) {
		zone = pyconst.String("UTC")
	}
	return ScalarOf(TimestampOf("us", zone))
}

func dedent(c *Call) Value {
	if text, ok := constantOf(c.Arg("text")).Dedent(); ok {
		return text
	}
	return nil
}

// stringMethod follows a method of a known string, if its arguments are known too.
func (c *Call) stringMethod(args []Constant, known bool) Value {
	if result, ok := constantOf(c.Self).Method(c.Name, args, c.Parens); ok && known {
		return result
	}
	return nil
}

func item(c *Call) Value {
	all, ok := ItemsOf(c.Self)
	if DoubtsOrder(c.Self) {
		if b, isSlice := c.Arg("key").(*Bounds); ok && isSlice && b.Lower == nil && b.Upper == nil {
			return c.ListInOrder(all, OrderOf(c.Self))
		}
		return nil
	}
	if found, within := pyconst.Index(all, constantOf(c.Arg("key"))); ok && within {
		return found
	}
	b, isSlice := c.Arg("key").(*Bounds)
	if !ok || !isSlice {
		return nil
	}
	ends := [2]int{0, len(all)}
	for k, bound := range []Value{b.Lower, b.Upper} {
		i, isInt := AsInt(bound)
		switch {
		case isInt && i < 0:
			ends[k] = max(0, i+len(all))
		case isInt:
			ends[k] = min(i, len(all))
		case bound != nil:
			return nil
		}
	}
	all = all[min(ends[0], ends[1]):ends[1]:ends[1]]
	if _, isTuple := c.Self.(Tuple); isTuple {
		return all
	}
	return c.NewList(all)
}

func (c *Call) extend(more Tuple) Value {
	all, ok := ItemsOf(c.Self)
	if !ok {
		return nil
	}
	c.Step(len(all)/64 + len(more))
	l := c.Self.(*List)
	l.order = c.orderAfterAppend(l.order, len(all))
	if c.Name == "extend" {
		l.order = mixedOrder(l, c.Arg("of"))
	}
	c.Mutate(&l.Cell, slices.Concat(all, more), c.At)
	return pyconst.None
}

func remove(c *Call) Value {
	all, ok := ItemsOf(c.Self)
	i, sure := find(all, c.Arg("item"))
	if !ok || !sure || i < 0 {
		return nil
	}
	l := c.Self.(*List)
	l.order = mixedOrder(l)
	c.Mutate(&l.Cell, slices.Delete(slices.Clone(all), i, i+1), c.At)
	return pyconst.None
}

func entry(missing Value) func(*Call) Value {
	return func(c *Call) Value {
		content, ok := EntriesOf(c.Self)
		if !ok {
			return nil
		}
		switch i, sure := find(content.Keys, c.Arg("key")); {
		case !sure:
			return nil
		case i >= 0:
			return content.Values[i]
		case c.Arg("default") != nil:
			return c.Arg("default")
		}
		return missing
	}
}

func setEntry(c *Call) Value {
	content, ok := EntriesOf(c.Self)
	if !ok {
		return nil
	}
	c.Step(len(content.Keys) / 32)
	content = content.clone()
	if !content.put(c.Arg("key"), c.Arg("value")) {
		return nil
	}
	d := c.Self.(*Dict)
	d.order.isDoubted = d.order.isDoubted || c.turn.isDoubted
	c.Mutate(&d.Cell, content, c.At)
	return pyconst.None
}
