package lsp

import (
	"fmt"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
)

// namingFiles are those that may give a table its name.
var namingFiles = protocol.FileOperationRegistrationOptions{Filters: []protocol.FileOperationFilter{{
	Pattern: protocol.FileOperationPattern{Glob: "**/*.{sql,py,csv}", Matches: protocol.FileOperationPatternKindFile},
}}}

// willRenameFiles cannot stop a move, so it says why it leaves the readers as they are.
func (q *query) willRenameFiles(params *protocol.RenameFilesParams) (any, error) {
	var all ide.Change
	for _, file := range params.Files {
		move := ide.Move{From: pathOf(file.OldURI), To: pathOf(file.NewURI)}
		change, err := q.view.FollowMove(q.ctx, move, q.view.CheckedRename)
		switch {
		case q.ctx.Err() != nil:
			return nil, q.ctx.Err()
		case err != nil:
			message := fmt.Sprintf("The readers of %s are not changed: %v.", filepath.Base(move.From), err)
			q.show(protocol.MessageTypeWarning, message)
		case change != nil:
			all.Edits, all.Warnings = append(all.Edits, change.Edits...), append(all.Warnings, change.Warnings...)
		}
	}
	if len(all.Edits) == 0 {
		return nil, nil
	}
	if len(all.Warnings) > 0 {
		q.show(protocol.MessageTypeWarning, strings.Join(all.Warnings, " "))
	}
	return q.workspaceEdit(all), nil
}
