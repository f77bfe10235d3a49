package app

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lakepact/lakepact/internal/catalog"
)

// HistoryRequest narrows a ref's history.
type HistoryRequest struct {
	// Table keeps only the commits that changed it, and Limit only so many. Either may be unset.
	Table string
	Limit int
	// Message is a part of the message or the body, and Author the whole name. Each is also tried as a regular expression.
	Message, Author string
	// Since and Until include their own moment.
	Since, Until time.Time
	// Parent and Run are the starts of ids.
	Parent, Run string
	Properties  map[string]string
}

func (r HistoryRequest) filter() func(catalog.LogEntry) bool {
	message := regexp.MustCompile(textOrPattern(r.Message))
	author := regexp.MustCompile("^(?:" + textOrPattern(r.Author) + ")$")
	isParent := func(id string) bool { return strings.HasPrefix(id, r.Parent) }
	return func(entry catalog.LogEntry) bool {
		for name, wanted := range r.Properties {
			if value, ok := entry.Properties[name]; !ok || value != wanted {
				return false
			}
		}
		return (r.Table == "" || slices.Contains(entry.Tables, r.Table)) &&
			(message.MatchString(entry.Message) || entry.Body != "" && message.MatchString(entry.Body)) &&
			(r.Author == "" || author.MatchString(entry.Author)) &&
			!entry.Time.Before(r.Since) && (r.Until.IsZero() || !entry.Time.After(r.Until)) &&
			(r.Parent == "" || slices.ContainsFunc(entry.Parents, isParent)) &&
			strings.HasPrefix(entry.Run, r.Run)
	}
}

// textOrPattern is a regular expression for a text itself and, if it is one, for what it matches.
func textOrPattern(text string) string {
	itself := regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD"))
	either := itself + "|(?:" + text + ")"
	for _, pattern := range []string{text, either} {
		if _, err := regexp.Compile(pattern); err != nil {
			return itself
		}
	}
	return either
}

// HistoryResult is a ref's commits, newest first.
type HistoryResult struct {
	Version int                `json:"version"`
	Ref     string             `json:"ref"`
	Commits []catalog.LogEntry `json:"commits"`
}

// History lists the commits behind the ref.
func (e Env) History(ctx context.Context, request HistoryRequest) (*HistoryResult, error) {
	result := &HistoryResult{Version: formatVersion, Ref: catalog.Main, Commits: []catalog.LogEntry{}}
	l, err := e.openLake(ctx, false)
	if err != nil {
		return result, e.unlessNoCatalog(err)
	}
	defer l.Close()
	if request.Table != "" {
		if request.Table, err = catalog.TableName(l.Place.Namespace, request.Table); err != nil {
			return nil, err
		}
	}
	result.Ref = l.At.Ref
	result.Commits, err = l.At.Log(ctx, request.filter(), request.Limit)
	return result, err
}
