"""The tables that programs print beside the pieces, such as communalities, checked against the replayed PCA."""
