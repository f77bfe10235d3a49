// Package marker lists what may follow a type in Annotated[…]. The contract package, the reader
// of declarations, the validators and completion all read this table. Python and SQL directives
// spell a marker alike.
//
// A constraint is a row here, its name in contract, a case in each validator, and a class in python/lakepact.
package marker

// All is in the order of completion.
var All = []Marker{
	{Name: "Doc", Parameters: "text", Required: 1, Positional: 1, Doc: "What the column means. It is stored with the table."},
	{
		Name: "Enum", Kind: "enum", Takes: Values, Parameters: "severity", Implied: ByValues,
		Fits: Scalars, Needs: scalar, Doc: "Only the listed values appear.",
	},
	{
		Name: "Range", Kind: "range", Takes: Bounds, Parameters: "min max severity", Positional: 2, Implied: ByValues,
		Fits: Exact | Floats | Times, Needs: "a number, a date, a time or a timestamp",
		Doc: "Values lie between `min` and `max`, which are included.",
	},
	{
		Name: "Length", Kind: "length", Takes: Sizes, Parameters: "min max severity", Positional: 2, Implied: BySizes,
		Fits: Strings | Binaries | Collections, Needs: "a string, a binary, a list or a map",
		Doc: "Bounds the code points in a string, the bytes in a binary or the items in a list or a map.",
	},
	{
		Name: "Pattern", Kind: "pattern", Takes: Regexp, Parameters: "pattern severity", Required: 1, Positional: 1,
		Fits: Strings, Needs: "a string", Doc: "A regular expression, in RE2 syntax, matches each string from end to end.",
	},
	{Name: "Finite", Kind: "finite", Parameters: "severity", Fits: Floats, Needs: "a float", Doc: "No value is NaN or an infinity."},
	{Name: "Unique", Kind: "unique", Parameters: "severity", Scope: AllRows, Fits: Scalars, Needs: scalar, Doc: "No value appears twice."},
	{
		Name: "PrimaryKey", Kind: "primarykey", Scope: AllRows, Implied: ByTable,
		Fits: Scalars, Needs: scalar, Doc: "The columns marked so hold no null, and no two rows agree in all of them.",
	},
	{
		Name: "References", Kind: "references", Takes: Target, Parameters: "table column severity", Required: 2, Positional: 2, Scope: TargetRows,
		Fits: Scalars, Needs: scalar, Doc: "Each value is found in a column of another table, or of this one.",
	},
	{Name: "Required", Doc: "The column holds no null. A type without `| None` already says so."},
	{
		Name: "Precision", Parameters: "precision scale", Required: 1, Positional: 2,
		Doc: "The digits of a `Decimal`: how many in all, and how many after the point.",
	},
	{Name: "TableField", Parameters: "name doc lineage", Positional: 3, Doc: "A column's name, doc and lineage in one marker."},
	{Name: "Name", Parameters: "name", Required: 1, Positional: 1},
}

const scalar = "a type that is not a list, a map or a struct"

// Marker is a row of the table.
type Marker struct {
	Name string
	// Parameters are separated by spaces. The first few are Required, and the first few may be Positional.
	Parameters           string
	Required, Positional int
	// Doc is empty for a marker that a directive has no use for, which completion leaves out.
	Doc string

	// Kind is the contract.ConstraintKind of a constraint, and otherwise empty. The rest is a constraint's alone.
	Kind  string
	Takes Arguments
	// Fits are the types that it applies to, and Needs says them in words.
	Fits    Types
	Needs   string
	Scope   Scope
	Implied Implication
}

// Arguments says which fields of a contract.Constraint hold what a marker is given.
type Arguments int

const (
	Nothing Arguments = iota
	Values            // Values, of the column's type, given one by one
	Bounds            // Min and Max, of the column's type
	Sizes             // Min and Max, whole numbers from 0 up
	Regexp            // Pattern
	Target            // Table and Column
)

// Types is a set of families of types.
type Types uint

const (
	Exact Types = 1 << iota // integers and decimals
	Floats
	Times // dates, times and timestamps
	Strings
	Binaries
	OtherScalars
	Collections // lists and maps
	Structs

	Scalars = Exact | Floats | Times | Strings | Binaries | OtherScalars
)

// Scope says what must be seen to judge a constraint.
type Scope int

const (
	OneValue   Scope = iota
	AllRows          // the whole table
	TargetRows       // the table that the constraint names
)

// Implication says when a column's constraints guarantee another.
type Implication int

const (
	BySame   Implication = iota // only the same constraint does
	ByValues                    // its Enum and Range allow no value that the other excludes
	BySizes                     // one of the same kind has bounds at least as tight
	ByTable                     // the columns that have it are compared together, not one by one
)

// Of gives a constraint's row, which is zero if there is no such constraint.
func Of[K ~string](kind K) Marker {
	for i := range All {
		if All[i].Kind == string(kind) && kind != "" {
			return All[i]
		}
	}
	return Marker{}
}

// Named finds a marker by its name.
func Named(name string) (Marker, bool) {
	for i := range All {
		if All[i].Name == name {
			return All[i], true
		}
	}
	return Marker{}, false
}

// IsKey reports whether a constraint on a table compares that table's rows with each other, so
// that it cannot be judged on a part of them. Target is the table that the constraint names, if any.
func IsKey[K ~string](kind K, target, table string) bool {
	scope := Of(kind).Scope
	return scope == AllRows || scope == TargetRows && target == table
}
