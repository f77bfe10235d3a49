package pyworker

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen asks for a larger pipe buffer, which saves most context switches. A refusal costs only speed.
func widen(pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}
