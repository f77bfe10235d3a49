package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"
)

// The states of a run. One whose process died reads as Interrupted.
const (
	Running     = "running"
	Published   = "published"
	Failed      = "failed"
	Interrupted = "interrupted"
	Resumed     = "resumed"
	DryRun      = "dry-run"
)

// RunRecord is what the catalog keeps of a run. Its JSON form is the stored format.
type RunRecord struct {
	ID      string `json:"run"`
	Status  string `json:"status"`
	Project string `json:"project"`
	Target  string `json:"target"`
	Branch  string `json:"branch"`
	Author  string `json:"author,omitempty"`
	// Start is the commit that it began at, and Commit the one that it published.
	Start  string `json:"start"`
	Commit string `json:"commit,omitempty"`
	// Resumes is the run that this one took over.
	Resumes    string            `json:"resumes,omitempty"`
	DryRun     bool              `json:"dry_run,omitempty"`
	Error      string            `json:"error,omitempty"`
	Parameters map[string]string `json:"parameters,omitempty"`
	Each       *Each             `json:"each,omitempty"`
	Began      time.Time         `json:"began"`
	Ended      time.Time         `json:"ended,omitzero"`
	Steps      []json.RawMessage `json:"steps,omitempty"`
}

func (r *RunRecord) unfinished() bool { return r.Status == Failed || r.Status == Interrupted }

// runStatus reads a run's stored status. In a transaction, it also locks it.
func (s *session) runStatus(id string) (status string) {
	s.Query("SELECT status FROM runs WHERE id = ?"+s.ForUpdate(), id).One(&status)
	return status
}

func (s *session) runRecord(id string) *RunRecord {
	record := &RunRecord{}
	var body []byte
	var status string
	s.Query("SELECT body, status FROM runs WHERE id = ?", id).One(&body, &status)
	s.decode("run", id, body, record)
	record.Status = status
	if record.Each != nil {
		record.Project = strings.TrimSuffix(record.Project, eachMark)
	}
	return record
}

func (c *Catalog) isLive(ctx context.Context, run string) (bool, error) {
	leases, err := c.db.Leases(ctx)
	_, live := leases[run]
	return live, err
}

// observedRun is runRecord with a dead run told from a live one.
func (s *session) observedRun(id string) *RunRecord {
	record := s.runRecord(id)
	if record.Status != Running {
		return record
	}
	live, err := s.catalog.isLive(s.ctx, id)
	s.Fail(err)
	if live {
		return record
	}
	// It may have ended well just now.
	record = s.runRecord(id)
	if record.Status == Running {
		record.Status, record.Error = Interrupted, "its process ended before the run did"
	}
	return record
}

func (s *session) findRun(prefix string) (*RunRecord, error) {
	switch ids := s.withPrefix("runs", strings.TrimPrefix(prefix, runPrefix)); len(ids) {
	case 0:
		return nil, fmt.Errorf("%w %.80q; see %s", ErrUnknownRun, prefix, command("runs"))
	case 1:
		return s.observedRun(ids[0]), nil
	default:
		return nil, fmt.Errorf("the runs %s and %s both start with %s; give more of the id", ids[0], ids[1], prefix)
	}
}

// Run returns a run, named by its id, a prefix of that or its branch, with its steps.
func (c *Catalog) Run(ctx context.Context, id string) (*RunRecord, error) {
	return fetch(ctx, c, func(s *session) (*RunRecord, error) {
		record, err := s.findRun(id)
		if err != nil {
			return nil, err
		}
		for _, step := range s.Query("SELECT body FROM steps WHERE run = ? ORDER BY recorded, name", record.ID).Texts() {
			record.Steps = append(record.Steps, json.RawMessage(step))
		}
		return record, nil
	})
}

// Runs returns the latest runs, newest first and without their steps. A limit of 0 is none.
func (c *Catalog) Runs(ctx context.Context, limit int) ([]RunRecord, error) {
	if limit <= 0 {
		limit = math.MaxInt32
	}
	return fetch(ctx, c, func(s *session) ([]RunRecord, error) {
		records := []RunRecord{}
		for _, id := range s.Query("SELECT id FROM runs ORDER BY began DESC LIMIT ?", limit).Texts() {
			records = append(records, *s.observedRun(id))
		}
		return records, nil
	})
}

// Resumable returns a project's latest run on a branch, and refuses if that did not fail.
func (c *Catalog) Resumable(ctx context.Context, project, branch string) (id string, err error) {
	return fetch(ctx, c, func(s *session) (string, error) {
		const query = "SELECT id FROM runs WHERE project = ? AND target = ? AND status <> ? ORDER BY began DESC LIMIT ?"
		for _, id := range s.Query(query, project, branch, DryRun, 100).Texts() {
			if record := s.observedRun(id); !record.DryRun {
				return id, resumable(record)
			}
		}
		return "", refuse(Invalid, "run without --resume", "there is nothing to resume: this project has no run on %s", branch)
	})
}

func resumable(r *RunRecord) error {
	switch {
	case r.unfinished():
		return nil
	case r.Status == Running:
		return refuse(Conflict, "stop it, or wait for it to end", "cannot resume run %s: it is still going", r.ID)
	case r.Status == Resumed:
		return refuse(Conflict, "see "+command("runs"), "cannot resume run %s: a later run has taken it over", r.ID)
	}
	return refuse(Invalid, "run without --resume", "there is nothing to resume: run %s did not fail", r.ID)
}
