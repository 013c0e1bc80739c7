package main

import (
	"strings"
	"testing"
)

func TestCheckAdapterRefusesBadInput(t *testing.T) {
	t.Setenv("ICETRIAL_TOKEN", "")
	for args, want := range map[string]string{
		"":                                      "either an engine's name or --address",
		"own --address 127.0.0.1:1":             "either an engine's name or --address",
		"--address 127.0.0.1":                   "HOST:PORT",
		"--address 127.0.0.1:1":                 "set ICETRIAL_TOKEN",
		"onw --engines-dir testdata/own-engine": `"own"`,
	} {
		output, status := runStackCommand(t.Context(), strings.Fields("check-adapter "+args)...)
		if status != statusBadInput || !strings.Contains(output, want) {
			t.Errorf("%s: status %d: %s", args, status, output)
		}
	}
}
