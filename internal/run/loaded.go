package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/catalog"
)

// loadedFiles maps the files that Python code loaded, by their path from the
// project's folder, to their SHA-256. A file that it looked for in vain has "".
type loadedFiles map[string]string

// with joins two records. A file that was edited between them matches no later content.
func (files loadedFiles) with(more loadedFiles) loadedFiles {
	joined := make(loadedFiles, len(files)+len(more))
	maps.Copy(joined, files)
	for path, digest := range more {
		if earlier, seen := joined[path]; seen && earlier != digest {
			digest = "edited"
		}
		joined[path] = digest
	}
	return joined
}

// loaded lists what the unmaterialized models behind the inputs loaded. They must have run.
func (in *inputs) loaded() loadedFiles {
	var files loadedFiles
	for _, each := range slices.Concat(in.read, in.referenced) {
		files = files.with(each.loaded)
	}
	return files
}

// record keeps one digest for all, which tells nothing of a single file that holds a secret.
func (files loadedFiles) record() catalog.Loaded {
	if len(files) == 0 {
		return catalog.Loaded{}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", map[string]string(files)))
	return catalog.Loaded{Files: slices.Sorted(maps.Keys(files)), Digest: hex.EncodeToString(sum[:16])}
}

// loadsTheSame reports whether the files that a version's code loaded are as they were then.
func (s *session) loadsTheSame(version *catalog.Table) bool {
	return s.loadedNow(version.Loaded).record().Digest == version.Loaded.Digest
}

// loadedNow digests the files of a record as they are at present.
func (s *session) loadedNow(loaded catalog.Loaded) loadedFiles {
	now := loadedFiles{}
	for _, path := range loaded.Files {
		file := filepath.Join(s.Place.Root, path)
		if text, isUnsaved := s.Place.Unsaved[file]; isUnsaved {
			now[path] = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
		} else {
			now[path] = digestLoaded(file)
		}
	}
	return now
}

// digestLoaded answers as the worker does: "" for all but a readable, regular file.
func digestLoaded(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
