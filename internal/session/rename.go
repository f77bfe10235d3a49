package session

import (
	"context"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/app"
)

// CheckedRename is Rename, with the checks of app.CheckedRename.
func (v *View) CheckedRename(ctx context.Context, request ide.RenameRequest) (*ide.Change, error) {
	if !v.Owns(request.File) {
		return nil, nil
	}
	w, err := v.workspaceOf(request.File)
	if err != nil {
		return nil, err
	}
	return app.CheckedRename(ctx, w, v.folder, request, v.Rename)
}
