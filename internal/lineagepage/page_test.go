package lineagepage

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func written(t *testing.T, page Page) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, page); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func between(t *testing.T, text, open, end string) string {
	t.Helper()
	_, rest, found := strings.Cut(text, open)
	if !found {
		t.Fatalf("the page has no %s", open)
	}
	inside, _, _ := strings.Cut(rest, end)
	return inside
}

const dataElement = `<script id="data" type="application/json">`

func TestNamesAndDocsStayText(t *testing.T) {
	const odd = "</script></title><!-- <b>a & b</b> {{script}} \u2028"
	page := written(t, Page{Title: odd, Ref: odd, Tables: []Table{{
		Name: odd, Doc: odd, Columns: []Column{{Column: contract.Column{Name: odd, Doc: odd}}}, Problems: []Problem{{Message: odd}},
	}}})
	if strings.Contains(page, "<b>") || strings.Count(page, "</script>") != 2 || strings.Count(page, "</title>") != 1 {
		t.Error("a name became markup")
	}
	var back struct{ Tables []struct{ Doc string } }
	if err := json.Unmarshal([]byte(between(t, page, dataElement, "</script>")), &back); err != nil || back.Tables[0].Doc != odd {
		t.Errorf("the doc came back as %+v, %v", back, err)
	}
}

func TestColumnsAreSpelledAsInContracts(t *testing.T) {
	zero := contract.Int(0)
	page := written(t, Page{Tables: []Table{{Name: "public.t", Columns: []Column{
		{Column: contract.Column{Name: "fare", Type: contract.DecimalOf(12, 2), Constraints: []contract.Constraint{{Kind: contract.Range, Min: &zero}}}},
		{Column: contract.Column{Name: "tip"}, NullsUnknown: true},
	}}}})
	const want = `[{"name":"fare","type":"Decimal(12,2)","nulls":"required","constraints":["Range(min=0)"]},{"name":"tip"}]`
	if data := between(t, page, dataElement, "</script>"); !strings.Contains(data, want) {
		t.Errorf("got %s, want the columns %s", data, want)
	}
}

func TestPageIsSelfContained(t *testing.T) {
	page := written(t, Page{})
	if address := regexp.MustCompile(`https?://\S+`).FindString(page); address != "" {
		t.Errorf("the page names %s", address)
	}
	policy := between(t, page, `Content-Security-Policy" content="`, `"`)
	for _, element := range []string{between(t, page, "<style>", "</style>"), between(t, page, `<script type="module">`, "</script>")} {
		if element == "" || !strings.Contains(policy, digest(element)) {
			t.Errorf("the policy %q would block %.40q", policy, element)
		}
	}
}

func TestNestedFieldsKeepTheirPromises(t *testing.T) {
	zip := contract.Column{Name: "zip", Type: contract.Of(contract.String), Nullable: true, Doc: "Five digits.", Constraints: []contract.Constraint{{Kind: contract.Unique}}}
	page := written(t, Page{Tables: []Table{{Columns: []Column{
		{Column: contract.Column{Name: "address", Type: contract.Type{Kind: contract.Struct, Fields: []contract.Column{zip}}}},
	}}}})
	const want = `"fields":[{"name":"zip","type":"String","nulls":"nullable","doc":"Five digits.","constraints":["Unique"]}]`
	if data := between(t, page, dataElement, "</script>"); !strings.Contains(data, want) {
		t.Errorf("got %s, want %s", data, want)
	}
}
