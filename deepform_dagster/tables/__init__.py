"""Tables that people save and open: the one reader and the one writer."""

from deepform_dagster.tables.read import read_rows, read_table
from deepform_dagster.tables.write import check_writable, replacing, table_bytes, write_table

__all__ = ["check_writable", "read_rows", "read_table", "replacing", "table_bytes", "write_table"]
