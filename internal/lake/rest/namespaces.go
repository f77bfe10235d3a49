package rest

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type namespace struct {
	Namespace  []string          `json:"namespace"`
	Properties map[string]string `json:"properties"`
}

// oneLevel returns the name of a namespace that a request's body gives.
func oneLevel(parts []string) (string, error) {
	if len(parts) != 1 || strings.Contains(parts[0], ".") {
		return "", badRequest("a namespace has one level and no dot, and %q does not", parts)
	}
	return parts[0], nil
}

// properties returns those of a namespace that must exist.
func (c *call) properties(name string) (map[string]string, error) {
	all, err := c.Namespaces(c.ctx)
	properties, ok := all[name]
	if err == nil && !ok {
		err = fail(http.StatusNotFound, "NoSuchNamespaceException", "there is no namespace %q", name)
	}
	return orEmpty(properties), err
}

// page returns the part of a sorted list that the request asks for, and the token of the next part or nil.
func (c *call) page(names []string) ([]string, *string, error) {
	query, size := c.request.URL.Query(), 1000
	if !query.Has("pageToken") {
		return names, nil, nil
	}
	after, err := base64.RawURLEncoding.DecodeString(query.Get("pageToken"))
	if err == nil && query.Has("pageSize") {
		size, err = strconv.Atoi(query.Get("pageSize"))
	}
	if err != nil || size < 1 {
		return nil, nil, badRequest("pageSize is at least 1, and pageToken is what the last page gave")
	}
	start, found := slices.BinarySearch(names, string(after))
	if found {
		start++
	}
	names = names[start:]
	if len(names) <= size {
		return names, nil, nil
	}
	return names[:size], new(base64.RawURLEncoding.EncodeToString([]byte(names[size-1]))), nil
}

func (c *call) listNamespaces() (any, error) {
	all, err := c.Namespaces(c.ctx)
	if parent := c.request.URL.Query().Get("parent"); parent != "" {
		_, err = c.properties(parent)
		all = nil
	}
	if err != nil {
		return nil, err
	}
	names, next, err := c.page(slices.Sorted(maps.Keys(all)))
	listed := make([][]string, len(names))
	for i, name := range names {
		listed[i] = []string{name}
	}
	return map[string]any{"namespaces": listed, "next-page-token": next}, err
}

func (c *call) createNamespace() (any, error) {
	var request namespace
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	name, err := oneLevel(request.Namespace)
	if err != nil {
		return nil, err
	}
	all, err := c.Namespaces(c.ctx)
	if err != nil {
		return nil, err
	}
	if _, exists := all[name]; exists {
		return nil, fail(http.StatusConflict, alreadyExists, "the namespace %q exists already", name)
	}
	request.Properties = orEmpty(request.Properties)
	return request, c.SetNamespace(c.ctx, name, request.Properties)
}

func (c *call) loadNamespace() (any, error) {
	name := c.request.PathValue("namespace")
	properties, err := c.properties(name)
	return namespace{[]string{name}, properties}, err
}

func (c *call) dropNamespace() (any, error) {
	name := c.request.PathValue("namespace")
	tables, err := c.tablesIn(name)
	if err != nil {
		return nil, err
	}
	if len(tables) > 0 {
		return nil, fail(http.StatusConflict, "NamespaceNotEmptyException", "the namespace %q is not empty: it holds %s", name, tables[0])
	}
	return nil, c.DropNamespace(c.ctx, name)
}

func (c *call) updateNamespace() (any, error) {
	var request struct {
		Removals []string          `json:"removals"`
		Updates  map[string]string `json:"updates"`
	}
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	name := c.request.PathValue("namespace")
	properties, err := c.properties(name)
	if err != nil {
		return nil, err
	}
	properties = maps.Clone(properties)
	result := map[string][]string{"updated": append([]string{}, slices.Sorted(maps.Keys(request.Updates))...), "removed": {}, "missing": {}}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(request.Removals))) {
		if _, both := request.Updates[key]; both {
			return nil, fail(http.StatusUnprocessableEntity, "UnprocessableEntityException", "the property %q is both updated and removed", key)
		}
		outcome := "missing"
		if _, ok := properties[key]; ok {
			outcome = "removed"
		}
		result[outcome] = append(result[outcome], key)
		delete(properties, key)
	}
	maps.Copy(properties, request.Updates)
	return result, c.SetNamespace(c.ctx, name, properties)
}
