package frames

import (
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/ident"
)

// connection is a connection to a database. Its cell holds a *Catalog.
type connection struct {
	Cell
	owner string
	// Result holds the *Shape of what it last ran.
	Result Cell
}

// Catalog holds the frames that were registered with a connection, by name in lower case.
type Catalog struct{ Tables map[string]*Frame }

// Frames returns its tables, in the order of their names.
func (c *Catalog) Frames() []Value {
	var all []Value
	for _, name := range slices.Sorted(maps.Keys(c.Tables)) {
		all = append(all, c.Tables[name])
	}
	return all
}

// NewConnection opens an empty database, whose methods are the rows of owner.
func (in *Interpreter) NewConnection(owner string) *connection {
	conn := &connection{owner: owner}
	in.connections = append(in.connections, conn)
	in.Set(&conn.Cell, &Catalog{map[string]*Frame{}})
	return conn
}

// NewLive is a query, which runs on its sources as they are when it is used.
func (in *Interpreter) NewLive(kind *Kind, s *Shape, connections Tuple, sources ...*Frame) *Frame {
	f := in.NewFrame(kind, s)
	f.connections = connections
	for _, conn := range connections {
		conn.(*connection).readers = append(conn.(*connection).readers, &f.Cell)
	}
	for _, source := range sources {
		source.readers = append(source.readers, &f.Cell)
	}
	return f
}

// VisibleFrames are the variables that a query may take for tables, by name in lower case.
func (c *Call) VisibleFrames() map[string]*Frame {
	tables := map[string]*Frame{}
	for _, name := range slices.Sorted(maps.Keys(c.scope.variables)) {
		f, ok := c.scope.variables[name].Value.(*Frame)
		key := ident.Fold(name)
		if tables[key] != nil && ok {
			f = c.NewFrame(&Kind{}, UnknownShape(Because(c.At, "two variables here differ only in case")))
		}
		if ok {
			tables[key] = f
		}
	}
	return tables
}

// Connection is the receiver, or for a function of a module the connection that the module keeps.
func (c *Call) Connection() *connection {
	if conn, ok := c.Self.(*connection); ok {
		return conn
	}
	owner := c.library().Connection
	return c.connections[slices.IndexFunc(c.connections, func(conn Value) bool { return OwnerOf(conn) == owner })].(*connection)
}
