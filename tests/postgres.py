"""A PostgreSQL server of the tests' own, in a temporary folder and on a free loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg

from tests.scripted import wait_until

PASSWORD = "not-to-be-shown"


def programs():
    """The folder of the server's programs. Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@contextmanager
def running(programs):
    with tempfile.TemporaryDirectory() as folder, closing(Server(programs, Path(folder))) as server:
        server.start()
        yield server


class Server:
    def __init__(self, programs, folder):
        self._programs, self._process = programs, None
        self._as = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.name == "posix" and os.geteuid() == 0:  # the server refuses to run as root
            shutil.chown(folder, "nobody")
            self._as["user"] = "nobody"
        (folder / "password").write_text(PASSWORD)
        options = ["--username=lab", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--no-locale"]
        subprocess.run([programs / "initdb", "data", "--no-sync", *options], check=True, **self._as)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    @property
    def url(self):
        return f"postgresql://lab:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def new_database(self):
        """It takes the place of the one before, which is far quicker than making another."""
        with psycopg.connect(self.url) as connection:
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return self.url

    def start(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        self._process = subprocess.Popen([self._programs / "postgres", *options], stderr=subprocess.STDOUT, **self._as)
        wait_until(self._answers)

    def close(self):
        """Cuts off whoever is connected."""
        if self._process:
            self._process.send_signal(signal.SIGINT)
            self._process.wait()

    @contextmanager
    def down(self):
        self.close()
        try:
            yield
        finally:
            self.start()

    def _answers(self):
        assert self._process.poll() is None, "the server did not start"
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True
