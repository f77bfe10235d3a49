package declare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// reader judges the values in one declaration, and collects what is wrong with them.
type reader struct {
	*evaluator
	// rule is what a fault breaks: invalid-contract or invalid-model.
	rule     diag.Rule
	problems []diag.Diagnostic
	// failed means that an error was found, and dynamic names the first thing that cannot be known.
	failed  bool
	dynamic string
}

func (r *reader) report(problem diag.Diagnostic) {
	r.problems = append(r.problems, problem)
	r.failed = r.failed || problem.Rule != diag.Unchecked
}

func (r *reader) fault(at diag.Location, format string, args ...any) diag.Diagnostic {
	return diag.New(r.rule, at, format, args...)
}

func (r *reader) fail(at diag.Location, format string, args ...any) {
	r.report(r.fault(at, format, args...))
}

// reportUnresolved reports an item whose value could not be found, and says whether that is so.
// What names the item's part in the declaration, such as "this type".
func (r *reader) reportUnresolved(it item, what string) bool {
	switch v := plain(it.value).(type) {
	case broken:
		r.report(diag.New(diag.Syntax, v.at, "%s", v.message))
	case undefined:
		r.report(v.diagnostic(r.rule))
	case named:
		r.report(r.fault(v.at, "%q is not defined", v.name).WithHelp("write text in quotes"))
	case unknown:
		r.unchecked(it, what, v)
	case *generic:
		return !libraries[v.origin.library()] && r.reportUnresolved(item{v.origin, it.at}, what)
	case external:
		if libraries[v.library()] && strings.Count(string(v), ".") < 2 && v.library() != "math" && v.library() != "numpy" {
			return false
		}
		r.unchecked(it, what, unknown{why: "it comes from outside the project"})
	default:
		return false
	}
	return true
}

func (r *reader) unchecked(it item, what string, cause unknown) {
	r.dynamic = cmp.Or(r.dynamic, what)
	problem := diag.New(diag.Unchecked, it.at, "%s cannot be known without running code", what).
		WithHelp("write it out, or as a constant in one of the project's files")
	if cause.at.File == "" {
		problem.Message += ": " + cause.why
	} else if cause.at != it.at {
		problem = problem.WithRelated(cause.at, "%s", cause.why)
	}
	r.report(problem)
}

// reject reports an item that is not what its part in the declaration needs.
func (r *reader) reject(it item, what, want string) {
	if !r.reportUnresolved(it, what) {
		r.fail(it.at, "%s must be %s, not %s", what, want, describe(it.value))
	}
}

func (u undefined) diagnostic(rule diag.Rule) diag.Diagnostic {
	if u.indexed && !exports["typing"][u.name] {
		rule = diag.UnknownSchema
	}
	problem := diag.New(rule, u.at, "%q is not defined", u.name)
	switch {
	case u.owner != "":
		problem = diag.New(rule, u.at, "%s has no %q", u.owner, u.name)
	case u.scope == nil:
	case ourModules[u.name]:
		return problem.WithHelp("add: import lakepact as %s", u.name)
	case vocabulary[u.name]:
		return problem.WithHelp("add: from lakepact import %s", u.name)
	case exports["typing"][u.name]:
		return problem.WithHelp("add: from typing import %s", u.name)
	}
	return problem.Suggest(u.name, u.candidates(), diag.Verbatim)
}

// name reads a string.
func (r *reader) name(it item, what string) (pipeline.Name, bool) {
	name, ok := nameOf(it)
	if !ok {
		r.reject(it, what, "a string")
	}
	return name, ok
}

// names reads a string, or a list of them.
func (r *reader) names(it item, what string) (names []pipeline.Name, ok bool) {
	for _, each := range it.listed() {
		name, ok := r.name(each, what)
		if !ok {
			return nil, false
		}
		names = append(names, name)
	}
	return names, true
}

// count reads a whole number from 0 up.
func (r *reader) count(it item, what string) (int, bool) {
	n, ok := wholeNumber(it.value)
	if !ok || n < 0 {
		r.reject(it, what, "a whole number from 0 up")
		return 0, false
	}
	return n, true
}

// choice reads one of an option's words, in any case, and returns "" if it is none of them.
func (r *reader) choice(it item, what, option string) string {
	var words []string
	for _, choice := range pipeline.Choices(option) {
		words = append(words, choice.Word)
	}
	name, ok := r.name(it, what)
	if !ok {
		return ""
	}
	if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, name.Text) }); i >= 0 {
		return words[i]
	}
	r.report(suggest(r.fault(name.At, "unknown %s %q", what, name.Text), name, words))
	return ""
}

// suggest offers the nearest of the known words, or else all of them.
func suggest(problem diag.Diagnostic, name pipeline.Name, known []string) diag.Diagnostic {
	var spell func(string) string
	if name.Exact {
		spell = diag.Verbatim
	}
	if len(known) > 0 {
		problem = problem.WithHelp("use one of: %s", strings.Join(known, ", "))
	}
	return problem.Suggest(name.Text, known, spell)
}

// signature is the parameters of one of Lakepact's names. The first few are
// required, and the first few may be given by position.
type signature struct {
	required, positional int
	names                []string
}

func takes(required, positional int, names string) signature {
	return signature{required, positional, strings.Fields(names)}
}

// arguments matches a call with its signature. None counts as not given. It
// returns what it could match, and whether that is all.
func (r *reader) arguments(c *call, at diag.Location, s signature) (map[string]item, bool) {
	callee, before := c.callee.short(), len(r.problems)
	given := make(map[string]item, len(c.args)+len(c.keywords))
	for i, arg := range c.args {
		if i >= s.positional {
			r.fail(arg.at, "%s takes at most %d arguments without a name", callee, s.positional)
			break
		}
		given[s.names[i]] = arg
	}
	for _, k := range c.keywords {
		if _, twice := given[k.name.Text]; twice {
			r.fail(k.name.At, "%q is given twice", k.name.Text)
		} else if slices.Contains(s.names, k.name.Text) {
			given[k.name.Text] = k.item
		} else {
			r.report(suggest(r.fault(k.name.At, "%s has no option %q", callee, k.name.Text), k.name, s.names))
		}
	}
	if c.spread != nil {
		r.reportUnresolved(*c.spread, "what is passed to "+callee)
	}
	for i, name := range s.names {
		if it, ok := given[name]; ok && it.value != pyconst.None {
			continue
		}
		delete(given, name)
		if i < s.required && len(r.problems) == before {
			r.fail(at, "%s needs its %s", callee, name)
		}
	}
	return given, len(r.problems) == before
}

// asCall lets a bare name, such as Unique, stand for a call without arguments.
func asCall(v value) (*call, bool) {
	if name, ok := v.(external); ok && name.library() == "lakepact" {
		return &call{callee: name}, true
	}
	c, ok := v.(*call)
	return c, ok
}

func within(inner, outer diag.Location) bool {
	return inner.File == outer.File && outer.Start <= inner.Start && inner.End <= outer.End
}

// isSpelt reports whether a name is written in full where it is placed.
func (r *reader) isSpelt(name pipeline.Name) bool {
	if r.program == nil {
		return name.At.End-name.At.Start == len(name.Text)
	}
	return r.program.module(name.At.File).text[name.At.Start:name.At.End] == name.Text
}
