package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/app/rowformat"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/run"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/workspace"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/sql"
)

const (
	previewRows, mostPreviewRows = 100, 10_000
	// longestPreviewed is how many characters of a value are shown.
	longestPreviewed = 1000
)

// PreviewRequest asks for the first rows of a model of the project around the working folder.
type PreviewRequest struct {
	// CTE, if set, names a query of the WITH clause that starts the model.
	Name, CTE string
	// Limit is the most rows to return, or 0 for the usual number.
	Limit int64
	// Overlays has unsaved texts by path. Those of other projects are passed over.
	Overlays map[string]string
}

// PreviewResult holds rows as text.
type PreviewResult struct {
	Version int          `json:"version"`
	Name    string       `json:"name"`
	CTE     string       `json:"cte,omitempty"`
	Ref     string       `json:"ref"`
	Columns []ColumnType `json:"columns"`
	// Rows has nil for a null.
	Rows      [][]*string `json:"rows"`
	Truncated bool        `json:"truncated"`
	// Summary says in a line what the rows are, and Text lays them out below that.
	Summary string `json:"summary"`
	Text    string `json:"text"`
}

// Preview runs a model, and what it needs that has changed. It runs the project's code, and leaves the catalog as it was.
func (e Env) Preview(ctx context.Context, request PreviewRequest) (*PreviewResult, error) {
	if request.Limit < 0 || request.Limit > mostPreviewRows {
		return nil, fmt.Errorf("a preview has 1 to %d rows", mostPreviewRows)
	}
	request.Limit = cmp.Or(request.Limit, previewRows)
	full, p, err := e.planPreview(ctx, request)
	if err != nil {
		return nil, err
	}
	switch l, err := openCatalogAt(ctx, p.Place, false); {
	case err == nil:
		defer l.Close()
		if release, err := l.Catalog.Hold(ctx); err == nil { // A reader may have no right to take a lease.
			l.release = release
		}
		full.Catalog, full.Warehouse = l.Catalog, l.Warehouse
		if full.Target, err = targetAsChecked(ctx, l.Catalog, p.Ref, p.Commit); err != nil {
			return nil, err
		}
	case !errors.Is(err, catalog.ErrNoCatalog):
		return nil, err
	}
	result := &PreviewResult{Version: formatVersion, Name: p.Snapshot.Short(full.Preview), CTE: request.CTE, Ref: p.Ref}
	err = run.Preview(ctx, full, run.Sample{Rows: request.Limit, Show: func(query stream.Query, secrets *strings.Replacer) error {
		grid, err := rowformat.Read(ctx, query, request.Limit)
		if err == nil {
			result.fill(grid, secrets)
		}
		return err
	}})
	if _, isStep := errors.AsType[run.Failure](err); isStep {
		return nil, refusal{err}
	} else if err != nil {
		return nil, err
	}
	return result, nil
}

// planPreview checks the project with its unsaved texts, against its real sources.
func (e Env) planPreview(ctx context.Context, request PreviewRequest) (full run.Request, _ *workspace.Project, _ error) {
	root := workspace.RootOf(e.Dir)
	if root == "" {
		return full, nil, NoProject(e.Dir)
	}
	w, err := e.open(ctx, []string{root}, workspace.Options{Running: true})
	if err != nil {
		return full, nil, err
	}
	defer w.Close()
	overlays, changes := e.byAbsolutePath(request.Overlays), map[string]*string{}
	for path, text := range overlays {
		changes[path] = &text
	}
	if w, err = w.Edit(ctx, changes); err != nil {
		return full, nil, err
	}
	model, err := previewed(w.Projects[0], request.Name)
	if err != nil {
		return full, nil, err
	}
	if request.CTE != "" {
		text, err := endingWith(w.Projects[0].Snapshot, model, request.CTE)
		if err == nil {
			w, err = w.Edit(ctx, map[string]*string{filepath.Join(root, model.File): &text})
		}
		if err != nil {
			return full, nil, err
		}
		model = w.Projects[0].Snapshot.Models(model.File)[0]
	}
	p := w.Projects[0]
	full = run.Request{Options: e.WithVariables(run.Options{Preview: model.Table}), Place: placeForRun(p.Place, overlays), Observer: unobserved{}}
	if full.Plan, err = p.Snapshot.PlanFor(model); err != nil {
		return full, nil, refusal{err}
	}
	markUnreadable(full.Plan, p)
	return full, p, nil
}

func previewed(p *workspace.Project, name string) (*analyzer.Checked, error) {
	settings, model := p.Snapshot.Project(), p.Snapshot.Model(name)
	switch {
	case p.IsLeftToDbt():
		return nil, DbtPreviews(name)
	case settings.Broken:
		return nil, fmt.Errorf("%s cannot be read: %s", settings.File, settings.Problems[0].Message)
	case model != nil && model.Expectation:
		return nil, refuse("%s is an expectation, which has no rows to preview", name)
	case model != nil:
		return model, nil
	case settings.Dbt.Value != "":
		return nil, unknownName{fmt.Errorf("the project has no model %q of its own; dbt runs those in %s", name, settings.Dbt.Value)}
	}
	var names []string
	for other := range p.Snapshot.AllModels() {
		names = append(names, other.Name.Text)
	}
	return nil, unknownName{fmt.Errorf("the project has no model %q%s", name, diag.DidYouMean(name, names))}
}

// DbtPreviews is the error for a preview of one of dbt's models.
func DbtPreviews(name string) error {
	return refuse("dbt runs this project, and Lakepact only checks it; use `dbt show --select %s`", name)
}

// endingWith gives a model's text with a query for one of its CTEs in the place of all that follows that one.
func endingWith(s *analyzer.Snapshot, model *analyzer.Checked, cte string) (string, error) {
	if model.Language != source.SQL {
		return "", fmt.Errorf("%s is a function, which has no CTE", model.Name.Text)
	}
	text, _ := s.Text(model.File)
	queries := s.ParseAs(model.File, text).NamedQueries()
	i := slices.IndexFunc(queries, func(query sql.NamedQuery) bool { return sql.SameName(query.Name.Text, cte) })
	if i < 0 {
		return "", unknownName{fmt.Errorf("%s starts with no CTE named %q", model.File, cte)}
	}
	name, end := queries[i].Name, queries[i].Whole.End
	lines := []string{text[:end], "SELECT * FROM " + text[name.Start:name.End]}
	directives, _, _ := parsers.Directives(model.File, text)
	for _, directive := range directives {
		if directive.Whole.Start >= end {
			lines = append(lines, text[directive.Whole.Start:directive.Whole.End])
		}
	}
	return strings.Join(lines, "\n"), nil
}

func (r *PreviewResult) fill(grid *rowformat.Grid, secrets *strings.Replacer) {
	for _, row := range grid.Rows {
		for _, value := range row {
			if value != nil {
				*value = shortened(secrets.Replace(*value))
			}
		}
	}
	r.Columns, r.Rows, r.Truncated = columnTypes(grid.Columns), grid.Rows, grid.Truncated
	count, subject := english.Plural(len(r.Rows), "row", ""), r.Name
	if r.Truncated {
		count = "The first " + count
	}
	if r.CTE != "" {
		subject = r.CTE + " in " + r.Name
	}
	r.Summary = fmt.Sprintf("%s of %s, on %s", count, subject, r.Ref)
	r.Text = r.Summary + "\n\n" + grid.String()
}

func shortened(value string) string {
	if start := fmt.Sprintf("%.*s", longestPreviewed, value); start != value {
		return start + "…"
	}
	return value
}
