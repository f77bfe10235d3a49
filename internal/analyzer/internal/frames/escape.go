package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
)

// Expose notes that code which is not followed looks at values, and leaves them as they are.
func (in *Interpreter) Expose(values ...Value) { in.reach(nil, values) }

// Escape forgets all that code which is not followed could change through values.
func (in *Interpreter) Escape(why *facts.Cause, values ...Value) { in.reach(why, values) }

func (in *Interpreter) reach(why *facts.Cause, values []Value) {
	in.traceUncalled(values)
	in.Trace.expose(values...)
	seen := map[*Cell]bool{}
	for queue := slices.Clone(values); len(queue) > 0; queue = queue[1:] {
		in.Step(1)
		object, inner := in.inside(queue[0], why)
		queue = append(queue, inner...)
		if object == nil || seen[object] {
			continue
		}
		seen[object], queue = true, append(queue, object.Value)
		if _, forgotten := object.Value.(Unknown); why != nil && !forgotten {
			in.Mutate(object, Unknown{why}, why.At)
		}
	}
}

// inside returns v's cell if it is mutable, and the other values that can be reached through it.
func (in *Interpreter) inside(v Value, why *facts.Cause) (*Cell, []Value) {
	switch v := v.(type) {
	case *Frame:
		if v.Kind.Mutable {
			return &v.Cell, nil
		}
		if why != nil {
			// A live frame can write to its database.
			return nil, append(Tuple{v.Value}, v.connections...)
		}
		return nil, []Value{v.Value}
	case *Series:
		if v.Kind.Mutable {
			return &v.Cell, nil
		}
	case *List:
		return &v.Cell, nil
	case *Dict:
		return &v.Cell, nil
	case *connection:
		return &v.Cell, []Value{v.Result.Value}
	case *iterator:
		in.handOver(v, why)
	case *entryView:
		all, _ := v.members()
		return nil, all
	case *Shape:
		in.sawColumns = true
		in.Flush(v)
		in.ReadShape(v)
	case *Catalog:
		return nil, v.Frames()
	case Tuple:
		return nil, v
	case *Entries:
		return nil, v.Values
	case Method:
		return nil, []Value{v.Self}
	case View:
		return nil, []Value{v.Of}
	case *Function:
		in.handOverFunction(v, why)
	case *awaitable:
		return nil, []Value{v.result}
	}
	return nil, nil
}

// release lets go of what a collection holds, as its items go where they are not followed.
func (in *Interpreter) release(why *facts.Cause, collection Value) {
	undo := in.Trace.passNames(why)
	in.Expose(collection)
	undo()
	if e, ok := EntriesOf(collection); ok {
		in.Escape(why, e.Values...)
	} else if all, ok := MembersOf(collection); ok {
		in.Escape(why, all...)
	}
}
