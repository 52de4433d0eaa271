"""Read Excel and OpenDocument workbooks."""
