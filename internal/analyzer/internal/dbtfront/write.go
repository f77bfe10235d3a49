package dbtfront

import (
	"fmt"
	"path"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtcontract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

func (n *Node) section() string { return string(n.Resource) + "s" }

// YAML writes a node's columns as a file of their own would list them.
func YAML(m *front.Model, inferred contract.Contract) string {
	n := NodeOf(m)
	return dbtcontract.File(n.section(), n.Source, n.Name, m.Listing.Warehouse, inferred)
}

// WriteYAML gives the edits that add to a node's entry what it lacks.
func WriteYAML(s *front.Sources, m *front.Model, inferred contract.Contract) ([]diag.Edit, error) {
	n := NodeOf(m)
	if n.Package != s.Dbt.Name || n.Resource == dbt.Test {
		return nil, fmt.Errorf("%q is a test or belongs to an installed package, so this project's YAML cannot describe it", m.Name.Text)
	}
	to := dbtcontract.Target{Section: n.section(), Name: n.Name, Entry: n.entry()}
	if n.Entry != nil {
		to.Path = n.Entry.Name.At.File
	} else {
		var err error
		if to.Path, err = fileFor(s, n); err != nil {
			return nil, err
		}
	}
	to.Text, _ = s.Text(to.Path)
	edits, err := dbtcontract.Write(to, m.Listing, inferred)
	if err == nil && len(edits) == 0 {
		err = fmt.Errorf("%s lists every column of %q already", to.Path, m.Name.Text)
	}
	return edits, err
}

// fileFor picks where to describe a node that has no entry: a file beside it that has its section, or else schema.yml there.
func fileFor(s *front.Sources, n *Node) (string, error) {
	chosen := ""
	for _, f := range s.Files {
		if kind, pkg := s.Dbt.KindOf(f.Path); kind != dbtproject.Properties || pkg != s.Dbt.Package {
			continue
		}
		file := properties.Parse(f.Path, f.Text)
		if len(file.Problems) > 0 {
			return "", fmt.Errorf("%s is not valid YAML, and may describe %q; mend it first", f.Path, n.Name)
		}
		if chosen == "" && path.Dir(f.Path) == path.Dir(n.At.File) && file.Root.Get(n.section()) != nil {
			chosen = f.Path
		}
	}
	if chosen == "" {
		chosen = path.Join(path.Dir(n.At.File), "schema.yml")
	}
	return chosen, nil
}
