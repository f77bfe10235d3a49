package declare

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/parsers"
)

// newCheck keeps any condition. The analyzer judges it, once the types of its columns are known.
func newCheck(name, condition pipeline.Name) pipeline.Check {
	return pipeline.Check{Check: contract.Check{Name: name.Text, Condition: rowcheck.OneLine(condition.Text)}, At: name.At, Written: condition}
}

func indexOfCheck(checks []pipeline.Check, name string) int {
	return slices.IndexFunc(checks, func(c pipeline.Check) bool { return c.Name == name })
}

// DuplicateCheck reports a check that has the name of an earlier one.
func DuplicateCheck(name string, at, first diag.Location) diag.Diagnostic {
	return diag.New(diag.DuplicateName, at, "the check %q is declared twice", name).
		WithRelated(first, "first declared here").WithHelp("give each check its own name")
}

func (s *schemaReader) inheritChecks(inherited []pipeline.Check) {
	for _, check := range inherited {
		switch i := indexOfCheck(s.schema.Checks, check.Name); {
		case i < 0:
			s.schema.Checks = append(s.schema.Checks, check)
		case s.schema.Checks[i].Condition != check.Condition:
			s.conflicts = append(s.conflicts, check)
		}
	}
}

// ownChecks reads checks={…}. One with the name of an inherited check takes its place.
func (s *schemaReader) ownChecks(it item) {
	given, isDict := it.value.(*mapping)
	if !isDict {
		s.reject(it, "checks", `a dict such as {"leaves_later": "leaves > arrives"}`)
		return
	}
	for i, key := range given.keys {
		name, isNamed := s.name(key, "a check's name")
		condition, isText := s.name(given.values[i], "a check's condition")
		if !isNamed || !isText {
			continue
		}
		if name.Text == "" {
			s.fail(key.at, "a check needs a name")
		}
		for _, repeat := range given.repeats {
			if again, _ := nameOf(repeat); again.Text == name.Text {
				s.report(DuplicateCheck(name.Text, again.At, name.At))
			}
		}
		s.conflicts = slices.DeleteFunc(s.conflicts, func(c pipeline.Check) bool { return c.Name == name.Text })
		if i := indexOfCheck(s.schema.Checks, name.Text); i >= 0 {
			s.schema.Checks[i] = newCheck(name, condition)
		} else {
			s.schema.Checks = append(s.schema.Checks, newCheck(name, condition))
		}
	}
}

func (s *schemaReader) refuseConflicts() {
	for _, other := range s.conflicts {
		s.report(diag.New(diag.DuplicateName, s.schema.At, "%s inherits two checks named %q", s.schema.Name, other.Name).
			WithRelated(s.schema.Checks[indexOfCheck(s.schema.Checks, other.Name)].At, "one is here").WithRelated(other.At, "another is here").
			WithHelp("rename one, or declare the check again in %s", s.schema.Name))
	}
}

func (q *queryReader) checks(directives []parsers.Directive) {
	if q.model.Expectation && len(directives) > 0 {
		q.problems = append(q.problems, diag.New(diag.InvalidContract, q.written(directives[0].Key).At, "an expectation makes no table, so it cannot have a check").
			WithHelp("move the check to the model that makes the table, or select the rows that break it"))
		return
	}
	for _, d := range directives {
		schema, check := q.inline(d.Whole), newCheck(q.written(d.Key), q.written(d.Value))
		if i := indexOfCheck(schema.Checks, check.Name); i >= 0 {
			q.problems = append(q.problems, DuplicateCheck(check.Name, check.At, schema.Checks[i].At))
		}
		schema.Checks = append(schema.Checks, check)
	}
}
