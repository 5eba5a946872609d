import io
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

from actioncap import InputError
from actioncap.models.postures import SHIPPED, posture_model
from actioncap.models.reaches import reach_model
from actioncap.models.repertoire import load_repertoire, save_models

FILE = Path("own.npz")
# Version 1 of each part, spelt out: later releases must give these arrays the same meaning.
FIRST_VERSION = {
    "kind": "model",
    "version": 1,
    "reaches/version": 1,
    "reaches/lengths": [0.2, 0.6],
    "reaches/weights": [1.0],
    "reaches/means": [[0.4, 0.5, 28**-0.5, 0.1, 0.25, 0, 0]],
    "reaches/covariances": [np.eye(7) / 100],
    "postures/version": 1,
    "postures/residuals": np.ones(22),
    "postures/weights": [1.0],
    "postures/means": [[0.0]],
    "postures/covariances": [[[1.0]]],
    "postures/encode/offset": [1.0],
    "postures/encode/slopes": np.eye(22, 1),
    "postures/encode/centres": np.zeros((0, 22)),
    "postures/encode/widths": np.zeros(0),
    "postures/encode/heights": np.zeros((0, 1)),
    "postures/decode/offset": np.zeros(22),
    "postures/decode/slopes": np.eye(1, 22),
    "postures/decode/centres": [[3.0]],
    "postures/decode/widths": [2.0],
    "postures/decode/heights": np.eye(1, 22, 1),
    "grasp_types/version": 1,
    "grasp_types/weights": np.eye(6, 43, 22),
    "grasp_types/biases": np.zeros(6),
}


def written(changes):
    np.savez_compressed(FILE, **{name: value for name, value in (FIRST_VERSION | changes).items() if value is not None})
    return FILE


def test_the_first_version_keeps_its_meaning():
    models = load_repertoire(written({}))
    middle = models.reaches.path(np.zeros(3), np.array([0.4, 0, 0]), "right", np.array([0.5]))
    assert middle[0] == pytest.approx([0.2, 0.04, 0.1])
    assert models.postures.decode(models.postures.encode(np.zeros(22)))[:3] == pytest.approx([1, np.exp(-0.5), 0])
    assert models.grasp_types.classify(np.zeros(22), np.eye(21)[2]) == "TIP"


def test_missing_parts_are_the_shipped_ones_and_unknown_parts_are_passed_over(caplog):
    only = {name: None for name in FIRST_VERSION if name.startswith("postures")}
    models = load_repertoire(written(only | {"glove/version": 7, "glove/gains": [1, 2]}))
    assert models.postures is posture_model()
    assert models.reaches.lengths.tolist() == [0.2, 0.6]
    assert "no use for its part 'glove'" in caplog.text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "newer actioncap"),
        ({"reaches/version": 2}, "newer actioncap"),
        ({"version": "one"}, "gives no version"),
        ({"kind": None}, "not one of actioncap's model files"),
        ({"reaches/means": None}, "'reaches' is damaged: 'means' is missing"),
        ({"reaches/means": np.zeros((1, 3))}, "wrong shape"),
        ({"reaches/lengths": [0.2, np.nan]}, "ordinary numbers"),
        ({"grasp_types/biases": list("abcdef")}, "ordinary numbers"),
        ({"postures/covariances": [[[-1.0]]]}, "not covariances"),
        ({"postures/weights": [0.5]}, "add up to one"),
        ({"postures/residuals": np.zeros(22)}, "positive 'residuals'"),
        ({"extra": np.array([print], object)}, "pickled"),
        ({"extra": np.zeros(65 * 2**20, np.uint8)}, "too large"),
        ({name: None for name in FIRST_VERSION if "/" in name}, "holds none of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_wrong_with_a_model_file_is_named(changes, message):
    with pytest.raises(InputError, match=f"own.npz: .*{message}"):
        load_repertoire(written(changes))


def test_other_files_are_refused():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)})
    with zipfile.ZipFile("boast.npz", "w") as archive:
        archive.writestr("kind.npy", header.getvalue())
    Path("pickle.npz").write_bytes(pickle.dumps({"kind": "model"}))
    Path("empty.npz").touch()
    for name in ("boast.npz", "pickle.npz", "empty.npz"):
        with pytest.raises(InputError, match=f"{name}: not a model file"):
            load_repertoire(Path(name))
    for path, message in ((SHIPPED, "not one of"), (Path("gone.npz"), "no such file"), (Path(), "not a file")):
        with pytest.raises(InputError, match=message):
            load_repertoire(path)


def test_a_damaged_byte_is_noticed_or_harmless():
    save_models(FILE, {"reaches": reach_model()})
    whole, refused = FILE.read_bytes(), 0
    for place in range(0, len(whole), 3):
        FILE.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            assert np.array_equal(load_repertoire(FILE).reaches.mixture.means, reach_model().mixture.means)
        except InputError:
            refused += 1
    assert refused > len(whole) / 6
