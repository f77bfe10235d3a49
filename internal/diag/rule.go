package diag

// Rule is a diagnostic's stable name.
type Rule string

// The rules. Rules describes each.
const (
	Syntax             Rule = "syntax"
	InvalidContract    Rule = "invalid-contract"
	InvalidModel       Rule = "invalid-model"
	InvalidQuery       Rule = "invalid-query"
	UnknownSchema      Rule = "unknown-schema"
	UnknownTable       Rule = "unknown-table"
	UnknownColumn      Rule = "unknown-column"
	UnknownParameter   Rule = "unknown-parameter"
	DuplicateName      Rule = "duplicate-name"
	Cycle              Rule = "cycle"
	MissingColumn      Rule = "missing-column"
	ExtraColumn        Rule = "extra-column"
	TypeMismatch       Rule = "type-mismatch"
	UnsupportedType    Rule = "unsupported-type"
	NullableInput      Rule = "nullable-input"
	ConstraintMismatch Rule = "constraint-mismatch"
	LineageMismatch    Rule = "lineage-mismatch"
	BreakingChange     Rule = "breaking-change"
	IncompatibleChange Rule = "incompatible-change"
	OrphanedInput      Rule = "orphaned-input"
	PossibleNull       Rule = "possible-null"
	PossibleViolation  Rule = "possible-violation"
	NoCatalog          Rule = "no-catalog"
	UnusedIgnore       Rule = "unused-ignore"
	Unchecked          Rule = "unchecked"
)
