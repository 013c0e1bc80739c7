//go:build integration && nightly

package enginetest

import "testing"

func TestOtherVersions(t *testing.T) {
	t.Run("an older Iceberg", func(t *testing.T) { exercise(t, Start(t, "spark@4.1.2+1.11.0", "trino")) })
	t.Run("before v3", func(t *testing.T) {
		b := Start(t, "spark@3.5.3+1.7.1", "trino@476")
		b.OnlyV2 = true
		exercise(t, b)
	})
}
