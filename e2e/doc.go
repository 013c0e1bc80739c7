// Package e2e tests the icetrial program as its users run it, on real engines.
// The tests need the build tag integration, and the slow ones nightly as well.
package e2e
