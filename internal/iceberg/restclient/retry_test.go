package restclient

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestRetryAfterIsWaitedFor(t *testing.T) {
	serverClock := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	for name, header := range map[string]map[string]string{
		"seconds": {"Retry-After": "1"},
		"a date":  {"Retry-After": serverClock.Add(time.Second).Format(http.TimeFormat), "Date": serverClock.Format(http.TimeFormat)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newService(t)
			var asked []time.Time
			s.before = func(w http.ResponseWriter, _ *http.Request) bool {
				asked = append(asked, time.Now())
				if len(asked) > 1 {
					return false
				}
				for name, value := range header {
					w.Header().Set(name, value)
				}
				w.WriteHeader(http.StatusTooManyRequests)
				return true
			}
			expect(t, load(t.Context(), open(t, s.URL+"/api", false), "", "Taxi.Trips"), trips)
			if waited := asked[1].Sub(asked[0]); waited < time.Second {
				t.Errorf("it asked again after %s", waited)
			}
		})
	}
}

func TestBeingToldToWaitUsesUpNoAttempt(t *testing.T) {
	s := newService(t)
	var asked atomic.Int32
	s.before = func(w http.ResponseWriter, _ *http.Request) bool {
		if asked.Add(1) > attempts {
			return false
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	}
	expect(t, load(t.Context(), open(t, s.URL+"/api", false), "", "Taxi.Trips"), trips)
}

func TestALongWaitIsRefusedAndStillKept(t *testing.T) {
	for _, busy := range []string{"/config", "/oauth/tokens", "/namespaces", "/tables/Trips"} {
		s := newService(t)
		if busy == "/oauth/tokens" {
			configure(t, s.URL+": {client_id: me, client_secret: hush}")
		}
		s.before = func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, busy) {
				return false
			}
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		}
		c := open(t, s.URL+"/api", false)
		expect(t, load(t.Context(), c, "", "taxi.trips"), "it is busy, and asks to be left alone for ")
		asked := len(s.requests)
		c.refresh()
		expect(t, load(t.Context(), c, "", "Taxi.legacy"), "it is busy")
		if len(s.requests) > asked {
			t.Errorf("%s: it went on to ask for %q", busy, s.requests[asked:])
		}
	}
}
