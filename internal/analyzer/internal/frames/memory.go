package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
)

// memory is the values that objects share. Where a column or a slice of a frame
// is a view, a change in place to one shows in the others.
type memory struct{ users []*Cell }

// origin is one column of a memory.
type origin struct {
	memory *memory
	name   string
}

// Share notes that a frame or a series may share the receiver's memory, and returns it.
func (c *Call) Share(result Value) Value {
	self := c.Frame()
	if self.memory == nil {
		self.memory = &memory{[]*Cell{&self.Cell}}
	}
	switch v := result.(type) {
	case *Frame:
		v.memory, self.memory.users = self.memory, append(self.memory.users, &v.Cell)
	case *Series:
		v.origins, self.memory.users = []origin{{self.memory, v.Column().Name}}, append(self.memory.users, &v.Cell)
	}
	return result
}

// Overwrite forgets what shares its memory with a value that is changed in place, apart from some objects.
func (in *Interpreter) Overwrite(v Value, why *facts.Cause, apart ...*Cell) {
	switch v := v.(type) {
	case Method:
		in.Overwrite(v.Self, why, apart...)
	case View:
		in.Overwrite(v.Of, why, apart...)
	case *Frame:
		in.overwriteColumns(v.memory, func(string) bool { return true }, why, append(apart, &v.Cell))
	case *Series:
		for _, o := range v.origins {
			in.overwriteColumns(o.memory, func(name string) bool { return name == o.name }, why, append(apart, &v.Cell))
		}
	}
}

func (in *Interpreter) overwriteColumns(m *memory, changed func(name string) bool, why *facts.Cause, apart []*Cell) {
	if m == nil {
		return
	}
	in.Step(len(m.users) / 16)
	for _, user := range m.users {
		if slices.Contains(apart, user) {
			continue
		}
		switch content := user.Value.(type) {
		case *Shape:
			in.Step(len(content.Columns) / 8)
			in.Mutate(user, content.MapColumns(func(col *Column) *Column {
				if !changed(col.Name) {
					return col
				}
				return in.Overwritten(col, why)
			}), why.At)
		case *Column:
			if changed(content.Name) {
				in.Mutate(user, content.WithUnknownValues(why), why.At)
			}
		}
	}
}

// overwriteSeries is Overwrite for the series among the arguments of code that is not followed.
func (c *Call) overwriteSeries(why *facts.Cause) {
	for _, v := range c.Values() {
		if _, ok := v.(*Series); ok {
			c.Overwrite(v, why)
		}
	}
}

// OverwriteColumn is Overwrite for one column of the receiver.
func (c *Call) OverwriteColumn(name string, why *facts.Cause) {
	c.overwriteColumns(c.Frame().memory, func(other string) bool { return other == name }, why, []*Cell{&c.Frame().Cell})
}
