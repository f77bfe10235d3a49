package restclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

const (
	// refPlaceholder stands for the ref in a catalog's URL.
	refPlaceholder = "{ref}"
	// Settings by which a server says that it has branches of its own.
	lakepactRefSetting = "lakepact.ref"
	nessieSetting      = "nessie.is-nessie-catalog"
	nessieRefSetting   = "nessie.default-branch.name"

	pageSize = 1000
	maxPages = 1000
)

// branch is where a catalog serves one ref.
type branch struct {
	*client
	// base ends before "/namespaces".
	base string
	// tableRef is the ref to look for inside each table, if the catalog has none of its own.
	tableRef string
	// served is the catalog's own ref that base leads to, if it says.
	served   string
	hasViews bool
}

type config struct {
	Defaults, Overrides map[string]string
	Endpoints           []string
}

// root returns a catalog's URL up to "/v1".
func root(catalog *url.URL) string {
	return catalog.Scheme + "://" + catalog.Host + strings.TrimSuffix(strings.TrimRight(catalog.EscapedPath(), "/"), "/v1")
}

// connect finds where a ref is served. An empty ref is the one that the URL names, or the server's default.
func (c *client) connect(ctx context.Context, location, ref string) (*branch, error) {
	if ref == "." || ref == ".." {
		// In a URL's path, these would name another ref or none.
		return nil, errors.New("no ref can have that name")
	}
	escaped := strings.ReplaceAll(url.QueryEscape(cmp.Or(ref, icemeta.MainBranch)), "+", "%20")
	// Nessie's URLs may hold a bare |, at which Go would forget the path's other escapes.
	catalog, err := url.Parse(strings.NewReplacer(refPlaceholder, escaped, "|", "%7C").Replace(location))
	if err != nil {
		return nil, err
	}
	b := &branch{client: c}
	settings, err := b.configure(ctx, root(catalog), catalog.Query())
	if err != nil || strings.Contains(location, refPlaceholder) {
		return b, err
	}
	_, isLakepact := settings[lakepactRefSetting]
	isNessie := settings[nessieSetting] == "true"
	if isLakepact && !catalog.Query().Has("warehouse") {
		ref = cmp.Or(ref, icemeta.MainBranch)
	}
	switch {
	case ref == "" || ref == b.served:
		return b, nil
	case isLakepact:
		_, err = b.configure(ctx, root(catalog), url.Values{"warehouse": {ref}})
	case isNessie:
		err = b.configureNessie(ctx, catalog, settings["prefix"], ref)
	case ref != icemeta.MainBranch:
		b.tableRef = ref
	}
	if err == nil && b.served != "" && b.served != ref {
		err = fmt.Errorf("it answers with the ref %q instead", b.served)
	}
	return b, err
}

// servedRef returns "" if the server does not say. Nessie writes REF or REF|WAREHOUSE.
func servedRef(settings map[string]string) string {
	nessieRef, _, _ := strings.Cut(settings[nessieRefSetting], "|")
	return cmp.Or(settings[lakepactRefSetting], nessieRef)
}

// configureNessie asks for another ref, in the warehouse of the prefix that the URL led to.
func (b *branch) configureNessie(ctx context.Context, catalog *url.URL, prefix, ref string) error {
	query := catalog.Query()
	prefix, _ = url.QueryUnescape(prefix)
	if _, warehouse, _ := strings.Cut(prefix, "|"); warehouse != "" && !query.Has("warehouse") {
		query.Set("warehouse", warehouse)
	}
	base, _, _ := strings.Cut(catalog.EscapedPath()+"/", "/iceberg/")
	_, err := b.configure(ctx, catalog.Scheme+"://"+catalog.Host+base+"/iceberg/"+url.PathEscape(ref), query)
	return err
}

func (b *branch) configure(ctx context.Context, address string, query url.Values) (map[string]string, error) {
	var reply config
	if err := b.getJSON(ctx, strings.TrimSuffix(address+"/v1/config?"+query.Encode(), "?"), &reply); err != nil {
		return nil, err
	}
	settings := map[string]string{}
	maps.Copy(settings, reply.Defaults)
	maps.Copy(settings, reply.Overrides)
	// A server may move its clients to another path, but not to another host.
	if moved, err := url.Parse(reply.Overrides["uri"]); err == nil && sameOrigin(moved, b.origin) {
		address = root(moved)
	}
	b.base = strings.TrimRight(address+"/v1/"+strings.Trim(settings["prefix"], "/"), "/")
	b.served = servedRef(settings)
	// Nessie had views before catalogs listed their endpoints.
	b.hasViews = slices.Contains(reply.Endpoints, "GET /v1/{prefix}/namespaces/{namespace}/views/{view}") || settings[nessieSetting] == "true"
	return settings, nil
}

// Table is a table's or a view's schema.
type Table struct {
	Name     string
	Contract contract.Contract
	// Rows is -1 if the catalog does not say.
	Rows     int64
	Metadata string
	// LacksRef means that it has no Iceberg branch or tag of the name asked for, so only its name is set.
	LacksRef bool

	etag string
	// hasRef means that the table shows the ref to exist, which a view, being the same at all refs, cannot.
	hasRef bool
}

func (b *branch) address(name, kind string) string {
	namespace, table, _ := strings.Cut(name, ".")
	return b.base + "/namespaces/" + url.PathEscape(namespace) + "/" + kind + "/" + url.PathEscape(table)
}

// table returns nil if there is none. known, if not nil, is returned if it is still current.
func (b *branch) table(ctx context.Context, name string, known *Table) (*Table, error) {
	etag := cmp.Or(known, &Table{}).etag
	body, etag, err := b.get(ctx, b.address(name, "tables")+"?snapshots=refs", etag)
	switch {
	case errors.Is(err, errNotModified) && known != nil:
		return known, nil
	case errors.Is(err, errNotFound):
		return b.view(ctx, name)
	case err != nil:
		return nil, err
	}
	var reply struct {
		Location string   `json:"metadata-location"`
		Metadata metadata `json:"metadata"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fmt.Errorf("its metadata cannot be read: %w", err)
	}
	t, err := reply.Metadata.at(b.tableRef)
	if err != nil {
		return nil, err
	}
	t.Name, t.Metadata, t.etag = name, reply.Location, etag
	return t, nil
}

func (b *branch) view(ctx context.Context, name string) (*Table, error) {
	if !b.hasViews {
		return nil, nil
	}
	var reply struct {
		Metadata struct {
			Current  int `json:"current-version-id"`
			Versions []struct {
				ID       int `json:"version-id"`
				SchemaID int `json:"schema-id"`
			}
			Schemas []schema
		}
	}
	if err := b.getJSON(ctx, b.address(name, "views"), &reply); errors.Is(err, errNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, version := range reply.Metadata.Versions {
		if version.ID != reply.Metadata.Current {
			continue
		}
		if columns, err := schemaByID(reply.Metadata.Schemas, version.SchemaID); err == nil {
			return &Table{Name: name, Rows: -1, Contract: contract.Contract{Columns: icemeta.Columns(columns.Fields())}, hasRef: b.tableRef == ""}, nil
		}
	}
	return nil, errors.New("it is a view with no current schema")
}

// list returns the names of the top-level namespaces, or of one's tables.
func (b *branch) list(ctx context.Context, namespace string) (names []string, _ error) {
	address := b.base + "/namespaces"
	if namespace != "" {
		address += "/" + url.PathEscape(namespace) + "/tables"
	}
	token := ""
	for range maxPages {
		var page struct {
			Namespaces  [][]string
			Identifiers []struct{ Name string }
			Next        string `json:"next-page-token"`
			// S3 Tables spells it so.
			NextPageToken string
		}
		if err := b.getJSON(ctx, fmt.Sprintf("%s?pageToken=%s&pageSize=%d", address, url.QueryEscape(token), pageSize), &page); err != nil {
			return nil, err
		}
		for _, parts := range page.Namespaces {
			if len(parts) == 1 {
				names = append(names, parts[0])
			}
		}
		for _, table := range page.Identifiers {
			names = append(names, namespace+"."+table.Name)
		}
		next := cmp.Or(page.Next, page.NextPageToken)
		if next == "" || next == token {
			return names, nil
		}
		token = next
	}
	return nil, fmt.Errorf("its listing goes on for more than %d pages", maxPages)
}
