package ide

import (
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
)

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

// Rewrites gives the changes at an offset that keep what the code means.
func (w Workspace) Rewrites(file string, offset int) []diag.Fix {
	s, ok := w.document(file)
	if !ok || s.modelAt(offset) == nil {
		return nil
	}
	fix, ok := s.project.ExpandStar(s.modelAt(offset), offset)
	if !ok {
		return nil
	}
	return []diag.Fix{s.project.AbsoluteFix(fix)}
}
