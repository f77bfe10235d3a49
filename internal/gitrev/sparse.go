package gitrev

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// leaveOutHidden drops the files that a sparse checkout hides, which would seem removed. One that
// has changed stays, with hiddenMode, so that whoever asks for it learns that it cannot be compared.
func leaveOutHidden(ctx context.Context, top string, entries []entry) (kept []entry, _ error) {
	out, err := git(ctx, top, "ls-files", "-t", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	skipped := map[string]string{}
	for line := range strings.SplitSeq(out, "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		if strings.HasPrefix(head, "S ") {
			skipped[name] = strings.Fields(head)[2]
		}
	}
	for _, e := range entries {
		id, isSkipped := skipped[e.path]
		switch {
		case !isSkipped || exists(filepath.Join(top, e.path)):
			kept = append(kept, e)
		case id != e.id:
			e.mode = hiddenMode
			kept = append(kept, e)
		}
	}
	return kept, nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
