"""A motion as a table: the time in seconds, then every joint angle in degrees."""

import io

import numpy as np

from actioncap.replay.motion import Motion


def to_csv(motion: Motion) -> bytes:
    table, header = io.BytesIO(), ",".join(["time", *motion.character.skeleton.angle_names])
    rows = np.column_stack([motion.times, np.degrees(motion.postures).round(2) + 0.0])
    np.savetxt(table, rows, ["%.4f"] + ["%.2f"] * (rows.shape[1] - 1), ",", header=header, comments="")
    return table.getvalue()
