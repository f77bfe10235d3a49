package session

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/app"
)

// PreviewTarget is a model or a CTE, with the project that has it.
type PreviewTarget struct {
	Project   *ide.Project
	Name, CTE string
}

// FindPreview finds a named model in the project of a file, or in any if path is "". With no name it takes the CTE or the model at an offset.
func (v *View) FindPreview(path string, offset int, name, cte string) (PreviewTarget, error) {
	if around := v.PreviewablesAt(path, offset); name == "" && len(around) > 0 {
		name, cte = around[len(around)-1].Model, around[len(around)-1].CTE
	} else if name == "" {
		name, _ = v.ModelAt(path, offset)
	}
	if name == "" {
		return PreviewTarget{}, errors.New("put the cursor in the model whose rows are wanted")
	}
	p, err := v.projectFor(path, name)
	if err != nil {
		return PreviewTarget{}, err
	}
	if p.Project().Loose != nil {
		return PreviewTarget{}, app.NoProject(p.Root)
	}
	if model := p.Model(name); model != nil && model.IsDbt() {
		return PreviewTarget{}, app.DbtPreviews(model.Name.Text)
	}
	return PreviewTarget{p, name, cte}, nil
}

// Preview runs the project's code for some rows, with the editor's texts and at its ref, unless the trial has others.
func (v *View) Preview(ctx context.Context, trial Trial, target PreviewTarget, limit int64) (*app.PreviewResult, error) {
	env := v.envIn(target.Project.Root)
	env.Ref, env.Isolated = cmp.Or(trial.Ref, target.Project.Ref), true
	overlays := make(map[string]string, len(v.overlays))
	for path, overlay := range v.overlays {
		overlays[path] = overlay.Text
	}
	maps.Copy(overlays, trial.Overlays)
	return env.Preview(ctx, app.PreviewRequest{Name: target.Name, CTE: target.CTE, Limit: limit, Overlays: overlays})
}
