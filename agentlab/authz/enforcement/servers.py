"""Starts and stops OPA and Cerbos on loopback: from a program on PATH, else in a container."""

from __future__ import annotations

import contextlib
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from agentlab.authz.enforcement.folders import DATA_SUFFIXES, policy_texts
from agentlab.core.errors import InputError
from agentlab.core.paths import bundled

_START_SECONDS = 60
_QUIET = {"CERBOS_NO_TELEMETRY": "1"}
# The server ends when this pipe closes, so it can't outlive a killed agentlab.
_TETHER = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'
# A server's URL, and a function that gives the end of its log once it has stopped.
_Running = tuple[str, Callable[[], str | None]]


class _Kind(NamedTuple):
    title: str
    image: str
    health: str
    suffixes: tuple[str, ...]
    install: str


KINDS = {
    "opa": _Kind(
        "OPA",
        "openpolicyagent/opa:1.17.0",
        "/health",
        (".rego", *DATA_SUFFIXES),
        "conda install -c conda-forge opa",
    ),
    "cerbos": _Kind(
        "Cerbos",
        "cerbos/cerbos:0.51.0",
        "/_cerbos/health",
        DATA_SUFFIXES,
        "npm install --global cerbos",
    ),
}


def program(kind: str) -> str | None:
    """Find a server's program on PATH, or beside the interpreter."""
    return shutil.which(kind) or shutil.which(kind, path=os.path.dirname(sys.executable))


def image(kind: str) -> str:
    """Name the image to use when there is no program."""
    return os.environ.get(f"AGENTLAB_{kind.upper()}_IMAGE") or KINDS[kind].image


def version(kind: str) -> str:
    """Give the version of the program, or else the name of the image."""
    if not (found := program(kind)):
        return image(kind)
    argv = [found, "version" if kind == "opa" else "--version"]
    said = subprocess.run(argv, capture_output=True, text=True, check=False).stdout
    return next(iter(re.findall(r"\d+\.\d+\.\d+", said)), "unknown")


def problem(kind: str) -> str | None:
    """Say why a server can't be started here, or give None."""
    if program(kind):
        return None
    import docker

    try:
        with contextlib.closing(docker.from_env(timeout=5)) as client:
            client.ping()
    except (docker.errors.DockerException, OSError):
        return f"{kind} is not on PATH, and no Docker engine answers. Run: {KINDS[kind].install}"
    return None


def answers(kind: str, url: str, http: httpx.Client) -> bool:
    """Tell whether a server is ready."""
    try:
        return http.get(url + KINDS[kind].health, timeout=5).status_code == 200
    except (httpx.HTTPError, httpx.InvalidURL):
        return False


@contextlib.contextmanager
def serve(kind: str, policies: Path, http: httpx.Client) -> Iterator[str]:
    """Run a server on a copy of a folder of policies, and give its URL."""
    with tempfile.TemporaryDirectory(prefix="agentlab-engine-") as name:
        home = Path(name)
        _copy_policies(kind, policies, home)
        start = _as_process if program(kind) else _in_container
        with start(kind, home) as (url, last_words):
            deadline = time.monotonic() + _START_SECONDS
            while not answers(kind, url, http):
                said = last_words()
                if said is not None or time.monotonic() > deadline:
                    said = (said or "It did not answer.").replace(f"{home}/policies", str(policies))
                    raise InputError(f"{KINDS[kind].title} could not serve {policies}:\n{said}")
                time.sleep(0.02)
            yield url


def _copy_policies(kind: str, source: Path, home: Path) -> None:
    """Copy as plain UTF-8 with lower-case suffixes, which is all that the servers read."""
    (home / "policies").mkdir()
    for file, text in policy_texts(source, *KINDS[kind].suffixes).items():
        copy = home / "policies" / file.relative_to(source).with_suffix(file.suffix.lower())
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(text.encode())
    shutil.copy(bundled("data") / "authz" / "opa-read-only.rego", home)


def _arguments(kind: str, home: str, address: str, grpc_port: int) -> list[str]:
    if kind == "opa":
        flags = ["--skip-version-check", "--authorization=basic", "--log-level=error"]
        files = [f"{home}/policies", f"{home}/opa-read-only.rego"]
        return ["run", "--server", f"--addr={address}", *flags, *files]
    settings = {
        "server.httpListenAddr": address,
        "server.grpcListenAddr": f"127.0.0.1:{grpc_port}",
        "storage.driver": "disk",
        "storage.disk.directory": f"{home}/policies",
        "storage.disk.watchForChanges": "false",
        "telemetry.disabled": "true",
    }
    return ["server", "--log-level=error", *(f"--set={k}={v}" for k, v in settings.items())]


@contextlib.contextmanager
def _as_process(kind: str, home: Path) -> Iterator[_Running]:
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        address, grpc_port = f"127.0.0.1:{a.getsockname()[1]}", b.getsockname()[1]
    argv = [program(kind) or kind, *_arguments(kind, str(home), address, grpc_port)]
    log = home / "log"

    def last_words() -> str | None:
        return None if process.poll() is None else _tail(log.read_bytes())

    with (
        log.open("wb") as output,
        subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "sh", *argv],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=home,
            env={"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home), **_QUIET},
            start_new_session=True,
        ) as process,
    ):
        try:
            yield f"http://{address}", last_words
        finally:
            process.kill()


@contextlib.contextmanager
def _in_container(kind: str, home: Path) -> Iterator[_Running]:
    import docker

    with contextlib.ExitStack() as stack:
        try:
            client = stack.enter_context(contextlib.closing(docker.from_env()))
            container = _create(client, kind)
            stack.callback(container.remove, force=True)
            # Copied in and not mounted, as the engine may not share this machine's files.
            container.put_archive("/", _archive(home))
            container.start()
            container.reload()
        except (docker.errors.DockerException, OSError) as error:
            raise InputError(
                f"Can't run {image(kind)} ({error}). To do without Docker: {KINDS[kind].install}"
            ) from None

        def last_words() -> str | None:
            container.reload()
            return None if container.status == "running" else _tail(container.logs())

        published = container.ports.get("8181/tcp") or [{"HostPort": 0}]
        yield f"http://127.0.0.1:{published[0]['HostPort']}", last_words


def _create(client: Any, kind: str) -> Any:
    import docker

    try:
        client.images.get(image(kind))
    except docker.errors.ImageNotFound:
        print(f"Pulling {image(kind)}", file=sys.stderr)
        client.images.pull(image(kind))
    return client.containers.create(
        image(kind),
        _arguments(kind, "/agentlab", "0.0.0.0:8181", 3593),
        ports={"8181/tcp": ("127.0.0.1", None)},
        environment=_QUIET,
        labels={"agentlab.engine": kind},
    )


def _archive(home: Path) -> bytes:
    def readable(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.mode = 0o755 if member.isdir() else 0o644
        return member

    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.add(home, "agentlab", filter=readable)
    return buffer.getvalue()


def _tail(log: bytes) -> str:
    """Give the end of a log. Cerbos's is JSON, in which only the faulty files matter."""
    text, faults = log.decode(errors="replace").strip(), []

    def note(entry: dict[str, Any]) -> None:
        if "file" in entry and "error" in entry:
            faults.append(f"{entry['file']}: {entry['error']}")

    for line in text.splitlines():
        with contextlib.suppress(ValueError):
            json.loads(line, object_hook=note)
    return ("\n".join(faults) or text)[-1500:]
