package sql

import "strings"

// keyword says where a word cannot be a name.
type keyword uint8

const (
	// reserved words name nothing, unless they follow a dot or AS.
	reserved keyword = 1 << iota
	// callable words are reserved, except as a function's name.
	callable
	// notCallable words may name a column, but no function.
	notCallable
	// needsAS words may name a column, but are an alias only after AS.
	needsAS
)

const (
	reservedInPostgreSQL = `all analyse analyze and any array as asc asymmetric both case cast check collate column constraint create
		default deferrable desc distinct do else end except false fetch for foreign from group having in initially intersect into
		lateral leading limit not null offset on only or order placing primary references returning select some symmetric table
		then to trailing true union unique using variadic when where window with`
	callableInPostgreSQL = `authorization binary collation concurrently cross freeze full ilike inner is isnull join left like
		natural notnull outer overlaps right similar tablesample verbose`
	timeUnits = `year years quarter quarters month months week weeks day days hour hours minute minutes second seconds millisecond
		milliseconds microsecond microseconds decade decades century centuries millennium millennia`
)

var keywords = [...]map[string]keyword{
	DuckDB: keywordsOf(map[keyword]string{
		reserved: reservedInPostgreSQL + " anti by describe lambda pivot pivot_longer pivot_wider qualify semi show summarize unpack unpivot",
		callable: callableInPostgreSQL + " asof at glob positional",
		notCallable: `between bigint bit boolean char character dec decimal exists extract float inout int integer interval national
			nchar none numeric out position precision real setof smallint time timestamp treat values varchar xmlattributes xmlconcat
			xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable`,
		needsAS: timeUnits + " escape exclude export_state filter ignore over precision rename replace respect varying within without",
	}),
	PostgreSQL: keywordsOf(map[keyword]string{
		reserved: reservedInPostgreSQL,
		callable: callableInPostgreSQL,
		needsAS:  "filter over within",
	}),
	// Spark reserves almost nothing. These are the words that a query could not do without.
	Spark: keywordsOf(map[keyword]string{
		reserved: `and as case cross distinct else except from full having in inner intersect is join lateral limit minus natural not
			null on or qualify select then true false union using when where with`,
		callable: "left right like ilike rlike regexp",
	}),
}

func keywordsOf(lists map[keyword]string) map[string]keyword {
	all := map[string]keyword{}
	for kind, list := range lists {
		for word := range strings.FieldsSeq(list) {
			all[word] |= kind
		}
	}
	return all
}

// reserves reports whether a lower-case word needs quotes to name a column.
func (d Dialect) reserves(word string) bool { return keywords[d][word]&(reserved|callable) != 0 }

var units = keywordsOf(map[keyword]string{needsAS: timeUnits})

// unitOf gives the singular of a unit of time, or "".
func unitOf(word string) string {
	switch {
	case units[word] == 0:
		return ""
	case word == "centuries":
		return "century"
	case word == "millennia":
		return "millennium"
	}
	return strings.TrimSuffix(word, "s")
}

// startsClause reports whether the next token begins a part of a query that ends the one before it.
func (p *parser) startsClause() bool {
	switch p.word() {
	case "select", "from", "where", "having", "limit", "union", "except", "intersect":
		return true
	case "group", "order":
		return p.token(1).Word == "by"
	case "window":
		return p.token(2).Word == "as"
	case "offset", "fetch":
		return p.Dialect != Spark || p.token(1).Kind == Number
	case "qualify":
		return p.Dialect != PostgreSQL
	case "using":
		return p.token(1).Word == "sample"
	case "minus":
		return p.Dialect == Spark
	case "sort", "cluster", "distribute":
		return p.Dialect == Spark && p.token(1).Word == "by"
	}
	return false
}

// startsQuery reports whether a query begins n tokens ahead, in brackets or not.
func (p *parser) startsQuery(n int) bool {
	switch p.token(n).Word {
	case "select", "with", "from":
		return true
	case "values":
		return p.token(n+1).Word == "(" || p.Dialect == Spark
	case "table":
		return p.isLabel(n + 1)
	case "pivot", "pivot_wider", "unpivot", "pivot_longer", "describe", "desc", "summarize", "show":
		return p.Dialect == DuckDB
	case "(":
		// In ((SELECT 1) + 2), the outer brackets hold an expression.
		switch p.token(p.after(n)).Word {
		case ")", ";", "union", "except", "intersect", "minus", "order", "limit", "offset", "fetch":
			return p.startsQuery(n + 1)
		}
	}
	return false
}

// startsSubquery reports whether a query in brackets comes next.
func (p *parser) startsSubquery() bool {
	if !p.is("(") {
		return false
	}
	p.seekAt(1, "select")
	return p.startsQuery(1)
}

// startsOperand reports whether an expression can begin with the next token.
func (p *parser) startsOperand() bool {
	switch t := p.token(0); t.Kind {
	case Word:
		switch t.Word {
		case "not", "case", "cast", "null", "true", "false", "array", "lambda", "unpack":
			return true
		}
		return p.isName(0) && !p.startsClause() || p.isCallableKeyword()
	case Symbol:
		return isOpener(t.Word) || t.Word == "#" || p.isPrefixOperator(t.Word) || t.Word == "*"
	default:
		return t.Kind != end
	}
}

// isCallableKeyword reports whether a call such as left(…) comes next.
func (p *parser) isCallableKeyword() bool {
	return p.token(1).Word == "(" && keywords[p.Dialect][p.word()]&callable != 0 && !p.is("join")
}
