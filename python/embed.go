// Package python carries the Python side of Lakepact inside the executable, so
// that a run needs no separate install.
package python

import "embed"

// Files holds the lakepact package, its bauplan alias and the worker. Written
// to a folder, it forms one entry of sys.path.
//
//go:embed lakepact/*.py lakepact/_client/*.py lakepact_worker/*.py bauplan/*.py
var Files embed.FS
