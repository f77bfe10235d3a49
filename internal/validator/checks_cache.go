package validator

import (
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
)

// A CheckCache keeps row checks ready between validations, since starting their DuckDB
// takes longer than judging a small table. It serves one validation at a time.
type CheckCache struct {
	ctx context.Context
	// recent has the latest last.
	recent []cachedChecks
}

type cachedChecks struct {
	key    string
	engine conditions
}

// NewCheckCache returns a cache whose checks are interrupted when ctx ends, and not with a validation's own context.
func NewCheckCache(ctx context.Context) *CheckCache { return &CheckCache{ctx: ctx} }

// Close frees what the cache keeps.
func (c *CheckCache) Close() {
	for _, each := range c.recent {
		each.engine.Close()
	}
	c.recent = nil
}

// open lends an engine, which stays open when its borrower closes it.
func (c *CheckCache) open(r *rowChecks, columns []contract.Column) (conditions, error) {
	const most = 32
	key := r.schema.Fingerprint()
	for _, check := range r.checks {
		key += fmt.Sprintf("%q", check.Check.Name+"\n"+check.Check.Place+"\n"+check.Check.Condition)
	}
	for _, column := range columns {
		key += fmt.Sprintf("%q%q", column.Name, column.Type)
	}
	found := cachedChecks{key: key}
	if i := slices.IndexFunc(c.recent, func(each cachedChecks) bool { return each.key == key }); i >= 0 {
		found = c.recent[i]
		c.recent = slices.Delete(c.recent, i, i+1)
	} else {
		var err error
		if found.engine, err = openConditions(c.ctx, r.schema, columns, r.checks); err != nil {
			return nil, err
		}
	}
	if len(c.recent) == most {
		c.recent[0].engine.Close()
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	c.recent = append(c.recent, found)
	return lent{found.engine}, nil
}

type lent struct{ conditions }

func (lent) Close() {}
