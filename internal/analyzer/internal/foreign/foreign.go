// Package foreign reads the schemas of Pandera, dataframely and Patito as contracts, with a file for each
// library. It is given classes whose expressions have been evaluated, and imports none of the libraries.
// It reports nothing: what it cannot read is unknown, and the mistakes in a class are its library's to find.
package foreign

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Class is a class of the project.
type Class struct {
	Name pipeline.Name
	Doc  string
	// Bases has a Class for each base of the project, and otherwise a Name if it is known.
	Bases    []Value
	Keywords []Keyword
	Members  []Member
	// Unread means that a block, a decorator or broken text may give it other members.
	Unread bool
}

// Member is a name that a class's body binds or annotates.
type Member struct {
	Name  pipeline.Name
	Whole diag.Location
	// Annotation and Value are nil where they are not written. An inner class is a Value.
	Annotation, Value *Value
	Method            bool
	Decorators        []Value
}

// library is how one library's classes are read.
type library struct {
	name  pipeline.Library
	frame pipeline.Frame
	// bases are the names of its base class.
	bases []string
	// members are the public attributes of that class.
	members string
	read    func(*reader)
}

var libraries = []*library{&panderaForPandas, &panderaForPolars, &dataframely, &patito}

// Owns reports whether a dotted name is in a package whose calls say something about a schema.
func Owns(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	return top == "pandera" || top == "dataframely" || top == "patito" || top == "pydantic"
}

// IsBase reports whether a dotted name is a class from which one library's schemas derive.
func IsBase(name string) bool { return libraryOf(name) != nil }

func libraryOf(base string) *library {
	for _, l := range libraries {
		if slices.Contains(l.bases, base) {
			return l
		}
	}
	return nil
}

// FrameOf returns the frame that a library's own generic type stands for, as DataFrame does in DataFrame[S].
func FrameOf(name string) (pipeline.Frame, bool) {
	for _, frames := range []map[string]pipeline.Frame{PanderaFrames, dataframelyFrames, patitoFrames} {
		if frame, ok := frames[name]; ok {
			return frame, true
		}
	}
	return "", false
}

// reader holds a class and the schema that is made of it.
type reader struct {
	*pipeline.Schema
	// classes are the class and its ancestors, each before those that it overrides.
	classes []*Class
}

// Read returns the contract that a class states, or nil if it derives from none of the libraries' classes.
func Read(c *Class) *pipeline.Schema {
	r := reader{Schema: &pipeline.Schema{Name: c.Name.Text, Doc: c.Doc, At: c.Name.At}, classes: ancestry(c)}
	l := r.library()
	if l == nil {
		return nil
	}
	r.Foreign = &pipeline.Foreign{Library: l.name, Frame: l.frame, Members: strings.Fields(l.members)}
	l.read(&r)
	for _, class := range r.classes {
		r.Incomplete = r.Incomplete || class.Unread || keyword(class.Keywords, "metaclass") != nil
		for _, m := range class.Members {
			r.Incomplete = r.Incomplete || m.Method && slices.Contains(hooks, m.Name.Text)
			if field := r.Attribute(m.Name.Text); field == nil {
				r.Foreign.Members = append(r.Foreign.Members, m.Name.Text)
			} else if field.Foreign.Attribute != m.Name {
				field.Foreign.Overrides = append(field.Foreign.Overrides, m.Name.At)
			}
		}
	}
	if r.Incomplete {
		r.Foreign.Extra, r.Foreign.Unjudged, r.Foreign.WholeIndex = pipeline.KeepsExtra, true, false
	}
	r.AllowExtra = r.Foreign.Extra == pipeline.KeepsExtra
	return r.Schema
}

// hooks are the methods with which a class can change what its fields are, or how they are checked.
var hooks = strings.Fields("__init_subclass__ __new__ validate filter cast columns column_names to_schema build_schema_ _collect_fields")

// neutralBases add no fields.
var neutralBases = strings.Fields("builtins.object typing.Generic abc.ABC pydantic.BaseModel")

// library finds the one that the class derives from. Any other base from outside may add fields.
func (r *reader) library() (found *library) {
	for _, class := range r.classes {
		for _, base := range class.Bases {
			switch l := libraryOf(base.Name); {
			case l != nil && (found == nil || found == l):
				found = l
			case base.Class == nil && !slices.Contains(neutralBases, base.Name):
				r.Incomplete = true
			}
		}
	}
	return found
}

// ancestry lists a class and its ancestors in the project, in the order in which Python looks up an attribute.
func ancestry(c *Class) []*Class {
	known := map[*Class][]*Class{}
	var order func(*Class) []*Class
	order = func(c *Class) []*Class {
		if known[c] == nil {
			var lines [][]*Class
			var parents []*Class
			for _, base := range c.Bases {
				if base.Class != nil {
					lines, parents = append(lines, order(base.Class)), append(parents, base.Class)
				}
			}
			known[c] = append([]*Class{c}, merge(append(lines, parents))...)
		}
		return known[c]
	}
	return order(c)
}

// merge interleaves lists of classes so that each keeps its order. It stops where they contradict each other, which Python refuses.
func merge(lines [][]*Class) (merged []*Class) {
	for {
		lines = slices.DeleteFunc(lines, func(line []*Class) bool { return len(line) == 0 })
		i := slices.IndexFunc(lines, func(line []*Class) bool {
			return !slices.ContainsFunc(lines, func(other []*Class) bool { return slices.Contains(other[1:], line[0]) })
		})
		if i < 0 {
			return merged
		}
		next := lines[i][0]
		merged = append(merged, next)
		for k, line := range lines {
			if line[0] == next {
				lines[k] = line[1:]
			}
		}
	}
}

// members gives what the class has of each name, in the order in which the names first appear, ancestors first.
// A member that is only assigned keeps the annotation that it had, and one that is only annotated loses its value.
func (r *reader) members() (all []Member) {
	places := map[string]int{}
	for _, class := range slices.Backward(r.classes) {
		for _, m := range class.Members {
			i, seen := places[m.Name.Text]
			if !seen {
				places[m.Name.Text], all = len(all), append(all, m)
				continue
			}
			if m.Annotation == nil && !m.Method {
				m.Annotation = all[i].Annotation
			}
			all[i] = m
		}
	}
	return all
}

// add appends a field. It replaces one that has the same column.
func (r *reader) add(f field) {
	if i := slices.IndexFunc(r.Fields, func(other pipeline.Field) bool { return other.Name == f.Name }); i >= 0 {
		r.Foreign.Members = append(r.Foreign.Members, r.Fields[i].Foreign.Attribute.Text)
		r.Fields[i] = f.Field
		return
	}
	r.Fields = append(r.Fields, f.Field)
}
