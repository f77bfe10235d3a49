package sqltypes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
)

// place is where in a query an operation is tried.
type place uint8

const (
	// anywhere is for what must also be valid in WHERE, which no aggregate is.
	anywhere place = iota
	inSelect
	// asQuery is for a whole query of one column.
	asQuery
)

// signature is an operation in SQL, with {TYPE} in place of each operand that stands for any value of its type.
type signature struct {
	text  []byte
	holes []hole
	place place
	// byType means that the operands' values do not matter, so a constant need not be written out.
	byType bool
	// isCall means that it calls a function by its name, which may be an aggregate's.
	isCall bool
	// runs means that it is evaluated, and not only bound.
	runs bool
	// unknown means that the operation has no signature.
	unknown bool
}

type hole struct {
	start, end int
	of         *Type
}

// longestConstant bounds a constant's text, which is copied into each operation around it.
const longestConstant = 1024

func (s *signature) reset(byType bool, where place) {
	*s = signature{text: s.text[:0], holes: s.holes[:0], byType: byType, place: where}
}

func (s *signature) write(parts ...string) {
	for _, part := range parts {
		s.text = append(s.text, part...)
	}
}

func (s *signature) operand(v Value) {
	switch {
	case v.Type == nil || len(v.constant) > longestConstant && !s.byType:
		s.unknown = true
	case v.form == parameter:
		s.unknown = s.unknown || !s.byType
		s.write(v.constant)
	case v.constant == "" || s.byType && v.form == present:
		start := len(s.text)
		s.write("{", v.Type.SQL, "}")
		s.holes = append(s.holes, hole{start, len(s.text), v.Type})
	case s.byType && v.form == literal:
		s.write(v.example())
	case v.constant[0] == '-':
		s.write("(", v.constant, ")")
	default:
		s.write(v.constant)
	}
}

// example is the literal that stands for all of its type.
func (v Value) example() string {
	switch v.Type.Contract.Kind {
	case contract.Int32:
		return "1"
	case contract.Int64:
		return "3000000000"
	default:
		return "'a'"
	}
}

// operands writes a list between commas.
func (s *signature) operands(list []Value) {
	for i, v := range list {
		if i > 0 {
			s.write(", ")
		}
		s.operand(v)
	}
}

// withoutRepeats shortens a list whose values are brought to one type. Two of a kind act as many do.
func (s *signature) withoutRepeats(list []Value) []Value {
	const few = 3
	if len(list) <= few || !s.byType {
		return list
	}
	var kept []Value
	counts := map[[2]string]int{}
	for _, v := range list {
		kind := [2]string{1: v.constant}
		if v.Type != nil {
			kind[0] = v.Type.SQL
		}
		switch v.form {
		case present:
			kind[1] = ""
		case literal:
			kind[1] = v.example()
		default:
		}
		counts[kind]++
		if counts[kind] <= 2 {
			kept = append(kept, v)
		}
	}
	return kept
}

// goesByType reports whether these operands can stand for all others of their types.
func goesByType(operands []Value) bool {
	return !slices.ContainsFunc(operands, func(v Value) bool { return v.Type != nil && v.Type.isNarrow() })
}

// OperandName starts the name of each column that an operation is tried on.
const OperandName = "lakepact_operand"

// probe gives a query whose one column is the operation, over columns of the operands' types.
func (s *signature) probe() duck.Query {
	var operation strings.Builder
	var columns []string
	at := 0
	for i, h := range s.holes {
		name := OperandName + strconv.Itoa(i)
		operation.Write(s.text[at:h.start])
		at = h.end
		if s.place == asQuery {
			name = "CAST(NULL AS " + h.of.SQL + ")"
		}
		operation.WriteString(name)
		null := "CAST(NULL AS " + h.of.SQL + ")"
		if s.runs { // DuckDB does not evaluate what meets a constant null.
			null = "unnest([" + null + "])"
		}
		columns = append(columns, null+" AS "+name)
	}
	operation.Write(s.text[at:])
	q := duck.Query{SQL: operation.String(), Namespace: "main", Exact: true, Run: s.runs}
	if s.place != asQuery {
		q.SQL = "SELECT " + q.SQL
	}
	if s.place != asQuery && len(columns) > 0 {
		q.SQL += " FROM (SELECT " + strings.Join(columns, ", ") + ")"
	}
	if s.place == anywhere && s.isCall {
		q.SQL += " WHERE (" + operation.String() + ") IS NULL"
	}
	for kind, value := range standIns {
		if strings.Contains(q.SQL, "$"+kind.String()) {
			q.Parameters = append(q.Parameters, duck.Parameter{Name: kind.String(), Kind: kind, Text: value})
		}
	}
	return q
}
