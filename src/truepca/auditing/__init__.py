"""The audit checks a PCA that was made elsewhere, by replaying it until the claimed numbers come out.

Each package uses only those before it:

- `sources` holds what is taken as true: the data, a matrix, or nothing but the claim itself.
- `layout` lines the claim's pieces up with a source's variables and rows.
- `premises` chooses the source, and says which pieces cannot be checked against it.
- `engine` replays a PCA stage by stage, and searches for the cheapest account of the claim.
- `conventions` and `rules` hold the other ways to take a stage, which are right and wrong respectively.
- `findings` turns the best account into what the user reads.
- `derived` checks the tables that follow from the pieces, such as communalities, against that account.

`showings.py` runs the first six for one set of pieces, and `auditor.py` joins all that is found into a verdict.
"""
