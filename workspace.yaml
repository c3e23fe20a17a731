load_from:
  - python_module:
      module_name: deepform_dagster.definitions
      location_name: deepform
