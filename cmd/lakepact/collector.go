package main

import (
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// These are the percentages by which memory may grow between collections. Python without a project
// keeps the trees of all its files, which each collection must go through.
const (
	projectGrowth = 35
	looseGrowth   = 70
	typingGrowth  = 300
)

// typingPause is how long an editor must be silent before the server collects.
const typingPause = 2 * time.Second

// setCollector does nothing if the user has made the choice.
func setCollector(growth int) (isSet bool) {
	if os.Getenv("GOGC") != "" {
		return false
	}
	debug.SetGCPercent(growth)
	return true
}

// tuneCollector lets a small check end with few collections, and keeps a large one close to the memory that it needs.
// The collector counts the block that it returns as in use. Nothing touches that block, so it takes no memory.
func tuneCollector() []byte {
	if !setCollector(projectGrowth) {
		return nil
	}
	return make([]byte, 48<<20)
}

// spareCollections keeps a run of small steps from collecting after every few, with a block such as tuneCollector's.
func spareCollections() []byte { return make([]byte, 32<<20) }

// collectInPauses puts off collections while an editor's messages arrive, since one slows each edit that it overlaps.
func collectInPauses(messages io.Reader) io.Reader {
	if !setCollector(typingGrowth) {
		return messages
	}
	return &pauseReader{messages, time.AfterFunc(typingPause, collectIfGrown)}
}

// pauseReader starts its timer again after each read.
type pauseReader struct {
	io.Reader
	pause *time.Timer
}

func (r *pauseReader) Read(p []byte) (int, error) {
	defer r.pause.Reset(typingPause)
	return r.Reader.Read(p)
}

// collectIfGrown hands memory back, if the heap is half as large again as what the last collection kept.
func collectIfGrown() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	if used, kept := heap[0].Value.Uint64(), heap[1].Value.Uint64(); used > kept+kept/2 {
		debug.FreeOSMemory()
	}
}
