package restclient

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestHeadersGoOnlyToTheirHost(t *testing.T) {
	s, login := newService(t), newService(t)
	issue := func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, `{"access_token": "issued"}`)
	}
	s.before = func(w http.ResponseWriter, r *http.Request) bool {
		switch realm := r.Header.Get("Polaris-Realm"); {
		case realm != "north":
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"error": {"message": "no realm <%s>"}}`, realm)
		case r.Method == http.MethodPost:
			issue(w)
		default:
			return false
		}
		return true
	}
	login.before = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Polaris-Realm") != "" {
			t.Errorf("another host got the header, at %s", r.URL)
		}
		if r.Method == http.MethodPost {
			issue(w)
		}
		return r.Method == http.MethodPost
	}
	with := func(entry string) string {
		s.tokens = nil
		configure(t, s.URL+": {"+entry+"}")
		return load(t.Context(), open(t, s.URL+"/api", false), "", "Taxi.Trips") + " " + s.tokens[len(s.tokens)-1]
	}
	const north = "headers: {Polaris-Realm: north}"
	expect(t, with("headers: {Polaris-Realm: north, Authorization: Basic bWU=}"), trips+" Basic bWU=")
	expect(t, with(north+", client_id: me, client_secret: hush"), trips+" Bearer issued")
	expect(t, with(north+", client_id: me, client_secret: hush, token_url: "+login.URL), trips+" Bearer issued")
	expect(t, load(t.Context(), open(t, login.URL+"/api", true), "", "Taxi.Trips"), trips)
	expect(t, with("headers: {Polaris-Realm: south}"), "no realm <***>")
	t.Setenv(hostTokensVariable, s.URL+"=given")
	expect(t, with(north+", token: filed"), trips+" Bearer given")
}

// madeUpAWSUser keeps the SDK from every source of credentials but the test's own.
func madeUpAWSUser(t *testing.T) {
	profiles := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(profiles, []byte("[profile lake]\nregion=eu-west-3\naws_access_key_id=LAKE\naws_secret_access_key=LAKE-secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": profiles, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_ACCESS_KEY_ID": "ME", "AWS_SECRET_ACCESS_KEY": "ME-secret", "AWS_SESSION_TOKEN": "session-secret",
	} {
		t.Setenv(name, value)
	}
}

var authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=(\w+)/([^,]+), SignedHeaders=([^,]+), Signature=(\w+)$`)

// signedBy checks a signature without the SDK, and returns its key, region and service.
func signedBy(r *http.Request) string {
	parts := authorization.FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil {
		return ""
	}
	id, scope, signed, signature := parts[1], parts[2], parts[3], parts[4]
	canonical := []string{r.Method, strings.ReplaceAll(r.URL.EscapedPath(), "%", "%25"), strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20")}
	r.Header.Set("Host", r.Host)
	for name := range strings.SplitSeq(signed, ";") {
		canonical = append(canonical, name+":"+r.Header.Get(name))
	}
	canonical = append(canonical, "", signed, fmt.Sprintf("%x", sha256.Sum256(nil)))
	text := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(strings.Join(canonical, "\n"))))
	steps, key := strings.Split(scope, "/"), []byte("AWS4"+id+"-secret")
	for _, step := range append(steps, text) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(step))
		key = mac.Sum(nil)
	}
	if fmt.Sprintf("%x", key) != signature {
		return ""
	}
	return id + " " + steps[1] + " " + steps[2]
}

func TestSigV4(t *testing.T) {
	s, stranger := newService(t), newService(t)
	madeUpAWSUser(t)
	const bucket = "arn:aws:s3tables:eu-north-1:000000000000:bucket/lake"
	var want string
	s.before = func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case signedBy(r) != want:
			w.WriteHeader(http.StatusForbidden)
			_, _ = fmt.Fprintf(w, `{"message": "Wrong signature.\nx-amz-security-token:%s"}`, r.Header.Get("X-Amz-Security-Token"))
		case r.URL.Path == "/moved/v1/config":
			http.Redirect(w, r, "/api/v1/config", http.StatusTemporaryRedirect)
		case r.URL.Path == "/api/v1/config":
			_, _ = fmt.Fprintf(w, `{"defaults": {"prefix": %q}, "overrides": {"uri": %q}}`, strings.NewReplacer(":", "%3A", "/", "%2F").Replace(bucket), s.URL+"/api")
		default:
			r.URL.Path = strings.Replace(r.URL.Path, bucket, "p", 1)
			return false
		}
		return true
	}
	with := func(entry string) string {
		configure(t, s.URL+": {headers: {X-Amz-Note: a}, sigv4: {"+entry+"}}")
		c, err := Open(s.URL+"/moved?warehouse="+bucket, false)
		if err != nil {
			return err.Error()
		}
		defer c.Close()
		return load(t.Context(), c, "", "taxi.trips")
	}
	want = "ME eu-north-1 s3tables"
	expect(t, with("service: s3tables, region: eu-north-1"), trips)
	expect(t, with("service: glue, region: eu-north-1"), "403: Wrong signature. x-amz-security-token:***; check your AWS credentials")
	expect(t, with("service: glue"), "they name no region")
	expect(t, with("region: eu-north-1"), "needs a service")
	want = "LAKE eu-west-3 glue"
	expect(t, with("service: glue, profile: lake"), trips)

	expect(t, load(t.Context(), open(t, stranger.URL+"/api?rest.sigv4-enabled=true", true), "", "Taxi.Trips"), trips)
	if sent := strings.Join(stranger.tokens, ""); sent != "" {
		t.Errorf("a host that the user gave no sigv4 got %q", sent)
	}
}
