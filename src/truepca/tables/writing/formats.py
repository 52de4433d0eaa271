from truepca.tables.writing.table_files import SUFFIXES, Batch, delimited, table_format, write_table

__all__ = ["SUFFIXES", "Batch", "delimited", "table_format", "write_table"]
