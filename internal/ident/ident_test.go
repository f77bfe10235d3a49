package ident

import "testing"

func TestSameAgreesWithFold(t *testing.T) {
	names := []string{"", "a", "A", "ab", "é", "É", "e", "σ", "ς", "Σ", "s", "ſ", "i", "İ", "k", "\u212a", "\xff", "\xfe"}
	for _, a := range names {
		for _, b := range names {
			if got, want := Same(a, b), Fold(a) == Fold(b); got != want {
				t.Errorf("Same(%q, %q) = %v", a, b, got)
			}
		}
	}
	if !Same("Größe", "GRÖßE") || Same("fare", "fares") {
		t.Error("Same does not go by case alone")
	}
}
