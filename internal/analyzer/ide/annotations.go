package ide

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/source"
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
		c := candidate{code, &involved{project: p, detail: detail, uses: found.found}, f.tiesIn(p, code, detail, found.found)}
		if len(c.uses)+len(c.ties) > 0 {
			all = append(all, c)
		}
	}
	f.candidates[file] = all
	return all
}

// tiesIn gives the sets of entities that some code makes share the name.
func (f *family) tiesIn(p *Project, code *analyzer.Checked, detail facts.Inference, uses []mention) (ties [][]entity) {
	ties = slices.Concat(f.tiesByPlace(p, code, uses), f.tiesByPairing(p, code, detail))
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

// tiesByPlace joins the columns that one word names: the key in USING or on=, or a string that several frames meet.
// A word outside the code may serve other code too, so it stands for itself.
func (f *family) tiesByPlace(p *Project, code *analyzer.Checked, uses []mention) (ties [][]entity) {
	index := map[diag.Location]int{}
	for _, use := range uses {
		if use.use == nil || use.indirect || use.kind == memberEntity {
			continue
		}
		if _, met := index[use.place]; !met {
			index[use.place], ties = len(ties), append(ties, nil)
		}
		tie := &ties[index[use.place]]
		*tie = append(*tie, use.entity)
		isInside := use.use.At.File == code.File && code.Whole.Contains(use.use.At.Start)
		if code.Language == source.Python && !isInside {
			*tie = append(*tie, entity{kind: localEntity, name: f.name, at: p.Absolute(use.use.At)})
		}
	}
	return slices.DeleteFunc(ties, func(tie []entity) bool { return len(tie) < 2 })
}

// tiesByPairing joins the columns that are matched by a name which the code does not write there.
func (f *family) tiesByPairing(p *Project, code *analyzer.Checked, detail facts.Inference) (ties [][]entity) {
	for _, alike := range detail.Places.Alike {
		var tied []entity
		for _, tie := range alike {
			if ident.Same(tie.Column, f.name) {
				use := facts.Use{Column: facts.Column{Name: tie.Column}, Input: tie.Input, Output: tie.Output, Fields: tie.Fields, Origin: tie.Origin}
				tied = append(tied, f.entityOf(p, code, use))
			}
		}
		if len(tied) > 1 {
			ties = append(ties, tied)
		}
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
