"""Runs the services of docker-compose.yml as processes on loopback.

Commands, settings, health checks and the order of starting are Compose's own reading of the file.
Only addresses and paths are rewritten, and processes share no folder but their volumes and the
files of the image.
"""

import json
import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from deepform_dagster_tests.deployment.image import PROJECT, copy_image_files

PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def compose_config(environment):
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    output = subprocess.check_output(command, cwd=PROJECT, env={"PATH": PATH} | environment)
    return json.loads(output.replace(b"$$", b"$"))


def wait_until(is_done, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := is_done()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(1)
    return result


class Container:
    """One replica of a service. `folder` stands for its file system."""

    def __init__(self, stack, service_name, replica):
        self.name = f"{service_name}-{replica}"
        self.service = stack.services[service_name]
        self.folder = stack.folder / self.name
        self.log = stack.folder / f"{self.name}.log"
        self.process = None
        self._stack = stack
        self._user = _unprivileged_user() if service_name == "postgres" else {}
        self._mount()
        settings = self.service.get("environment", {})
        self.environment = {
            **{name: self._local(value) for name, value in settings.items() if value is not None},
            **{"PATH": PATH, "HOME": str(self.folder), "HOSTNAME": self.name, "LANG": "C.UTF-8"},
            "PYTHONPATH": str(stack.app),
        }

    def start(self):
        if "PGDATA" in self.environment:
            self._create_cluster()
        command = (self.service.get("entrypoint") or []) + self.service["command"]
        self.process = self._spawn(command)

    def is_ready(self):
        status = self.process.poll()
        if "healthcheck" not in self.service:
            assert not status, f"{self.name} failed"
            return status == 0
        assert status is None, f"{self.name} exited"
        kind, *command = self.service["healthcheck"]["test"]
        return self.execute(["sh", "-c", *command] if kind == "CMD-SHELL" else command) == 0

    def execute(self, command):
        """As `docker compose exec` does."""
        return self._spawn(command).wait(300)

    def kill(self):
        """Ends every process in it, as removing a container does."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def stop(self):
        if self.process and self.process.poll() is None:
            # PostgreSQL's children leave the process group, and it waits for clients on SIGTERM.
            self.process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(10)
        self.kill()

    def _spawn(self, command):
        with self.log.open("ab") as log:
            return subprocess.Popen(
                [self._local(word) for word in command],
                env=self.environment,
                cwd=self._stack.app if "build" in self.service else self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
                **self._user,
            )

    def _mount(self):
        self.folder.mkdir()
        for volume in self.service.get("volumes", []):
            target = self.folder / volume["target"].lstrip("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            if volume["type"] == "bind":
                shutil.copy(volume["source"], target)
            else:
                shared = self._stack.folder / f"{volume['source']}-volume"
                shared.mkdir(exist_ok=True)
                target.symlink_to(shared)
        if self._user:
            for path in [self.folder, *self.folder.rglob("*")]:
                os.chown(path, self._user["user"], self._user["group"])

    def _local(self, text):
        roots = {v["target"].split("/")[1] for v in self.service.get("volumes", [])}
        places = dict.fromkeys(roots, self.folder) | {"app": self._stack.folder}

        def place(match):
            return str(places[match[1]] / match[1])

        text = self._stack.on_loopback(text).replace("%h", self.name)
        return re.sub(rf"(?:^|(?<==))/({'|'.join(places)})\b", place, text)

    def _create_cluster(self):
        """What the PostgreSQL image does on its first start."""
        script = """
            printf %s "$POSTGRES_PASSWORD" > password
            initdb --no-sync -U "$POSTGRES_USER" --pwfile password --auth-host scram-sha-256
            echo "unix_socket_directories = ''" >> "$PGDATA/postgresql.conf"
            echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
        """
        assert self.execute(["sh", "-ec", script]) == 0, "initdb failed"


class Stack:
    def __init__(self, config, folder):
        self.folder = folder
        self.app = copy_image_files(folder / "app")
        self.services = config["services"]
        commands = " ".join(word for s in self.services.values() for word in s["command"])
        self.ports = _free_ports(set(re.findall(r"port(?:\.grpc)?[= ](\d{4,5})\b", commands)))
        self.containers = {}
        self._started = set()

    def on_loopback(self, text):
        text = re.sub(rf"\b({'|'.join(self.services)})(?=:\d{{4}}\b)|0\.0\.0\.0", "127.0.0.1", text)
        return re.sub(rf"\b({'|'.join(self.ports)})\b", lambda port: self.ports[port[0]], text)

    def url(self, service_name):
        return self.on_loopback(
            f"http://0.0.0.0:{self.services[service_name]['ports'][0]['target']}"
        )

    def create(self, service_name):
        """Its containers, not yet started."""
        if service_name not in self.containers:
            replicas = range(self.services[service_name].get("deploy", {}).get("replicas", 1))
            self.containers[service_name] = [Container(self, service_name, n + 1) for n in replicas]
        return self.containers[service_name]

    def up(self, *service_names):
        """Starts them together, after what they depend on, and waits until they are healthy."""
        new = [name for name in service_names if name not in self._started]
        needed = {need for name in new for need in self.services[name].get("depends_on", {})}
        if needed:
            self.up(*sorted(needed))
        new = [name for name in new if name not in self._started]
        self._started.update(new)
        containers = [container for name in new for container in self.create(name)]
        for container in containers:
            container.start()
        for container in containers:
            wait_until(container.is_ready, container.name)

    def down(self):
        with ExitStack() as in_reverse:
            for replicas in self.containers.values():
                for container in replicas:
                    in_reverse.callback(container.stop)

    def logs(self):
        return "\n".join(
            f"--- {log.name}\n{log.read_text(errors='replace')[-4000:]}"
            for log in sorted(self.folder.glob("*.log"))
        )


def _unprivileged_user():
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _free_ports(wanted):
    """Below the range of outgoing connections, which could take a port before its server does."""
    candidates = iter(range(20000 + os.getpid() % 400 * 25, 32768))
    return {port: str(next(filter(_is_free, candidates))) for port in wanted}


def _is_free(port):
    with suppress(OSError), socket.socket() as probe:
        probe.bind(("127.0.0.1", port))
        return True
    return False
