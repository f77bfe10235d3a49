package app

import (
	"context"

	"github.com/lakepact/lakepact/internal/catalog"
)

// VerifyResult is what was checked, and what is wrong.
type VerifyResult struct {
	Version int `json:"version"`
	catalog.Verified
}

// Verify checks that every file and rule of the catalog holds.
func (e Env) Verify(ctx context.Context) (*VerifyResult, error) {
	l, err := e.openCatalog(ctx, false)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	verified, err := l.Catalog.Verify(ctx)
	if err != nil {
		return nil, err
	}
	return &VerifyResult{formatVersion, *verified}, nil
}
