package frames

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// Trace records a body's steps, for a rename to compare. It knows a column by its
// id, which does not depend on any name. A nil trace records nothing.
type Trace struct {
	steps []facts.Step
	// at is the code that is being followed.
	at diag.Location
	// muted is above zero where names may be looked at without effect on the rows.
	muted int
	// shown has the expressions whose values only go into a message, and inMessage is set while one's own operation is followed.
	shown     map[python.Expr]bool
	inMessage bool
	// picksByName is set once an expression may pick columns, or use them, by their names.
	picksByName bool
	// offered are the strings that operations were given as names, and resolved
	// holds the places of those that met a column.
	offered  []Constant
	resolved map[diag.Location]bool
	// inherited has, by their cause, the columns whose names unknown values may have. Names that are exposed go to passTo.
	inherited map[*facts.Cause][]*Column
	passTo    *facts.Cause
	// showsExpression is set once an expression, which can be printed, has gone to code that is not followed.
	showsExpression bool
}

func newTrace(wanted bool) *Trace {
	if !wanted {
		return nil
	}
	return &Trace{shown: map[python.Expr]bool{}, resolved: map[diag.Location]bool{}, inherited: map[*facts.Cause][]*Column{}}
}

// Move notes the code that is being followed.
func (t *Trace) Move(to diag.Location) {
	if t != nil && to.File != "" {
		t.at = to
	}
}

func (t *Trace) add(kind facts.StepKind, text string) {
	if t != nil && (!t.isMuted() || kind == facts.Resolves || kind == facts.Unseen) {
		t.steps = append(t.steps, facts.Step{Kind: kind, Text: text, At: t.at})
	}
}

// mute lasts until its result is called.
func (t *Trace) mute(when bool) (unmute func()) {
	if t == nil || !when {
		return func() {}
	}
	t.muted++
	return func() { t.muted-- }
}

func (t *Trace) isMuted() bool { return t.muted > 0 || t.inMessage }

// decided records which way a condition goes.
func (t *Trace) decided(test Value) {
	if t != nil {
		t.add(facts.Resolves, fmt.Sprint(Truth(test)))
	}
}

// Picked records the columns that an operation finds or gives.
func (t *Trace) Picked(columns []*Column) {
	if t == nil {
		return
	}
	ids := make([]int, len(columns))
	for i, c := range columns {
		ids[i] = c.ID
	}
	t.add(facts.Resolves, fmt.Sprint(ids))
}

// looked records what a name means in a frame.
func (t *Trace) looked(s *Shape, name Constant) {
	if t == nil {
		return
	}
	t.Move(name.At)
	switch i := s.Position(name.Text); {
	case i >= 0:
		t.add(facts.Resolves, fmt.Sprint(i, s.Columns[i].ID))
	case s.Open && s.Others != nil:
		t.add(facts.Resolves, "-1") // It is none of the known columns under another name.
	case s.Open && s.Why != nil:
		t.lose(s.Why)
	default:
		t.add(facts.Unseen, fmt.Sprintf("no column %q is known there", name.Text))
	}
}

// used notes that a string has met a column, or made one.
func (t *Trace) used(name Constant) {
	if t != nil {
		t.resolved[name.At] = true
	}
}

func (t *Trace) lose(why *facts.Cause) {
	t.Move(why.At)
	t.add(facts.Unseen, why.Message)
}

// NamesBecomeValues records that the names of columns become values.
func (t *Trace) NamesBecomeValues(columns []*Column) {
	if t != nil {
		t.add(facts.Value, fmt.Sprintf("%q", NamesOf(columns)))
	}
}

// stated records names that must match those in a file or in other data.
func (t *Trace) stated(columns []*Column) {
	if t != nil {
		t.steps = append(t.steps, facts.Step{Kind: facts.Stated, Text: fmt.Sprintf("%q", NamesOf(columns)), At: t.at})
	}
}

func (t *Trace) escape(columns []*Column) {
	t.add(facts.Escapes, fmt.Sprintf("%q", NamesOf(columns)))
}

// ReadUnknown is ReadShape for an expression that is not wholly followed.
func (st *Stage) ReadUnknown() {
	st.ReadShape(st.Shape)
	if st.Trace != nil && st.Trace.picksByName {
		st.Trace.escape(st.Shape.Columns)
	}
}

// nameless are the attributes of a frame that tell nothing of its columns' names.
var nameless = Words(`duplicated estimated_size index is_duplicated is_unique item n_unique nbytes ndim
	num_columns size to_numpy values width`)

// expose records the constants and the names that values give to code which is not followed.
func (t *Trace) expose(values ...Value) {
	if t == nil {
		return
	}
	eachWithin(Tuple(values), func(v Value) bool {
		switch v := v.(type) {
		case Constant:
			t.add(facts.Value, v.Text)
		case *Frame:
			t.escape(v.Shape().WithIndex().Columns)
		case *Shape:
			t.escape(v.WithIndex().Columns)
		case *Series:
			t.exposeNames(append(slices.Clip(v.Index), v.Column()))
		case Unknown:
			t.exposeNames(t.inherited[v.Why])
		case *Expr:
			t.showsExpression = t.showsExpression || t.passTo == nil && !t.isMuted()
		case Method:
			return t.exposeAttribute(v)
		}
		return true
	})
}

// exposeAttribute reports whether the attribute may tell all that its object does.
func (t *Trace) exposeAttribute(m Method) bool {
	switch m.Self.(type) {
	case *Frame:
		return !nameless[m.Name]
	case *Series:
		return !dropsName[m.Name]
	case *Expr:
		if m.Name == "meta" {
			t.add(facts.Unseen, "it looks into an expression")
		}
	}
	return true
}

// eachWithin visits v, and all that it holds unless visit returns false.
func eachWithin(v Value, visit func(Value) bool) {
	seen := map[*Cell]bool{}
	content := func(c *Cell) Tuple {
		if seen[c] {
			return nil
		}
		seen[c] = true
		return Tuple{c.Value}
	}
	for queue := (Tuple{v}); len(queue) > 0; queue = queue[1:] {
		if !visit(queue[0]) {
			continue
		}
		var inner Tuple
		switch v := queue[0].(type) {
		case *List:
			inner = content(&v.Cell)
		case *Dict:
			inner = content(&v.Cell)
		case *connection:
			inner = append(content(&v.Cell), v.Result.Value)
		case *Catalog:
			inner = v.Frames()
		case *Entries:
			inner = slices.Concat(v.Keys, v.Values)
		case *entryView:
			inner = Tuple{v.of}
		case Tuple:
			inner = v
		case Method:
			inner = Tuple{v.Self}
		case View:
			names, _ := MembersOf(v)
			inner = Tuple{v.Of, names}
		case Scalar:
			if v.template != nil {
				inner = Tuple{v.template.text}
			}
		}
		queue = append(queue, inner...)
	}
}

// finish gives the steps of a body that returns s. A name that never met a column
// went into an expression or an option that is not followed.
func (t *Trace) finish(s *Shape) []facts.Step {
	if t == nil {
		return nil
	}
	t.Picked(s.Columns)
	for _, name := range t.offered {
		if !t.resolved[name.At] {
			t.steps = append(t.steps, facts.Step{Kind: facts.Text, Text: name.Text, At: name.At})
		} else if t.showsExpression {
			t.steps = append(t.steps, facts.Step{Kind: facts.Escapes, Text: name.Text, At: name.At})
		}
	}
	return t.steps
}
