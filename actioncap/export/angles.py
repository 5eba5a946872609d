"""A motion as a table: the time in seconds, every joint angle in degrees, and a standing body's hips in metres."""

import io

import numpy as np

from actioncap.body.standing import SLIDES
from actioncap.replay.motion import Motion


def to_csv(motion: Motion) -> bytes:
    table, angles = io.BytesIO(), [name for name in motion.skeleton.angle_names if name not in SLIDES]
    columns = [motion.times, np.degrees(motion.postures[:, motion.skeleton.indices(angles)]).round(2) + 0.0]
    places = ["hips_x", "hips_y", "hips_z"] if motion.standing else []
    if places:
        columns.append(motion.frames()[:, 0, :3, 3].round(4) + 0.0)
    formats, header = ["%.4f"] + ["%.2f"] * len(angles) + ["%.4f"] * len(places), ",".join(["time", *angles, *places])
    np.savetxt(table, np.column_stack(columns), formats, ",", header=header, comments="")
    return table.getvalue()
