"""Ways of doing a PCA that differ from truepca's and are right. `auditing/catalog.py` lists these modules."""
