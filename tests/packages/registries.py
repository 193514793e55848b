"""A small registry on loopback for each language, filled with packages that a test makes."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.bots.bench import as_bytes, tarred, zipped


class Listener(ThreadingHTTPServer):
    """Serves `pages`, and notes each path that it is asked for."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.asked, self.signed_in_as = {}, [], set()
        self.password = None  # the whole Authorization header
        self.status = None  # for every request
        self.held = {}  # a request for that path waits for that event

    def handle_error(self, request, client_address):
        pass


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        server.signed_in_as.add(self.headers["Authorization"])
        if event := server.held.get(self.path):
            event.wait(60)
        page = server.pages.get(self.path)
        is_refused = server.password not in (None, self.headers["Authorization"])
        status = 401 if is_refused else 302 if isinstance(page, str) else 200 if page else 404
        self.send_response(status := server.status or status)
        if status == 302:
            self.send_header("Location", page)
        body = page if status == 200 else b""
        self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def listening(kind=Listener):
    with kind() as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def wheel_of(name, version, files, requires=()):
    record = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    metadata += "".join(f"Requires-Dist: {each}\n" for each in requires)
    about = {
        f"{record}/METADATA": metadata,
        f"{record}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    listing = "".join(f"{path},,\n" for path in (*files, *about, f"{record}/RECORD"))
    return zipped(files | about | {f"{record}/RECORD": listing})


def pom_of(name, version="1.0", dependencies=(), more=""):
    listed = "".join(
        each
        if each.startswith("<")
        else "<dependency><groupId>test</groupId><artifactId>{}</artifactId>"
        "<version>{}</version></dependency>".format(*each.split())
        for each in dependencies
    )
    return f"""<project xmlns="http://maven.apache.org/POM/4.0.0"><modelVersion>4.0.0</modelVersion>
        <groupId>test</groupId><artifactId>{name}</artifactId><version>{version}</version>
        <dependencies>{listed}</dependencies>{more}</project>"""


class Registry(Listener):
    def __init__(self):
        super().__init__()
        common = "simple/pip/ npm/ms go/rsc.io/quote/@v/list maven/junit/junit/maven-metadata.xml"
        self.pages = {f"/{path}": b"common" for path in common.split()}

    def settings(self, home, credentials=""):
        """Writes each tool's own settings below `home`, and gives the variables for them."""
        url = self.url.replace("//", f"//{credentials}@") if credentials else self.url
        user, _, password = credentials.partition(":")
        token = self.password or ""
        files = {
            ".npmrc": f"registry={self.url}/npm/\n"
            + f"{self.url[5:]}/npm/:_auth={token.removeprefix('Basic ')}\n" * bool(token),
            ".cargo/config.toml": f"""source.crates-io.replace-with = "ours"
                registries.ours.index = "sparse+{self.url}/cargo/" """,
            ".cargo/credentials.toml": f'registries.ours.token = "{token}"',
            ".m2/settings.xml": f"""<settings><mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf>
                <url>{self.url}/maven</url></mirror></mirrors><servers><server>
                <id>{"ours" if user else "other"}</id><username>{user}</username>
                <password>{password}</password></server></servers></settings>""",
        }
        for name, text in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        return {
            "UV_DEFAULT_INDEX": f"{url}/simple",
            "NPM_CONFIG_USERCONFIG": str(home / ".npmrc"),
            "CARGO_HOME": str(home / ".cargo"),
            "GOPROXY": f"{url}/go,direct",
            "MAVEN_ARGS": f"--settings {home}/.m2/settings.xml",
        }

    def python_file(self, name, filename, data):
        self.pages[f"/files/{filename}"] = data
        link = f'<a href="../../files/{filename}#sha256={hashlib.sha256(data).hexdigest()}">x</a>'
        self.pages[f"/simple/{name}/"] = self.pages.get(f"/simple/{name}/", b"") + link.encode()

    def wheel(self, name, version, code, requires=(), files=None):
        data = wheel_of(name, version, {f"{name}.py": code, **(files or {})}, requires)
        self.python_file(name, f"{name}-{version}-py3-none-any.whl", data)

    def source(self, name, version, made, *, wheel_name=None, first="", requires=()):
        """It has no wheel. Its own build runs `first`, and then gives the wheel `made`."""
        backend = f"""
            import shutil
            {first}
            def build_wheel(folder, *more, **options):
                name = "{wheel_name or f"{name}-{version}"}-py3-none-any.whl"
                shutil.copy("made.zip", f"{{folder}}/{{name}}")
                return name
        """
        project = f"""[build-system]
            requires = {json.dumps(list(requires))}
            build-backend = "backend"
            backend-path = ["."]"""
        files = {"backend.py": backend, "pyproject.toml": project, "made.zip": made}
        data = tarred({f"{name}-{version}/{path}": each for path, each in files.items()})
        self.python_file(name, f"{name}-{version}.tar.gz", data)

    def npm(self, name, version, code, **fields):
        manifest = {"name": name, "version": version, **fields}
        path = f"/npm/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        self.pages[path] = tarred(
            {"package/package.json": json.dumps(manifest), "package/index.js": code}
        )
        page = f"/npm/{name.replace('/', '%2f')}"
        known = json.loads(self.pages.get(page, b"{}")).get("versions", {})
        known[version] = manifest | {"dist": {"tarball": self.url + path}}
        listing = {"name": name, "dist-tags": {"latest": version}, "versions": known}
        self.pages[page] = json.dumps(listing).encode()

    def crate(self, name, version, code, dependencies=(), build=None):
        """`dependencies` are as the index has them, and need only a name and a `req`."""
        manifest = f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n'
        manifest += "[features]\nloud = []\n[dependencies]\n"
        manifest += "".join(f'{each["name"]} = "{each["req"]}"\n' for each in dependencies)
        files = {"Cargo.toml": manifest, "src/lib.rs": code} | (
            {"build.rs": build} if build else {}
        )
        data = tarred({f"{name}-{version}/{path}": each for path, each in files.items()})
        usual = {"features": [], "optional": False, "default_features": True, "kind": "normal"}
        entry = {
            "name": name,
            "vers": version,
            "deps": [usual | each for each in dependencies],
            "cksum": hashlib.sha256(data).hexdigest(),
            "features": {"loud": []},
        }
        index = f"/cargo/{name[:2]}/{name[2:4]}/{name}"
        self.pages[index] = self.pages.get(index, b"") + json.dumps(entry).encode() + b"\n"
        self.pages["/cargo/config.json"] = json.dumps({"dl": f"{self.url}/crates"}).encode()
        self.pages[f"/crates/{name}/{version}/download"] = data

    def jar(self, name, version, files, dependencies=(), more=""):
        path = f"/maven/test/{name}/{version}/{name}-{version}"
        self.pages[f"{path}.pom"] = pom_of(name, version, dependencies, more).encode()
        self.pages[f"{path}.jar"] = zipped(files)

    def module(self, name, version, code, more=""):
        go_mod = f"module {name}\ngo 1.17\n{more}"
        files = {f"{name}@{version}/go.mod": go_mod, f"{name}@{version}/code.go": code}
        self.pages[f"/go/{name}/@v/{version}.mod"] = as_bytes(go_mod)
        self.pages[f"/go/{name}/@v/{version}.info"] = json.dumps({"Version": version}).encode()
        self.pages[f"/go/{name}/@v/{version}.zip"] = zipped(files)
