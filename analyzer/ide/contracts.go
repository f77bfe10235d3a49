package ide

import "github.com/lakepact/lakepact/analyzer"

// FunctionAt describes the result of the function around an offset. It is nil unless that is no model, and its result has no schema.
func (w Workspace) FunctionAt(file string, offset int) *analyzer.Description {
	s, ok := w.document(file)
	if !ok {
		return nil
	}
	if code := s.codeAt(offset); code != nil && code.LacksResultSchema() {
		return s.project.InferFunction(code)
	}
	return nil
}
