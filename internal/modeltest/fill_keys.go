package modeltest

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/testfile"
)

// keys lists the positions of each key's columns. The single ones come first, since they also settle any key that they are in.
func (t *table) keys() (keys [][]int) {
	var primary []int
	for i, column := range t.contract.Columns {
		if column.Has(contract.Unique) {
			keys = append(keys, []int{i})
		}
		if column.Has(contract.PrimaryKey) {
			primary = append(primary, i)
		}
	}
	if primary != nil {
		keys = append(keys, primary)
	}
	return keys
}

// fillUnique fills those of a key's columns that are keys by themselves.
func (f *filler) fillUnique(t *table, key []int) {
	for _, i := range key {
		if t.contract.Columns[i].Has(contract.Unique) {
			f.fillKey(t, []int{i})
		}
	}
}

func keyText(row testfile.Value, key []int) (text string) {
	for _, i := range key {
		text += strconv.Itoa(int(row.Parts[i].State)) + strconv.Quote(row.Parts[i].Text)
	}
	return text
}

// fillKey gives each row the first values that no other has. Where there are none, it leaves the row to repeat a key, which the validator reports.
func (f *filler) fillKey(t *table, key []int) {
	free := func(row testfile.Value) []int {
		return slices.DeleteFunc(slices.Clone(key), func(i int) bool { return row.Parts[i].State != testfile.Omitted })
	}
	// The rows with the least freedom choose first.
	rows := slices.SortedStableFunc(slices.Values(t.rows), func(a, b testfile.Value) int { return len(free(a)) - len(free(b)) })
	used, tried, choices := map[string]bool{}, map[string]int{}, map[int][]string{}
	for _, row := range rows {
		columns, start := free(row), keyText(row, key)
		for _, i := range columns {
			if _, isKnown := choices[i]; !isKnown {
				choices[i] = f.choices(t.contract.Columns[i], len(rows))
			}
		}
		for len(columns) > 0 && setNth(row, columns, choices, tried[start]) && used[keyText(row, key)] {
			tried[start]++
		}
		used[keyText(row, key)] = true
	}
}

// setNth gives a row the nth combination of some columns' choices, in which the last column varies first. With too few, it leaves them out.
func setNth(row testfile.Value, columns []int, choices map[int][]string, n int) bool {
	isFound := true
	for _, i := range slices.Backward(columns) {
		if len(choices[i]) == 0 {
			isFound = false
			break
		}
		row.Parts[i], n = testfile.Of(choices[i][n%len(choices[i])]), n/len(choices[i])
	}
	if isFound && n == 0 {
		return true
	}
	for _, i := range columns {
		row.Parts[i] = testfile.Value{}
	}
	return false
}
