package sql

// Volatility says why a condition may answer differently for the same row.
type Volatility uint8

const (
	// Steady conditions never do.
	Steady Volatility = iota
	// ByClock conditions answer alike at one moment.
	ByClock
	// ByChance conditions may answer differently each time that they are asked.
	ByChance
)

// VolatilityOf judges a condition by its words.
func VolatilityOf(condition string) Volatility {
	found, previous := Steady, ""
	for token := range DuckDB.Tokens(condition) {
		if token.Kind.IsComment() {
			continue
		}
		word := ""
		if token.Kind == Word || token.Kind == QuotedName {
			word = Fold(token.Name(condition))
		}
		call := token.Text(condition) == "("
		switch {
		case call && isRandom(previous), word == "tablesample", previous == "using" && word == "sample":
			return ByChance
		case call && isVolatile(previous, 0), isClock(word):
			found = ByClock
		}
		previous = word
	}
	return found
}

func isRandom(function string) bool {
	switch function {
	case "random", "setseed", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "nextval", "currval", "setval", "reservoir_quantile":
		return true
	}
	return false
}
