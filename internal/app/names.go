package app

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/workspace"
)

// Names are what a command's arguments can name here, sorted, as one would type them.
type Names struct {
	// Tables includes the models.
	Models, Tables, Schemas, Parameters []string
}

// Names lists those of the projects around the working folder, and of their catalogs.
func (e Env) Names(ctx context.Context) (Names, error) {
	return askHere(ctx, e, func(w *workspace.Workspace) (Names, error) { return namesIn(ctx, w) })
}

func namesIn(ctx context.Context, w *workspace.Workspace) (names Names, _ error) {
	for _, p := range w.Projects {
		for model := range p.Snapshot.AllModels() {
			names.Models = append(names.Models, p.Snapshot.Short(model.Table))
		}
		stored, err := p.Lake().Names(ctx)
		if err != nil {
			return names, err
		}
		for _, table := range slices.Concat(p.Snapshot.TableNames(), stored) {
			names.Tables = append(names.Tables, p.Snapshot.Short(table))
		}
		for schema := range p.Snapshot.AllSchemas() {
			names.Schemas = append(names.Schemas, schema.Name)
		}
		for _, parameter := range p.Snapshot.Project().Parameters {
			names.Parameters = append(names.Parameters, parameter.Name.Value)
		}
	}
	for _, list := range []*[]string{&names.Models, &names.Tables, &names.Schemas, &names.Parameters} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return names, nil
}
