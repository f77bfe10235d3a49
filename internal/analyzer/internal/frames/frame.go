package frames

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Frame is a table object. Its cell holds a *Shape.
type Frame struct {
	Cell
	Kind *Kind
	// Hides names an attribute that a library has set on this object, and which wins over a column.
	Hides string
	// mayBeNone is set where an annotation allows None, so that both sides of a test for that are followed.
	mayBeNone bool
	// memory is what it may share with others. It is nil until it does.
	memory *memory
	// connections are those that a live frame may belong to.
	connections Tuple
	// Model is the Patito model that has been set for it, or nil.
	Model *pipeline.Schema
}

// Series is a column object. Its cell holds a *Column.
type Series struct {
	Cell
	Kind *Kind
	Rows *Rows
	// origins are the columns whose memory it may share.
	origins []origin
	// Index and IndexKind are as for a Shape.
	Index     []*Column
	IndexKind IndexKind
	// Items is the tuple that it was made of, or nil.
	Items Value
}

// NewFrame makes a frame object that holds s.
func (in *Interpreter) NewFrame(kind *Kind, s *Shape) *Frame {
	in.Step(len(s.Columns) / 8)
	f := &Frame{Kind: kind}
	in.Set(&f.Cell, s)
	return f
}

// NewSeries makes a series object that holds c in some rows.
func (in *Interpreter) NewSeries(kind *Kind, c *Column, r *Rows) *Series {
	s := &Series{Kind: kind, Rows: r}
	in.Set(&s.Cell, c)
	return s
}

// Shape is what is known of its content at this point.
func (f *Frame) Shape() *Shape {
	if s, ok := f.Value.(*Shape); ok {
		return s
	}
	u, _ := f.Value.(Unknown)
	return UnknownShape(u.Why)
}

// Column is what is known of its content at this point.
func (s *Series) Column() *Column {
	if c, ok := s.Value.(*Column); ok {
		return c
	}
	u, _ := s.Value.(Unknown)
	return UnknownColumns(u.Why)
}

// Shape is the receiver's, for a method of a frame or of a view of one.
func (c *Call) Shape() *Shape { return c.Frame().Shape() }

// Frame is the receiver, for a method of a frame or of a view of one.
func (c *Call) Frame() *Frame { return Viewed(c.Self).(*Frame) }

// FrameLike is a new frame of the receiver's kind.
func (c *Call) FrameLike(s *Shape) Value {
	if s == nil {
		return nil
	}
	if self := c.Frame(); self.Kind.Live {
		return c.NewLive(self.Kind, s, self.connections, self)
	}
	return c.NewFrame(c.Frame().Kind, s)
}

// UnknownLike is a frame of the receiver's kind whose columns are not known.
func (c *Call) UnknownLike() Value {
	c.Expose(c.ValuesAndSelf()...)
	return c.FrameLike(UnknownShape(c.Why()))
}

// SetShape changes the receiver in place.
func (c *Call) SetShape(s *Shape) Value {
	if s == nil {
		return nil
	}
	c.Step(len(s.Columns) / 8)
	c.Mutate(&c.Frame().Cell, s, c.At)
	return pyconst.None
}

// FrameArg returns the content of a frame of one of the libraries.
func FrameArg(v Value, from ...*Kind) (*Shape, bool) {
	if f, ok := v.(*Frame); ok && slices.Contains(from, f.Kind) {
		return f.Shape(), true
	}
	return nil, false
}

// ThroughArrow returns the content of a frame of any library, as another reads it through Arrow.
func (c *Call) ThroughArrow(v Value) (*Shape, bool) {
	if f, ok := v.(*Frame); ok && f.Kind.Export != nil {
		return f.Kind.Export(c, f.Shape()), true
	}
	return nil, false
}

// FramesArg reads a known, non-empty list of frames of some libraries.
func FramesArg(v Value, from ...*Kind) ([]*Shape, bool) {
	all, ok := ItemsOf(v)
	parts := make([]*Shape, len(all))
	for i := 0; ok && i < len(all); i++ {
		parts[i], ok = FrameArg(all[i], from...)
	}
	return parts, ok && len(parts) > 0
}

// FramesIn returns the frames among values, and in the collections among them.
func FramesIn(values Tuple) []*Frame {
	var frames []*Frame
	for _, v := range values {
		all, _ := MembersOf(v)
		for _, item := range append(slices.Clip(all), v) {
			if f, ok := item.(*Frame); ok && f != nil {
				frames = append(frames, f)
			}
		}
	}
	return frames
}
