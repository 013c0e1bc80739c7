//go:build integration && nightly

package enginetest

import (
	"testing"

	"github.com/icetrial/icetrial/internal/config"
)

func TestOtherVersions(t *testing.T) {
	t.Run("an older Iceberg", func(t *testing.T) {
		// Its vectorized reader has the known fault decimal-defaults, and the drivers are the subject here.
		rowByRow := map[string]string{"spark.sql.iceberg.vectorization.enabled": "false"}
		b := StartWith(t, config.Engine{Ref: "spark@4.1.2+1.11.0", Settings: rowByRow}, config.Engine{Ref: "trino"})
		b.NoShapes = true
		exercise(t, b)
	})
	t.Run("before v3", func(t *testing.T) {
		b := Start(t, "spark@3.5.3+1.7.1", "trino@476")
		b.OnlyV2 = true
		exercise(t, b)
	})
}

func TestSpark3LosesItsSession(t *testing.T) { lostSession(t, Start(t, "spark@3.5.5+1.10.1")) }
