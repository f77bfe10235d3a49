package sql

import (
	"slices"
	"strings"
)

// Expected is what may follow the start of a query.
type Expected struct {
	// Keywords are in lower case, the commonest first. Some are phrases, such as "group by".
	Keywords []string
	// Operand, Type and Table say that an expression, a type's name or a table's may start there.
	Operand, Type, Table bool
}

// Expect parses a text that ends where a word is about to be typed, and gives what the parser looked for there.
func Expect(text string, dialect Dialect) Expected {
	p := newParser(text, dialect)
	defer p.Release()
	if p.split() != nil {
		return Expected{}
	}
	p.sought = &sought{}
	p.seekAfterLast()
	if p.atEnd() {
		p.seek("select with from")
	}
	p.statement()

	found := p.sought.Expected
	for _, phrase := range phrases {
		first, _, _ := strings.Cut(phrase, " ")
		isOwn := ownWords[first] == nil || slices.Contains(ownWords[first], dialect)
		if isOwn && slices.Contains(p.sought.words, first) {
			found.Keywords = append(found.Keywords, phrase)
		}
	}
	return found
}

// phrases are all that Expect offers. Each is offered where its first word may stand.
var phrases = strings.Split(`select,by,then,when,else,end,on,over,as,and,from,where,join,left join,using,or,partition by,desc,group by,order by,`+
	`is,is null,is not null,in,not,null,like,between,having,qualify,limit,union all,union,case,distinct,all,with,cast,true,false,exists,filter,`+
	`inner join,cross join,full join,right join,outer,asc,nulls last,nulls first,first,last,ilike,interval,date,timestamp,try_cast,`+
	`rows,range,groups,unbounded preceding,unbounded following,current row,preceding,following,row,offset,except,intersect,window,`+
	`exclude,replace,rename,recursive,materialized,values,name,semi join,anti join,asof join,natural join,positional join,pivot,unpivot,`+
	`rollup,cube,grouping sets,sets,within group,ignore nulls,similar to,to,rlike,glob,escape,collate,at time zone,time zone,zone,`+
	`both,leading,trailing,for,day,month,year,week,quarter,hour,minute,second,millisecond,microsecond`, ",")

// ownWords are those that only some dialects have.
var ownWords = map[string][]Dialect{
	"asof": {DuckDB}, "positional": {DuckDB}, "exclude": {DuckDB}, "replace": {DuckDB}, "rename": {DuckDB}, "glob": {DuckDB}, "name": {DuckDB},
	"qualify": {DuckDB, Spark}, "semi": {DuckDB, Spark}, "anti": {DuckDB, Spark}, "pivot": {DuckDB, Spark}, "unpivot": {DuckDB, Spark},
	"try_cast": {DuckDB, Spark}, "ignore": {DuckDB, Spark}, "rlike": {Spark}, "similar": {DuckDB, PostgreSQL}, "materialized": {DuckDB, PostgreSQL},
}

const (
	operandWords = "case cast try_cast not null true false exists interval date timestamp"
	joinWords    = "join left inner cross full right semi anti asof natural positional pivot unpivot"
	unitWords    = "day month year week quarter hour minute second millisecond microsecond"
)

// sought gathers what the parser looks for at the end of the text.
type sought struct {
	Expected
	words []string
	// closed means that the parser has failed there, so that what it looks for next is only its recovery.
	closed bool
}

// followers are for the words that the parser knows only by looking past them.
var followers = map[string]string{"group": "by", "order": "by", "partition": "by", "nulls": "first last"}

func (p *parser) seekAfterLast() {
	last := len(p.Tokens) - 2
	if last < 0 || followers[p.Tokens[last].Word] == "" || last > 0 && slices.Contains([]string{".", "as", "within", "ignore"}, p.Tokens[last-1].Word) {
		return
	}
	p.sought.words, p.sought.closed = strings.Fields(followers[p.Tokens[last].Word]), true
}

// isSeeking reports whether Expect wants to know what may be the token n ahead.
func (p *parser) isSeeking(n int) bool {
	return p.sought != nil && !p.sought.closed && p.at+n == len(p.Tokens)-1
}

// seek notes that any of these words may come next.
func (p *parser) seek(words string) {
	if p.sought != nil {
		p.seekAt(0, words)
	}
}

func (p *parser) seekAt(n int, words string) {
	if p.isSeeking(n) {
		p.sought.words = append(p.sought.words, strings.Fields(words)...)
	}
}

// seekRest notes the word of a phrase that the text stops short of.
func (p *parser) seekRest(phrase []string) {
	for n, word := range phrase {
		p.seekAt(n, word)
		if p.token(n).Word != word {
			return
		}
	}
}

func (p *parser) seekOperand() {
	if p.isSeeking(0) {
		p.seek(operandWords)
		p.sought.Operand = true
	}
}

func (p *parser) seekType() {
	if p.isSeeking(0) {
		p.sought.Type = true
	}
}

func (p *parser) seekTable() {
	if p.isSeeking(0) {
		p.sought.Table = true
	}
}

func (p *parser) seekOperator() {
	p.seek("and or is in not like ilike between similar glob rlike collate at")
	if p.is("not") {
		p.seekAt(1, "in like ilike between")
	}
}

// stopSeeking is called at each error. One that is earlier in the text changes nothing.
func (p *parser) stopSeeking() {
	if p.sought != nil && (p.atEnd() || len(p.sought.words) > 0) {
		p.sought.closed = true
	}
}
