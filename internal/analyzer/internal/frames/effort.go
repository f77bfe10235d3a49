package frames

// Most Python has nothing to do with frames. In code that is no model and has no annotated frame,
// a call or a loop that goes on for long without making a column is followed no further.

const (
	idleCallSteps = 200
	idleLoopSteps = 2000
)

// effort holds the steps at which the last column was made, and at which the code's own present call began.
type effort struct{ madeAt, calledAt int }

// isIdle reports whether more than some steps have made no column, counting from a step.
func (in *Interpreter) isIdle(from, steps int) bool {
	return in.code != nil && in.promised == nil && in.steps-max(from, in.effort.madeAt) > steps
}

// isWorthFollowing is false for a call of a module's function that gets no frame, deep in an idle call.
func (c *Call) isWorthFollowing(f *Function) bool {
	if c.calls == 1 {
		c.effort.calledAt = c.steps
	}
	return f.scope.parent != nil || !c.isIdle(c.effort.calledAt, idleCallSteps) || len(framesWithin(c.Values())) > 0
}
