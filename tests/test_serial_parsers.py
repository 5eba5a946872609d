"""The serial devices' records, as their protocols give them, with no port."""

import random
import struct
import tracemalloc

import numpy as np
import pytest

from actioncap.sources.devices.cyberglove import CyberGloveParser, TwelveBitParser
from actioncap.sources.devices.fifth_dimension import FifthDimensionParser
from actioncap.sources.devices.lucidgloves import LucidGlovesParser
from actioncap.sources.devices.polhemus import FastrakParser, LibertyParser

# From LucidVR/lucidgloves, issue 36.
REAL_LINE = b"A1662B3329C1229D4095E4095F384G0ILM\n"
QUARTER_TURN = (0.5**0.5, 0, 0, 0.5**0.5)  # w x y z, about Z


def cyberglove(first, count=22, end=b""):
    return b"S" + bytes(range(first, first + count)) + end + b"\0"


def twelve_bit(first):
    return b"12:34:56:07:1S" + struct.pack(">22H", first, *range(256, 22 * 128, 128), 0x0D0A) + b"\r\n\0"


def five(first, tail=b""):
    return bytes([0x80, first, 20, 30, 40, 50, 100, 110, 7]) + tail


def sixteen(first):
    return b"<D" + struct.pack(">16H", first, *range(101, 116)) + b"\0>"


def fastrak(station, place, status=b" ", turn=QUARTER_TURN):
    return b"0%d%b" % (station, status) + struct.pack("<7f", *place, *turn) + b" "


def liberty(station, place, milliseconds=0, tag=b"LY"):
    return struct.pack("<2sBcBBH7fIc", tag, station, b"C", 0, 0, 33, *place, *QUARTER_TURN, milliseconds, b" ")


def sensed(reading, side="right"):
    glove, values = reading.gloves[side]
    return dict(zip(glove.sensors, values.tolist(), strict=True))


def number_of(reading):
    if reading.bodies:
        return round(reading.bodies["1"][0, 3] / 0.0254)
    return reading.gloves["right"].values[0]


# Each parser, and a record that carries a number.
PROTOCOLS = {
    "cyberglove 22": (CyberGloveParser, cyberglove),
    "cyberglove 18": (CyberGloveParser, lambda n: cyberglove(n, 18)),
    "cyberglove 12-bit": (TwelveBitParser, twelve_bit),
    "5dt 5": (FifthDimensionParser, five),
    "5dt wireless": (FifthDimensionParser, lambda n: five(n, b"\x01")),
    "5dt 16": (FifthDimensionParser, sixteen),
    "alpha": (LucidGlovesParser, lambda n: b"A%dB2C3D4E5F6G7\n" % n),
    "legacy": (LucidGlovesParser, lambda n: b"%d&2&3&4&5&6&7&0&0&0&0&1&0\n" % n),
    "fastrak": (FastrakParser, lambda n: fastrak(1, (n, 2, 3))),
    "liberty": (LibertyParser, lambda n: liberty(1, (n, 2, 3))),
}
each_protocol = pytest.mark.parametrize(("make", "record"), PROTOCOLS.values(), ids=PROTOCOLS)


@each_protocol
@pytest.mark.parametrize("piece", [1, 7, 10_000])
def test_a_clean_stream_is_read_whole_however_it_is_cut(make, record, piece):
    parser, stream = make(), b"".join(map(record, range(1, 120)))
    readings = [reading for at in range(0, len(stream), piece) for reading in parser.feed(stream[at : at + piece])]
    # A 5DT record waits for the next one's header.
    assert list(map(number_of, readings)) == list(range(1, 120 - (make is FifthDimensionParser)))
    assert parser.skipped == 0


def damage(chance, record):
    cut, noise = chance.randrange(1, len(record)), chance.randbytes(chance.choice([1, 3, 40, 3000]))
    shuffled = bytes(chance.choices(record, k=200))
    flipped = record[:cut] + bytes([record[cut] ^ 1 << chance.randrange(8)]) + record[cut + 1 :]
    return chance.choice([noise, shuffled, flipped, record[:cut], record[cut:], record[:cut] + noise + record[cut:]])


@each_protocol
def test_fuzzing_is_survived_and_the_next_good_records_are_found(make, record):
    chance = random.Random(5)
    for _ in range(150):
        parser = make()
        parser.feed(b"".join(map(record, range(1, chance.choice([1, 5])))))  # half of them meet the garbage first
        stream = damage(chance, record(60)) + b"".join(map(record, range(10, 17)))
        readings, piece = [], chance.randrange(1, 200)
        for at in range(0, len(stream), piece):
            readings += parser.feed(stream[at : at + piece])
        for reading in readings:
            assert all(np.isfinite(pose).all() for pose in reading.bodies.values())
        numbers = [number_of(reading) for reading in readings if "left" not in reading.gloves]
        # The record that touches the garbage may be lost, and one more that confirms the form.
        assert [number for number in numbers if number != 16][-4:] == [12, 13, 14, 15]


@each_protocol
def test_garbage_is_counted_and_not_kept(make, record):
    parser = make()
    assert len(parser.feed(record(1) + record(2) + b"\xfe\xfd\0\n" + b"".join(map(record, range(3, 7))))) >= 4
    assert parser.skipped == 1
    tracemalloc.start()
    for _ in range(100):
        parser.feed(b"x" * 3000)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 20_000
    assert parser.skipped > 50


@each_protocol
def test_noise_such_as_a_wrong_baud_makes_is_not_read(make, record):
    assert make().feed(random.Random(2).randbytes(200_000)) == []


def test_cyberglove_sensors_are_in_the_order_of_the_wire():
    (full,), (short,) = CyberGloveParser().feed(cyberglove(100)), CyberGloveParser().feed(cyberglove(100, 18))
    names = ["thumb_abduction", "middle_mcp", "middle_index_abduction", "pinky_ring_abduction", "wrist_abduction"]
    assert [sensed(full)[name] for name in names] == [103, 107, 110, 118, 121]
    assert [sensed(short)[name] for name in names] == [103, 106, 108, 114, 117]
    assert [it.gloves["right"].glove.model for it in (full, short)] == ["cyberglove-22", "cyberglove-18"]


def test_cyberglove_values_may_look_like_headers_and_errors():
    values = b"SGes?R\x01AUDSSSSSSSSSSeg"
    (reading,) = CyberGloveParser().feed(b"G" + values + b"\0")
    assert list(sensed(reading).values()) == list(values)


@pytest.mark.parametrize("extras", [b"", b"\x07", b"\x80\1\1\1\1\x01"])
def test_cyberglove_errors_inside_records(extras, caplog):
    parser = CyberGloveParser()
    errors = [b"", b"es", b"eg", b"eg", b""]
    readings = parser.feed(b"".join(cyberglove(n, end=extras + error) for n, error in enumerate(errors, 1)))
    assert [list(sensed(reading).values()) for reading in readings] == [list(range(n, n + 22)) for n in (1, 2, 5)]
    assert ["keep up" in caplog.messages[0], "not plugged" in caplog.messages[1], len(caplog.messages)] == [1, 1, 2]


def test_cyberglove_replies_are_understood_and_are_no_garbage():
    parser = CyberGloveParser()
    stream = b"?R\0\0?S\x12\0N\0" + cyberglove(1, 18, b"\x80\1\1\1\1") + b"A\0e?\0" + cyberglove(2, 18, b"\x80\1\1\1\1")
    assert [len(sensed(reading, "left")) for reading in parser.feed(stream)] == [18, 18]
    assert parser.skipped == 0


def test_a_cyberglove_record_that_lost_four_bytes_is_not_another_glove():
    readings = CyberGloveParser().feed(cyberglove(1) + cyberglove(2, 18) + cyberglove(3))
    assert list(map(number_of, readings)) == [1, 3]


def test_twelve_bit_records_hold_zeros_and_line_ends_and_may_follow_echoes():
    parser = TwelveBitParser()
    assert len(twelve_bit(1)) == 61
    (reading,) = parser.feed(b"1m\x031eu1S" + twelve_bit(4094))
    assert [sensed(reading)[name] for name in ("thumb_roll", "thumb_mcp", "wrist_abduction")] == [4094, 256, 0x0D0A]
    assert parser.skipped == 0
    assert parser.feed(twelve_bit(0) + twelve_bit(4096)) == []


@pytest.mark.parametrize(("tail", "side"), [(b"", "right"), (b"\x55", "right"), (b"\x01", "right"), (b"\x40", "left")])
def test_5dt_glove_5_records(tail, side):
    (reading,) = FifthDimensionParser().feed(five(10, tail) * 2)
    assert sensed(reading, side) == {
        "thumb_curl": 10,
        "index_curl": 20,
        "middle_curl": 30,
        "ring_curl": 40,
        "pinky_curl": 50,
    }


def test_5dt_glove_16_info_gives_the_hand_unless_the_user_has():
    stream = b"<I\1\0\0\1\0" + sixteen(100) * 2
    (reading,) = FifthDimensionParser().feed(stream)
    assert list(sensed(reading, "left").values()) == list(range(100, 114))
    assert sensed(reading, "left")["middle_index_abduction"] == 105
    assert list(FifthDimensionParser("right").feed(stream)[0].gloves) == ["right"]


@pytest.mark.parametrize("line", [REAL_LINE, REAL_LINE.replace(b"\n", b"\r\n"), b"MG0E4095LD4095C1229B3329A1662\n"])
def test_a_real_lucidgloves_line(line):
    (reading,) = LucidGlovesParser("left").feed(line)
    assert list(sensed(reading, "left").values()) == [1662, 3329, 1229, 4095, 4095]
    assert reading.gloves["left"].glove.high == (4095,) * 5


def test_lucidgloves_joints_and_splay():
    (reading,) = LucidGlovesParser(scale=1023).feed(b"A1B2(BAB)21(BAD)23C3D4(EAB)50(EAC)52(CB)700(AAC)13\n")
    found = sensed(reading)
    assert [found[f"index_{joint}"] for joint in ("mcp", "pip", "dip")] == [21, 2, 23]
    assert [found[name] for name in ("thumb_mcp", "thumb_ip", "pinky_dip")] == [1, 13, 51]
    assert [found["middle_splay"], found["ring_splay"]] == [700, 511]


@pytest.mark.parametrize(
    "line",
    [
        b"rst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)\r\n",
        b"E (104) esp_core_dump: A0 : 0x800D1B2C  A1 : 0x3FFB1F80 B2 C3 D4 E5\r\n",
        b"ABCDE\n",
        b"A1B2C3D4\n",
        b"A1B2C3A1B2C3D4E5\n",
        b"A1B2C3D4E4096\n",
        b"A1B2C3D4E" + b"9" * 400 + b"\n",
    ],
)
def test_boot_text_and_broken_lines_never_move_a_finger(line):
    parser = LucidGlovesParser()
    assert list(map(number_of, parser.feed(line * 3 + REAL_LINE))) == [1662]
    assert parser.skipped == 1


def test_a_line_is_found_straight_after_noise_and_its_other_keys_may_come_and_go():
    readings = LucidGlovesParser().feed(b"E7\xfe" + REAL_LINE + b"A1B2C3D4E5P9\nA2B2C3D4E5\n")
    assert list(map(number_of, readings)) == [1662, 1, 2]


def test_a_glove_that_says_which_hand_it_is_for():
    assert list(LucidGlovesParser().feed(b"Z(ZV)1(ZG)0(ZH)0\n" + REAL_LINE)[0].gloves) == ["left"]


@pytest.mark.parametrize(("make", "record"), [(FastrakParser, fastrak), (LibertyParser, liberty)])
def test_a_polhemus_cycle_is_one_reading_in_metres(make, record):
    assert len(record(1, (0, 0, 0))) == {fastrak: 32, liberty: 41}[record]
    parser, cycle = make(), record(1, (10, 20, -30)) + record(3, (1, 0, 0))
    readings = parser.feed(record(3, (1, 0, 0)) + cycle * 2)  # joined in the middle of a cycle
    assert [list(reading.bodies) for reading in readings] == [["1", "3"]] * 2
    expected = [[0, -1, 0, 0.254], [1, 0, 0, 0.508], [0, 0, 1, -0.762], [0, 0, 0, 1]]
    np.testing.assert_allclose(readings[0].bodies["1"], expected, atol=1e-6)
    readings = parser.feed(record(1, (10, 20, -30)) + cycle)  # a record is lost
    assert [list(reading.bodies) for reading in readings] == [["1"], ["1", "3"]]


@pytest.mark.parametrize("tag", [b"LY", b"PA", b"LU"])
def test_the_liberty_family_has_a_clock(tag):
    readings = LibertyParser().feed(liberty(1, (1, 2, 3), 1500, tag) + liberty(1, (1, 2, 3), 1504, tag))
    assert [reading.time for reading in readings] == [1.5, 1.504]


def test_polhemus_nonsense_is_skipped_and_errors_are_told(caplog):
    parser = FastrakParser()
    nonsense = fastrak(1, (np.nan, 0, 0)) + fastrak(1, (1e9, 0, 0)) + fastrak(1, (1, 0, 0), turn=(0.5, 0, 0, 0))
    assert list(map(number_of, parser.feed(nonsense + fastrak(1, (7, 0, 0), b"e") * 2))) == [7, 7]
    assert caplog.messages == ["Polhemus station 1 reports the error 'e'"]


def test_a_sensor_is_followed_out_of_its_hemisphere_and_back(caplog):
    angles = np.concatenate([np.linspace(0, 3, 60), np.linspace(3, -2, 100)])
    path = np.column_stack([20 * np.cos(angles), 20 * np.sin(angles), np.full(160, 5)])
    reported = path * np.sign(path[:, :1])
    reported[10] *= -1  # a damaged record is no crossing
    readings = FastrakParser().feed(b"".join(fastrak(1, place) for place in reported))
    places = np.array([reading.bodies["1"][:3, 3] for reading in readings]) / 0.0254
    np.testing.assert_allclose(np.delete(places, 10, 0), np.delete(path, 10, 0), atol=1e-4)
    assert ["+x hemisphere" in message for message in caplog.messages] == [True]
