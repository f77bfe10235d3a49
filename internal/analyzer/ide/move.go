package ide

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/dbt"
)

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

// namedByFile gives the table that takes its name from a file, if there is one.
func (w Workspace) namedByFile(file string) entity {
	s, ok := w.document(file)
	if !ok {
		return entity{}
	}
	for _, model := range s.project.Models(s.path) {
		if model.Name.At.Start == model.Name.At.End && model.Name.Text == stem(file) {
			return w.tableEntity(s.project, model.View)
		}
	}
	return entity{}
}

// FollowMove gives the edits that keep a model's readers right when its file takes another name, or nil if none
// are needed. They are to be made before the file moves. rename is Rename with all of its checks.
func (w Workspace) FollowMove(ctx context.Context, move Move, rename func(context.Context, RenameRequest) (*Change, error)) (*Change, error) {
	table, to := w.namedByFile(move.From), stem(move.To)
	if table.maker == nil || to == table.name || filepath.Ext(move.From) != filepath.Ext(move.To) || !filepath.IsLocal(table.maker.Relative(move.To)) {
		return nil, nil
	}
	f := w.familyOf(ctx, table)
	// A rename of our own has changed the readers by the time that the editor moves the file.
	if !slices.ContainsFunc(f.mentions, func(m mention) bool { return m.place.Start < m.place.End }) {
		return nil, ctx.Err()
	}
	if table.dbtModel() != nil {
		return f.followDbtMove(ctx, to)
	}
	change, err := rename(ctx, RenameRequest{File: move.From, Offset: ofFile, To: to, MoveFiles: true})
	if change != nil {
		change.Moves = nil
	}
	return change, err
}

// followDbtMove cannot compare the models, since dbt has not compiled the new name. So every word must be accounted for.
func (f *family) followDbtMove(ctx context.Context, to string) (*Change, error) {
	table := f.joined[0]
	if err := cmp.Or(checkName(to), f.obstacle(to)); err != nil {
		return nil, fmt.Errorf("cannot rename %q: %w", f.name, err)
	}
	for s := range f.documents(ctx) {
		if spans := f.unseenTable(ctx, s, table.dbtModel(), to); len(spans) > 0 {
			return nil, fmt.Errorf("cannot rename %q: %w", f.name, f.onlyDbtKnows(s.project.Absolute(spans[0].In(s.path))))
		}
	}
	change := &Change{Warnings: []string{fmt.Sprintf("dbt will build %q as a new table, unless it has an alias. The warehouse keeps %q and its rows.", to, f.name)}}
	for _, m := range f.mentions {
		s, _ := f.document(m.place.File)
		switch written := s.text[m.place.Start:m.place.End]; {
		case written == "":
		case written != f.name || s.project.Dbt().IsInstalled(s.path):
			return nil, fmt.Errorf("cannot rename %q: %s must be changed by hand", f.name, f.place(m.place))
		default:
			change.add(m.place, to)
		}
	}
	change.Edits = slices.Compact(change.Edits)
	return change, ctx.Err()
}

// unseenTable finds the words of a file that may mean a dbt table outside a ref, or that its new name would capture.
func (f *family) unseenTable(ctx context.Context, s document, model *analyzer.Checked, to string) []diag.Span {
	words := wordsIn(s.text, f.name)
	file, isDbt := s.asDbt()
	switch {
	case filepath.Base(s.path) == dbtproject.File:
		return words
	case !isDbt:
		return nil
	case file.Properties(s.path) != nil:
		return f.unseenInYAML(file, file.Properties(s.path), map[*analyzer.Checked]bool{model: true})
	case !s.isSQL():
		return nil
	}
	models, readers := s.project.Models(s.path), s.project.Readers(model.Table)
	if len(models) > 0 && !slices.ContainsFunc(models, func(m *analyzer.Checked) bool { return m == model || slices.Contains(readers, m) }) {
		return nil
	}
	seen := dbt.Comments(s.text)
	for _, call := range file.calls() {
		seen = append(seen, call.NameAt)
	}
	var captured []diag.Span
	for _, reader := range models {
		detail, found := s.project.Detail(ctx, reader), f.finder()
		found.code(s.project, reader, detail)
		for _, m := range found.found {
			if !m.indirect {
				seen = append(seen, m.place.Span)
			}
		}
		// Without an alias, the table would qualify columns by its new name.
		for _, scope := range detail.Scopes {
			for _, word := range wordsIn(s.text, to) {
				if ident.Same(scope.Qualifier, f.name) && scope.At.Contains(word.Start) && strings.HasPrefix(strings.TrimLeft(s.text[word.End:], "\"` "), ".") {
					captured = append(captured, word)
				}
			}
		}
	}
	return append(outside(words, seen), captured...)
}
