package facts

// CheckVerdict says whether a model's code keeps one of its contract's row checks.
type CheckVerdict struct {
	Name string
	// Proved means that no row of the output can make the condition false.
	Proved bool
}
