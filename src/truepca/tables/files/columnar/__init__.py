"""Read the formats that store typed columns: Parquet and Arrow."""
