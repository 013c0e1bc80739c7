//go:build adapter

package main

// Only the recipe sets the tag, so that building and testing the rest of the module needs no C compiler.
import _ "github.com/duckdb/duckdb-go/v2"
