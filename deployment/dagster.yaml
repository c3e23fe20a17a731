# Dagster's settings in docker-compose.yml.

storage:
  postgres:
    postgres_url:
      env: DAGSTER_POSTGRES_URL

compute_logs:
  module: dagster_aws.s3.compute_log_manager
  class: S3ComputeLogManager
  config:
    bucket: deepform
    prefix: logs
    skip_empty_files: true
    upload_interval: 60

telemetry:
  enabled: false

# Pools limit steps and not runs, so that one run can download while others read.
concurrency:
  runs:
    max_concurrent_runs: 8
  pools:
    granularity: op
    default_limit: 1

run_monitoring:
  enabled: true
  free_slots_after_run_end_seconds: 60

retention:
  sensor:
    purge_after_days:
      skipped: 2
