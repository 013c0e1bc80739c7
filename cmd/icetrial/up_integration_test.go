//go:build integration

package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/stack/stacktest"
)

func TestUpKeepsAStackForOthersUntilInterrupted(t *testing.T) {
	registry, err := engines.Load()
	if err != nil {
		t.Fatal(err)
	}
	var engine string
	for _, candidate := range registry.All() {
		if engine == "" && candidate.Driver == "adapter" {
			engine = candidate.Name
		}
	}
	out := filepath.Join(t.TempDir(), "my stack")
	attach, args := filepath.Join(out, "attach.yaml"), []string{
		"up",
		"--runtime=process",
		"--engine",
		engine,
		"--out",
		out,
	}
	ctx, interrupt := context.WithCancel(t.Context())
	var said string
	var status int
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		said, status = runStackCommand(ctx, args...)
	}()
	defer func() { interrupt(); <-ended }()
	var info os.FileInfo
	stacktest.Eventually(t, "the stack is up", func() bool { info, err = os.Stat(attach); return err == nil })
	file, err := config.Load(attach)
	if err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the file has mode %v: %v", info.Mode(), err)
	}
	if output, status := runStackCommand(t.Context(), "doctor", "--config", attach); status != statusOK ||
		strings.Count(output, "answers at") != 3 {
		t.Errorf("doctor gives status %d: %s", status, output)
	}
	if output, status := runStackCommand(t.Context(), args...); status != statusBadInput {
		t.Errorf("a second stack in the same folder gives status %d: %s", status, output)
	}

	interrupt()
	<-ended
	if _, err := os.Stat(attach); status != statusOK || err == nil ||
		!strings.Contains(said, "run --config '"+attach+"'") {
		t.Errorf("status %d, the file: %v, output: %s", status, err, said)
	}
	for _, secret := range file.Secrets {
		if strings.Contains(said, secret) {
			t.Errorf("it printed a secret: %s", said)
		}
	}
}
