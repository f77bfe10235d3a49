package grain

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// table is real rows beside what is claimed of them. A value of 0 is a null.
type table struct {
	known   *Rows
	columns []ID
	rows    []map[ID]int
	story   string
}

type dice struct{ *rand.Rand }

func (d dice) column(t table) ID { return t.columns[d.IntN(len(t.columns))] }

func (d dice) some(t table) (columns []ID) {
	for range d.IntN(3) {
		columns = append(columns, d.column(t))
	}
	return columns
}

func valuesOf(row map[ID]int, columns []ID) (key string, hasNull bool) {
	for _, id := range columns {
		key, hasNull = fmt.Sprint(key, row[id], ","), hasNull || row[id] == 0
	}
	return key, hasNull
}

// onePer keeps the first row of each set of values, and if nullable is set, all those with a null.
func onePer(rows []map[ID]int, columns []ID, nullable bool) (kept []map[ID]int) {
	seen := map[string]bool{}
	for _, row := range rows {
		if key, hasNull := valuesOf(row, columns); !seen[key] || nullable && hasNull {
			seen[key], kept = true, append(kept, row)
		}
	}
	return kept
}

func (d dice) stored() table {
	t := table{columns: []ID{NewID(), NewID(), NewID()}}
	key, required := Key{t.columns[:1+d.IntN(2)], d.IntN(2) == 0}, d.IntN(2) == 0
	for range d.IntN(9) {
		row := map[ID]int{t.columns[0]: d.IntN(3), t.columns[1]: d.IntN(3), t.columns[2]: d.IntN(3)}
		if !required || row[t.columns[0]] != 0 {
			t.rows = append(t.rows, row)
		}
	}
	t.known, t.rows, t.story = Table("t", t.columns, []Key{key}, true), onePer(t.rows, key.Columns, key.Nullable), fmt.Sprint("table", t.columns, key, required)
	if required {
		t.known = t.known.Present(t.columns[0])
	}
	return t
}

func (d dice) condition(left, right table) (c Condition, passes func(map[ID]int) bool) {
	for range d.IntN(3) {
		c.Equal = append(c.Equal, [2]ID{d.column(left), d.column(right)})
		c.Reads = append(c.Reads, c.Equal[len(c.Equal)-1][:]...)
	}
	if d.IntN(3) == 0 {
		c.Constant = []ID{d.column([]table{left, right}[d.IntN(2)])}
		c.Present, c.Reads = c.Constant, append(c.Reads, c.Constant...)
	}
	other := d.some(left)
	c.Reads = append(c.Reads, other...)
	return c, func(row map[ID]int) bool {
		return !slices.ContainsFunc(c.Equal, func(pair [2]ID) bool { return row[pair[0]] == 0 || row[pair[0]] != row[pair[1]] }) &&
			!slices.ContainsFunc(c.Constant, func(id ID) bool { return row[id] != 1 }) && (len(other) == 0 || row[other[0]] != 2)
	}
}

func (d dice) join(left, right table) table {
	keeps := Keeps(d.IntN(4))
	on, passes := d.condition(left, right)
	t := table{Join(left.known, right.known, keeps, on, Cause{What: "join"}), slices.Concat(left.columns, right.columns), nil,
		fmt.Sprintf("join(%s; %s; %d %+v)", left.story, right.story, keeps, on)}
	matched := map[int]bool{}
	for _, l := range left.rows {
		before := len(t.rows)
		for i, r := range right.rows {
			row := maps.Clone(l)
			maps.Copy(row, r)
			if passes(row) {
				t.rows, matched[i] = append(t.rows, row), true
			}
		}
		if len(t.rows) == before && keeps&Left != 0 {
			t.rows = append(t.rows, maps.Clone(l))
		}
	}
	for i, r := range right.rows {
		if !matched[i] && keeps&Right != 0 {
			t.rows = append(t.rows, maps.Clone(r))
		}
	}
	return t
}

func (d dice) query(depth int) table {
	if depth == 0 {
		return d.stored()
	}
	t, added := d.query(depth-1), NewID()
	some, step := d.some(t), d.IntN(8)
	t.story = fmt.Sprint("step", step, some, added, "(", t.story, ")")
	add := func(known *Rows, value func(i int, row map[ID]int) int) {
		for i, row := range t.rows {
			row[added] = value(i, row)
		}
		t.known, t.columns = known, append(t.columns, added)
	}
	switch step {
	case 0:
		c, passes := d.condition(t, t)
		t.known, t.rows = t.known.Where(c), slices.DeleteFunc(t.rows, func(row map[ID]int) bool { return !passes(row) })
	case 1:
		t.rows, t.columns = onePer(t.rows, some, false), some
		add(t.known.Group(some, []ID{added}, Cause{What: "group"}), func(int, map[ID]int) int { return d.IntN(3) })
	case 2:
		from := d.column(t)
		add(t.known.Computed(added, from), func(_ int, row map[ID]int) int { return (row[from] + 1) % 2 })
	case 3:
		counts := map[string]int{}
		add(t.known.Numbered(added, some...), func(_ int, row map[ID]int) int {
			key, _ := valuesOf(row, some)
			counts[key]++
			return counts[key]
		})
	case 4:
		t.known, t.rows = t.known.OnePer(some...), onePer(t.rows, some, false)
	default:
		return d.join(t, d.query(d.IntN(depth)))
	}
	return t
}

func TestNoProvedKeyRepeats(t *testing.T) {
	proved := 0
	for seed := range uint64(20000) {
		d := dice{rand.New(rand.NewPCG(seed, 1))}
		q := d.query(1 + d.IntN(3))
		keys := q.known.Keys(q.columns)
		if some := d.some(q); q.known.IsUnique(some...) {
			keys = append(keys, Key{some, true})
		}
		for _, key := range keys {
			proved++
			if len(onePer(q.rows, key.Columns, key.Nullable)) < len(q.rows) {
				t.Fatalf("seed %d: %v repeats in %s\n%v", seed, key, q.story, q.rows)
			}
			if _, repeats := q.known.mayRepeat(key.Columns...); repeats {
				t.Fatalf("seed %d: %v is both proved and said to repeat in %s", seed, key, q.story)
			}
		}
	}
	if proved < 10000 {
		t.Errorf("only %d keys were proved", proved)
	}
}

func TestJoinsOfAShop(t *testing.T) {
	customer, order, orderedBy, shipping, itemOf, line, qty := NewID(), NewID(), NewID(), NewID(), NewID(), NewID(), NewID()
	customers := Table("customers", []ID{customer}, []Key{{Columns: []ID{customer}}}, true).Present(customer)
	orders := Table("orders", []ID{order, orderedBy, shipping}, []Key{{Columns: []ID{order}}}, true).Present(order)
	items := Table("items", []ID{itemOf, line, qty}, []Key{{Columns: []ID{itemOf, line}}}, true)
	on := func(a, b ID) Condition { return Condition{Equal: [][2]ID{{a, b}}, Reads: []ID{a, b}} }
	for keeps := range Keeps(4) {
		looked := Join(orders, customers, keeps, on(orderedBy, customer), Cause{What: "join"})
		if repeat, repeats := looked.mayRepeat(customer); !looked.IsUnique(order) || !repeats || repeat.Table != "orders" {
			t.Errorf("keeping %d: an order is unique: %v; a customer repeats: %v", keeps, looked.IsUnique(order), repeat)
		}
	}
	fanned := Join(orders, items, 0, on(order, itemOf), Cause{What: "join"})
	undeclared := Join(orders, Table("items", []ID{itemOf}, nil, false), 0, on(order, itemOf), Cause{What: "join"})
	for name, c := range map[string]struct {
		rows           *Rows
		measure, group []ID
		want           bool
	}{
		"shipping":           {fanned, []ID{shipping}, nil, true},
		"quantities":         {fanned, []ID{qty}, nil, false},
		"their product":      {fanned, []ID{shipping, qty}, nil, false},
		"for each line":      {fanned, []ID{shipping}, []ID{line}, false},
		"of the first line":  {fanned.Where(Condition{Constant: []ID{line}}), []ID{shipping}, nil, false},
		"after a rare test":  {fanned.Where(Condition{Unknown: []ID{qty}}), []ID{shipping}, nil, false},
		"with no known keys": {undeclared, []ID{shipping}, nil, false},
	} {
		if _, got := c.rows.Repeated(c.measure, c.group); got != c.want {
			t.Errorf("the sum of %s counts twice: %v", name, got)
		}
	}
}

func TestUnknownConditionOnAGroupsKeyIsNoEvidence(t *testing.T) {
	order, item, ordered := NewID(), NewID(), NewID()
	orders := Table("orders", []ID{order}, []Key{{Columns: []ID{order}}}, true)
	totals := Table("items", []ID{item, ordered}, []Key{{Columns: []ID{item}}}, true).Group([]ID{ordered}, nil, Cause{What: "this GROUP BY"})
	both := []ID{order, ordered}
	for _, keeps := range []Keeps{0, Left} {
		if repeat, repeats := Join(orders, totals, keeps, Condition{Reads: both, Unknown: both}, Cause{What: "this join"}).mayRepeat(order); repeats {
			t.Errorf("keeps %d: %+v", keeps, repeat)
		}
		if _, repeats := Join(orders, totals, keeps, Condition{}, Cause{What: "this join"}).mayRepeat(order); !repeats {
			t.Errorf("keeps %d: a join on nothing repeats no order", keeps)
		}
	}
}
