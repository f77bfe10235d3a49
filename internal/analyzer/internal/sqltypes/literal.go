package sqltypes

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// DuckDB binds a literal without reading it. These run an operation on one row of nulls, where only a literal can fail.

// FailsToCast gives the engine's error if a literal cannot become a type.
func (t *Typer) FailsToCast(written Value, to *Type) *duck.Error {
	t.s.reset(false, inSelect)
	t.s.write("CAST(")
	t.s.operand(written)
	t.s.write(" AS ", to.SQL, ")")
	return t.run()
}

// Fails gives the engine's error if an operation cannot read the literals among its operands.
func (t *Typer) Fails(e *sql.Expr, args []Value) *duck.Error {
	in := Operands{Args: make([]Value, len(args))}
	for i, v := range args {
		switch v.form {
		case literal:
			in.Args[i] = v
		case parameter:
			in.Args[i] = Value{Type: Null, constant: "NULL"}
		case computed, present:
			in.Args[i] = Column(v.Type)
		}
	}
	t.s.reset(false, inSelect)
	t.write(e, in, false)
	return t.run()
}

func (t *Typer) run() *duck.Error {
	t.asks++
	t.s.runs, t.s.unknown = true, t.s.unknown || t.asks > mostAsks
	failure := t.answers.to(t.ctx, &t.s).failure
	// Those are about the operation as it is written here, and not about a value.
	if failure == nil || failure.Kind == "Binder" || failure.Kind == "Parser" || failure.Kind == "Catalog" {
		return nil
	}
	return failure
}

var (
	plainNumber   = regexp.MustCompile(`^(-?)(\d+)(\.\d{1,15})?$`)
	plainInterval = regexp.MustCompile(`(?i)^-?\d{1,6} (year|month|week|day|hour|minute|second)s?$`)
	// safeDigits is how many digits always fit in a kind.
	safeDigits = map[contract.Kind]int{
		contract.Int8: 2, contract.Int16: 4, contract.Int32: 9, contract.Int64: 18, contract.Int128: 30, contract.Float32: 30, contract.Float64: 30,
		contract.UInt8: 2, contract.UInt16: 4, contract.UInt32: 9, contract.UInt64: 18,
	}
)

// IsPlain reports whether a literal is written in the usual form of a type, so that the engine need not be asked about it.
func IsPlain(text string, to *Type) bool {
	switch kind := to.Contract.Kind; {
	case to.SQL == "VARCHAR" || to == Null:
		return true
	case to.SQL == "INTERVAL":
		return IsPlainInterval(text)
	case to.SQL == "JSON":
		return json.Valid([]byte(text))
	case kind == contract.Bool:
		return text == "true" || text == "false" || text == "0" || text == "1"
	case kind.IsNumber():
		return fits(text, to)
	case kind.IsTemporal() || kind == contract.UUID:
		_, err := contract.Text(text).Key(to.Contract)
		return err == nil && !strings.Contains(text, ",")
	}
	return false
}

// IsPlainInterval is IsPlain for an interval.
func IsPlainInterval(text string) bool { return plainInterval.MatchString(text) }

func fits(text string, to *Type) bool {
	parts, room := plainNumber.FindStringSubmatch(text), safeDigits[to.Contract.Kind]
	if to.Contract.Kind == contract.Decimal {
		room = to.Contract.Precision - to.Contract.Scale
	}
	return parts != nil && len(strings.TrimLeft(parts[2], "0")) <= room && (parts[1] == "" || to.SQL[0] != 'U')
}
