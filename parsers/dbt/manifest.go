// Package dbt reads the templates and seeds of a dbt project, and what `dbt compile` has made of them. It evaluates
// no Jinja: it finds a template's tags, and learns from the compiled SQL what each of them gave.
//
// It is part of Lakepact's implementation, and has no stable API.
package dbt

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Manifest is the part of manifest.json that a check needs. It is never changed.
type Manifest struct {
	Metadata struct {
		Schema      string `json:"dbt_schema_version"`
		Version     string `json:"dbt_version"`
		GeneratedAt string `json:"generated_at"`
		Adapter     string `json:"adapter_type"`
	} `json:"metadata"`
	// These are keyed by dbt's unique ids.
	Nodes     map[string]*Node   `json:"nodes"`
	Sources   map[string]*Node   `json:"sources"`
	Disabled  map[string][]*Node `json:"disabled"`
	Macros    map[string]*Macro  `json:"macros"`
	Functions map[string]struct {
		Name string `json:"name"`
	} `json:"functions"`

	// byFile and byName hold the disabled nodes too, and no generic test.
	byFile     map[[2]string][]*Node
	byName     map[[2]string][]*Node
	macroNames map[string]bool
}

// Resource is what a node is to dbt.
type Resource string

// The resources that are checked.
const (
	Model    Resource = "model"
	Snapshot Resource = "snapshot"
	Seed     Resource = "seed"
	Source   Resource = "source"
	Test     Resource = "test"
)

// Node is a model, a snapshot, a seed, a source's table or a test, as it was at the compile.
type Node struct {
	ID       string   `json:"unique_id"`
	Resource Resource `json:"resource_type"`
	Package  string   `json:"package_name"`
	Name     string   `json:"name"`
	// File is relative to its package, with slashes.
	File          string `json:"original_file_path"`
	Version       Scalar `json:"version"`
	LatestVersion Scalar `json:"latest_version"`
	SourceName    string `json:"source_name"`

	Database string `json:"database"`
	Schema   string `json:"schema"`
	// Identifier is the table's name in the warehouse, and Relation all three parts as dbt writes them.
	Identifier string `json:"identifier"`
	Alias      string `json:"alias"`
	Relation   string `json:"relation_name"`

	// Description and those of Columns are rendered.
	Description string `json:"description"`
	Columns     map[string]struct {
		Description string `json:"description"`
	} `json:"columns"`

	Config    Config `json:"config"`
	DependsOn struct {
		Nodes  []string `json:"nodes"`
		Macros []string `json:"macros"`
	} `json:"depends_on"`

	Raw          string `json:"raw_code"`
	Compiled     bool   `json:"compiled"`
	CompiledCode string `json:"compiled_code"`
	// Inlined are the ephemeral models that dbt has put into CompiledCode.
	Inlined []struct {
		SQL string `json:"sql"`
	} `json:"extra_ctes"`

	// Disabled means that the manifest lists it as such.
	Disabled bool `json:"-"`

	aligned   sync.Once
	expansion *Expansion
}

// Config is a node's configuration, from every place that can set it. dbt keeps any value under
// a key that the node's kind does not use, so one of another shape is as good as none.
type Config struct {
	Materialized string `json:"materialized"`
	PreHooks     hooks  `json:"pre-hook"`
	PostHooks    hooks  `json:"post-hook"`
	// These three are a seed's.
	Delimiter    Scalar  `json:"delimiter"`
	QuoteColumns Scalar  `json:"quote_columns"`
	ColumnTypes  scalars `json:"column_types"`
	// The rest is a snapshot's.
	UpdatedAt       Scalar  `json:"updated_at"`
	ValidToCurrent  Scalar  `json:"dbt_valid_to_current"`
	HardDeletes     Scalar  `json:"hard_deletes"`
	SnapshotColumns scalars `json:"snapshot_meta_column_names"`
}

// hooks has the SQL that runs before or after a node, with its Jinja.
type hooks []string

// UnmarshalJSON implements json.Unmarshaler.
func (h *hooks) UnmarshalJSON(data []byte) error {
	var list []struct {
		SQL string `json:"sql"`
	}
	_ = json.Unmarshal(data, &list, fromPython)
	for _, hook := range list {
		*h = append(*h, hook.SQL)
	}
	return nil
}

type scalars map[string]Scalar

// UnmarshalJSON implements json.Unmarshaler.
func (s *scalars) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*map[string]Scalar)(s), fromPython)
	return nil
}

// Scalar is a string or a number as text, and "" for a null.
type Scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s), fromPython)
	}
	if string(data) != "null" {
		*s = Scalar(data)
	}
	return nil
}

// Macro is a macro as it was at the compile.
type Macro struct {
	Name      string `json:"name"`
	Package   string `json:"package_name"`
	File      string `json:"original_file_path"`
	SQL       string `json:"macro_sql"`
	DependsOn struct {
		Macros []string `json:"macros"`
	} `json:"depends_on"`
}

// manifestVersion is that of dbt 1.8 and later.
const manifestVersion = "v12"

// ParseManifest reads manifest.json. Its error is a clause that follows the file's name.
func ParseManifest(data []byte) (*Manifest, error) {
	m, err := decode(data)
	if err != nil && (bytes.Contains(data, []byte("NaN")) || bytes.Contains(data, []byte("Infinity"))) {
		m, err = decode(stringOrOddNumber.ReplaceAllFunc(data, withoutOddNumber))
	}
	version := strings.TrimSuffix(path.Base(m.Metadata.Schema), ".json")
	_, isBroken := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case m.Metadata.Schema != "" && version != manifestVersion:
		return nil, fmt.Errorf("has the manifest version %q, and Lakepact reads %s; run `dbt compile` with dbt-core 1.8 or a later 1.x", version, manifestVersion)
	case isBroken:
		return nil, errors.New("is cut short or damaged; run `dbt compile` again")
	case err != nil || m.Metadata.Schema == "" || m.Nodes == nil:
		return nil, errors.New("is not a manifest as dbt writes it; run `dbt compile` again")
	}
	m.index()
	if !m.hasCompiled() {
		return nil, errors.New("holds no compiled SQL; run `dbt compile`")
	}
	return m, nil
}

// Python writes a lone surrogate as it is, and the search for repeated names is slow.
var fromPython = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func decode(data []byte) (*Manifest, error) {
	m := &Manifest{}
	return m, json.Unmarshal(data, m, fromPython)
}

// Python writes YAML's .inf and .nan as words that JSON lacks.
var stringOrOddNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)

func withoutOddNumber(match []byte) []byte {
	if match[0] == '"' {
		return match
	}
	return []byte("null")
}

func (m *Manifest) index() {
	m.byFile, m.byName = map[[2]string][]*Node{}, map[[2]string][]*Node{}
	add := func(n *Node) {
		n.File = strings.ReplaceAll(n.File, `\`, "/")
		if n.Resource != Source {
			n.Identifier = n.Alias
		}
		if n.Resource == Test && (path.Ext(n.File) == ".yml" || path.Ext(n.File) == ".yaml") {
			return
		}
		file, name := [2]string{n.Package, path.Clean(n.File)}, [2]string{n.Package, n.Name}
		m.byFile[file], m.byName[name] = append(m.byFile[file], n), append(m.byName[name], n)
	}
	for _, nodes := range []map[string]*Node{m.Nodes, m.Sources} {
		for id, n := range nodes {
			if n == nil {
				delete(nodes, id)
				continue
			}
			add(n)
		}
	}
	for _, nodes := range m.Disabled {
		for _, n := range nodes {
			if n != nil {
				n.Disabled = true
				add(n)
			}
		}
	}
	m.macroNames = make(map[string]bool, len(m.Macros))
	for id, macro := range m.Macros {
		if macro == nil {
			delete(m.Macros, id)
			continue
		}
		m.macroNames[macro.Name], macro.File = true, path.Clean(strings.ReplaceAll(macro.File, `\`, "/"))
	}
}

// hasCompiled is also true if there is nothing to compile.
func (m *Manifest) hasCompiled() bool {
	hasCode := false
	for _, n := range m.Nodes {
		if n.Resource == Model || n.Resource == Snapshot || n.Resource == Test {
			if n.Compiled {
				return true
			}
			hasCode = true
		}
	}
	return !hasCode
}

// InFile lists the nodes that a file of a package held, in no order.
func (m *Manifest) InFile(pkg, file string) []*Node { return m.byFile[[2]string{pkg, file}] }

// Named lists a package's nodes of one name, in no order.
func (m *Manifest) Named(pkg, name string) []*Node { return m.byName[[2]string{pkg, name}] }

// HasMacro reports whether any package had a macro of this name.
func (m *Manifest) HasMacro(name string) bool { return m.macroNames[name] }

// Node finds an enabled node or a source's table by its id, or returns nil.
func (m *Manifest) Node(id string) *Node {
	if n := m.Nodes[id]; n != nil {
		return n
	}
	return m.Sources[id]
}

// Ephemeral is the materialization of a model that dbt puts into its readers' queries.
const Ephemeral = "ephemeral"

// InlinedName is what dbt calls an ephemeral model in its readers' queries.
func InlinedName(identifier string) string { return "__dbt__cte__" + identifier }

// ownSQL gives the compiled SQL without the ephemeral models, which are checked in their own files.
func (n *Node) ownSQL() string {
	if len(n.Inlined) == 0 {
		return n.CompiledCode
	}
	ctes := make([]string, len(n.Inlined))
	for i, cte := range n.Inlined {
		ctes[i] = cte.SQL
	}
	joined := strings.Join(ctes, ", ")
	if before, after, found := strings.Cut(n.CompiledCode, joined+", "); found {
		return before + after
	}
	return strings.Replace(n.CompiledCode, "with"+joined+" ", "", 1)
}

// Expansion gives what each tag of a node's template gave. It is nil if the node was not compiled.
func (m *Manifest) Expansion(n *Node) *Expansion {
	if n == nil || !n.Compiled {
		return nil
	}
	n.aligned.Do(func() { n.expansion = align(n.Raw, n.ownSQL(), func(ref Ref) string { return m.relationOf(n, ref) }) })
	return n.expansion
}

// relationOf gives the text that dbt wrote for one of a node's refs, or "".
func (m *Manifest) relationOf(n *Node, ref Ref) string {
	if ref.This {
		return n.Relation
	}
	for _, id := range n.DependsOn.Nodes {
		switch target := m.Node(id); {
		case target == nil || target.Name != ref.Name || target.SourceName != ref.Source:
		case ref.Package != "" && target.Package != ref.Package:
		case string(target.Version) != ref.Version && (ref.Version != "" || target.Version != target.LatestVersion):
		case target.Config.Materialized == Ephemeral:
			return InlinedName(target.Identifier)
		default:
			return target.Relation
		}
	}
	return ""
}
