package quarantine

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Limit is how many of one write's rows may be set aside: a count, or a percentage. It is "" where none may be.
type Limit string

// DefaultLimit holds where max_quarantined is not given.
const DefaultLimit Limit = "1%"

// LimitForms says in a message what ParseLimit takes.
const LimitForms = "a number of rows, such as 100, or a percentage up to 100%, such as 0.5%"

var (
	count      = regexp.MustCompile(`^\d+(_\d+)*$`)
	percentage = regexp.MustCompile(`^(\d+\.?\d*|\.\d+) *%$`)
)

// ParseLimit reads a limit as a user writes it.
func ParseLimit(text string) (Limit, bool) {
	text = strings.TrimSpace(text)
	if count.MatchString(text) {
		n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
		return Limit(strconv.FormatInt(n, 10)), err == nil
	}
	if !percentage.MatchString(text) {
		return "", false
	}
	limit := Limit(strings.ReplaceAll(text, " ", ""))
	return limit, limit.share().Cmp(big.NewRat(1, 1)) <= 0
}

// IsPercentage reports whether the limit depends on the number of rows.
func (l Limit) IsPercentage() bool { return strings.HasSuffix(string(l), "%") }

func (l Limit) share() *big.Rat {
	share, _ := new(big.Rat).SetString(strings.TrimSuffix(string(l), "%") + "e-2")
	return share
}

// Of gives how many of so many rows may be set aside.
func (l Limit) Of(rows int64) int64 {
	if !l.IsPercentage() {
		n, _ := strconv.ParseInt(string(l), 10, 64)
		return n
	}
	share := l.share()
	most := new(big.Int).Mul(big.NewInt(rows), share.Num())
	return most.Quo(most, share.Denom()).Int64()
}
