"""The meaning of tables and fitted models: which pieces of a PCA they hold."""
