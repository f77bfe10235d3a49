package facts

// Grain is what is known of the sets of columns that tell a table's rows apart. The zero value knows nothing.
type Grain struct {
	Keys []Key
	// Closed means that no other set is a key by any contract, so that a join on one can repeat rows.
	Closed bool
	// Copied lists the columns that a join has put in several rows.
	Copied []Copied
	// Filtered means that a condition has picked the rows, and Constant lists the columns in which it leaves one value.
	Filtered bool
	Constant []string
}

// Key is a set of columns on which no two rows agree. One with no columns allows a single row.
type Key struct {
	Columns []string
	// Nullable means that rows with a null in it may agree.
	Nullable bool
}

// Copied is the columns of one table's row, which a join has repeated.
type Copied struct {
	Columns []string
	// Determined are the other columns that are the same in all the copies.
	Determined []string
	// Keys are those of the row before it was repeated.
	Keys []Key
	// For names the table whose rows it is repeated for, or is "".
	For string
}

// KeyVerdict says whether a model's code keeps one of the keys that its contract declares.
type KeyVerdict struct {
	Columns []string
	Proved  bool
	// Repeat, if it is set, is the construct that can repeat the key.
	Repeat *Cause
}
