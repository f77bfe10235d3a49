package declare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

var clock = []string{"hour", "minute", "second", "microsecond", "tzinfo"}

// constructors gives the parameters of the datetime module's classes.
var constructors = map[external][]string{
	"datetime.date":      {"year", "month", "day"},
	"datetime.time":      clock,
	"datetime.datetime":  slices.Concat([]string{"year", "month", "day"}, clock),
	"datetime.timedelta": {"days", "seconds", "microseconds", "milliseconds", "minutes", "hours"},
}

// temporal evaluates a call into the datetime module, and returns nil where it
// cannot. A day that does not exist is left for the constraint to refuse.
func temporal(c *call) value {
	callee := c.callee
	if callee == "datetime" {
		// In a directive, one name stands for both the module and its class.
		callee = "datetime.datetime"
	}
	if len(c.args) == 1 && len(c.keywords) == 0 {
		if t, ok := c.args[0].value.(*text); ok && strings.HasSuffix(string(callee), ".fromisoformat") && strings.ContainsAny(t.Text, "-:") {
			return moment(strings.Replace(t.Text, "T", " ", 1))
		}
		if zone, ok := c.args[0].value.(offset); ok && callee == "datetime.timezone" {
			return zone
		}
	}
	parts, zone, ok := temporalParts(c, constructors[callee])
	if !ok {
		return nil
	}
	day := fmt.Sprintf("%04d-%02d-%02d", parts["year"], parts["month"], parts["day"])
	time := fmt.Sprintf("%02d:%02d:%02d", parts["hour"], parts["minute"], parts["second"])
	if parts["microsecond"] != 0 {
		time += fmt.Sprintf(".%06d", parts["microsecond"])
	}
	switch {
	case callee == "datetime.date":
		return moment(day)
	case callee == "datetime.time":
		return moment(time + zone)
	case callee == "datetime.datetime":
		return moment(day + " " + time + zone)
	case callee == "datetime.timedelta" && parts["microseconds"] == 0 && parts["milliseconds"] == 0:
		return offset(((parts["days"]*24+parts["hours"])*60+parts["minutes"])*60 + parts["seconds"])
	}
	return nil
}

func temporalParts(c *call, names []string) (parts map[string]int, zone string, ok bool) {
	if len(c.args) > len(names) {
		return nil, "", false
	}
	given := map[string]value{}
	for i, arg := range c.args {
		given[names[i]] = arg.value
	}
	for _, k := range c.keywords {
		given[k.name.Text] = k.value
	}
	parts = map[string]int{}
	for name, v := range given {
		if name == "tzinfo" {
			zone, ok = zoneSuffix(v)
		} else {
			parts[name], ok = wholeNumber(v)
		}
		if !ok || !slices.Contains(names, name) {
			return nil, "", false
		}
	}
	return parts, zone, true
}

func zoneSuffix(v value) (string, bool) {
	seconds, fixed := v.(offset)
	if v == pyconst.None {
		return "", true
	}
	sign := "+"
	if seconds < 0 {
		sign, seconds = "-", -seconds
	}
	return fmt.Sprintf("%s%02d:%02d", sign, seconds/3600, seconds/60%60), fixed && seconds%60 == 0 || v == external("datetime.UTC")
}
