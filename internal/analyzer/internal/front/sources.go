package front

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
)

// Sources is a project's files with what they declare. It is never changed.
type Sources struct {
	Project *parsers.Project
	// ProjectText is the text that Project was read from, and Key stands for it in every cache key.
	ProjectText string
	Key         Key
	// Dbt is the dbt project among the files, or nil. Aliases maps other "namespace.name"s of its tables to their own.
	Dbt     *dbtproject.Project
	Aliases map[string]string
	Engine  duck.Engine
	// Types remembers what Engine has said of each operation.
	Types *sqltypes.Answers
	// Cache may be nil.
	Cache Cache
	// Running means that models take nothing from an annotation that is not enforced.
	Running bool

	// Files is in the order of Paths, which is sorted.
	Files []*File
	*layout
	// Schemas has the classes of each name.
	Schemas map[string][]*pipeline.Schema
	ends    []FrontEnd
}

// layout is the set of a project's paths.
type layout struct {
	Paths []string
	index map[string]int
	// positions has those of each FrontEnd's files, and keys stands for their paths.
	positions [][]int
	keys      []Key
}

// New returns a project that has no file yet. A FrontEnd may use the schemas that those before it declare.
func New(project *parsers.Project, text string, engine duck.Engine, cache Cache, ends []FrontEnd) *Sources {
	empty := &layout{positions: make([][]int, len(ends)), keys: make([]Key, len(ends))}
	settings := []string{project.File, project.Namespace, text}
	if project.Loose != nil {
		for _, root := range project.Loose.Roots {
			settings = append(settings, root.File, root.Text)
		}
	}
	return &Sources{
		Project: project, ProjectText: text, Key: KeyOf(settings...),
		Engine: engine, Types: sqltypes.NewAnswers(engine), Cache: cache, layout: empty, ends: ends,
	}
}

// Edit is a change to a project's files, as one FrontEnd sees it.
type Edit struct {
	// Sources has the files of the FrontEnds before this one declared.
	*Sources
	// Changes has each new text by its path, and nil for a deleted file.
	Changes map[string]*string
	// Own has the positions of the FrontEnd's files, and Fresh those of them whose text is new.
	Own, Fresh []int
	// OwnKey stands for the paths of Own, and Moved means that they are other ones than before.
	OwnKey Key
	Moved  bool
	// NewSchemas means that a schema's name may mean something else than before.
	NewSchemas bool
}

// Undeclare replaces a file by one with the same text and nothing derived from it.
func (e *Edit) Undeclare(i int) {
	f := e.Files[i]
	e.Files[i] = &File{Path: f.Path, Text: f.Text, Key: f.Key, frontEnd: f.frontEnd}
}

// Change says how one Sources differs from the one that it was made from.
type Change struct {
	// Declared lists the files whose declarations are new.
	Declared []int
	// Moved means that a file was added or deleted, and NewSchemas that a schema's name may mean something else.
	Moved, NewSchemas bool
}

// With takes in the changed texts, and declares again each file that they affect.
func (s *Sources) With(ctx context.Context, changes map[string]*string) (*Sources, Change, error) {
	next := new(*s)
	next.ends = slices.Clone(s.ends)
	fresh := next.place(s, changes)
	change := Change{Moved: next.layout != s.layout}
	for k, end := range s.ends {
		edit := &Edit{Sources: next, Changes: changes, Own: next.positions[k], Fresh: fresh[k], OwnKey: next.keys[k], NewSchemas: change.NewSchemas}
		edit.Moved = next.keys[k] != s.keys[k]
		after, declared, err := end.Declare(ctx, edit)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, change, err
		}
		next.ends[k], change.Declared = after, append(change.Declared, declared...)
		if next.changesSchemas(s, edit, k, declared) {
			if change.Moved {
				next.indexSchemas(k)
			} else {
				next.replaceSchemas(s, declared)
			}
			change.NewSchemas = true
		}
	}
	return next, change, nil
}

// place puts a new, undeclared file wherever a text changed, and lists those places by FrontEnd.
func (s *Sources) place(old *Sources, changes map[string]*string) [][]int {
	s.Files = slices.Clone(s.Files)
	for name, text := range changes {
		if text == nil || old.File(name) == nil {
			s.layOut(old, changes)
			break
		}
	}
	fresh := make([][]int, len(s.ends))
	for name, text := range changes {
		if text != nil {
			i, end := s.index[name], s.endOf(name)
			fresh[end], s.Files[i] = append(fresh[end], i), &File{Path: name, Text: *text, Key: KeyOf(name, *text), frontEnd: end}
		}
	}
	for _, positions := range fresh {
		slices.Sort(positions)
	}
	return fresh
}

// Reads reports whether any FrontEnd claims a file.
func (s *Sources) Reads(path string) bool {
	return slices.ContainsFunc(s.ends, func(end FrontEnd) bool { return end.Reads(path) })
}

// endOf gives a file that no FrontEnd claims to the last.
func (s *Sources) endOf(path string) int {
	if k := slices.IndexFunc(s.ends, func(end FrontEnd) bool { return end.Reads(path) }); k >= 0 {
		return k
	}
	return len(s.ends) - 1
}

func (s *Sources) layOut(old *Sources, changes map[string]*string) {
	paths := slices.AppendSeq(slices.Clone(old.Paths), maps.Keys(changes))
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(name string) bool {
		text, changed := changes[name]
		return changed && text == nil
	})
	s.layout = &layout{Paths: paths, index: make(map[string]int, len(paths)), positions: make([][]int, len(s.ends))}
	s.Files = make([]*File, len(paths))
	for i, name := range paths {
		end := s.endOf(name)
		s.index[name], s.Files[i], s.positions[end] = i, old.File(name), append(s.positions[end], i)
	}
	for _, positions := range s.positions {
		s.keys = append(s.keys, KeyOf(s.PathsAt(positions)...))
	}
}

func (s *Sources) changesSchemas(old *Sources, edit *Edit, end int, declared []int) bool {
	hasSchemas := func(f *File) bool { return f != nil && len(f.Declared.Schemas) > 0 }
	if edit.Moved && slices.ContainsFunc(old.positions[end], func(i int) bool { return hasSchemas(old.Files[i]) }) {
		return true
	}
	return slices.ContainsFunc(declared, func(i int) bool { return hasSchemas(s.Files[i]) || hasSchemas(old.File(s.Paths[i])) })
}

// indexSchemas lists the schemas of the FrontEnds up to this one.
func (s *Sources) indexSchemas(last int) {
	s.Schemas = make(map[string][]*pipeline.Schema, len(s.Schemas))
	for _, positions := range s.positions[:last+1] {
		for _, i := range positions {
			for _, schema := range s.Files[i].Declared.Schemas {
				s.Schemas[schema.Name] = append(s.Schemas[schema.Name], schema)
			}
		}
	}
}

// replaceSchemas brings the index up to date with some files that have been declared again in their old places.
func (s *Sources) replaceSchemas(old *Sources, declared []int) {
	s.Schemas = maps.Clone(s.Schemas)
	if s.Schemas == nil {
		s.Schemas = map[string][]*pipeline.Schema{}
	}
	for _, i := range declared {
		for _, schema := range old.Files[i].Declared.Schemas {
			s.Schemas[schema.Name] = slices.DeleteFunc(slices.Clone(s.Schemas[schema.Name]), func(other *pipeline.Schema) bool { return other == schema })
			if len(s.Schemas[schema.Name]) == 0 {
				delete(s.Schemas, schema.Name)
			}
		}
		for _, schema := range s.Files[i].Declared.Schemas {
			named := append(slices.Clone(s.Schemas[schema.Name]), schema)
			slices.SortStableFunc(named, func(a, b *pipeline.Schema) int { return cmp.Compare(a.At.File, b.At.File) })
			s.Schemas[schema.Name] = named
		}
	}
}

// PathsAt gives the paths of the files at these positions.
func (s *Sources) PathsAt(positions []int) []string {
	paths := make([]string, len(positions))
	for i, at := range positions {
		paths[i] = s.Paths[at]
	}
	return paths
}

// Position gives a file's place in Files.
func (s *Sources) Position(path string) (int, bool) {
	i, ok := s.index[path]
	return i, ok
}

// File returns one of the files, or nil.
func (s *Sources) File(path string) *File {
	if i, ok := s.index[path]; ok {
		return s.Files[i]
	}
	return nil
}

// FrontEnd gives the front end of a file.
func (s *Sources) FrontEnd(f *File) FrontEnd { return s.ends[f.frontEnd] }

// LanguageOf gives the language of a file, which need not exist yet.
func (s *Sources) LanguageOf(path string) source.Language { return s.ends[s.endOf(path)].Language() }

// Infer hands each job to the FrontEnd of its file.
func (s *Sources) Infer(ctx context.Context, jobs ...*Job) error {
	byEnd := make([][]*Job, len(s.ends))
	for _, job := range jobs {
		job.Outcome, byEnd[job.Source.frontEnd] = Outcome{}, append(byEnd[job.Source.frontEnd], job)
	}
	for k, own := range byEnd {
		if len(own) == 0 {
			continue
		}
		if err := s.ends[k].Infer(ctx, s, own); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Text gives the text of a source file or of the project file.
func (s *Sources) Text(path string) (string, bool) {
	if f := s.File(path); f != nil {
		return f.Text, true
	}
	if root := s.Project.Loose.Root(path); root != nil {
		return root.Text, true
	}
	if path == s.Project.File {
		return s.ProjectText, true
	}
	return "", false
}

// TextAt gives the text at a place in one of the files.
func (s *Sources) TextAt(at diag.Location) string {
	text, _ := s.Text(at.File)
	return text[at.Start:at.End]
}

// Qualify gives "namespace.name" for a table as the project writes it.
func (s *Sources) Qualify(table string) string {
	table = pipeline.Qualify(s.Project.Namespace, table)
	return cmp.Or(s.Aliases[table], table)
}
