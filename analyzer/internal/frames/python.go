package frames

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/contract"
)

// bystander is an object that only looks at what it is given, such as a logger.
var bystander value = external("logging.Logger")

func init() {
	define("builtins", map[string]operation{
		"print":     {"*rest **", func(*call) value { return none }},
		"len":       {"of", length},
		"list":      {"of", collect(func(c *call, all tuple) value { return c.newList(all) })},
		"tuple":     {"of", collect(func(_ *call, all tuple) value { return all })},
		"set":       {"of", toSet},
		"sorted":    {"of", sorted},
		"range":     {"first second", count},
		"enumerate": {"of start", enumerate},
		"zip":       {"*rest strict", zip},
		"dict":      {"of **", toDict},
		"any":       {"of", quantify(true)},
		"all":       {"of", quantify(false)},
		"str":       {"of", convertScalar(contract.String)},
		"int":       {"of", convertScalar(contract.Int64)},
		"float":     {"of", convertScalar(contract.Float64)},
	})
	define("logging", map[string]operation{"getLogger": {"name", func(*call) value { return bystander }}})
	define("functools", map[string]operation{"wraps": {"wrapped", func(*call) value { return transparent{} }}})
	define("typing", map[string]operation{"cast": {"typ val", func(c *call) value { return c.arg("val") }}})
	define("datetime", map[string]operation{
		"date date.today date.fromisoformat": {"*rest year month day", givesScalar(contract.Of(contract.Date32))},
		"datetime":                           {"year month day hour minute second microsecond", givesScalar(contract.Of(contract.TimestampMicro))},
		"datetime.now":                       {"tz", now},
		"timedelta":                          {"*rest **", givesScalar(duration)},
	})
	define("textwrap", map[string]operation{"dedent": {"text", dedent}})
	define("str", map[string]operation{
		"lower":      {"", respell(strings.ToLower)},
		"upper":      {"", respell(strings.ToUpper)},
		"strip":      {"", strip},
		"replace":    {"old new", replace},
		"startswith": {"affix", affixed(strings.HasPrefix)},
		"endswith":   {"affix", affixed(strings.HasSuffix)},
		"join":       {"of", joinTexts},
	})
	define("tuple", map[string]operation{"__getitem__": {"key", item}})
	define("list", map[string]operation{
		"__getitem__": {"key", item},
		"copy":        {"", func(c *call) value { return c.with(external("builtins.list"), argument{value: c.self}) }},
		"append":      {"item", func(c *call) value { return c.extend(tuple{c.arg("item")}) }},
		"extend":      {"of", collect((*call).extend)},
		"remove":      {"item", remove},
	})
	define("dict", map[string]operation{
		"__getitem__": {"key", entry(nil)},
		"get":         {"key default", entry(none)},
		"__setitem__": {"key value", setEntry},
		"keys":        {"", viewEntries(func(key, _ value) value { return key })},
		"values":      {"", viewEntries(func(_, v value) value { return v })},
		"items":       {"", viewEntries(func(key, v value) value { return tuple{key, v} })},
	})
}

func length(c *call) value {
	if all, ok := members(c.arg("of")); ok {
		return integer(len(all))
	}
	if _, ok := c.arg("of").(*frame); !ok {
		c.exposeValues(c.arg("of"))
	}
	return rowCount(c)
}

func rowCount(*call) value { return typed(contract.Of(contract.Int64)) }

func collect(build func(*call, tuple) value) func(*call) value {
	return func(c *call) value {
		if all, ok := items(c.arg("of")); ok || c.arg("of") == nil {
			return build(c, all)
		}
		return nil
	}
}

func toSet(c *call) value {
	if all, ok := members(c.arg("of")); ok || c.arg("of") == nil {
		return c.listOf(all, true)
	}
	return nil
}

func sorted(c *call) value {
	all, ok := members(c.arg("of"))
	names, allText := texts(all)
	if !ok || !allText {
		return nil
	}
	slices.SortFunc(names, func(a, b constant) int { return strings.Compare(a.text, b.text) })
	all = make(tuple, len(names))
	for i, name := range names {
		all[i] = name
	}
	return c.newList(all)
}

func count(c *call) value {
	const longest = 1000 // a longer loop is more likely over rows than over columns
	from, ok := asInt(c.arg("first"))
	to, okTo := asInt(c.arg("second"))
	if c.arg("second") == nil {
		from, to, okTo = 0, from, true
	}
	if !ok || !okTo || float64(to)-float64(from) > longest {
		return nil
	}
	all := tuple{}
	for n := from; n < to; n++ {
		all = append(all, integer(n))
	}
	return all
}

func toDict(c *call) value {
	content, isDict := entriesOf(c.arg("of"))
	pairs, ok := items(c.arg("of"))
	if isDict {
		content, pairs = content.clone(), nil
	} else if content = (&entries{}); c.arg("of") == nil {
		ok = true
	}
	for _, keyword := range c.keywords {
		pairs = append(slices.Clip(pairs), tuple{keyword.key, keyword.value})
	}
	for _, pair := range pairs {
		c.step(len(content.keys) / 16)
		both, known := items(pair)
		ok = ok && known && len(both) == 2 && content.put(both[0], both[1])
	}
	if !ok {
		return nil
	}
	return c.newDict(content)
}

// quantify is any or all, which stop at the first item that decides.
func quantify(decisive bool) func(*call) value {
	return func(c *call) value {
		_, isIterator := c.arg("of").(*iterator)
		if _, known := items(c.arg("of")); !known && !isIterator {
			return nil
		}
		result, end := &cell{}, c.fork(c.at)
		c.set(result, boolean(!decisive))
		c.each(c.arg("of"), c.at, func(item value) {
			if yes, known := truth(item); !known {
				c.exposeValues(item)
				c.set(result, truthOf(item, result.value))
			} else if yes == decisive {
				c.set(result, boolean(decisive))
				c.arrive(end)
			}
		})
		c.meet(end)
		return result.value
	}
}

func convertScalar(kind contract.Kind) func(*call) value {
	return func(c *call) value {
		if given, ok := c.arg("of").(constant); ok && (given.kind == kind || given.kind == contract.Int64 && kind == contract.String) {
			given.kind = kind
			return given
		}
		return givesScalar(contract.Of(kind))(c)
	}
}

func givesScalar(t contract.Type) func(*call) value {
	return func(c *call) value {
		c.expose(c.values()...)
		result := truthOf(c.values()...).(scalar)
		result.Type = t
		return result
	}
}

func now(c *call) value {
	zone := c.arg("tz")
	if identical(zone, external("datetime.UTC")) || identical(zone, external("datetime.timezone.utc")) {
		zone = text("UTC")
	}
	return typed(timestampOf("us", zone))
}

// dedent keeps the indentation of a query, which does not change what it means,
// so that its errors can still be placed.
func dedent(c *call) value {
	if given, ok := asText(c.arg("text")); ok && strings.Contains(given.text, "\n") {
		for line := range strings.Lines(given.text) {
			if strings.Count(line, "'")%2 != 0 || strings.Count(line, `"`)%2 != 0 {
				return nil
			}
		}
		return given
	}
	return nil
}

// respell changes the case of ASCII text. Beyond it, Go and Python differ.
func respell(change func(string) string) func(*call) value {
	return func(c *call) value {
		self := c.self.(constant)
		if utf8.RuneCountInString(self.text) != len(self.text) {
			return nil
		}
		return c.computed(change(self.text))
	}
}

// computed is a string that the call works out, and that no text spells.
func (c *call) computed(s string) value {
	if self := c.self.(constant); s == self.text {
		return self
	}
	return constant{kind: contract.String, text: s, at: c.parens, pieces: []piece{}}
}

func strip(c *call) value {
	self := c.self.(constant)
	stripped := constant{kind: contract.String, text: strings.TrimSpace(self.text), at: self.at, pieces: []piece{}}
	for _, p := range self.pieces {
		stripped.pieces = append(stripped.pieces, piece{p.offset - strings.Index(self.text, stripped.text), p.file, p.literal})
	}
	return stripped
}

func replace(c *call) value {
	self := c.self.(constant)
	from, okFrom := asText(c.arg("old"))
	to, okTo := asText(c.arg("new"))
	if !okFrom || !okTo || len(self.text)+strings.Count(self.text, from.text)*len(to.text) > maxItems {
		return nil
	}
	return c.computed(strings.ReplaceAll(self.text, from.text, to.text))
}

func affixed(has func(s, affix string) bool) func(*call) value {
	return func(c *call) value {
		affixes, ok := texts(c.arg("affix"))
		if !ok {
			return nil
		}
		return boolean(slices.ContainsFunc(affixes, func(affix constant) bool { return has(c.self.(constant).text, affix.text) }))
	}
}

func joinTexts(c *call) value {
	all, ok := items(c.arg("of"))
	names, allText := texts(all)
	if !ok || !allText {
		return nil
	}
	var parts []constant
	for _, name := range names {
		parts = append(parts, c.self.(constant), name)
	}
	return concatenate(c.parens, parts[min(1, len(parts)):]...)
}

func item(c *call) value {
	all, ok := items(c.self)
	if i, isInt := asInt(c.arg("key")); ok && isInt && -len(all) <= i && i < len(all) {
		return all[(i+len(all))%len(all)]
	}
	b, isSlice := c.arg("key").(*bounds)
	if !ok || !isSlice {
		return nil
	}
	ends := [2]int{0, len(all)}
	for k, bound := range []value{b.lower, b.upper} {
		i, isInt := asInt(bound)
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
	if _, isTuple := c.self.(tuple); isTuple {
		return all
	}
	return c.newList(all)
}

func (c *call) extend(more tuple) value {
	all, ok := items(c.self)
	if !ok {
		return nil
	}
	c.step(len(all)/64 + len(more))
	c.mutate(&c.self.(*list).cell, slices.Concat(all, more), c.at)
	return none
}

func remove(c *call) value {
	all, ok := items(c.self)
	i, sure := find(all, c.arg("item"))
	if !ok || !sure || i < 0 {
		return nil
	}
	c.mutate(&c.self.(*list).cell, slices.Delete(slices.Clone(all), i, i+1), c.at)
	return none
}

func entry(missing value) func(*call) value {
	return func(c *call) value {
		content, ok := entriesOf(c.self)
		if !ok {
			return nil
		}
		switch i, sure := find(content.keys, c.arg("key")); {
		case !sure:
			return nil
		case i >= 0:
			return content.values[i]
		case c.arg("default") != nil:
			return c.arg("default")
		}
		return missing
	}
}

func setEntry(c *call) value {
	content, ok := entriesOf(c.self)
	if !ok {
		return nil
	}
	c.step(len(content.keys) / 32)
	if content = content.clone(); !content.put(c.arg("key"), c.arg("value")) {
		return nil
	}
	c.mutate(&c.self.(*dict).cell, content, c.at)
	return none
}
