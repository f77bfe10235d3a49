package app

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/lakepact/lakepact/internal/workspace"
)

func TestServerRetiresOnlyAReplacedCatalog(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "catalog")
	l, err := openCatalogAt(t.Context(), workspace.Place{Catalog: folder, Ref: "main"}, true)
	if err != nil {
		t.Fatal(err)
	}
	s := Env{Log: io.Discard}.follow(l, ServeRequest{ReadToken: "secret"})
	defer s.close()
	ask := func(token string) int {
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/v1/config", nil), httptest.NewRecorder()
		r.Header.Set("Authorization", "Bearer "+token)
		s.ServeHTTP(w, r)
		return w.Code
	}
	first := s.current
	_ = l.Catalog.Close()
	if code := ask("secret"); code < http.StatusInternalServerError || s.current != first {
		t.Errorf("while the database does not answer: status %d, retired = %v", code, s.current != first)
	}
	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	if code := ask("wrong"); code != http.StatusUnauthorized || s.current != first {
		t.Errorf("without the token: status %d, retired = %v", code, s.current != first)
	}
	ask("secret")
	if s.current == first {
		t.Error("a deleted catalog is still served")
	}
}
