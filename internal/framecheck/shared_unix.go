//go:build unix

package framecheck

import (
	"os"
	"syscall"
)

func remap(file *os.File, old []byte, size int) ([]byte, error) {
	if old != nil {
		if err := syscall.Munmap(old); err != nil {
			return nil, err
		}
	}
	return syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
}
