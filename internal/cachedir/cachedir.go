// Package cachedir says where Lakepact keeps what it can make again.
package cachedir

import (
	"fmt"
	"os"
	"path/filepath"
)

// For gives the absolute path of one of the cache's folders, which need not exist yet.
func For(name string) (string, error) {
	root := os.Getenv("LAKEPACT_CACHE_DIR")
	if root == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is no cache folder (%w); set LAKEPACT_CACHE_DIR", err)
		}
		root = filepath.Join(home, "lakepact")
	}
	return filepath.Abs(filepath.Join(root, name))
}
