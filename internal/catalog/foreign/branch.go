package foreign

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/icemeta"
)

const (
	// refPlaceholder stands for the ref in a catalog's URL.
	refPlaceholder = "{ref}"
	// Settings by which a server says that it has branches of its own.
	lakepactRefSetting = "lakepact.ref"
	nessieSetting      = "nessie.is-nessie-catalog"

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

func (c *client) connect(ctx context.Context, location, ref string) (*branch, error) {
	catalog, err := url.Parse(strings.ReplaceAll(location, refPlaceholder, strings.ReplaceAll(url.QueryEscape(ref), "+", "%20")))
	if err != nil {
		return nil, err
	}
	b := &branch{client: c}
	settings, err := b.configure(ctx, root(catalog), catalog.Query())
	if err != nil || strings.Contains(location, refPlaceholder) {
		return b, err
	}
	// A URL that already picks a branch keeps it, unless another ref is asked for.
	switch served, isLakepact := settings[lakepactRefSetting]; {
	case isLakepact && served != ref && (ref != icemeta.MainBranch || !catalog.Query().Has("warehouse")):
		_, err = b.configure(ctx, root(catalog), url.Values{"warehouse": {ref}})
	case isLakepact || ref == icemeta.MainBranch:
	case settings[nessieSetting] == "true":
		base, _, _ := strings.Cut(catalog.EscapedPath()+"/", "/iceberg/")
		_, err = b.configure(ctx, catalog.Scheme+"://"+catalog.Host+base+"/iceberg/"+url.PathEscape(ref), catalog.Query())
	default:
		b.tableRef = ref
	}
	return b, err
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
	b.hasViews = slices.Contains(reply.Endpoints, "GET /v1/{prefix}/namespaces/{namespace}/views/{view}")
	return settings, nil
}

// Table is a table's or a view's schema.
type Table struct {
	Name     string
	Contract contract.Contract
	// Rows is -1 if the catalog does not say.
	Rows     int64
	Metadata string

	etag string
	// lacksRef means that the table has no branch or tag of the name asked for, and its main stands in.
	lacksRef bool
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
		Location string          `json:"metadata-location"`
		Metadata json.RawMessage `json:"metadata"`
	}
	var m *icemeta.Metadata
	if err = json.Unmarshal(body, &reply); err == nil {
		m, err = icemeta.Parse(reply.Metadata)
	}
	if err != nil {
		return nil, fmt.Errorf("its metadata cannot be read: %w", err)
	}
	t := &Table{Name: name, Rows: -1, Metadata: reply.Location, etag: etag}
	schema, snapshot := m.Schema(), m.Current()
	if ref, ok := m.Refs[b.tableRef]; ok {
		// In Iceberg a branch has the table's schema, and a tag its snapshot's.
		if snapshot = m.Snapshot(&ref.SnapshotID); ref.Type == "tag" && snapshot != nil && snapshot.SchemaID != nil {
			schema = cmp.Or(m.SchemaByID(*snapshot.SchemaID), schema)
		}
	} else {
		t.lacksRef = b.tableRef != ""
	}
	if snapshot != nil {
		if rows, err := strconv.ParseInt(snapshot.Summary["total-records"], 10, 64); err == nil {
			t.Rows = rows
		}
	}
	t.Contract, err = m.Contract(schema)
	return t, err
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
			Schemas []*iceberg.Schema
		}
	}
	if err := b.getJSON(ctx, b.address(name, "views"), &reply); errors.Is(err, errNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, version := range reply.Metadata.Versions {
		for _, schema := range reply.Metadata.Schemas {
			if version.ID == reply.Metadata.Current && schema != nil && schema.ID == version.SchemaID {
				return &Table{Name: name, Rows: -1, Contract: contract.Contract{Columns: icemeta.Columns(schema.Fields())}, lacksRef: b.tableRef != ""}, nil
			}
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
		if page.Next == "" || page.Next == token {
			return names, nil
		}
		token = page.Next
	}
	return nil, fmt.Errorf("its listing goes on for more than %d pages", maxPages)
}
