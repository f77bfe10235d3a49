package frames

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// trace records a body's steps, for a rename to compare. It knows a column by its
// id, which does not depend on any name. A nil trace records nothing.
type trace struct {
	steps []facts.Step
	// at is the code that is being followed.
	at diag.Location
	// muted is above zero where names may be looked at without effect on the rows.
	muted int
	// picksByName is set once an expression may pick columns, or use them, by their names.
	picksByName bool
	// offered are the strings that operations were given as names, and resolved
	// holds the places of those that met a column.
	offered  []constant
	resolved map[diag.Location]bool
	// inherited has, by their cause, the columns whose names unknown values may have. Names that are told go to heir.
	inherited map[*facts.Cause][]*column
	heir      *facts.Cause
	// showsExpression is set once an expression, which can be printed, has gone to code that is not followed.
	showsExpression bool
}

func newTrace(wanted bool) *trace {
	if !wanted {
		return nil
	}
	return &trace{resolved: map[diag.Location]bool{}, inherited: map[*facts.Cause][]*column{}}
}

func (t *trace) move(to diag.Location) {
	if t != nil && to.File != "" {
		t.at = to
	}
}

func (t *trace) add(kind facts.StepKind, text string) {
	if t != nil && (t.muted == 0 || kind == facts.Resolves || kind == facts.Unseen) {
		t.steps = append(t.steps, facts.Step{Kind: kind, Text: text, At: t.at})
	}
}

// mute lasts until its result is called.
func (t *trace) mute(when bool) (unmute func()) {
	if t == nil || !when {
		return func() {}
	}
	t.muted++
	return func() { t.muted-- }
}

// onlyLogs reports whether a function's arguments end in a message.
func onlyLogs(callee value) bool {
	name, _ := callee.(external)
	return name == "builtins.print" || name == "warnings.warn" || strings.HasPrefix(string(name), "logging.")
}

// decided records which way a condition goes.
func (t *trace) decided(test value) {
	if t != nil {
		t.add(facts.Resolves, fmt.Sprint(truth(test)))
	}
}

// picked records the columns that an operation finds or gives.
func (t *trace) picked(columns []*column) {
	if t == nil {
		return
	}
	ids := make([]int, len(columns))
	for i, c := range columns {
		ids[i] = c.id
	}
	t.add(facts.Resolves, fmt.Sprint(ids))
}

// looked records what a name means in a frame.
func (t *trace) looked(s *shape, name constant) {
	if t == nil {
		return
	}
	t.move(name.at)
	switch i := s.position(name.text); {
	case i >= 0:
		t.add(facts.Resolves, fmt.Sprint(i, s.columns[i].id))
	case s.open && s.why != nil:
		t.lose(s.why)
	default:
		t.add(facts.Unseen, fmt.Sprintf("no column %q is known there", name.text))
	}
}

// used notes that a string has met a column, or made one.
func (t *trace) used(name constant) {
	if t != nil {
		t.resolved[name.at] = true
	}
}

func (t *trace) lose(why *facts.Cause) {
	t.move(why.At)
	t.add(facts.Unseen, why.Message)
}

// spell records that the names of columns become values.
func (t *trace) spell(columns []*column) {
	if t != nil {
		t.add(facts.Value, fmt.Sprintf("%q", namesOf(columns)))
	}
}

func (t *trace) escape(columns []*column) {
	t.add(facts.Escapes, fmt.Sprintf("%q", namesOf(columns)))
}

// readUnknown is readShape for an expression that is not wholly followed.
func (st *stage) readUnknown() {
	st.readShape(st.shape)
	if st.trace != nil && st.trace.picksByName {
		st.trace.escape(st.shape.columns)
	}
}

// nameless are the attributes of a frame that tell nothing of its columns' names.
var nameless = setOf(strings.Fields(`duplicated estimated_size index is_duplicated is_unique item n_unique nbytes ndim
	num_columns size to_numpy values width`))

// expose records the constants and the names that values give to code which is not followed.
func (t *trace) expose(values ...value) {
	if t == nil {
		return
	}
	eachWithin(tuple(values), func(v value) bool {
		switch v := v.(type) {
		case constant:
			t.add(facts.Value, v.text)
		case *frame:
			t.escape(v.shape().levels().columns)
		case *shape:
			t.escape(v.levels().columns)
		case *series:
			t.tell(append(slices.Clip(v.index), v.column()))
		case unknown:
			t.tell(t.inherited[v.why])
		case *expr:
			t.showsExpression = t.showsExpression || t.heir == nil && t.muted == 0
		case method:
			return t.exposeAttribute(v)
		}
		return true
	})
}

// exposeAttribute reports whether the attribute may tell all that its object does.
func (t *trace) exposeAttribute(m method) bool {
	switch m.self.(type) {
	case *frame:
		return !nameless[m.name]
	case *series:
		return !dropsName[m.name]
	case *expr:
		if m.name == "meta" {
			t.add(facts.Unseen, "it looks into an expression")
		}
	}
	return true
}

// eachWithin visits v, and all that it holds unless visit returns false.
func eachWithin(v value, visit func(value) bool) {
	seen := map[*cell]bool{}
	content := func(c *cell) tuple {
		if seen[c] {
			return nil
		}
		seen[c] = true
		return tuple{c.value}
	}
	for queue := (tuple{v}); len(queue) > 0; queue = queue[1:] {
		if !visit(queue[0]) {
			continue
		}
		var inner tuple
		switch v := queue[0].(type) {
		case *list:
			inner = content(&v.cell)
		case *dict:
			inner = content(&v.cell)
		case *connection:
			inner = append(content(&v.cell), v.result.value)
		case *catalog:
			inner = v.frames()
		case *entries:
			inner = slices.Concat(v.keys, v.values)
		case *entryView:
			inner = tuple{v.of}
		case tuple:
			inner = v
		case method:
			inner = tuple{v.self}
		case view:
			names, _ := members(v)
			inner = tuple{v.of, names}
		case scalar:
			if v.template != nil {
				inner = tuple{v.template.text}
			}
		}
		queue = append(queue, inner...)
	}
}

// finish gives the steps of a body that returns s. A name that never met a column
// went into an expression or an option that is not followed.
func (t *trace) finish(s *shape) []facts.Step {
	if t == nil {
		return nil
	}
	t.picked(s.columns)
	for _, name := range t.offered {
		if !t.resolved[name.at] {
			t.steps = append(t.steps, facts.Step{Kind: facts.Text, Text: name.text, At: name.at})
		} else if t.showsExpression {
			t.steps = append(t.steps, facts.Step{Kind: facts.Escapes, Text: name.text, At: name.at})
		}
	}
	return t.steps
}
