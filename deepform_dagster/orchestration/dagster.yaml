# Dagster's settings on one machine. `deepform run` and `make ui` copy this file to
# $DEEPFORM_HOME/dagster if it has none.

nux:
  enabled: false
telemetry:
  enabled: false

# The console shows progress and failures. The web UI has every event.
python_logs:
  python_log_level: INFO

# The pools are `sources`, `reading`, `release` and `training`. A step uses every core, so one
# queued run at a time may use each pool.
concurrency:
  runs:
    max_concurrent_runs: 4
  pools:
    granularity: run
    default_limit: 1

run_monitoring:
  enabled: true

retention:
  sensor:
    purge_after_days:
      skipped: 2
