# The name must be that of [tool.dagster] in pyproject.toml, or a schedule that is started on the
# command line is not the one that the daemon runs.
load_from:
  - python_module:
      module_name: deepform_dagster.definitions
      location_name: deepform
