"""The engine replays a PCA stage by stage, and searches for the cheapest account of a claim.

It knows no convention or mistake by name. Read `stages.py` first, then `state.py`, `precedence.py` and `search.py`.
"""
