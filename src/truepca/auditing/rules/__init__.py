"""The mistakes that an audit can name. Each stands beside its replays. `auditing/catalog.py` lists these modules."""
