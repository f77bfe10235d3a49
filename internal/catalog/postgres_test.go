package catalog

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/catalog/store"
)

// flakyLink stands between a catalog and the test's PostgreSQL server, and fails on request.
type flakyLink struct {
	// onCommit, if set, is called in place of passing the next COMMIT on.
	onCommit atomic.Pointer[func(pass func())]
	down     atomic.Bool
	open     sync.Map
	// cancels counts the requests to cancel a query.
	cancels atomic.Int32
}

// cancelCode follows the length that starts a request to cancel.
var cancelCode = []byte{0x04, 0xd2, 0x16, 0x2e}

func (f *flakyLink) cut() {
	f.open.Range(func(conn, _ any) bool { _ = conn.(net.Conn).Close(); return true })
}

func (f *flakyLink) carry(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	f.open.Store(client, nil)
	go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
	for buffer := make([]byte, 1<<16); !f.down.Load(); {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		if n > 8 && bytes.Equal(buffer[4:8], cancelCode) {
			f.cancels.Add(1)
		}
		pass := func() { _, _ = server.Write(buffer[:n]) }
		if bytes.Contains(buffer[:n], []byte("commit\x00")) {
			if fault := f.onCommit.Swap(nil); fault != nil {
				(*fault)(pass)
				return
			}
		}
		pass()
	}
}

// behindFlakyLink returns a lake, and a second client of it that goes through the link.
func behindFlakyLink(t *testing.T) (direct, flaky *lake, link *flakyLink) {
	if os.Getenv("LAKEPACT_TEST_POSTGRES") == "" {
		t.Skip("needs scripts/with-services")
	}
	direct = newLake(t)
	flaky, link = direct.behindLink()
	return direct, flaky, link
}

func (l *lake) behindLink() (*lake, *flakyLink) {
	link := &flakyLink{}
	listener, location := must(net.Listen("tcp", "127.0.0.1:0")), must(url.Parse(l.options.Location))
	l.t.Cleanup(func() { _ = listener.Close(); link.cut() })
	go func(address string) {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go link.carry(client, address)
		}
	}(location.Host)
	location.Host = listener.Addr().String()
	through := *l
	through.options.Location = location.String()
	return through.another(), link
}

func TestALostCommitIsFoundOutAndTakesEffectOnce(t *testing.T) {
	for name, fault := range map[string]func(link *flakyLink, pass func()){
		"the request is lost": func(link *flakyLink, _ func()) { link.cut() },
		"the reply is lost":   func(link *flakyLink, pass func()) { link.cut(); pass() },
		"the request is late": func(link *flakyLink, pass func()) { link.cut(); time.Sleep(300 * time.Millisecond); pass() },
	} {
		t.Run(name, func(t *testing.T) {
			direct, flaky, link := behindFlakyLink(t)
			arm := func() { link.onCommit.Store(new(func(pass func()) { fault(link, pass) })) }
			arm()
			commit := flaky.load(Main, "log", Append, "1")
			if log := must(direct.at(Main).Log(ctx, nil, 0)); len(log) != 2 || log[0].Commit != commit || link.onCommit.Load() != nil {
				t.Fatalf("after commit %s the log is %+v", commit, log)
			}
			arm()
			flaky.branch("side", Main)
			r := flaky.begin(Main, "")
			flaky.step(r, "log", Append, "2")
			arm()
			must(r.Publish(ctx, false))
			direct.holds(Main, "log", "1", "2")
			direct.sound()
		})
	}
}

func TestARunOutlastsAnOutage(t *testing.T) {
	direct, flaky, link := behindFlakyLink(t)
	r := flaky.begin(Main, "")
	flaky.step(r, "a", Replace, "1")
	link.down.Store(true)
	link.cut()
	time.AfterFunc(300*time.Millisecond, func() { link.down.Store(false) })
	flaky.step(r, "b", Replace, "1", "a")
	for deadline := time.Now().Add(time.Minute); must(direct.Run(ctx, r.ID)).Status != Running; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the lease was not taken again")
		}
	}
	must(r.Publish(ctx, false))
	direct.holds(Main, "b", "1")
}

func TestACommitThatCannotBeFoundOutSaysSo(t *testing.T) {
	direct, flaky, link := behindFlakyLink(t)
	impatient, giveUp := context.WithCancel(ctx)
	link.onCommit.Store(new(func(pass func()) {
		link.down.Store(true)
		link.cut()
		pass()
		time.AfterFunc(200*time.Millisecond, giveUp)
	}))
	_, err := flaky.Commit(impatient, Change{Writes: []Write{must(flaky.newWrite("a", Replace, nil, "1"))}})
	if !errors.Is(err, ErrUnknownOutcome) {
		t.Fatal(err)
	}
	direct.sound()
}

func TestPasswordsAreNeverPrinted(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	host := listener.Addr().String()
	locations := []string{
		"postgres://me:hunter2@" + host + "/db", "postgresql://me@" + host + "/db?password=hunter2&sslmode=disable",
		"postgres://me:hunter2@" + host + "/db?sslmode=wrong", "postgres://me:hun%zzter2@" + host + "/db",
		"mysql://me:hunter2@" + host + "/db",
	}
	if server := os.Getenv("LAKEPACT_TEST_POSTGRES"); server != "" {
		locations = append(locations, "postgres://lakepact:hunter2@"+must(url.Parse(server)).Host+"/postgres")
	}
	for _, location := range locations {
		if _, err := Open(ctx, Options{Location: location}); err == nil || strings.Contains(err.Error(), "ter2") {
			t.Errorf("%s: %v", location, err)
		}
	}
	for _, password := range []string{"hun/ter2", "hun#ter2", "hun@ter2", "hun:ter2", "12/ter2", "hun?ter2"} {
		if shown := store.Redact("postgres://me:" + password + "@host/db"); strings.Contains(shown, "ter2") || strings.Contains(shown, "hun") {
			t.Errorf("%s is shown as %s", password, shown)
		}
	}
}
