//go:build integration && nightly

package main

import "testing"

// This one waits out the check's whole time limit.
func TestCheckAdapterFindsAnAdapterThatServesOneAtATime(t *testing.T) {
	wantDepartures(t, "serial", "a request is served while another waits")
}
