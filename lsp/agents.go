package lsp

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/session"
)

// agentParams holds the parameters of the lakepact/* methods.
type agentParams struct {
	Ref        string            `json:"ref"`
	Overlays   map[string]string `json:"overlays"`
	Name       string            `json:"name"`
	Column     string            `json:"column"`
	Downstream bool              `json:"downstream"`
	Uses       bool              `json:"uses"`
	Path       string            `json:"path"`
}

// absolute takes a file URI, an absolute path, or one relative to the first workspace folder.
func (s *server) absolute(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return cmp.Or(pathOf(path), filepath.Join(s.home(), path))
}

func (s *server) home() string { return append(s.client.folders(), s.env.Dir)[0] }

func (q *query) trial(params *agentParams) session.Trial {
	trial := session.Trial{Ref: params.Ref, Overlays: map[string]string{}}
	for path, text := range params.Overlays {
		trial.Overlays[filepath.Clean(q.absolute(path))] = text
	}
	return trial
}

func asJSON[R any](result R, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return plain(result), nil
}

func (q *query) check(params *agentParams) (any, error) {
	return asJSON(q.view.Check(q.ctx, q.trial(params), q.home()))
}

func (q *query) describe(params *agentParams) (any, error) {
	if params.Name == "" {
		return nil, invalid(`"name" must name a model or a table`)
	}
	return asJSON(q.view.Describe(q.ctx, q.trial(params), params.Name))
}

func (q *query) infer(params *agentParams) (any, error) {
	if params.Name == "" {
		return nil, invalid(`"name" must name a model or a table`)
	}
	return asJSON(q.view.Infer(q.ctx, q.trial(params), params.Name))
}

func (q *query) lineage(params *agentParams) (any, error) {
	return asJSON(q.view.Lineage(q.ctx, q.trial(params), app.LineageRequest{Name: params.Name, Column: params.Column, Downstream: params.Downstream, Uses: params.Uses}))
}

func (q *query) refs(params *agentParams) (any, error) {
	refs, err := q.view.Refs(q.ctx, q.absolute(params.Path))
	return asJSON(map[string]any{"refs": refs}, err)
}

func setRef(ctx context.Context, s *server, raw []byte) (*session.Turn, func(*query) (any, error), error) {
	params, err := decode[agentParams](raw)
	if err != nil {
		return nil, nil, err
	}
	return s.session.SetRef(ctx, s.absolute(params.Path), params.Ref), func(q *query) (any, error) { return plain(statusOf(q.view)), nil }, nil
}

func statusOf(view *session.View) any { return map[string]any{"projects": view.Status()} }
