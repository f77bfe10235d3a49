//go:build !linux

package pyworker

import "os"

func widen(*os.File) {}
