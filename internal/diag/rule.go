package diag

// Rule is a diagnostic's stable name. Each is described in a file of the package rules.
type Rule string

// The rules that are found while a text is read, before there is a model to check.
const (
	Syntax          Rule = "syntax"
	InvalidContract Rule = "invalid-contract"
	InvalidModel    Rule = "invalid-model"
	InvalidQuery    Rule = "invalid-query"
	UnknownSchema   Rule = "unknown-schema"
	UnknownTable    Rule = "unknown-table"
	UnknownColumn   Rule = "unknown-column"
	DuplicateName   Rule = "duplicate-name"
	UnusedIgnore    Rule = "unused-ignore"
	Unchecked       Rule = "unchecked"
)

// URL is the rule's place in the reference.
func (r Rule) URL() string {
	return "https://github.com/lakepact/lakepact/blob/main/docs/rules.md#" + string(r)
}
