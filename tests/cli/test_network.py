"""Each network fault ends in a correct install, or in a clear exit 3 or 4 with nothing left."""

import email.utils
import time
from pathlib import Path

import pytest
from rig import INTEL, PACKAGES, extent, files_of, release, slow
from rig import faults as fault
from rig.archives import write_catalog
from rig.faults import FaultServer, always, for_each_file
from rig.machine import digests
from rig.servers import make_certificate, make_channel

pytestmark = pytest.mark.fake(filler=extent(600_000, 9_000_000))

ROOT = Path("/var/lib/ocl-setup")
# One wheel, which comes by ranges, and some conda packages, which come whole.
INSTALL = ["install", "oclgrind", "--build-kit", "--no-check", "--json", "--download-timeout", 20]
(WHEEL,) = files_of("oclgrind")
CLEAN = {}
PORTAL = b"\n<!DOCTYPE html><html><head><TITLE>Sign in to Hotel WiFi</TITLE></head></html>"


@pytest.fixture(params=["http", "tls"])
def serve(request, machine):
    certificate = (
        make_certificate(machine.folder("tls") / "a.pem") if request.param == "tls" else None
    )
    machine.root.env["SSL_CERT_FILE"] = str(certificate)
    servers = []

    def start(*script, folder=PACKAGES):
        servers.append(FaultServer(folder, *script, certificate=certificate))
        return servers[-1]

    yield start
    for server in servers:
        server.__exit__()


def sources(*servers):
    return [word for server in servers for word in ("--from", server.url)]


def installs(machine, *servers):
    """The tree must be that of an install from a local folder, which is made once."""
    if not CLEAN:
        machine.root.tool(*INSTALL, "--from", PACKAGES)
        CLEAN.update(digests(ROOT))
        machine.root.tool("uninstall", "--all")
    result = machine.root.tool(*INSTALL, *sources(*servers))
    assert digests(ROOT) == CLEAN
    return result


def fails(machine, *options, status, saying, command=INSTALL):
    result = machine.root.tool(*command, *options, status=status)
    (error,) = result.errors
    assert saying in error and result.json["error"]["fix"]
    assert not list(ROOT.rglob("*oclgrind*")) and not Path("/etc/OpenCL").exists()
    return result


def fails_on_the_wheel(machine, *options, **expected):
    return fails(machine, *options, **expected, command=[x for x in INSTALL if x != "--build-kit"])


PASSING = {
    "reset": [fault.reset] * 2,
    "reset in the body": [fault.reset_in_the_body] * 2,
    "no reply": [fault.hang_up] * 2,
    "cut more often than there are tries": [fault.cut] * 8,
    "cut, with no length": [fault.cut_with_no_length],
    "cut, with no ranges": [fault.cut_with_no_ranges] * 2 + [fault.serve(ranges=False)] * 9,
    "cut, then no ranges": [fault.cut, fault.serve(ranges=False)],
    "cut, then a range that starts early": [fault.cut, fault.serve(shift=-100)],
    "cut, then a range that starts late": [fault.cut, fault.serve(shift=100)],
    "cut, then 416": [fault.cut, fault.serve(shift=10**9)],
    "cut, then 503": [fault.cut, fault.status(503)],
    "stall": [fault.stall],
    "stall in the body": [fault.stall_in_the_body],
    "408 and 429": [fault.status(408), fault.status(429)],
    "5xx": [fault.status(code, PORTAL) for code in (500, 502, 503, 504)],
}


@pytest.mark.parametrize("name", PASSING)
@slow
def test_a_passing_fault(machine, serve, name):
    said = installs(machine, serve(for_each_file(*PASSING[name]))).stderr
    assert f"Trying {WHEEL} again" in said and "; trying" not in said
    assert "afresh" not in said or name == "cut, with no length"


def test_a_cut_download_goes_on_from_where_it_was(machine, serve):
    server = serve(for_each_file(fault.cut, fault.cut, fault.cut))
    machine.root.tool("install", "intel", *sources(server))
    spans = [span for package in release("intel")["packages"] for span in package["spans"]]
    assert sum(server.sizes) == sum(span["size"] for span in spans)
    assert machine.plain.computes() == [INTEL]


@pytest.mark.parametrize("wait", [0, 0.03], ids=["near", "distant"])
def test_connections_are_used_again(machine, serve, wait):
    """A busy machine makes any server seem distant, which must not matter to a small download."""
    server = serve(lambda request: time.sleep(wait))
    options = ["--from", f"{server.url}/empty", *sources(server)]
    machine.root.tool("install", "pocl", "--no-check", *options)
    assert server.connections <= 4 < len(server.log) / 10


def test_faults_while_looking_for_the_files(machine, serve):
    turns = iter([fault.reset, fault.status(503), None, fault.hang_up, None, fault.status(429)])
    installs(machine, serve(lambda request: next(turns, None)))


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_obeyed(machine, serve, form):
    def slow_down(request):
        date = email.utils.formatdate(time.time() + 3, usegmt=True)
        request.answer(429, Retry_After=2 if form == "seconds" else date)

    server = serve(for_each_file(slow_down))
    machine.root.tool("fetch", "none", "--to", "saved", *sources(server))
    (first, _), (second, _) = server.gets(files_of("build-kit")[0])
    assert second - first >= 1.99


def test_pauses_grow_and_tries_end(machine, serve):
    server = serve(always(fault.status(503)))
    fails_on_the_wheel(machine, *sources(server), status=3, saying="HTTP status 503; tried 6 times")
    times = [when for when, _ in server.gets(WHEEL)]
    assert len(times) == 6
    assert all(times[i + 1] - times[i] >= 0.1 * 2**i for i in range(5))


@pytest.mark.parametrize(
    ("lasting", "saying"),
    [
        (fault.reset, "tried 6 times"),
        (fault.cut_with_no_ranges, "tried 6 times"),
        (fault.stall, "; tried "),
        (fault.trickle, "the time for downloads is up"),
        (fault.status(429, Retry_After=3600), "a wait of 3600 s"),
        (fault.status(410), "(HTTP status 410)"),
        (lambda request: request.answer(302, Location=request.path), "redirects over 10 times"),
        (fault.status(302, Location="file:///srv/a"), "redirects to file:///srv/a"),
    ],
)
def test_a_lasting_fault(machine, serve, lasting, saying):
    deadline = 4 if lasting in (fault.stall, fault.trickle) else 20
    options = [*sources(serve(always(lasting))), "--download-timeout", deadline]
    fails_on_the_wheel(machine, *options, status=3, saying=saying)


@pytest.mark.parametrize("script", [lambda request: fault.status(500), always(fault.reset)])
@slow
def test_the_next_source_takes_over(machine, serve, script):
    bad, good = serve(script), serve()
    assert f"; trying {good.url}" in installs(machine, bad, good).stderr


def test_a_dead_source_is_passed_over(machine, serve):
    with FaultServer(PACKAGES) as dead:
        pass
    installs(machine, dead, serve())


def test_the_next_origin_takes_over_but_no_other_version(machine, serve):
    server = serve(always(fault.status(410), ".whl"))
    # A version that both origins have.
    wanted = "intel@2026.2.0"
    (got,) = machine.root.tool("install", wanted, "--json", *sources(server)).json["runtimes"]
    assert (got["name"], got["version"], got["origin"]) == ("intel", "2026.2.0", "conda")
    assert machine.plain.computes() == [INTEL]
    machine.root.tool("uninstall", "--all")
    server.script = lambda request: "2026" in request.path and fault.status(410)
    fails(machine, *sources(server), status=3, saying="410", command=["install", "--json"])


def test_a_wrong_digest_gets_one_fresh_try(machine, serve):
    cached = serve(
        lambda request: not request.headers["Cache-Control"]
        and always(fault.corrupt, ".whl")(request)
    )
    assert "getting it afresh" in installs(machine, cached).stderr
    machine.root.tool("uninstall", "--all")

    wrong, good = serve(always(fault.corrupt)), serve()
    fetch = ["fetch", "oclgrind", "--to", "/srv/saved", "--json"]
    fails(machine, *sources(wrong, good), status=4, saying="SHA-256", command=fetch)
    assert [headers["Cache-Control"] for _, headers in wrong.gets(WHEEL)] == [None, "no-cache"]
    assert good.log == [] and not list(Path("/srv/saved").iterdir())


@pytest.mark.parametrize("way", [200, 511, "redirect"])
def test_a_portal_fails_at_once_and_is_named(machine, serve, way):
    page = serve(lambda request: fault.status(511 if way == 511 else 200, PORTAL))
    server = (
        serve(lambda request: fault.status(302, Location=f"{page.url}/login"))
        if way == "redirect"
        else page
    )
    saying = "HTTP status 511" if way == 511 else "saying 'Sign in to Hotel WiFi'"
    result = fails_on_the_wheel(
        machine, *sources(server), status=3 if way == 511 else 4, saying=saying
    )
    assert len(server.gets(WHEEL)) <= 1 and "sign in" in result.json["error"]["fix"]
    assert way != "redirect" or f"came back from {page.url}/login" in result.errors[0]


@pytest.mark.parametrize("changed", [False, True])
def test_an_index_is_resumed_only_if_it_is_the_same(machine, serve, changed):
    def other(request):
        request.answer(200, b" " + request.file.read_bytes())

    turns = for_each_file(fault.cut, other if changed else None)
    channel = make_channel(machine.folder("channel"), files_of("pocl", "6.0"))
    server = serve(lambda request: "repodata" in request.path and turns(request), folder=channel)
    catalog = write_catalog(
        Path("/srv/catalog.json"), lambda runtimes: runtimes["pocl"]["releases"].pop()
    )
    command = ["install", "pocl@6.0", "--catalog", catalog, "--dry-run", *sources(server)]
    result = machine.root.tool(*command, status=3 if changed else 0)
    assert ("changed while it was being downloaded" in result.stderr) == changed
    assert len(server.gets("repodata.json")) == 2


@pytest.mark.parametrize("given", ["url", "netrc"])
@pytest.mark.parametrize("relative", [False, True])
def test_credentials_stay_with_their_host(machine, serve, given, relative):
    other = serve()
    target = other.url.replace("127.0.0.1", "localhost")
    target = target.split(":", 1)[1] if relative else target

    def redirect(request):
        here = not request.path.startswith("/again")
        request.answer(307, Location=f"/again{request.path}" if here else target + request.path[6:])

    first = serve(lambda request: redirect)
    if given == "url":
        first.url = first.url.replace("//", "//me:secret@")
    else:
        Path("/root/.netrc").write_text("machine 127.0.0.1 login me password secret\n")
    installs(machine, first)
    assert {entry[3]["Authorization"] for entry in first.log} == {"Basic bWU6c2VjcmV0"}
    assert {entry[3]["Authorization"] for entry in other.log} == {None}


def test_no_redirect_leaves_https(machine):
    certificate = make_certificate(machine.folder("tls") / "a.pem")
    machine.root.env["SSL_CERT_FILE"] = str(certificate)

    def to(server):
        return lambda request: fault.status(302, Location=server.url + request.path)

    with (
        FaultServer(PACKAGES) as plain,
        FaultServer(PACKAGES, to(plain), certificate=certificate) as secure,
        FaultServer(PACKAGES, to(secure)) as start,
    ):
        for server in (secure, start):
            fails_on_the_wheel(machine, *sources(server), status=3, saying="which is not https")
        assert plain.log == []


@pytest.mark.parametrize("wrong", ["authority", "name"])
def test_a_wrong_certificate_is_refused(machine, wrong):
    folder = machine.folder("tls")
    shown = make_certificate(
        folder / "a.pem", "DNS:other.test" if wrong == "name" else "IP:127.0.0.1"
    )
    trusted = shown if wrong == "name" else make_certificate(folder / "b.pem")
    machine.root.env["SSL_CERT_FILE"] = str(trusted)
    with FaultServer(PACKAGES, certificate=shown) as server:
        result = fails_on_the_wheel(machine, *sources(server), status=3, saying="certificate")
    assert server.log == [] and "tried" not in result.errors[0]
