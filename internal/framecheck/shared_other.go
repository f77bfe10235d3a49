//go:build !unix

package framecheck

import (
	"errors"
	"os"
)

func remap(*os.File, []byte, int) ([]byte, error) {
	return nil, errors.New("validating frames needs Linux or macOS")
}
