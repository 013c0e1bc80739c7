package inventory

import "testing"

func TestANameIsSpeltAsEachEngineQuotesIt(t *testing.T) {
	for _, c := range [][3]string{
		{`iceberg."ns"."t7"`, "sales.order lines", `iceberg."sales"."order lines"`},
		{`iceberg."ns"."t7"`, `eu.sales."v1.0 $1"`, `iceberg."eu.sales"."v1.0 $1"`},
		{"CALL x(table => '`iceberg`.`ns`.`t7`')", "eu.sales.ns", "CALL x(table => '`iceberg`.`eu`.`sales`.`ns`')"},
		{`[]string{"ns", "t7"}`, "eu.sales.a/b", `[]string{"eu", "sales", "a/b"}`},
		{`load_table(('ns', 't7'))`, "eu.sales.köln", `load_table(('eu', 'sales', 'köln'))`},
		{"'`ns`.`t7`'", "sales.o'brien", "'`NAMESPACE`.`TABLE`'"},
		{`"ns"."t7"`, "s3://lake/t/7.metadata.json", `"NAMESPACE"."TABLE"`},
	} {
		got, spelt := Spell(c[0], `\bns\b`, `\bt7\b`, c[1])
		if placeholder, _ := Spell(c[0], `\bns\b`, `\bt7\b`, ""); got != c[2] || spelt == (got == placeholder) {
			t.Errorf("%s: want %s, got %s (%v)", c[1], c[2], got, spelt)
		}
	}
}
