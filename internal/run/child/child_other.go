//go:build !unix

package child

import (
	"context"
	"errors"
	"os/exec"
)

// Start is refused here, since workers rely on process groups and inherited pipes.
func Start(context.Context, *exec.Cmd) (wait func() error, err error) {
	return nil, errors.New("running Python models needs Linux or macOS; on Windows, use WSL")
}
