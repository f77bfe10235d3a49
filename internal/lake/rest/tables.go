package rest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

type identifier struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

// table returns the checked "namespace.name".
func (id identifier) table() (string, error) {
	namespace, err := oneLevel(id.Namespace)
	if err != nil {
		return "", err
	}
	return catalog.TableName(namespace, namespace+"."+id.Name)
}

func (c *call) identifier() identifier {
	return identifier{[]string{c.request.PathValue("namespace")}, c.request.PathValue("table")}
}

// loaded is the protocol's LoadTableResult, and its CommitTableResponse.
type loaded struct {
	Location string            `json:"metadata-location,omitempty"`
	Metadata *icemeta.Metadata `json:"metadata"`
}

func loadedFrom(t *icetable.Table) loaded { return loaded{t.Location(), t.Next()} }

func noSuchTable(id identifier) error {
	return fail(http.StatusNotFound, "NoSuchTableException", "there is no table %s.%s", strings.Join(id.Namespace, "."), id.Name)
}

// existing returns a table that must exist. No table has a name that is not valid.
func (c *call) existing(id identifier) (string, *icetable.Table, error) {
	name, err := id.table()
	if err != nil {
		return "", nil, noSuchTable(id)
	}
	t, err := c.Table(c.ctx, name)
	if err == nil && t == nil {
		err = noSuchTable(id)
	}
	return name, t, err
}

// unusedName returns the name of a table that must not exist, in a namespace that must.
// conflict is the type of the error if it does.
func (c *call) unusedName(id identifier, conflict string) (string, error) {
	name, err := id.table()
	if err != nil {
		return "", err
	}
	if _, err := c.properties(id.Namespace[0]); err != nil {
		return "", err
	}
	t, err := c.Table(c.ctx, name)
	if t != nil {
		err = fail(http.StatusConflict, conflict, "the table %s exists already", name)
	}
	return name, err
}

func (c *call) tablesIn(namespace string) (names []string, err error) {
	if _, err := c.properties(namespace); err != nil {
		return nil, err
	}
	all, err := c.Tables(c.ctx)
	for _, table := range all {
		if name, ok := strings.CutPrefix(table, namespace+"."); ok {
			names = append(names, name)
		}
	}
	return names, err
}

func (c *call) listTables() (any, error) {
	namespace := c.request.PathValue("namespace")
	names, err := c.tablesIn(namespace)
	if err != nil {
		return nil, err
	}
	names, next, err := c.page(names)
	listed := make([]identifier, len(names))
	for i, name := range names {
		listed[i] = identifier{[]string{namespace}, name}
	}
	return map[string]any{"identifiers": listed, "next-page-token": next}, err
}

func (c *call) loadTable() (any, error) {
	_, t, err := c.existing(c.identifier())
	if err != nil {
		return nil, err
	}
	reply := loadedFrom(t)
	switch which := c.request.URL.Query().Get("snapshots"); which {
	case "", "all":
	case "refs":
		named := map[int64]bool{}
		for _, ref := range reply.Metadata.Refs {
			named[ref.SnapshotID] = true
		}
		reply.Metadata.Snapshots = slices.DeleteFunc(reply.Metadata.Snapshots, func(s icemeta.Snapshot) bool { return !named[s.ID] })
	default:
		return nil, badRequest("snapshots is all or refs, not %q", which)
	}
	return reply, nil
}

// dropTable ignores purgeRequested: other branches may need the files, and gc takes them if none does.
func (c *call) dropTable() (any, error) {
	name, t, err := c.existing(c.identifier())
	if err != nil {
		return nil, err
	}
	return nil, c.commit("Drop "+name, Write{Name: name, Base: t, Kind: catalog.Drop})
}

func (c *call) renameTable() (any, error) {
	var request struct{ Source, Destination identifier }
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	if request.Source.Name == "" || request.Destination.Name == "" {
		return nil, badRequest("a rename needs a source and a destination")
	}
	from, t, err := c.existing(request.Source)
	if err != nil {
		return nil, err
	}
	to, err := c.unusedName(request.Destination, alreadyExists)
	if err != nil {
		return nil, err
	}
	return nil, c.commit("Rename "+from+" to "+to,
		Write{Name: from, Base: t, Kind: catalog.Drop}, Write{Name: to, Table: t, Kind: catalog.Replace, RenamedFrom: from})
}
