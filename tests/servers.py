"""An S3 server and a Dask cluster on loopback, as fixtures."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Starts Python modules as servers, in a folder where they can't find the tests' files."""
    folder = tmp_path_factory.mktemp("servers")
    with ExitStack() as stack:

        def start(*arguments, port=None, **environment):
            process = subprocess.Popen(
                [sys.executable, "-m", *map(str, arguments)],
                cwd=folder,
                env={**os.environ, "PYTHONPATH": str(ROOT), **environment},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.callback(process.wait)
            stack.callback(os.killpg, process.pid, 9)
            deadline = time.monotonic() + 60
            while port:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                assert time.monotonic() < deadline
                time.sleep(0.05)

        yield start


@pytest.fixture(scope="session")
def s3_environment(servers):
    port = free_port()
    servers("moto.server", "-H", "127.0.0.1", "-p", port, port=port)
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }


@pytest.fixture
def bucket(s3_environment, monkeypatch, request):
    """A function that stores a file in a new bucket, and gives its URL."""
    import boto3

    for name, value in s3_environment.items():
        monkeypatch.setenv(name, value)
    client, name = boto3.client("s3"), f"b{abs(hash(request.node.nodeid))}"
    client.create_bucket(Bucket=name)

    def store(key, content):
        client.put_object(Bucket=name, Key=key, Body=content)
        return f"s3://{name}/{key}"

    return store


@pytest.fixture(scope="session")
def cluster(servers, s3_environment):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    servers(
        "dask",
        "scheduler",
        "--port",
        port,
        *quiet,
        port=port,
        DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="1",
    )
    for _ in range(2):
        servers("dask", "worker", address, "--nthreads", 1, *quiet, **s3_environment)
    return address
