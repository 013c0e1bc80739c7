package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func BenchmarkLogs(b *testing.B) {
	m := newBench(b)
	l := newTestLake(b)
	l.withDeletes("sales.orders", 1)
	file := l.inventory("tables: [sales.orders]")
	agent := sparkAgent("3.5.5", "1.8.1", "local-1")
	for _, c := range []struct {
		name, start, between, end string
		records                   int
		record                    func(user string, i int) string
	}{
		{"s3", "", "", "", 2_000_000, func(user string, i int) string {
			return s3Record(fmt.Sprint(role, user, "/", i), "REST.GET.OBJECT", fmt.Sprintf("t1/data/day%%253D%d/%d.parquet", i%30, i), agent)
		}},
		{"cloudtrail", `{"Records":[`, ",", "]}", 100_000, func(user string, i int) string {
			return fmt.Sprintf(trailRecord, role+user, i, agent)
		}},
		{"trino", "", "\n", "", 20_000, func(user string, i int) string {
			return fmt.Sprintf(queryRecord, i, strings.Repeat(`{\"id\":\"10\",\"name\":\"Output\",\"columns\":[1,2]}\n`, 200), user)
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			log, err := os.Create(filepath.Join(b.TempDir(), "log"))
			if err != nil {
				b.Fatal(err)
			}
			out := bufio.NewWriter(log)
			fmt.Fprint(out, c.start)
			for i := 1; i < c.records; i++ {
				fmt.Fprint(out, c.record(fmt.Sprint("user", i%50), i), c.between)
			}
			fmt.Fprint(out, c.record("last", 0), c.end)
			if err := out.Flush(); err != nil {
				b.Fatal(err)
			}
			size, _ := log.Seek(0, 1)
			_ = log.Close()
			m.run(b, []string{"inventory", file, "--from-log", log.Name()}, func(draft string) bool {
				// Only the log's last record names the last user.
				return strings.Count(draft, "{name: user") == 50 && strings.Contains(draft, "{name: last-1")
			})
			b.ReportMetric(float64(size)/1e6, "log-MB")
		})
	}
}

const trailRecord = `{"eventVersion":"1.11","userIdentity":{"type":"AssumedRole","principalId":"AROAEXAMPLE:run","arn":"%[1]s/%[2]d",` +
	`"accountId":"1","accessKeyId":"ASIAEXAMPLE","sessionContext":{"sessionIssuer":{"type":"Role","arn":"%[1]s","accountId":"1"},` +
	`"attributes":{"creationDate":"2026-02-06T00:00:00Z","mfaAuthenticated":"false"}}},"eventTime":"2026-02-06T00:00:38Z",` +
	`"eventSource":"s3.amazonaws.com","eventName":"GetObject","awsRegion":"eu-west-1","sourceIPAddress":"192.0.2.3","userAgent":"[%[3]s]",` +
	`"requestParameters":{"bucketName":"lake","Host":"lake.s3.eu-west-1.amazonaws.com","key":"t1/data/%[2]d.parquet"},"responseElements":null,` +
	`"additionalEventData":{"SignatureVersion":"SigV4","bytesTransferredIn":0,"AuthenticationMethod":"AuthHeader","bytesTransferredOut":28441},` +
	`"requestID":"07D681123BD12AED","readOnly":true,"resources":[{"type":"AWS::S3::Object","ARN":"arn:aws:s3:::lake/t1/data/%[2]d.parquet"}],` +
	`"eventType":"AwsApiCall","managementEvent":false,"eventCategory":"Data"}`

const queryRecord = `{"metadata":{"queryId":"%[1]d","queryState":"FINISHED","query":"SELECT count(*) FROM orders WHERE id > %[1]d","jsonPlan":"%[2]s"},` +
	`"context":{"user":"%[3]s","serverVersion":"483"},"ioMetadata":{"inputs":[{"catalogName":"lake","schema":"sales","table":"orders"}]}}`
