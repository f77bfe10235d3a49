package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/workspace"
)

// Target is a table or one of its columns, or else whatever is named at a place in a file.
type Target struct {
	Name, Column string
	File         string
	At           Position
}

// found is a Target in an open workspace. It has a file and an offset if the target did.
type found struct {
	ide.Named
	workspace *workspace.Workspace
	editor    ide.Workspace
	project   *ide.Project
	file      string
	offset    int
}

// ForEditor gives the projects of workspaces as package ide takes them.
func ForEditor(workspaces ...*workspace.Workspace) (all ide.Workspace) {
	for _, w := range workspaces {
		for _, p := range w.Projects {
			all.Projects = append(all.Projects, &ide.Project{Root: p.Root, Ref: p.Ref, Snapshot: p.Snapshot})
		}
	}
	return all
}

func textOf(w ide.Workspace, path string) (text string) {
	if p := w.ProjectOf(path); p != nil {
		text, _ = p.Text(p.Relative(path))
	}
	return text
}

// askAbout finds a target in all that an editor would check in the working folder.
func askAbout[R any](ctx context.Context, e Env, target Target, operation func(found) (R, error)) (none R, _ error) {
	isNamed, isPlaced := target.Name != "", target.File != ""
	if isNamed == isPlaced || isPlaced && target.Column != "" {
		return none, errors.New("give either a table's name, with a column if one is meant, or a file with a line and a col")
	}
	roots, err := e.discover(nil)
	if err != nil {
		return none, err
	}
	w, err := e.openFound(ctx, roots, e.Dir, workspace.Options{Whole: true})
	if err != nil {
		return none, err
	}
	defer w.Close()
	return Ask(ctx, w, func(w *workspace.Workspace) (_ R, err error) {
		f := found{workspace: w, editor: ForEditor(w)}
		if isNamed {
			err = f.byName(target)
		} else {
			err = f.byPlace(ctx, filepath.Clean(e.Abs(target.File)), target)
		}
		if err != nil {
			return none, err
		}
		return operation(f)
	})
}

func (f *found) byName(target Target) error {
	p, table, err := Owner(f.workspace, target.Name)
	if err != nil {
		return err
	}
	column, known := table.Facts.Column(target.Column)
	if target.Column != "" && !known {
		return fmt.Errorf("%q is not known to have a column %q%s", target.Name, target.Column, diag.DidYouMean(target.Column, table.Facts.Names()))
	}
	f.project = f.editor.Projects[slices.Index(f.workspace.Projects, p)]
	f.Named = f.editor.Table(f.project, table, column.Name)
	return nil
}

func (f *found) byPlace(ctx context.Context, file string, target Target) error {
	f.file, f.project = file, f.editor.ProjectOf(file)
	if f.project == nil {
		return fmt.Errorf("%s is not a Python, SQL or project file of any project here", target.File)
	}
	lines, line, column := diag.NewLines(textOf(f.editor, file)), target.At.Line-1, target.At.Column-1
	if line < 0 || column < 0 {
		return errors.New("a file needs a line and a col, both from 1")
	}
	f.offset = lines.Offset(line, column, diag.Characters)
	named, isName := f.editor.NamedAt(ctx, file, f.offset)
	// An offset past the end of a line or of the text is moved back, where it might be on another name.
	if atLine, atColumn := lines.Position(f.offset, diag.Characters); !isName || atLine != line || atColumn != column {
		return fmt.Errorf("no table, column, schema, parameter or CTE is named at %s", Range{File: target.File, Start: target.At})
	}
	f.Named = named
	return nil
}
