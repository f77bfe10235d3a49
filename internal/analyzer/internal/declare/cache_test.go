package declare_test

import (
	"reflect"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
)

type memoryCache map[front.Key][]byte

func (c memoryCache) Get(key front.Key) []byte       { return c[key] }
func (c memoryCache) Put(key front.Key, data []byte) { c[key] = data }

func TestFileSurvivesTheCache(t *testing.T) {
	sources, key := &front.Sources{Cache: memoryCache{}}, front.KeyOf("m.py")
	want := declare.SampleFile()
	sources.Remember(key, want)
	var got *declare.File
	if found := sources.Recall(key, &got); !found || !reflect.DeepEqual(got, want) {
		t.Errorf("found = %v\ngot  %+v\nwant %+v", found, got, want)
	}
}
