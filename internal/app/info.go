package app

import (
	"os"
	"path/filepath"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/workspace"
)

// InfoResult says where commands work, and as whom.
type InfoResult struct {
	Version int    `json:"version"`
	Release string `json:"release"`
	// Root is the project's folder. Outside a project it is the working folder, and File is "".
	Root      string `json:"root"`
	File      string `json:"file"`
	Namespace string `json:"namespace"`
	// Catalog is a folder, or a URL without its password.
	Catalog string `json:"catalog"`
	// CatalogUnset means that no catalog is named and none was found, so Catalog is where a first write would make one.
	CatalogUnset bool   `json:"catalog_unset"`
	Ref          string `json:"ref"`
	Author       string `json:"author"`
}

// Info opens no catalog, and creates nothing.
func (e Env) Info() (*InfoResult, error) {
	place, err := e.place()
	if err != nil {
		return nil, err
	}
	_, missing := os.Stat(place.Catalog)
	return &InfoResult{
		Version: formatVersion, Release: Version, Root: place.Root, File: place.File, Namespace: place.Namespace,
		Catalog:      catalog.Redact(place.Catalog),
		CatalogUnset: missing != nil && !place.Chosen && place.Catalog == filepath.Join(place.Root, workspace.CatalogFolder),
		Ref:          place.Ref, Author: catalog.Author(),
	}, nil
}
