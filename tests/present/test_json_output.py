import json
from dataclasses import dataclass, field

import numpy as np

from truepca.present.json_output import dumps


def test_json_is_strict_and_exact():
    @dataclass
    class Result:
        values: object
        hidden: object = field(default=1, repr=False)

    text = dumps({"東": Result(np.array([[0.1 + 0.2, np.nan, -np.inf]])), "n": (np.int64(3), np.True_)})
    assert text.isascii()
    assert json.loads(text) == {"東": {"values": [[0.1 + 0.2, None, None]]}, "n": [3, True]}
