package ide

import (
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

// A CTE or an alias is known only inside its own query.

func (f *finder) relations(p *Project, detail facts.Inference) {
	for _, r := range detail.Places.Relations {
		e := func() entity { return entity{kind: relationEntity, name: r.Name, at: p.Absolute(r.At)} }
		f.add(p, exactly(r.Name, r.At), true, e)
		for _, at := range r.Mentions {
			f.add(p, exactly(r.Name, at), false, e)
		}
	}
}

// relationsOf gives a relation once for each time that its query was followed.
func relationsOf(p *Project, detail facts.Inference, e entity) []facts.Relation {
	return slices.DeleteFunc(slices.Clone(detail.Places.Relations), func(r facts.Relation) bool { return p.Absolute(r.At) != e.at })
}

func relationTitle(r facts.Relation) string {
	switch {
	case r.IsCTE:
		return "CTE"
	case r.Of != "":
		return "alias of " + r.Of
	}
	return "alias"
}

func hoverRelation(c cursor) (text paragraphs) {
	r := relationsOf(c.document.project, c.detail, c.entity)[0]
	text.add(code(r.Name) + " · " + prose(relationTitle(r)))
	text.add(columnList(r.Table))
	text.add(prose(pipeline.GrainText(r.Table.Grain.Keys)))
	return text
}

// involveRelation finds the code that defines a relation.
func (f *family) involveRelation(ctx context.Context, e entity) {
	s, _ := f.document(e.at.File)
	if code := s.codeAt(e.at.Start); code != nil {
		f.involve(ctx, s.project, code)
		return
	}
	// The query is a constant of its module.
	for _, code := range s.project.Models(s.path) {
		f.involve(ctx, s.project, code)
	}
}

// unseenRelation finds a word that may name the relation, and is not among its mentions.
func (f *family) unseenRelation(e entity) error {
	s, _ := f.document(e.at.File)
	for code, m := range f.models {
		for _, d := range m.detail.Problems {
			if d.Rule == diag.Syntax {
				return fmt.Errorf("%s does not parse, and may use it; mend that first", f.place(m.project.Absolute(d.Location)))
			}
		}
		for _, r := range relationsOf(m.project, m.detail, e) {
			if r.Doubt.File != "" {
				return unseenUse(code, f.place(m.project.Absolute(r.Doubt)), "this may or may not mean "+r.Name)
			}
		}
		isOutside := func(use mention) bool { return use.place.File != e.at.File || !code.Whole.Contains(use.place.Start) }
		if code.Language != source.SQL && slices.ContainsFunc(f.mentions, isOutside) {
			return fmt.Errorf("the query is not written inside one function (%s), so other code may use its text; rename it by hand", f.place(e.at))
		}
		if file, isDbt := s.asDbt(); isDbt && s.isSQL() {
			if spans := f.unseenWords(file, map[*analyzer.Checked]bool{code: true}); len(spans) > 0 {
				return f.onlyDbtKnows(spans[0].In(e.at.File))
			}
		}
	}
	if len(f.mentions) == 0 {
		return fmt.Errorf("its query is followed only from elsewhere (%s); rename it by hand", f.place(e.at))
	}
	return nil
}

// compareRelations looks at code whose CTE or alias is renamed. Without a plan, it passes only if the new name is fresh.
func (m comparison) compareRelations(ctx context.Context) error {
	if m.before.code() == m.after.code() {
		return nil
	}
	before, after := m.before.project.Steps(ctx, m.before.Checked), m.after.project.Steps(ctx, m.after.Checked)
	sameReaders := func(a, b facts.Relation) bool { return len(a.Mentions) == len(b.Mentions) }
	if !slices.EqualFunc(before.Places.Relations, after.Places.Relations, sameReaders) {
		return m.captured(diag.Location{})
	}
	if i := slices.IndexFunc(before.Steps, func(step facts.Step) bool { return step.Kind == facts.Unseen }); i >= 0 {
		if m.before.Language != source.SQL {
			return unseenUse(m.before.Checked, m.place(before.Steps[i].At), before.Steps[i].Text)
		}
		if m.token(m.to).File != "" {
			return m.captured(diag.Location{})
		}
		for _, r := range relationsOf(m.before.project, before, m.family.joined[0]) {
			if r.Shown.File != "" {
				return unseenUse(m.before.Checked, m.place(r.Shown), "the name may become part of the result")
			}
		}
	}
	if err := m.difference(before.Steps, after.Steps); err != nil {
		return err
	}
	if err := m.compareOutputs(before.Places.Draft, after.Places.Draft); err != nil {
		return err
	}
	return m.compareOutputs(before.Output, after.Output)
}
