package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Others says that a shape can have no columns but its known ones and those that some schemas of other libraries allow.
// It is never changed. Whatever else opens the shape takes it away.
type Others struct {
	schemas []*pipeline.Schema
	// exact means that there is one schema, and that its columns have met no others.
	exact bool
}

// inexact may be given nil.
func (o *Others) inexact() *Others {
	if o == nil {
		return nil
	}
	return &Others{schemas: o.schemas}
}

// othersOf is what holds for a shape with the columns of several.
func othersOf(parts ...*Shape) *Others {
	var all Others
	for _, part := range parts {
		if part.Open && part.Others == nil {
			return nil
		}
		if part.Others == nil {
			continue
		}
		for _, schema := range part.Others.schemas {
			if !slices.Contains(all.schemas, schema) {
				all.schemas = append(all.schemas, schema)
			}
		}
	}
	if len(all.schemas) == 0 {
		return nil
	}
	return &all
}

// keepingOthers are the operations that give no new names to the columns that are not known.
var keepingOthers = Words(`__getitem__ __setitem__ __delitem__ assign astype bottom_k cast clone collect concat copy drop drop_duplicates
	drop_nulls dropna fill_nan fill_null fillna filter head insert join lazy limit merge nlargest nsmallest pipe query rechunk rename
	reset_index reverse round sample set_index set_model slice sort sort_index sort_values tail top_k unique validate vstack with_columns
	with_row_index`)

// watchOthers runs a row. Any other operation of a frame library takes Others from the frames that it makes or changes.
func (c *Call) watchOthers(run func(*Call) Value) Value {
	self := c.receiver()
	if self == nil && c.Self != nil || keepingOthers[c.Name[strings.LastIndexByte(c.Name, '.')+1:]] || c.library() == noLibrary {
		return c.watch(run)
	}
	var before Value
	if self != nil {
		before = self.Value
	}
	result := c.watch(run)
	if made, isFrame := result.(*Frame); isFrame && made != self {
		c.forgetOthers(made)
	}
	if self != nil && self.Value != before {
		c.forgetOthers(self)
	}
	return result
}

func (in *Interpreter) forgetOthers(f *Frame) {
	if s := f.Shape(); s.Others != nil {
		s = s.Clone()
		s.Others = nil
		in.Set(&f.Cell, s)
	}
}

// excludes reports whether a name that is none of a shape's known columns cannot be one of its others. It may be given nil.
func (o *Others) excludes(name string) bool {
	if o == nil || !o.exact {
		return false
	}
	schema := o.schemas[0]
	if field := schema.FieldFor(name); field != nil {
		return field.Foreign.IsCertain() // It has been dropped or renamed.
	}
	return !schema.Incomplete && !schema.AllowExtra
}

// rulesOut looks at a name that is none of the known columns of an open shape, and reports whether
// the frame cannot have it. It warns of one that can be there though no schema lists it.
func (in *Interpreter) rulesOut(s *Shape, name Constant) bool {
	o := s.Others
	if o == nil {
		return false
	}
	if o.excludes(name.Text) {
		return true
	}
	for _, schema := range o.schemas {
		field := schema.FieldFor(name.Text)
		switch {
		case field != nil && field.Foreign.IsCertain():
			return false
		case field != nil && field.Foreign.IsColumn():
			c := UnknownColumn(name.Text, nil)
			c.Type, c.Label = typeOf(field), &Label{}
			in.tie(c, field)
			in.noteUse(name, c, false)
			return false
		case field != nil, schema.Incomplete, !o.exact && mayExplain(schema, name.Text):
			return false
		}
	}
	in.warnOfUndeclared(s, name)
	return false
}

// mayExplain reports whether a name may be that of a level of the index, or of an optional column with a join's suffix.
func mayExplain(schema *pipeline.Schema, name string) bool {
	return slices.ContainsFunc(schema.Fields, func(f pipeline.Field) bool { return !f.Foreign.IsCertain() && strings.HasPrefix(name, f.Name) })
}

// warnOfUndeclared does so once for each name, and not where the code may have looked for the column or may catch the fault.
func (in *Interpreter) warnOfUndeclared(s *Shape, name Constant) {
	isRepeat := slices.ContainsFunc(in.hazards, func(h facts.Hazard) bool { return h.Kind == facts.UndeclaredColumn && h.Column == name.Text })
	if isRepeat || in.quiet > 0 || in.silent || name.At.File == "" {
		return
	}
	var titles []string
	candidates := s.Names()
	for _, schema := range s.Others.schemas {
		titles = append(titles, schema.Title())
		for _, field := range schema.Fields {
			if field.Foreign.Pattern == "" && !field.Foreign.IsCertain() {
				candidates = append(candidates, field.Name)
			}
		}
	}
	h := facts.Hazard{
		Kind: facts.UndeclaredColumn, At: name.At, Column: name.Text, Subject: strings.Join(slices.Compact(titles), " or "),
		Cause: facts.Cause{Message: "its columns are declared here", At: s.Others.schemas[0].At},
	}
	// The column may well be there, so no fix is offered.
	in.warn(h.Suggesting(name.Text, candidates, diag.Location{}))
}
