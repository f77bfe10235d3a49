package diag

// RuleNames lists every rule.
var RuleNames = []Rule{
	Syntax, InvalidContract, InvalidModel, InvalidQuery, UnknownSchema, UnknownTable, UnknownColumn,
	UnknownParameter, DuplicateName, Cycle, MissingColumn, ExtraColumn, TypeMismatch, UnsupportedType,
	NullableInput, ConstraintMismatch, LineageMismatch, BreakingChange, PossibleNull, PossibleViolation,
	NoCatalog, UnusedIgnore, Unchecked,
}
