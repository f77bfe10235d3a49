package catalog

import (
	"context"
	"fmt"
	"strings"
)

// Namespaces returns, with their properties, the namespaces that hold a table
// here or were declared. Declarations belong to the catalog and not to a branch.
func (at *Snapshot) Namespaces(ctx context.Context) (map[string]map[string]string, error) {
	return fetch(ctx, at.catalog, func(s *session) (map[string]map[string]string, error) {
		all := map[string]map[string]string{}
		for _, table := range s.names(&at.Commit, false) {
			if namespace, _, _ := strings.Cut(table, "."); all[namespace] == nil {
				all[namespace] = map[string]string{}
			}
		}
		var name string
		var body []byte
		s.Query("SELECT name, body FROM namespaces").Each(func() {
			properties := map[string]string{}
			s.decode("namespace", name, body, &properties)
			all[name] = properties
		}, &name, &body)
		return all, nil
	})
}

// SetNamespace declares a namespace, or replaces its properties.
func (c *Catalog) SetNamespace(ctx context.Context, name string, properties map[string]string) error {
	if !isNamePart(name) {
		return fmt.Errorf(`%w %.80q: a namespace is up to %d bytes of printable text without ".", "/", "\" or a space at either end`, ErrBadName, name, maxName)
	}
	if properties == nil {
		properties = map[string]string{}
	}
	return c.write(ctx, func(s *session) error {
		s.Exec("INSERT INTO namespaces VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET body = excluded.body", name, s.encode(properties))
		return nil
	})
}

// DropNamespace removes a declaration. The namespace stays wherever it holds a table.
func (c *Catalog) DropNamespace(ctx context.Context, name string) error {
	return c.write(ctx, func(s *session) error { s.Exec("DELETE FROM namespaces WHERE name = ?", name); return nil })
}
