package catalog

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestManyClientsCreateOneCatalog(t *testing.T) {
	options := newLake(t).options
	if IsPostgres(options.Location) {
		options.Location += "_new"
	} else {
		options.Location = filepath.Join(options.Location, "new")
	}
	heads := make([]string, 6)
	var clients sync.WaitGroup
	for i := range heads {
		clients.Go(func() {
			c := must(Open(ctx, options))
			defer c.Close()
			heads[i] = must(c.Resolve(ctx, Main))
		})
	}
	clients.Wait()
	if len(slices.Compact(heads)) != 1 {
		t.Errorf("the clients see the heads %v", heads)
	}
}

func TestRacingAppendsAllLand(t *testing.T) {
	l := newLake(t)
	var clients sync.WaitGroup
	var want []string
	for i := range 8 {
		client, batches := l.another(), []string{fmt.Sprint(i, "a"), fmt.Sprint(i, "b"), fmt.Sprint(i, "c")}
		want = append(want, batches...)
		clients.Go(func() {
			for _, batch := range batches {
				release := must(client.Hold(ctx))
				client.load(Main, "log", Append, batch)
				release()
			}
		})
	}
	for range 5 {
		must(l.Collect(ctx, Collection{}))
	}
	clients.Wait()
	l.holds(Main, "log", want...)
	l.sound()
}
