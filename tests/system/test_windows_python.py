"""A Windows venv with pip's dpctl and Intel's runtime, under Wine."""

from rig import CACHE, TOP, wine
from rig.wine import DRIVE, windows_path

PYTHON = wine.VENV_PYTHON


def test_dpctl_has_a_cpu_after_wire(machine):
    with wine.session(machine) as user:
        python = user.python
        wheels = str(sorted(CACHE.glob("wheels-windows-dpctl/*"))).encode()
        machine.share(DRIVE / "venv", lambda: user.make_venv("dpctl", "intel-opencl-rt"), wheels)
        client = windows_path(TOP / "fixtures/dpctl_client.py")
        assert python(client).stdout == ""

        (DRIVE / "venv/needs_dll.py").write_text("import ctypes; ctypes.CDLL('tbb12.dll')")
        python(r"C:\venv\needs_dll.py", status=1)
        result = user.tool("wire", "--python", PYTHON, "--sycl", "--json").json
        assert result["dpctl"]["ok"] and result["sycl"]["ok"] and result["scope"] == "system"
        assert python(client).stdout.split() == ["cpu:", "ok"]
        python(r"C:\venv\needs_dll.py")
        user.tool("uninstall", "--all")
        assert (
            not list(DRIVE.glob("venv/Lib/site-packages/ocl-setup*"))
            and "intelocl" not in user.registry()
        )

        # Outside a venv dpctl does not add its own DLL folder.
        (DRIVE / "venv/Lib/site-packages/dpctl/_init_helper.py").write_text("")
        user.register(r"C:\venv\Library\bin\intelocl64.dll")
        assert "DLL load failed" in python(client, status=1).stderr
        (repair,) = user.tool("doctor", "--python", PYTHON, "--fix", "--json").json["repairs"]
        assert (repair["id"], repair["subject"]) == ("python-dll-directory", r"C:\venv\Library\bin")
        assert python(client).stdout.split() == ["cpu:", "ok"]
