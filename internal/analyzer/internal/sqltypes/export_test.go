package sqltypes

import "github.com/lakepact/lakepact/internal/duck"

// NewWithoutTable returns answers that ask the engine about everything.
func NewWithoutTable(engine duck.Engine) *Answers {
	a := NewAnswers(engine)
	a.common = func() map[string]*Type { return nil }
	return a
}

// Lines has a line of signatures.txt for each signature that the engine has given a type.
func (a *Answers) Lines() (lines []string) {
	for _, signature := range a.asked.Keys() {
		if said, _ := a.asked.Peek(signature); said.result != nil {
			lines = append(lines, signature+"\t"+said.result.SQL+"\n")
		}
	}
	return lines
}
