package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
)

// memory is the values that pandas objects share. Before pandas 3, a column or a
// slice of a frame is a view, and a change in place to one shows in the others.
type memory struct{ users []*cell }

// origin is one column of a memory.
type origin struct {
	memory *memory
	name   string
}

// asView notes that a frame or a series may share the receiver's memory, and returns it.
func (c *call) asView(result value) value {
	self := c.frame()
	if !c.pandasBefore(3) {
		return result
	}
	if self.memory == nil {
		self.memory = &memory{[]*cell{&self.cell}}
	}
	switch v := result.(type) {
	case *frame:
		v.memory, self.memory.users = self.memory, append(self.memory.users, &v.cell)
	case *series:
		v.origins, self.memory.users = []origin{{self.memory, v.column().Name}}, append(self.memory.users, &v.cell)
	}
	return result
}

// overwrite forgets what shares its memory with a value that is changed in place, apart from some objects.
func (in *interpreter) overwrite(v value, why *facts.Cause, apart ...*cell) {
	switch v := v.(type) {
	case method:
		in.overwrite(v.self, why, apart...)
	case view:
		in.overwrite(v.of, why, apart...)
	case *frame:
		in.overwriteColumns(v.memory, func(string) bool { return true }, why, append(apart, &v.cell))
	case *series:
		for _, o := range v.origins {
			in.overwriteColumns(o.memory, func(name string) bool { return name == o.name }, why, append(apart, &v.cell))
		}
	}
}

func (in *interpreter) overwriteColumns(m *memory, changed func(name string) bool, why *facts.Cause, apart []*cell) {
	if m == nil {
		return
	}
	in.step(len(m.users) / 16)
	for _, user := range m.users {
		if slices.Contains(apart, user) {
			continue
		}
		switch content := user.value.(type) {
		case *shape:
			in.step(len(content.columns) / 8)
			in.mutate(user, content.each(func(col *column) *column {
				if !changed(col.Name) {
					return col
				}
				return in.stored(col.blurred(why), col.At)
			}), why.At)
		case *column:
			if changed(content.Name) {
				in.mutate(user, content.blurred(why), why.At)
			}
		}
	}
}

// overwriteSeries is overwrite for the series among the arguments of code that is not followed.
func (c *call) overwriteSeries(why *facts.Cause) {
	for _, v := range c.values() {
		if _, ok := v.(*series); ok {
			c.overwrite(v, why)
		}
	}
}
