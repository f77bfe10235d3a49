// Command tpc writes what DuckDB generates for TPC-H and TPC-DS into a folder.
//
//	tpc h FOLDER SCALE      for the scales 0.01, 0.1 and 1, which have published answers
//	tpc ds FOLDER
package main

import (
	"log"
	"os"

	"github.com/lakepact/lakepact/internal/duck"
)

func main() {
	conn := must(must(duck.Open(nil)).Connect())
	switch arguments := os.Args[1:]; {
	case len(arguments) == 3 && arguments[0] == "h":
		tpch(conn, arguments[1], arguments[2])
	case len(arguments) == 2 && arguments[0] == "ds":
		tpcds(conn, arguments[1])
	default:
		log.Fatal("usage: tpc h FOLDER SCALE, or tpc ds FOLDER")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
