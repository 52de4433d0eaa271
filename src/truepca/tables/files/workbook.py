from truepca.tables.files.workbooks.sheet import Sheet

__all__ = ["Sheet"]
