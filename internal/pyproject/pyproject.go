// Package pyproject reads the pyproject.toml files that root Python which has no project file.
package pyproject

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/source"
)

// FileName is the name of the file that roots Python's imports where there is no project file.
const FileName = "pyproject.toml"

// Root is what Lakepact reads of a pyproject.toml.
type Root struct {
	File, Text string
	// HasSettings means that it has a [tool.lakepact], and Workspace that it has a [tool.uv.workspace].
	HasSettings, Workspace bool
	// Src and Exclude start at the file's folder.
	Src      []source.Text
	Exclude  []string
	Rules    map[diag.Rule]diag.Severity
	Problems []diag.Diagnostic
}

// Dir gives the file's folder.
func (p *Root) Dir() string { return path.Dir(p.File) }

// ImportFolders lists the folders in which an absolute import is sought.
func (p *Root) ImportFolders() (folders []string) {
	for _, folder := range slices.Concat(source.Values(p.Src), []string{".", "src"}) {
		folders = append(folders, path.Join(p.Dir(), folder))
	}
	return folders
}

// CheckSrc adds a problem for each entry of src that is no folder. The paths that it asks about start where File does.
func (p *Root) CheckSrc(isFolder func(path string) bool) {
	for _, folder := range p.Src {
		if !isFolder(path.Join(p.Dir(), folder.Value)) {
			p.report(p.fault(folder.At, "there is no folder %q beside this file", folder.Value).
				WithHelp("name a folder that imports start in, or remove it from src"))
		}
	}
	p.Problems = diag.Sort(p.Problems)
}

var (
	knownKeys     = []string{"exclude", "rules", "src"}
	namesOurTable = regexp.MustCompile(`(?m)^[^#\n]*tool["']?\s*\.\s*["']?lakepact\b`)
)

// Parse reads a pyproject.toml. One that does not parse is reported only if it has settings of ours.
func Parse(file, text string) *Root {
	p := &Root{File: file, Text: text, Rules: map[diag.Rule]diag.Severity{}}
	// Spaces keep the offsets.
	data := []byte(text)
	if strings.HasPrefix(text, diag.BOM) {
		copy(data, "   ")
	}
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		p.HasSettings = namesOurTable.MatchString(text)
		if p.HasSettings {
			p.Problems = []diag.Diagnostic{p.invalidTOML(err)}
		}
		return p
	}
	for _, s := range settingsOf(data) {
		switch {
		case s.under("tool", "uv", "workspace"):
			p.Workspace = true
		case s.under("tool", "lakepact"):
			p.HasSettings = true
			p.set(s)
		}
	}
	p.Problems = diag.Sort(p.Problems)
	return p
}

func (p *Root) invalidTOML(err error) diag.Diagnostic {
	if problem, ok := source.Unreadable(p.File, p.Text); ok {
		return problem
	}
	line := 1
	if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = failure.Position()
	}
	span := diag.NewLines(p.Text).Line(line - 1)
	return p.fault(source.Slice(p.Text, span.Start, span.End).At, "this is not valid TOML: %s", strings.TrimPrefix(err.Error(), "toml: ")).
		WithHelp("[tool.lakepact] is not read until the file parses")
}

func (p *Root) set(s setting) {
	last := s.keys[len(s.keys)-1]
	switch keys := s.keys[2:]; {
	case len(keys) == 0 || len(keys) == 1 && last.Value == "rules":
		if s.kind != unstable.Table {
			p.report(p.fault(last.At, "%s must be a table", last.Value).WithHelp("start it with the line [%s]", strings.Join(source.Values(s.keys), ".")))
		}
	case !slices.Contains(knownKeys, keys[0].Value):
		p.report(diag.UnknownWord(keys[0].At.In(p.File), "key", keys[0].Value, knownKeys))
	case keys[0].Value == "rules":
		if len(keys) == 2 && s.kind == unstable.String {
			p.Problems = append(p.Problems, rules.ChooseLevel(p.Rules, p.File, last, s.texts[0], true)...)
		} else {
			p.report(p.fault(keys[1].At, "a rule takes a level").WithHelp(`write it like %s = "warning"`, keys[1].Value))
		}
	case len(keys) > 1 || s.kind != unstable.Array:
		p.report(p.fault(keys[0].At, "%s takes a list of strings", keys[0].Value).WithHelp(`write it like %s = ["folder"]`, keys[0].Value))
	default:
		for _, item := range s.texts {
			p.add(last.Value, item)
		}
	}
}

func (p *Root) add(key string, item source.Text) {
	switch {
	case key == "src" && !filepath.IsLocal(item.Value):
		p.report(p.fault(item.At, "%q is not a folder below this file's", item.Value).
			WithHelp("put [tool.lakepact] in a pyproject.toml above both folders"))
	case key == "src":
		p.Src = append(p.Src, item)
	case !doublestar.ValidatePattern(item.Value):
		p.report(p.fault(item.At, "%q is not a valid glob", item.Value).WithHelp(`close each [ and {, or escape it with \`))
	default:
		p.Exclude = append(p.Exclude, item.Value)
	}
}

func (p *Root) fault(at diag.Span, format string, args ...any) diag.Diagnostic {
	return diag.New(diag.Syntax, at.In(p.File), format, args...)
}

func (p *Root) report(problem diag.Diagnostic) { p.Problems = append(p.Problems, problem) }

// setting is a table or a value under its whole dotted key, however the file spells that.
type setting struct {
	keys []source.Text
	// kind is Table for an inline one too, and Array only for one of strings, which texts then has.
	kind  unstable.Kind
	texts []source.Text
}

func (s setting) under(keys ...string) bool {
	return len(s.keys) >= len(keys) && slices.Equal(source.Values(s.keys[:len(keys)]), keys)
}

// settingsOf lists all that a valid file sets. Only the library's parser, not its decoder, gives places.
func settingsOf(data []byte) (all []setting) {
	text := func(node *unstable.Node) source.Text {
		at := diag.Span{Start: int(node.Raw.Offset), End: int(node.Raw.Offset + node.Raw.Length)}
		if quotes := strings.Index(string(data[at.Start:at.End]), string(node.Data)); quotes > 0 {
			at = diag.Span{Start: at.Start + quotes, End: at.Start + quotes + len(node.Data)}
		}
		return source.Text{Value: string(node.Data), At: at}
	}
	var add func(keys []source.Text, node *unstable.Node) []source.Text
	add = func(keys []source.Text, node *unstable.Node) []source.Text {
		for part := node.Key(); part.Next(); {
			keys = append(slices.Clip(keys), text(part.Node()))
		}
		if node.Kind == unstable.KeyValue {
			node = node.Value()
		}
		s := setting{keys: keys, kind: node.Kind}
		switch s.kind {
		case unstable.String:
			s.texts = []source.Text{text(node)}
		case unstable.Array:
			for item := node.Children(); item.Next() && s.kind == unstable.Array; {
				if item.Node().Kind == unstable.String {
					s.texts = append(s.texts, text(item.Node()))
				} else {
					s.kind = unstable.Invalid
				}
			}
		case unstable.InlineTable:
			s.kind = unstable.Table
			for entry := node.Children(); entry.Next(); {
				add(keys, entry.Node())
			}
		default:
		}
		all = append(all, s)
		return keys
	}
	var parser unstable.Parser
	var table []source.Text
	for parser.Reset(data); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			add(table, node)
		} else {
			table = add(nil, node)
		}
	}
	return all
}
