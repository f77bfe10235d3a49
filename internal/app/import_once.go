package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/reason"
)

// PassedOver is a file that an import with --once did not load.
type PassedOver struct {
	File string `json:"file"`
	// CopyOf names the file that has the same content, if it was loaded under another path.
	CopyOf string `json:"copy_of,omitempty"`
}

// A choice is the files that an import loads, with their records, and those that it passes over.
type choice struct {
	Env
	request ImportRequest
	// root is where paths are counted from, so that they are the same in every copy of a project.
	root    string
	listing *datafile.Listing
	records []catalog.Import
	passed  []PassedOver
	// recording makes the records while the rows are loaded, unless they decide what is loaded.
	recording sync.WaitGroup
}

// chooseFiles leaves in the request's listing only the files to load. The records are whole once recording has ended.
func (e Env) chooseFiles(ctx context.Context, l *lake, write ingest.Request, request ImportRequest) (*choice, error) {
	c := &choice{Env: e, request: request, root: l.Place.Root, listing: request.Options.Listed}
	if request.Once {
		return c, c.chooseNew(ctx, l, write)
	}
	if request.Options.NoRows {
		return c, nil
	}
	if err := c.listing.Fetch(ctx); err != nil {
		return nil, err
	}
	c.recording.Go(func() {
		for _, file := range c.listing.Files {
			// A stream has no record, and reading the rows reports any other fault.
			if record, err := c.recordOf(ctx, file); err == nil {
				c.records = append(c.records, record)
			}
		}
	})
	return c, nil
}

func (c *choice) chooseNew(ctx context.Context, l *lake, write ingest.Request) error {
	earlier, unrecorded, err := l.At.Imports(ctx, write.Name)
	if err != nil {
		return err
	}
	known := knownFiles{map[string]catalog.Import{}, map[string][]catalog.Import{}}
	for _, record := range slices.Backward(earlier) {
		known.add(record)
	}
	c.listing.Files = slices.DeleteFunc(c.listing.Files, func(file datafile.File) bool {
		isLoaded := file.Stamp != "" && known.latest[c.pathOf(file)].Stamp == stampOf(file)
		if isLoaded {
			c.passed = append(c.passed, PassedOver{File: file.Name})
		}
		return isLoaded
	})
	if err := c.listing.Fetch(ctx); err != nil {
		return err
	}
	listed := c.listing.Files
	c.listing.Files = nil
	for _, file := range listed {
		record, err := c.recordOf(ctx, file)
		if err != nil {
			return err
		}
		last, hadPath := known.latest[record.Path]
		changed := hadPath && last.Content != record.Content
		// An upsert of a file that has gone back to an earlier content changes rows once more.
		if same, isLoaded := known.sameAs(record); isLoaded && (!changed || !write.Mode.Traits().Keyed) {
			c.passOver(file, record, same)
			continue
		}
		if changed {
			if err := c.admitChanged(file, write); err != nil {
				return err
			}
		}
		known.add(record)
		c.listing.Files, c.records = append(c.listing.Files, file), append(c.records, record)
	}
	return c.heedUnrecorded(write.Name, unrecorded, slices.ContainsFunc(earlier, func(record catalog.Import) bool { return record.Once }))
}

func (c *choice) passOver(file datafile.File, record, same catalog.Import) {
	passed := PassedOver{File: file.Name}
	if same.Path != record.Path {
		passed.CopyOf = same.Name
		_, _ = fmt.Fprintf(c.Log, "%s: passed over as a copy of %s; if its rows are wanted again, import it without --once\n", file.Name, same.Name)
	}
	c.passed = append(c.passed, passed)
}

// names lists the files that are loaded.
func (c *choice) names() []string {
	names := make([]string, len(c.listing.Files))
	for i, file := range c.listing.Files {
		names[i] = file.Name
	}
	return names
}

// optionalColumns returns the table's nullable columns, and all of them. New files may lack the first, as they might if
// those that were passed over were read with them. An upsert's may not, since its nulls would replace stored values.
func (c *choice) optionalColumns(write ingest.Request) (optional, all []string) {
	if write.Base == nil || len(c.passed) == 0 || write.Mode.Traits().Keyed {
		return nil, nil
	}
	stored := write.Base.Contract()
	for _, column := range stored.Columns {
		if column.Nullable {
			optional = append(optional, column.Name)
		}
	}
	return optional, stored.Names()
}

// admitChanged lets a changed file through only where a key keeps its old rows from being added again.
func (c *choice) admitChanged(file datafile.File, write ingest.Request) error {
	if len(write.Contract.PrimaryKey()) == 0 {
		return reason.With("file-changed", refuse("%s has changed since %s loaded it, so nothing was imported: loading it could add rows twice, and passing over it could lose some\n"+
			"help: if all its rows are new, import it without --once; else first take its earlier import back, with `lakepact revert --commit ID`", file.Name, write.Name))
	}
	_, _ = fmt.Fprintf(c.Log, "%s: it has changed since it was loaded, and is loaded again\n", file.Name)
	return nil
}

// importMessage finds the first file in the message of an import's commit.
var importMessage = regexp.MustCompile(`(?s)^Import \S+ \(\w+\) from (.*?)(?: and \d+ more)?$`)

// heedUnrecorded goes by the log for the imports of earlier releases, which recorded no files.
func (c *choice) heedUnrecorded(table string, commits []catalog.LogEntry, warned bool) error {
	imports := 0
	for _, commit := range commits {
		match := importMessage.FindStringSubmatch(commit.Message)
		if match == nil {
			continue
		}
		imports++
		if i := slices.IndexFunc(c.records, func(record catalog.Import) bool { return record.Name == match[1] }); i >= 0 {
			return reason.With("file-unrecorded", refuse("%s may be in %s already, so nothing was imported: commit %s loaded a file of that name, and recorded no more of it\n"+
				"help: name only the new files, or load them all anew with --mode replace, which records them", c.listing.Files[i].Name, table, catalog.Short(commit.Commit)))
		}
	}
	if imports > 0 && !warned && len(c.records) > 0 {
		_, _ = fmt.Fprintf(c.Log, "warning: %s has rows of %s with no record of the files, which --once cannot pass over\n", table, english.Plural(imports, "import", ""))
	}
	return nil
}

// stillHolds fails if a file was written to between its record and its rows.
func (c *choice) stillHolds(ctx context.Context) error {
	if !c.request.Once {
		return nil
	}
	for i, file := range c.listing.Files {
		record, err := c.recordOf(ctx, file)
		if err != nil {
			return err
		}
		if record != c.records[i] {
			return reason.With("file-changed", refuse("%s changed while it was read, so nothing was imported; try again once it is complete", file.Name))
		}
	}
	return nil
}

func (c *choice) recordOf(ctx context.Context, file datafile.File) (catalog.Import, error) {
	content, err := file.Content(ctx, c.request.Options)
	if errors.Is(err, datafile.ErrNotAFile) {
		err = reason.With(reason.InvalidArgument, errors.New("--once cannot know standard input or a pipe again; save it as a file"))
	}
	return catalog.Import{Name: filepath.Base(file.Name), Path: c.pathOf(file), Content: content, Stamp: stampOf(file), Once: c.request.Once}, err
}

func (c *choice) pathOf(file datafile.File) string {
	if file.Stamp != "" {
		return digestOf(file.Name)
	}
	return digestOf(relativeTo(c.root, c.Abs(file.Name)))
}

func stampOf(file datafile.File) string {
	if file.Stamp == "" {
		return ""
	}
	return digestOf(file.Stamp)
}

// digestOf keeps folders out of the catalog, which others read.
func digestOf(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

// knownFiles finds the records of loaded files.
type knownFiles struct {
	// latest is by path.
	latest   map[string]catalog.Import
	contents map[string][]catalog.Import
}

func (k knownFiles) add(record catalog.Import) {
	k.latest[record.Path] = record
	k.contents[record.Content] = append(k.contents[record.Content], record)
}

// sameAs returns a loaded file with the same content, and prefers one with the same path too.
func (k knownFiles) sameAs(record catalog.Import) (catalog.Import, bool) {
	same := k.contents[record.Content]
	if len(same) == 0 {
		return catalog.Import{}, false
	}
	return same[max(0, slices.IndexFunc(same, func(other catalog.Import) bool { return other.Path == record.Path }))], true
}
