package polars

import (
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

// defineTimes adds the functions that read text as another type, and those that make dates and times.
func defineTimes(reg *frames.Registry) {
	always := func(kind contract.Kind) func(*frames.Call) contract.Type {
		return func(*frames.Call) contract.Type { return contract.Of(kind) }
	}
	reg.Define("polars.Expr", map[string]frames.Operation{
		"str.to_date":     {Params: "format * strict exact cache", Run: parsed(always(contract.Date32))},
		"str.to_time":     {Params: "format * strict cache", Run: parsed(always(contract.TimeNano))},
		"str.to_integer":  {Params: "* base dtype strict", Run: parsed(func(c *frames.Call) contract.Type { return typeOr(c, "dtype", contract.Int64) })},
		"str.to_datetime": {Params: "format * time_unit time_zone strict exact cache", Run: parsed(parsedTimestamp)},
		"str.strptime":    {Params: "dtype format * strict exact cache", Run: parsed(parsedAs)},
		"str.to_decimal": {Params: "* scale", Run: typed(frames.NullsMayGrow, func(c *frames.Call, _ *frames.Column) contract.Type {
			if c.Arg("scale") == nil {
				return contract.Type{}
			}
			return frames.DecimalOf(pyconst.Int(contract.MaxPrecision), c.Arg("scale"))
		})},
		"dt.replace_time_zone dt.convert_time_zone": {Params: "time_zone * ambiguous non_existent", Run: rezone},
		"dt.cast_time_unit":                         {Params: "time_unit", Run: typed(frames.NullsMayGrow, inUnit)},
		"dt.epoch dt.timestamp": {Params: "time_unit", Run: typed(frames.NullsPass, func(c *frames.Call, _ *frames.Column) contract.Type {
			unit, _ := c.Option("time_unit", "us")
			return contract.Of(map[string]contract.Kind{"d": contract.Int32, "s": contract.Int64, "ms": contract.Int64, "us": contract.Int64, "ns": contract.Int64}[unit])
		})},
	})
	reg.Define("polars", map[string]frames.Operation{
		"date": {Params: "year month day", Run: fromParts(always(contract.Date32), frames.NullsPass)},
		"time": {Params: "hour minute second microsecond", Run: fromParts(always(contract.TimeNano), frames.NullsMayGrow)},
		"datetime": {Params: "year month day hour minute second microsecond * time_unit time_zone", Run: fromParts(func(c *frames.Call) contract.Type {
			unit, _ := c.Option("time_unit", "us")
			return frames.TimestampOf(unit, c.Arg("time_zone"))
		}, frames.NullsMayGrow)},
		"duration":   {Params: "* weeks days hours minutes seconds milliseconds microseconds", Run: fromParts(func(*frames.Call) contract.Type { return frames.Duration }, frames.NullsPass)},
		"from_epoch": {Params: "column time_unit", Run: fromEpoch},
	})
}

// typed is a method of one column whose type depends on its options.
func typed(nulls frames.NullRule, gives func(*frames.Call, *frames.Column) contract.Type) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		return mapExpr(c, frames.Rule{Nulls: nulls, Gives: func(col *frames.Column) contract.Type { return gives(c, col) }}.Unary)
	}
}

func typeOr(c *frames.Call, param string, otherwise contract.Kind) contract.Type {
	if frames.IsAbsent(c.Arg(param)) {
		return contract.Of(otherwise)
	}
	return typeOf(c.Arg(param))
}

func parsed(target func(*frames.Call) contract.Type) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		return mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column {
			return cast(c, col, frames.DType{Type: target(c)}, at)
		})
	}
}

var offsetMark = regexp.MustCompile(`%[:#]*z`)

// parsedTimestamp is not known where the text decides the zone, or a fraction in the format the unit.
func parsedTimestamp(c *frames.Call) contract.Type {
	format, hasFormat := frames.AsText(c.Arg("format"))
	unit, _ := c.Option("time_unit", "us")
	zone := c.Arg("time_zone")
	if offsetMark.MatchString(format.Text) && frames.IsAbsent(zone) {
		zone = pyconst.String("UTC")
	}
	_, hasZone := frames.AsText(zone)
	switch {
	case !hasFormat && !frames.IsAbsent(c.Arg("format")):
	case !hasZone && (!hasFormat || strings.ContainsAny(format.Text, "zZ+")):
	case frames.IsAbsent(c.Arg("time_unit")) && strings.ContainsAny(format.Text, "f+"):
	default:
		return frames.TimestampOf(unit, zone)
	}
	return contract.Type{}
}

func parsedAs(c *frames.Call) contract.Type {
	t := typeOf(c.Arg("dtype"))
	if t.Kind.IsTimestamp() && parsedTimestamp(c).Kind != contract.TimestampMicro {
		return contract.Type{}
	}
	return t
}

func rezone(c *frames.Call) frames.Value {
	r := frames.Rule{Gives: frames.InZone(c.Arg("time_zone")), Nulls: frames.NullsPass, Params: "ambiguous"}
	if len(c.Args) > 1 {
		r.Nulls = frames.NullsMayGrow
	}
	return rule(c, r)
}

func inUnit(c *frames.Call, col *frames.Column) contract.Type {
	unit, _ := c.Option("time_unit", "")
	switch kind := col.Type.Kind; {
	case kind.IsZoned():
		return contract.Of(frames.Timestamps[unit][1])
	case kind.IsTimestamp():
		return contract.Of(frames.Timestamps[unit][0])
	}
	return contract.Type{}
}

// fromParts is a function of a date's or a time's parts. Versions differ on the name that two of them give.
func fromParts(gives func(*frames.Call) contract.Type, nulls frames.NullRule) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		var parts []*frames.Expr
		for _, arg := range c.Args {
			if arg.Name != "time_unit" && arg.Name != "time_zone" {
				parts = append(parts, columnOrValue(c, arg.Value))
			}
		}
		if len(parts) == 0 {
			return nil
		}
		return c.Deferred(Eager, parts, func(at frames.Site, all []*frames.Column) *frames.Column {
			result := frames.RenamedTo(strings.TrimPrefix(c.Name, "polars."), frames.Rule{Gives: frames.GivesType(gives(c)), Nulls: nulls}.Apply(at, all...))
			result.Unnamed, result.Optional = result.Name == "datetime" || result.Name == "duration", false
			return result
		})
	}
}

// fromEpoch leaves the type of milliseconds unknown, on which versions differ.
func fromEpoch(c *frames.Call) frames.Value {
	_, isName := frames.AsText(c.Arg("column"))
	if _, isExpr := c.Arg("column").(*frames.Expr); !isName && !isExpr {
		return nil
	}
	unit, _ := c.Option("time_unit", "s")
	kind := map[string]contract.Kind{"d": contract.Date32, "s": contract.TimestampMicro, "us": contract.TimestampMicro, "ns": contract.TimestampNano}[unit]
	return c.Deferred(Eager, []*frames.Expr{columnOrValue(c, c.Arg("column"))}, func(at frames.Site, all []*frames.Column) *frames.Column {
		return frames.Rule{Gives: frames.Gives(kind), Nulls: frames.NullsMayGrow}.Apply(at, all...)
	})
}
