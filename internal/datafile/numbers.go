package datafile

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
)

// A number is a numeral rewritten as strconv reads it.
type number struct {
	text    string
	whole   bool // no decimal mark and no exponent
	word    bool // NaN or an infinity
	grouped bool
	spaced  bool // grouped by plain spaces, as telephone numbers are too
	code    bool // reading it as a number would drop a leading zero or a dialling prefix
}

// groupMarks separate thousands whatever the decimal mark is.
var groupMarks = []string{"\u00a0", "\u202f", "\u2009", "'", "’", " "}

// parseNumber reads a numeral whose decimal mark is '.' or ','; the other may then separate thousands.
func parseNumber(text string, mark byte) (number, bool) {
	body, sign, accounting := cutSign(text)
	if body == "" {
		return number{}, false
	}
	if !isDigit(body[0]) && body[0] != mark {
		return numberWord(body, sign)
	}
	digits, rest := cutDigits(body)
	n := number{whole: true, code: len(digits) > 1 && digits[0] == '0'}
	if rest != "" && rest[0] != mark && len(digits) <= 3 && digits != "" && digits[0] != '0' {
		digits, rest = cutGroups(digits, rest, mark, &n)
	}
	fraction, exponent := "", ""
	if rest != "" && rest[0] == mark {
		n.whole = false
		fraction, rest = cutDigits(rest[1:])
		if fraction == "" && (mark == ',' || digits == "") {
			return n, false
		}
	}
	if rest != "" {
		if rest[0]|0x20 != 'e' || n.grouped {
			return n, false
		}
		if _, err := strconv.ParseInt(rest[1:], 10, 16); err != nil {
			return n, false
		}
		n.whole, exponent = false, rest
	}
	if accounting && fraction == "" && !n.grouped {
		return n, false // (555) is more often an area code
	}
	n.code = n.code || n.whole && text[0] == '+' && len(digits) >= 7
	switch {
	case !n.grouped && !accounting && (n.whole || mark == '.') && text[0] < 0x80:
		n.text = text
	case n.whole:
		n.text = sign + digits
	default:
		n.text = sign + digits + "." + fraction + exponent
	}
	return n, true
}

// cutSign also knows the accountant's (1.5) and 1.5-.
func cutSign(text string) (body, sign string, accounting bool) {
	switch {
	case text == "":
	case text[0] == '-':
		return text[1:], "-", false
	case text[0] == '+':
		return text[1:], "", false
	case strings.HasPrefix(text, "−"):
		return text[len("−"):], "-", false
	case text[0] == '(' && text[len(text)-1] == ')':
		return text[1 : len(text)-1], "-", true
	case text[len(text)-1] == '-':
		return text[:len(text)-1], "-", true
	}
	return text, "", false
}

func numberWord(body, sign string) (number, bool) {
	switch {
	case strings.EqualFold(body, "nan"):
		return number{text: "NaN", word: true}, true
	case strings.EqualFold(body, "inf"), strings.EqualFold(body, "infinity"):
		return number{text: sign + "Inf", word: true}, true
	}
	return number{}, false
}

// cutGroups joins groups of three digits that one kind of separator sets apart.
func cutGroups(digits, rest string, mark byte, n *number) (string, string) {
	separator := ","
	if mark == ',' {
		separator = "."
	}
	for _, other := range groupMarks {
		if strings.HasPrefix(rest, other) {
			separator = other
		}
	}
	for strings.HasPrefix(rest, separator) && len(digits) < 40 {
		group, after := cutDigits(rest[len(separator):])
		if len(group) != 3 {
			break
		}
		digits, rest = digits+group, after
		n.grouped, n.spaced = true, separator == " "
	}
	return digits, rest
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return s[:i], s[i:]
}

// fitsInt64 is asked of whole numbers only.
func (n number) fitsInt64() bool {
	if len(n.text) < 19 {
		return true
	}
	_, err := strconv.ParseInt(n.text, 10, 64)
	return err == nil
}

// float refuses a number beyond the type's range, and a whole number whose digits would change.
func (n number) float(bits int) (float64, bool) {
	f, err := strconv.ParseFloat(n.text, bits)
	if err != nil {
		return 0, false
	}
	if n.whole && len(n.text) > bits/4-1 {
		return f, strconv.FormatFloat(f, 'f', 0, 64) == n.trimmed()
	}
	return f, true
}

// fitsFloat64 holds when a float gives the number's digits back, in its shortest form or at the number's own
// length. 0.10000000000000001 is how some programs print the float 0.1.
func (n number) fitsFloat64() bool {
	if len(n.text) < 16 && (n.whole || !strings.ContainsAny(n.text, "eE")) {
		return true
	}
	f, ok := n.float(64)
	if !ok || n.whole {
		return ok
	}
	var written, printed [48]byte
	digits := significantDigits(append(written[:0], n.text...))
	return bytes.Equal(digits, significantDigits(strconv.AppendFloat(printed[:0], f, 'e', -1, 64))) ||
		bytes.Equal(digits, significantDigits(strconv.AppendFloat(printed[:0], f, 'e', len(digits)-1, 64)))
}

// floatDigits is how many significant digits a program needs to print any float.
const floatDigits = 17

// isLong holds for a number with more significant digits than a printed float has.
func (n number) isLong() bool {
	var written [48]byte
	return len(significantDigits(append(written[:0], n.text...))) > floatDigits
}

// significantDigits overwrites the numeral.
func significantDigits(numeral []byte) []byte {
	digits, end := numeral[:0], 0
	for _, b := range numeral {
		if b|0x20 == 'e' {
			break
		}
		if b == '0' && end > 0 {
			digits = append(digits, b)
		} else if b > '0' && b <= '9' {
			digits = append(digits, b)
			end = len(digits)
		}
	}
	return digits[:end]
}

func splitNumeral(numeral string) (whole, fraction string, power int) {
	body, _, _ := cutSign(numeral)
	if i := strings.IndexAny(body, "eE"); i >= 0 {
		power, _ = strconv.Atoi(body[i+1:])
		body = body[:i]
	}
	whole, fraction, _ = strings.Cut(body, ".")
	return whole, fraction, power
}

// trimmed is a whole number without a plus sign or leading zeros.
func (n number) trimmed() string {
	body, sign, _ := cutSign(n.text)
	return sign + cmp.Or(strings.TrimLeft(body, "0"), "0")
}

// scaled returns the digits of the number times 10^scale, unless that leaves a fraction or more than 38 digits.
func (n number) scaled(scale int) (string, bool) {
	if n.word {
		return "", false
	}
	_, sign, _ := cutSign(n.text)
	whole, fraction, power := splitNumeral(n.text)
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	zeros := scale + power - len(fraction) + len(digits) - len(significant)
	if significant == "" {
		return "0", true
	}
	if zeros < 0 || len(significant)+zeros > 38 {
		return "", false
	}
	return sign + significant + strings.Repeat("0", zeros), true
}
