package analyzer

import (
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/source"
)

// Summary counts a project's models and their declared columns.
type Summary struct {
	Models, Columns int
	// Proved columns have a type and a nullability that are certain to hold.
	Proved int
	// Constraints are those of the contracts, where a key of several columns is one.
	Constraints, ConstraintsProved int
	// Functions are those that are no models, and have an annotation of a frame.
	Functions int
	// Tests are the data tests in a dbt project's YAML.
	Tests, TestsProved int
}

// Summary counts what was checked.
func (s *Snapshot) Summary() (sum Summary) {
	for c := range s.checked.values() {
		if !s.sources.Project.Loose.Checks(c.File) || s.sources.Dbt.IsInstalled(c.File) {
			continue
		}
		if c.Language != source.Data {
			sum.Models++
		}
		if c.Listing != nil {
			sum.addListing(c)
		}
		if c.Schema != nil {
			sum.Columns, sum.Proved = sum.Columns+len(c.Schema.Fields), sum.Proved+c.proved
			sum.Constraints, sum.ConstraintsProved = sum.Constraints+rules.CountConstraints(c.Schema), sum.ConstraintsProved+c.proofs.Constraints
		}
	}
	for _, f := range s.sources.Files {
		for _, function := range f.Declared.Functions {
			if function.Annotated && s.sources.Project.Loose.Checks(f.Path) {
				sum.Functions++
			}
		}
	}
	return sum
}

func (sum *Summary) addListing(c *Checked) {
	tests, constraints, columns := c.Listing.Count()
	sum.Tests, sum.TestsProved = sum.Tests+tests, sum.TestsProved+len(c.proofs.Tests)
	sum.Constraints, sum.ConstraintsProved = sum.Constraints+constraints, sum.ConstraintsProved+c.proofs.Constraints
	sum.Columns, sum.Proved = sum.Columns+columns, sum.Proved+c.proved
}
