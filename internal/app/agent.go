package app

import (
	"context"

	"github.com/lakepact/lakepact/internal/catalog"
)

// OwnBranch refuses any ref but a branch on which an agent may write: one that it
// names, that is not main and that is not protected. A person merges it.
func (e Env) OwnBranch(ctx context.Context) error {
	const advice = "create a branch, run there, and ask a person to merge it"
	if e.Ref == "" || e.Ref == catalog.Main {
		return refuse("an agent cannot write to %s, and must name its ref; %s", catalog.Main, advice)
	}
	l, err := e.openLake(ctx, false)
	if err != nil {
		return err
	}
	defer l.Close()
	if l.At.Branch == catalog.Main || l.At.Protected {
		return refuse("an agent cannot write to the protected branch %q; %s", l.At.Branch, advice)
	}
	return l.At.Writable()
}
