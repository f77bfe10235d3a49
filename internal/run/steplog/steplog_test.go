package steplog

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestASecretIsHiddenHoweverItIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[A-Z]{4}[a-z "'\\/&é]{0,30}(\n[A-Z]{4}[a-z]{0,9})?`).Draw(t, "secret")
		var printed strings.Builder
		log := &Log{Secrets: Concealer([]string{secret, ""}), Print: func(line string) { printed.WriteString(line) }}
		text := fmt.Sprintf("<%s> %[1]q %s %.20s", secret, url.QueryEscape(secret), strings.Split(secret, "\n")[0])
		for text != "" {
			size := rapid.IntRange(1, len(text)).Draw(t, "size")
			_, _ = log.Write([]byte(text[:size]))
			text = text[size:]
		}
		all := log.Close() + printed.String()
		for line := range strings.Lines(secret) {
			if strings.Contains(all, line[:4]) || !strings.HasPrefix(all, "<***") {
				t.Fatalf("the log is %q", all)
			}
		}
	})
}

func TestALogKeepsItsEndAndABarsLastState(t *testing.T) {
	lines := 0
	log := &Log{Secrets: Concealer(nil), Print: func(string) { lines++ }}
	for range 100 {
		_, _ = fmt.Fprintln(log, strings.Repeat("x", 2*longestLine))
	}
	_, _ = fmt.Fprint(log, "10%\r50%\r100%\r\nlast \xff")
	kept := log.Close()
	if lines != 102 || len(kept) > longestLog || !strings.HasPrefix(kept, "(85 earlier lines") || !strings.HasSuffix(kept, "x\n100%\nlast \ufffd") {
		t.Errorf("%d lines, %d bytes: %.40q ... %q", lines, len(kept), kept, kept[len(kept)-20:])
	}
}
