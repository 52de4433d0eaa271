"""The whole process on a 50-row CSV, against a pandas and scikit-learn script."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import process, show

TABLE = Path(__file__).parents[2] / "examples" / "usarrests.csv"
ROUNDS = 5
PEER = """
import sys
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1], index_col=0)
pca = PCA()
scores = pca.fit_transform(StandardScaler().fit_transform(table))
print(pca.explained_variance_, pca.components_)
if "--scores" in sys.argv:
    pd.DataFrame(scores, index=table.index).to_csv(sys.argv[-1])
"""


def compare(name, *options):
    commands = [[sys.executable, *program, TABLE, *options] for program in (["-m", "truepca", "run"], ["-c", PEER])]
    turns = [[process(command) for command in commands] for _ in range(ROUNDS)]
    (ours, our_memory), (peer, peer_memory) = map(min, zip(*turns, strict=True))
    return name, ours, peer, peer / ours, our_memory, peer_memory


def main():
    with TemporaryDirectory() as folder:
        rows = [compare("the screen"), compare("with scores", "--scores", Path(folder, "scores.csv"))]
    show(["truepca run, 50 rows", "seconds", "peer", "times faster", "MB", "peer MB"], rows)


if __name__ == "__main__":
    main()
