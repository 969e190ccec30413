# Rules for Prometheus's JMX exporter, which publish the metrics of Python stages.
#
# Jet numbers a bean's tags, so a pattern looks for each wherever it stands. A label without a value is left out. The
# patterns differ only in their ends, which are the metrics' names. The exporter would cut "_bucket" off a name.
#
# The version "(earlier)" takes over the counts of versions that are gone, which rate() would take for new items.
includeObjectNames: ["com.hazelcast.jet:type=Metrics,*"]
rules:
  - pattern: '^(?!.*"version=\(earlier\)")(?=.*"job=([^"]+)")(?=.*"jobName=((?:[^"\\]|\\.)*)"|)(?=.*"exec=([^"]+)")(?=.*"vertex=((?:[^"\\]|\\.)*)")(?=.*"proc=(\d+)")(?=.*"version=([^"]+)"|)(?=.*"worker=([^"]+)"|)(?=.*"user=true").*><>pythonFailures\.(\w+):'
    name: jetsnake_pythonFailuresByKind
    labels: {job_id: $1, job_name: $2, execution: $3, stage: $4, processor: $5, version: $6, worker: $7, kind: $8}
  - pattern: '^(?!.*"version=\(earlier\)")(?=.*"job=([^"]+)")(?=.*"jobName=((?:[^"\\]|\\.)*)"|)(?=.*"exec=([^"]+)")(?=.*"vertex=((?:[^"\\]|\\.)*)")(?=.*"proc=(\d+)")(?=.*"version=([^"]+)"|)(?=.*"worker=([^"]+)"|)(?=.*"user=true").*><>(\w+)\.le\.(\S+):'
    name: jetsnake_$8_buckets
    labels: {job_id: $1, job_name: $2, execution: $3, stage: $4, processor: $5, version: $6, worker: $7, le: $9}
  - pattern: '^(?!.*"version=\(earlier\)")(?=.*"job=([^"]+)")(?=.*"jobName=((?:[^"\\]|\\.)*)"|)(?=.*"exec=([^"]+)")(?=.*"vertex=((?:[^"\\]|\\.)*)")(?=.*"proc=(\d+)")(?=.*"version=([^"]+)"|)(?=.*"worker=([^"]+)"|)(?=.*"user=true").*><>(\w+)\.(count|sum):'
    name: jetsnake_$8_$9
    labels: {job_id: $1, job_name: $2, execution: $3, stage: $4, processor: $5, version: $6, worker: $7}
  - pattern: '^(?!.*"version=\(earlier\)")(?=.*"job=([^"]+)")(?=.*"jobName=((?:[^"\\]|\\.)*)"|)(?=.*"exec=([^"]+)")(?=.*"vertex=((?:[^"\\]|\\.)*)")(?=.*"proc=(\d+)")(?=.*"version=([^"]+)"|)(?=.*"worker=([^"]+)"|)(?=.*"user=true").*><>(\w+):'
    name: jetsnake_$8
    labels: {job_id: $1, job_name: $2, execution: $3, stage: $4, processor: $5, version: $6, worker: $7}
