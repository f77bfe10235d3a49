package sql

// Adopted gives the outline that a tree would get from DuckDB's.
func Adopted(tree *Tree, serialized string) Outline {
	other := *tree
	other.adopt(readVerdict(serialized))
	return other.Outline
}
