package frames

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/literals"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Setting is a sort of text that says how a function works, such as a unit.
type Setting struct {
	// Fault says what is wrong with a text, as in "is no time zone", or gives "".
	Fault  func(c *Call, text string) string
	Remedy string
	// choices, if set, lists what a wrong text may have been meant to be.
	choices func(text string) []string
}

// settingAt is where a function takes a setting: by a name, or at a position if that is not negative.
type settingAt struct {
	*Setting
	name     string
	position int
}

// Takes says that some functions take a setting. Its parameter is the last of params, and is by keyword only after a "*".
// The functions need no rows.
func (reg *Registry) Takes(owner, names, params string, setting *Setting) {
	all := strings.Fields(params)
	at := settingAt{setting, all[len(all)-1], len(all) - 1}
	if slices.Contains(all, "*") {
		at.position = -1
	}
	for name := range strings.FieldsSeq(names) {
		reg.settings[owner+"."+name] = append(reg.settings[owner+"."+name], at)
	}
}

// checkSettings finds the settings of a call that its library cannot read.
func (c *Call) checkSettings(row string) {
	for _, setting := range c.Libraries.settings[row] {
		given := c.Keyword(setting.name)
		if positional := c.positional(); given == nil && 0 <= setting.position && setting.position < len(positional) {
			given = positional[setting.position].Value
		}
		text, isText := AsText(given)
		if !isText || c.opaque {
			continue
		}
		h := facts.Hazard{
			Kind: facts.InvalidConstant, At: cmp.Or(text.At, c.At), Subject: strconv.Quote(text.Text), Outcome: setting.Fault(c, text.Text), Remedy: setting.Remedy,
		}
		if h.Outcome == "" {
			continue
		}
		inside, isSpelt := text.Spelling()
		if !isSpelt {
			inside = diag.Location{}
		}
		if setting.choices != nil {
			h = h.Suggesting(text.Text, setting.choices(text.Text), inside)
		}
		c.warnOfFailure(h)
	}
}

// Refusing is the Fault of a setting that is wrong where a test holds.
func Refusing(fault string, isWrong func(string) bool) func(*Call, string) string {
	return func(_ *Call, text string) string {
		if isWrong(text) {
			return fault
		}
		return ""
	}
}

// TimeZone is the name of a time zone.
var TimeZone = &Setting{Refusing("is no time zone", literals.IsNoZone), `name a zone such as "Europe/Paris" or "UTC"`, literals.ZonesLike}

// Unit is one of some units of time.
func Unit(names string) *Setting {
	units := strings.Fields(names)
	isWrong := func(text string) bool { return !slices.Contains(units, text) }
	return &Setting{Refusing("is no unit of time", isWrong), "name one of " + strings.Join(units, ", "), func(string) []string { return units }}
}

// Pattern is a regular expression, in the calls for which applies holds.
func Pattern(looksAround bool, applies func(*Call) bool) *Setting {
	fault := func(c *Call, text string) string {
		if why := literals.PatternFault(text, looksAround); why != "" && applies(c) {
			return "is no regular expression: " + why
		}
		return ""
	}
	return &Setting{Fault: fault, Remedy: "put a backslash before a character that should stand for itself"}
}
