// Package stacktest gives tests fake services, and a Docker engine where there is one.
//
// Without an engine, a test that needs one is skipped, unless ICETRIAL_TEST_DOCKER is
// "required". ICETRIAL_TEST_NETNS names the network namespace that the engine
// lives in, if it has its own: published ports exist only there.
package stacktest

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/icetrial/icetrial/internal/stack/docker"
)

const netnsVariable = "ICETRIAL_TEST_NETNS"

// NeedDocker skips or fails the test if no Docker engine answers.
func NeedDocker(t *testing.T) {
	t.Helper()
	_, err := docker.Connect(t.Context())
	switch {
	case err == nil:
	case os.Getenv("ICETRIAL_TEST_DOCKER") == "required":
		t.Fatalf("ICETRIAL_TEST_DOCKER=required, but %v", err)
	default:
		t.Skipf("skipped: %v", err)
	}
}

// DockerCommand is exec.Command for a program that must reach the engine's published ports.
func DockerCommand(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	NeedDocker(t)
	if netns := os.Getenv(netnsVariable); netns != "" {
		return exec.CommandContext(t.Context(), "nsenter", append([]string{"--net=" + netns, name}, args...)...)
	}
	return exec.CommandContext(t.Context(), name, args...)
}

// WithDocker runs the body of a top-level test where it can reach the engine's published ports.
func WithDocker(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	NeedDocker(t)
	if os.Getenv(netnsVariable) == "" {
		body(t)
		return
	}
	again := DockerCommand(t, os.Args[0], "-test.v", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")
	again.Env = append(os.Environ(), netnsVariable+"=")
	output, err := again.CombinedOutput()
	passed := regexp.MustCompile(`(?m)^--- PASS: ` + regexp.QuoteMeta(t.Name()) + ` `)
	if err != nil ||
		!passed.Match(output) {
		t.Fatalf("in the engine's namespace (%v):\n%s", err, output)
	}
}
