"""Assets, checks, jobs, schedules, sensors and resources: the only code that imports Dagster."""
