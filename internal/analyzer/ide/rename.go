package ide

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
)

// Change is a set of edits, and then of files to move.
type Change struct {
	Edits []diag.Edit
	Moves []Move
	// Warnings are for the user to read before the change is made.
	Warnings []string

	// family and to are set for a rename.
	family *family
	to     string
}

// Move renames a file.
type Move struct{ From, To string }

// RenameRequest asks to rename what is at an offset.
type RenameRequest struct {
	File   string
	Offset int
	To     string
	// MoveFiles lets a SQL model's file be renamed. Without it the file gets a name directive.
	MoveFiles bool
}

// ofFile, as a request's offset, means the model that takes its name from the file.
const ofFile = -1

// NameAt returns the name at an offset and its span, or "" if it is none of Lakepact's.
func (w Workspace) NameAt(ctx context.Context, file string, offset int) (string, diag.Span) {
	c := w.at(ctx, file, offset)
	if c.indirect {
		return "", diag.Span{}
	}
	return c.name, c.place.Span
}

var (
	identifier     = regexp.MustCompile(`^[\pL_][\pL\p{Nd}_]*$`)
	pythonKeywords = strings.Fields(`False None True and as assert async await break class continue def del elif else except
		finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
)

// Rename returns every edit that a rename needs, or an error that says which use
// it cannot see or change. It returns neither if the offset is on no name. The
// edits are safe only if they also pass Compare.
func (w Workspace) Rename(ctx context.Context, request RenameRequest) (*Change, error) {
	c := w.at(ctx, request.File, max(request.Offset, 0))
	if request.Offset == ofFile {
		c.mention = mention{entity: w.namedByFile(request.File)}
	}
	if c.kind == nothing {
		return nil, nil
	}
	target := c.entity
	if c.isGiven() && c.use != nil && takesAlias(c.model, c.detail, c.mention) {
		// The input is a stored table, so it is the model's own column that is meant.
		target = c.output
	}
	return w.rename(ctx, target, request)
}

func (w Workspace) rename(ctx context.Context, target entity, request RenameRequest) (*Change, error) {
	if err := checkName(request.To); err != nil {
		return nil, err
	}
	f := w.familyOf(ctx, target)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if request.To == target.name {
		return &Change{}, nil
	}
	change, err := f.edits(request)
	err = cmp.Or(f.dbtObstacle(request.To), f.obstacle(request.To), f.unseen(target), f.unseenInDbt(), err)
	if err == nil {
		err = f.shadowed(change.Edits, request.To)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot rename %q: %w", target.name, err)
	}
	change.family, change.to, change.Warnings = f, request.To, f.historyWarnings(ctx, request.To)
	return change, nil
}

func checkName(name string) error {
	if !identifier.MatchString(name) || slices.Contains(pythonKeywords, name) {
		return fmt.Errorf("%q cannot be a name in both Python and SQL: use letters, digits and underscores, and no Python keyword", name)
	}
	return nil
}

// historyWarnings speaks of each incremental model that the rename parts from its stored rows.
func (f *family) historyWarnings(ctx context.Context, to string) (warnings []string) {
	for _, e := range f.joined {
		if e.maker == nil || e.kind == localEntity {
			continue
		}
		if model := e.dbtModel(); model != nil && keepsEarlierRows(model) {
			warnings = append(warnings, fmt.Sprintf("dbt may keep earlier rows of %q, which have the column %q. Rename it in the warehouse too, "+
				"or build that table anew without those rows.", e.maker.Short(e.table), e.name))
		}
		if !e.maker.Model(e.table).Strategy.Incremental() || !e.maker.MayHaveStored(ctx, e.table) {
			continue
		}
		table := e.maker.Short(e.table)
		if e.kind == tableEntity {
			warnings = append(warnings, fmt.Sprintf("%q is incremental, and its stored rows keep that name: as %q it goes on without them. "+
				"To keep its history, keep the name, or import those rows under the new one before the next run.", table, to))
		} else {
			warnings = append(warnings, fmt.Sprintf("%q is incremental, and its stored rows keep the column %q. "+
				"It can take %q only in a run with --full-refresh, which drops those rows.", table, e.name, to))
		}
	}
	return warnings
}

func (f *family) edits(request RenameRequest) (*Change, error) {
	change := &Change{}
	for _, m := range f.mentions {
		s, _ := f.document(m.place.File)
		written := s.text[min(m.place.Start, len(s.text)):min(m.place.End, len(s.text))]
		switch {
		case s.project.Dbt().IsInstalled(s.path):
			return nil, fmt.Errorf("an installed package names it (%s)", f.place(m.place))
		case m.kind == schemaEntity && m.indirect && identifier.MatchString(written):
			// An import's alias stays as it is.
		case m.kind == tableEntity && m.defines && written == "":
			change.renameQuery(s, m.place.File, request)
		case !f.members[m.entity]:
			switch model := s.modelAt(m.place.Start); {
			case f.models[model] == nil:
			case takesAlias(model, f.models[model].detail, m):
				change.add(m.place, written+" AS "+s.dialect().Spell(request.To))
			case !m.indirect && readsAliased(model, f.models[model], m):
				change.add(m.place, s.dialect().Spell(request.To))
			}
		case m.indirect && m.use != nil:
			return nil, fmt.Errorf("the output of a tag names it (%s), which must be changed by hand", f.place(m.place))
		case m.indirect || !ident.Same(unquoted(written), f.name):
			return nil, fmt.Errorf("%s names it through %s, which must be changed by hand", f.place(m.place), shortened(written, 60))
		case s.isSQL() && strings.HasPrefix(written, `"`):
			change.add(m.place, `"`+request.To+`"`)
		case s.isSQL() && m.kind != parameterEntity && (m.use != nil || m.kind == relationEntity || m.place.Start >= s.project.Outline(s.path).Statement.Start):
			change.add(m.place, s.dialect().Spell(request.To))
		default:
			change.add(m.place, strings.Replace(written, unquoted(written), request.To, 1))
		}
	}
	change.Edits = slices.Compact(change.Edits)
	return change, nil
}

func (c *Change) add(at diag.Location, text string) {
	c.Edits = append(c.Edits, diag.Edit{Location: at, Text: text})
}

// renameQuery renames a model that takes its name from its file.
func (c *Change) renameQuery(s document, file string, request RenameRequest) {
	if request.MoveFiles {
		c.Moves = append(c.Moves, Move{file, filepath.Join(filepath.Dir(file), request.To+filepath.Ext(file))})
		return
	}
	start, ending := len(s.text)-len(strings.TrimPrefix(s.text, diag.BOM)), "\n"
	if strings.Contains(s.text, "\r\n") {
		ending = "\r\n"
	}
	c.add(diag.Span{Start: start, End: start}.In(file), "-- "+s.project.directiveWord()+": name = "+request.To+ending)
}

func (p *Project) directiveWord() string {
	if p.Project().Bauplan {
		return "bauplan"
	}
	return "lakepact"
}

// unquoted strips a SQL name's quotes, which inside a Python string may be escaped.
func unquoted(written string) string { return strings.Trim(written, "\\\"`") }
