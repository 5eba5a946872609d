"""A webcam, through MediaPipe."""

import time
from typing import Any

from actioncap.errors import InputError
from actioncap.recording.readings import Reading
from actioncap.sources.camera.landmarker import Landmarker, libraries
from actioncap.sources.camera.settings import FOV, POSITION, ROTATION, CameraSettings
from actioncap.sources.devices.device import Device


class Camera(Device):
    """A webcam, through MediaPipe: camera[:NUMBER],model=hand_landmarker.task."""

    def __init__(
        self,
        address: str = "",
        *,
        model: str | None = None,
        hand_length: float | None = None,
        fov: float = FOV,
        position: str = POSITION,
        rotation: str = ROTATION,
        size: str | None = None,
        mirrored: bool = False,
    ) -> None:
        if address and not (address.isdecimal() and len(address) < 4):
            raise InputError("the address is the camera's number, such as camera:0; a video goes to `import`")
        self._number = int(address or 0)
        self._settings = CameraSettings(
            model=model,
            hand_length=hand_length,
            fov=fov,
            position=position,
            rotation=rotation,
            size=size,
            mirrored=mirrored,
        )
        self._video: Any = None
        self._landmarker: Landmarker | None = None
        self._lifter: Any = None

    def connect(self) -> None:
        from actioncap.sources.camera.lifting import Lifter  # brings numba, which `check` does without

        model, (_, cv2) = self._settings.model_file, libraries()
        self._lifter = self._lifter or Lifter(self._settings)
        self._video = cv2.VideoCapture(self._number)
        if not self._video.isOpened():
            raise OSError("can't be opened: it is not there, is in use, or this program may not use it")
        if pixels := self._settings.pixels:
            self._video.set(cv2.CAP_PROP_FRAME_WIDTH, pixels[0])
            self._video.set(cv2.CAP_PROP_FRAME_HEIGHT, pixels[1])
        self._video.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # a picture that waits grows old
        self._landmarker = Landmarker(model)

    def read(self) -> list[Reading]:
        if self._landmarker is None or (picture := self._video.read()[1]) is None:
            raise OSError("it gives no pictures")
        return [self._lifter.reading(self._landmarker.see(time.monotonic(), picture))]

    def close(self) -> None:
        video, landmarker, self._video, self._landmarker = self._video, self._landmarker, None, None
        if video is not None:
            video.release()
        if landmarker:
            landmarker.close()
