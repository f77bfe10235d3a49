package ide

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// A name that an annotation declares, or that code outside models makes, reaches other code through
// Python's calls and not through tables. So it is sought in all the code that imports its file.

// candidate is a model or a function that may carry the family's name.
type candidate struct {
	code *analyzer.Checked
	*involved
	// ties are the sets of entities that it makes share the name.
	ties [][]entity
}

// followCalls joins what the code around a field, or a column that is made outside models, ties to it.
func (f *family) followCalls(ctx context.Context, e entity) {
	for _, p := range f.Projects {
		declaredIn := p.Relative(e.at.File)
		for _, path := range p.Paths() {
			if _, imports := slices.BinarySearch(p.Declared(path).Needs, declaredIn); !imports {
				continue
			}
			for _, c := range f.candidatesIn(ctx, p, path) {
				f.takeIfTied(ctx, c, e)
			}
		}
	}
}

func (f *family) takeIfTied(ctx context.Context, c candidate, e entity) {
	isTied := slices.ContainsFunc(c.uses, func(m mention) bool { return m.entity == e })
	for _, tie := range c.ties {
		if slices.Contains(tie, e) {
			isTied = true
			f.join(tie...)
		}
	}
	switch {
	case isTied && c.code.IsPlain():
		f.models[c.code] = c.involved
	case isTied:
		f.involve(ctx, c.project, c.code)
	}
}

// candidatesIn follows the code of a file, once.
func (f *family) candidatesIn(ctx context.Context, p *Project, path string) []candidate {
	file := p.Absolute(diag.Location{File: path}).File
	all, known := f.candidates[file]
	if known {
		return all
	}
	for _, code := range slices.Concat(p.Models(path), p.Functions(path)) {
		detail, found := p.Detail(ctx, code), f.finder()
		found.code(p, code, detail)
		c := candidate{code, &involved{project: p, detail: detail, uses: found.found}, f.tiesIn(p, code, detail)}
		if len(c.uses)+len(c.ties) > 0 {
			all = append(all, c)
		}
	}
	f.candidates[file] = all
	return all
}

func (f *family) tiesIn(p *Project, code *analyzer.Checked, detail facts.Inference) (ties [][]entity) {
	for _, tie := range detail.Ties {
		if tie.Column != f.name {
			continue
		}
		var tied []entity
		for _, field := range tie.Fields {
			tied = append(tied, entity{kind: fieldEntity, name: f.name, at: p.Absolute(field)})
		}
		if tie.Origin.File != "" {
			tied = append(tied, entity{kind: localEntity, name: f.name, at: p.Absolute(tie.Origin)})
		}
		if tie.Input.Table != "" {
			tied = append(tied, f.columnEntity(p, tie.Input))
		}
		if tie.Output != "" {
			tied = append(tied, f.outputEntity(p, code, tie.Output))
		}
		ties = append(ties, tied)
	}
	return ties
}

// involves reports whether the family's name passes through a function that is no model.
func (f *family) involves(p *Project, function *analyzer.Checked) bool {
	for code, m := range f.models {
		if m.project == p && code.Name == function.Name {
			return true
		}
	}
	return false
}
