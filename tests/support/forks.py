"""Starting Python programs quickly, as forks of a process that has already imported the product.

Most of a short command's time goes to its imports. A test of those, or of signals, starts a new process instead.
"""

import atexit
import gc
import os
import pkgutil
import re
import runpy
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module, reload
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from queue import Empty, SimpleQueue

# These are imported only while a command runs.
_LATE_IMPORTS = """aiohttp.web igraph matplotlib.backends.backend_agg pydantic.v1 scipy.cluster.hierarchy
scrapy.cmdline scrapy.extensions.telnet scrapy.shell tldextract twisted.internet.asyncioreactor uvloop""".split()

_idle = SimpleQueue()
_servers = []


def run_python(arguments, cwd, env, timeout):
    """As `subprocess.run` of Python with captured text. The arguments start with `-m MODULE` or with a file."""
    line = [sys.executable, *map(str, arguments)]
    if _start_up_variables(env) != _start_up_variables(os.environ):
        return subprocess.run(line, cwd=cwd, env=env, capture_output=True, text=True, timeout=timeout)
    server = _next_server()
    (output, output_end), (messages, messages_end) = os.pipe(), os.pipe()
    server.send((line[1:], Path(cwd or ".").absolute(), {name: str(value) for name, value in env.items()}))
    with _as_socket(server) as channel:
        socket.send_fds(channel, [b"."], [output_end, messages_end])
    os.close(output_end)
    os.close(messages_end)
    pid = server.recv()
    with os.fdopen(output) as stdout, os.fdopen(messages) as stderr, ThreadPoolExecutor() as readers:
        texts = readers.submit(stdout.read), readers.submit(stderr.read)
        try:
            if not server.poll(timeout):
                raise subprocess.TimeoutExpired(line, timeout)
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            raise
        status = server.recv()
        _idle.put(server)
        return subprocess.CompletedProcess(line, status, *(text.result() for text in texts))


def _start_up_variables(env):
    """Python reads these as it starts, so a fork would ignore them."""
    return {name: value for name, value in env.items() if name.startswith(("PYTHON", "LC_", "LANG"))}


def _next_server():
    """Two servers take turns. Their strings hash differently, so two runs still differ in the order of sets."""
    if len(_servers) >= 2:
        with suppress(Empty):
            return _idle.get_nowait()
    ours, theirs = Pipe()
    with theirs:
        line = [sys.executable, "-P", __file__, str(theirs.fileno())]
        _servers.append(subprocess.Popen(line, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()]))
    return ours


def _as_socket(connection):
    return socket.socket(fileno=os.dup(connection.fileno()))


def _fork_on_request(client):
    """This returns only in a fork, with the program's arguments. The server ends when its client does."""
    while True:
        try:
            arguments, cwd, env = client.recv()
        except EOFError:
            os._exit(0)
        with _as_socket(client) as channel:
            pipes = socket.recv_fds(channel, 1, 2)[1]
        pid = os.fork()
        for number, pipe in enumerate(pipes, 1):
            if not pid:
                os.dup2(pipe, number)
            os.close(pipe)
        if not pid:
            client.close()
            os.chdir(cwd)
            os.environ.clear()
            os.environ.update(env)
            return arguments
        client.send(pid)
        client.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _run(arguments):
    # The standard streams remember whether their former files could seek.
    options = {"encoding": "utf-8", "closefd": False}
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", **options)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", 1, errors="backslashreplace", **options)
    reload(sys.modules["topiccrawl.settings"])  # It reads the environment when it is imported.
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        sys.path.insert(0, str(Path.cwd()))
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        sys.path.insert(0, str(Path(arguments[0]).absolute().parent))
        runpy.run_path(arguments[0], run_name="__main__")


def _import_everything():
    """The modules that load PyTorch or gensim are left out, as those are slow to import and few commands use them."""
    names = list(_LATE_IMPORTS)
    for package in ("topiccrawl", "topiccrawl.analysis", "topiccrawl.pipelines", "topiccrawl.spiders"):
        modules = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        names += (one.name for one in modules if not re.search("__main__|encoder|neural|vectors", one.name))
    for name in names:
        with suppress(ImportError):  # An extra may be missing. A command that needs the module still fails.
            import_module(name)


def _end_without_freeing_objects():
    """This is the last thing that a fork does at exit. Freeing all that was imported would copy its memory."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    status = 1
    atexit.register(_end_without_freeing_objects)
    _import_everything()
    gc.freeze()
    try:
        _run(_fork_on_request(Connection(int(sys.argv[1]))))
        status = 0
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise
