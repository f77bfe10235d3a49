package dbt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Catalog has the source tables that `dbt docs generate` found in the warehouse, by their unique ids.
type Catalog map[string]CatalogTable

// CatalogTable is one of them. The lock file keeps these.
type CatalogTable struct {
	// Name is the table's in the warehouse.
	Name    string          `json:"name"`
	Columns []CatalogColumn `json:"columns"`
}

// CatalogColumn has a type in the adapter's words.
type CatalogColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// ParseCatalog reads catalog.json.
func ParseCatalog(text string) (Catalog, error) {
	type column struct {
		CatalogColumn
		Index int
	}
	var file struct {
		Metadata struct {
			Version string `json:"dbt_schema_version"`
		}
		Sources map[string]struct {
			Metadata struct{ Name string }
			Columns  map[string]column
		}
	}
	err := json.Unmarshal([]byte(strings.TrimPrefix(text, diag.BOM)), &file)
	if err == nil && !strings.HasSuffix(file.Metadata.Version, "/catalog/v1.json") {
		err = errors.New("it is not of version 1")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be read (%w); delete it, or write it anew with `dbt docs generate`", err)
	}
	catalog := Catalog{}
	for id, source := range file.Sources {
		table := CatalogTable{Name: source.Metadata.Name}
		inOrder := func(a, b column) int { return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Name, b.Name)) }
		for _, c := range slices.SortedFunc(maps.Values(source.Columns), inOrder) {
			table.Columns = append(table.Columns, c.CatalogColumn)
		}
		catalog[id] = table
	}
	return catalog, nil
}
