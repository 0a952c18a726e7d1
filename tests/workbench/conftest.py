import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest


class Server:
    """The real command, on a port of its own."""

    def __init__(self, *arguments):
        command = [
            Path(sys.executable).with_name("argora"),
            "serve",
            "--port",
            "0",
            "--no-browser",
            *map(str, arguments),
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address, _, self.token = self.process.stdout.readline().split()[-1].partition("/?token=")
        self.http = httpx.Client(
            base_url=self.address, headers={"authorization": f"Bearer {self.token}"}, trust_env=False, timeout=120
        )

    def kill(self):
        self.process.kill()
        self.process.communicate()
        self.http.close()

    def call(self, method, path, status=200, **options):
        response = self.http.request(method, path, **options)
        assert response.status_code == status, response.text
        return response.json()

    def upload(self, name, content):
        return self.call("POST", "/api/uploads", params={"name": name}, content=content)["upload"]

    def finished(self, job):
        while job["state"] in ("running", "cancelling"):
            time.sleep(0.05)
            job = self.call("GET", f"/api/jobs/{job['id']}")
        return job

    def begin(self, content, key_points=None, **columns):
        given = {"key_points": self.upload("points.txt", "\n".join(key_points))} if key_points else {}
        job = self.call(
            "POST", "/api/projects", json={"upload": self.upload("answers.csv", content), **columns, **given}
        )
        job = self.finished(job)
        assert job["state"] == "done", job
        return self.project(job["project"])

    def project(self, name):
        return Project(self, name)


class Project:
    def __init__(self, server, name):
        self.server, self.name, self.path = server, name, f"/api/projects/{name}"

    def get(self, path="", **params):
        return self.server.call("GET", self.path + path, params=params)

    def post(self, path, status=200, **body):
        revision = self.get("/history")[-1]["revision"]
        return self.server.call("POST", self.path + path, status, json={"revision": revision, **body})

    def edit(self, kind, status=200, **fields):
        return self.post("/edits", status, edit={"kind": kind, **fields})

    def points(self):
        return {point["id"]: point for point in self.get()["key_points"]}

    def export(self, file):
        return self.server.http.get(f"{self.path}/exports/{file}").raise_for_status().content


@pytest.fixture(scope="module")
def projects_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("projects")


@pytest.fixture(scope="module")
def server(projects_folder):
    started = Server("--projects", projects_folder, "--max-upload", 2)
    yield started
    started.kill()


@pytest.fixture
def start():
    """Start a server of one's own, and get its project with a given name."""
    started = []

    def serve(name, *arguments):
        started.append(Server(*arguments))
        return Project(started[-1], name)

    yield serve
    for one in started:
        one.kill()


@pytest.fixture
def visit(browser, server):
    """No page may raise an error, break its policy or reach another address."""
    context, faults = browser.new_context(viewport={"width": 1300, "height": 900}), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
    context.on("request", lambda request: server.address in request.url or faults.append(request.url))

    def open_page(path="/"):
        page = context.new_page()
        page.goto(f"{server.address}{path}{'&' if '?' in path else '?'}token={server.token}")
        return page

    yield open_page
    context.close()
    assert faults == []
