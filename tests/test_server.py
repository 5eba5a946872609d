"""The recording server, as a client without a browser meets it. Every server here listens on loopback."""

import asyncio
import http.client
import json
import os
import re
import signal
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from websockets.asyncio.client import connect as connect_in_loop
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import actioncap
from actioncap.body.hand import SIDES
from actioncap.export.live import hand_glb, scene_glb
from actioncap.scene.reader import load_scene
from actioncap.server import channel, guard
from actioncap.server.certificate import certificate_for
from actioncap.server.hosting import LONGEST_MESSAGE
from tests.bench import scene_file, write
from tests.headset import HEAD, do, served
from tests.scripted import DEADLINE, wait_until
from tests.test_export import validated


def get(site, path="/", **headers):
    if site.token:
        trust = ssl.create_default_context(cafile=certificate_for(["127.0.0.1"]))
        client = http.client.HTTPSConnection("127.0.0.1", site.port, context=trust, timeout=DEADLINE)
    else:
        client = http.client.HTTPConnection("127.0.0.1", site.port, timeout=DEADLINE)
    client.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    answer = client.getresponse()
    answer.read()
    client.close()
    return answer


def page(port, **options):
    return connect(f"ws://127.0.0.1:{port}/live", proxy=None, open_timeout=DEADLINE, close_timeout=0.1, **options)


def status_over_tls(port, **headers):
    """The threaded client reads and writes a TLS socket from two threads at once, and now and then hangs for good."""
    trust = ssl.create_default_context(cafile=certificate_for(["127.0.0.1"]))

    async def listen():
        url = f"wss://127.0.0.1:{port}/live"
        async with connect_in_loop(url, ssl=trust, proxy=None, open_timeout=None, additional_headers=headers) as client:
            while "status" not in (news := json.loads(await client.recv())):
                await client.send('{"type": "seen"}')
            return news["status"]

    with ThreadPoolExecutor() as pool:  # once a browser is open, Playwright has this thread's event loop
        return pool.submit(asyncio.run, asyncio.wait_for(listen(), DEADLINE)).result()


def send_samples(client, times):
    for time in times:
        client.send(json.dumps({"type": "sample", "time": time, "head": HEAD}))


def command(client, name, text=""):
    client.send(json.dumps({"type": "command", "command": name, "text": text}))


def hear(client, key, wanted=lambda _: True):
    while True:
        news = json.loads(client.recv(DEADLINE))
        client.send('{"type": "seen"}')
        if key in news and wanted(news[key]):
            return news[key]


def closing_code(client):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            client.recv(DEADLINE)
    return closed.value.rcvd.code


def test_the_served_models_pass_the_khronos_validator():
    for content in (*map(hand_glb, SIDES), scene_glb(load_scene(scene_file()))):
        Path("model.glb").write_bytes(content)
        issues = validated(Path("model.glb"))
        assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"][:5]


def test_other_hosts_and_origins_are_refused():
    with served(scene_file()) as (_, site):
        own = f"http://127.0.0.1:{site.port}"
        assert get(site, origin=own).status == get(site, host="localhost:9").status == 200
        assert get(site, sec_fetch_site="cross-site", sec_fetch_dest="document").status == 200
        assert get(site, "/live.js", sec_fetch_site="same-site", sec_fetch_dest="script").status == 403
        for host in ("other.example", f"localhost.other.example:{site.port}", "localhost:1@other.example", ""):
            assert get(site, host=host).status == 403
        for origin in ("http://other.example", "http://127.0.0.1:9", "null", own.replace("http", "https")):
            assert get(site, origin=origin).status == 403
            with pytest.raises(InvalidStatus, match="403"):
                page(site.port, origin=origin)
        with socket.create_connection(("127.0.0.1", site.port)) as line, pytest.raises(InvalidStatus, match="403"):
            connect("ws://other.example/live", sock=line, origin="http://other.example")
        with page(site.port, origin=own) as client:
            assert hear(client, "status")["phase"] == "ready"


def test_wifi_needs_the_token_and_allows_few_tries():
    with served(scene_file(), wifi=True) as (_, site):
        assert {get(site, path).status for path in ("/", "/operator", "/scene.glb", "/setting.json")} == {401}
        with pytest.raises(InvalidStatus, match="403"):
            status_over_tls(site.port)
        cookie = get(site, "/?" + urlencode({"token": f" {site.token[:4]}-{site.token[4:]}"})).headers["set-cookie"]
        assert "Secure" in cookie and "HttpOnly" in cookie and site.token not in cookie
        cookie = cookie.partition(";")[0]
        guesses = [get(site, f"/?token=%C3%BC{n}", x_forwarded_for=str(n)).status for n in range(guard.TRIES_EACH)]
        assert guesses == [401] * guard.TRIES_EACH
        assert get(site, f"/?token={site.token}").status == 429
        assert (get(site, cookie=cookie).status, get(site, cookie=cookie + "x").status) == (200, 429)
        assert status_over_tls(site.port, cookie=cookie)


def test_the_certificate_is_kept_until_it_lacks_an_address_or_is_damaged(monkeypatch, tmp_path):
    monkeypatch.setenv("ACTIONCAP_CACHE", str(tmp_path / "new"))
    first = (path := certificate_for(["127.0.0.1"])).read_bytes()
    assert certificate_for(["127.0.0.1"]).read_bytes() == first
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0
    second = certificate_for(["127.0.0.2"]).read_bytes()
    assert first != second == certificate_for(["127.0.0.1"]).read_bytes()
    path.write_bytes(second[:400])
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate_for(["127.0.0.1"]))


def test_a_page_that_breaks_the_limits_is_sent_away_and_the_take_goes_on(monkeypatch):
    wrong = ["[" * 9000, b"\0", "{}", '{"type": "command", "command": ["start"], "text": ""}']
    with served(scene_file()) as (sitting, site):
        do(sitting, "start", "recording")
        for message, code in [(" " * (LONGEST_MESSAGE + 1), 1009), *((message, 1008) for message in wrong)]:
            with page(site.port) as client:
                client.send(message)
                assert closing_code(client) == code
        with monkeypatch.context() as patch:
            patch.setattr(channel, "RATE", 0)
            patch.setattr(channel, "BURST", 50)
            with page(site.port) as client:
                send_samples(client, np.arange(51) / 90)
                assert closing_code(client) == 1008
        with page(site.port) as client:
            command(client, "mark", "a\0b\ud800" + "c" * 300)
            assert hear(client, "log", len)[0][4] == "a b " + "c" * 196
            wait_until(lambda: sitting.recorder.take.frames == 50)
    assert [session.frames for session in actioncap.list_sessions()] == [50]


def test_a_page_that_never_answers_stalls_nothing_and_is_sent_little():
    with served(scene_file()) as (sitting, site), page(site.port) as dead, page(site.port) as headset:
        for frame in range(3 * channel.WINDOW):
            send_samples(headset, [frame / 90])
            wait_until(lambda frame=frame: sitting.recorder.take.frames > frame)
            hear(headset, "view")
        for _ in range(channel.WINDOW):
            dead.recv(DEADLINE)
        with pytest.raises(TimeoutError):
            dead.recv(0.2)


def test_one_headset_at_a_time_and_a_silent_one_gives_way(monkeypatch):
    monkeypatch.setattr(channel, "HEADSET_PATIENCE", np.inf)
    with served(scene_file()) as (sitting, site), page(site.port) as first, page(site.port) as second:
        do(sitting, "start", "recording")
        send_samples(first, [0.0])
        hear(second, "taken", bool)
        send_samples(second, [0.1, 0.2, 0.3])
        command(second, "mark")
        hear(second, "log", len)
        monkeypatch.setattr(channel, "HEADSET_PATIENCE", 0)
        send_samples(second, [0.4])
        wait_until(lambda: sitting.recorder.take.time > 0.35)
    assert [session.frames for session in actioncap.list_sessions()] == [2]


@pytest.mark.parametrize(
    ("room", "eyes"), [("", [1, 2, 1.32]), ('<Room position="5 0 0"/>', [5, 0, 1.22])], ids=["actor", "set-up"]
)
def test_the_room_is_under_the_actor_unless_the_set_up_has_one(room, eyes):
    scene = write("s.xml", '<Scene floor="0.1"><Actor posture="seated" position="1 2 0.6" heading="90"/></Scene>')
    setup = write("setup.xml", f'<Setup>{room}<Device connect="webxr"/></Setup>')
    with served(scene, (), setup=setup) as (sitting, site), page(site.port) as client:
        send_samples(client, [0])
        view = hear(client, "view", lambda view: view["head"])
        head = sitting.recorder.view.frame.head
    assert head[:3, 3] == pytest.approx(eyes)
    assert head[:3, 1] == pytest.approx([0, 1, 0] if room else [-1, 0, 0], abs=1e-9)
    assert np.reshape(view["room"], (4, 4)).T @ [*HEAD[:3], 1] == pytest.approx(view["head"][12:])


def test_takes_are_numbered_and_each_ends_after_the_duration():
    for takes in (2, 1):
        with served(scene_file(), duration=1) as (sitting, site), page(site.port) as client:
            for take in range(takes):
                do(sitting, "start", "recording")
                send_samples(client, 2 * take + np.arange(11) / 10)
                wait_until(lambda: sitting.phase == "ready")
    assert [(it.name, it.frames) for it in actioncap.list_sessions()] == [("take", 11), ("take-2", 11), ("take-3", 11)]


def test_a_countdown_can_be_cancelled_and_failures_are_told():
    with served(scene_file(), countdown=60) as (sitting, site), page(site.port) as client:
        command(client, "start")
        assert hear(client, "status", lambda status: status["phase"] == "starting")["seconds"] > 1
        do(sitting, "stop", "ready")
    with served(scene_file()) as (sitting, site), page(site.port) as client:
        command(client, "line up")
        assert hear(client, "notice", lambda notice: notice["failed"])["text"] == "Lining up needs a tracked head"
        do(sitting, "start", "recording")
        do(sitting, "stop", "ready")
        assert "Nothing was received" in sitting.notice.text
    assert actioncap.list_sessions() == []


def test_without_a_headset_the_take_starts_at_once_and_the_top_page_is_the_operators():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        device = f"dtrack:127.0.0.1:{probe.getsockname()[1]}"
    with served(scene_file(), [device]) as (_, site), page(site.port) as client:
        assert [health["device"] for health in hear(client, "health")] == ["dtrack"]
        assert get(site).headers["content-length"] == get(site, "/operator").headers["content-length"]
        with page(site.port) as other:
            assert hear(other, "status", lambda status: status["phase"] == "recording")["name"] == "take"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--host", "127.0.0.1"], "goes with --wifi"),
        (["--wifi", "--host", "headset"], "not an IPv4 address of this computer"),
        (["--device", "webxr:0"], "only one headset"),
        (["--name", " "], "printable"),
        (["--countdown", "nan"], "countdown"),
        (["--duration", "0"], "duration"),
        (["--port", "TAKEN"], "choose another with --port"),
    ],
)
def test_bad_options(cli, monkeypatch, options, message):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = [option.replace("TAKEN", str(taken.getsockname()[1])) for option in options]
        code, _, error = cli("record", "--scene", scene_file(), "--device", "webxr:0", "--name", "n", *options)
    assert (code, message in error) == (2, True)


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_the_command_prints_its_address_and_ctrl_c_stores_the_take():
    options = ["--scene", scene_file(), "--device", "webxr:0", "--name", "first", "--countdown", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "actioncap", "record", *options], **pipes) as process:
        try:
            with page(re.search(r"http://localhost:(\d+)/", process.stdout.readline())[1]) as client:
                command(client, "start")
                hear(client, "status", lambda status: status["phase"] == "recording")
                send_samples(client, np.arange(21) / 10)
                hear(client, "status", lambda status: status["seconds"] == 2)
                process.send_signal(signal.SIGINT)
                _, error = process.communicate(timeout=DEADLINE)
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in error) == (0, False)
    assert [(session.name, session.frames) for session in actioncap.list_sessions()] == [("first", 21)]
