"""BERTopic with its defaults, as a process of its own.

python benchmarks/bertopic_peer.py FILE.csv TEXT_COLUMN OUT.json [GROUP_COLUMN...]

Writes each row's cluster, with -1 for an outlier. Each group of rows is clustered by itself.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from bertopic import BERTopic


def main(source: str, column: str, out: str, *groups: str) -> None:
    frame = pd.read_csv(source, keep_default_na=False).assign(cluster=-1)
    for _, rows in frame.groupby(list(groups)) if groups else [(None, frame)]:
        frame.loc[rows.index, "cluster"] = BERTopic().fit_transform(rows[column].astype(str).tolist())[0]
    Path(out).write_text(json.dumps(frame["cluster"].tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
