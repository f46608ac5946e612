"""Tells the check which of the project's statements have run, in the form in which V8 tells it of scripts."""
import json
import os
import sys
import threading

CO_OPTIMIZED = 1

# Each entry is a path, a line, and whether that ran in a function.
fresh = set()
# This holds what ran before the check first asked, and what has run outside functions since.
start_up = None
serving_pid = None
paths = {}


def start(workspace):
    def trace_line(frame, event, _value):
        if event == "line":
            code = frame.f_code
            fresh.add((paths[code.co_filename], frame.f_lineno, bool(code.co_flags & CO_OPTIMIZED)))
        return trace_line

    def trace_call(frame, _event, _value):
        name = frame.f_code.co_filename
        if name not in paths:
            path = os.path.abspath(name)
            is_own = path.startswith(workspace + "/") and path.endswith(".py") and "/site-packages/" not in path
            paths[name] = is_own and path
        return trace_line if paths[name] else None

    threading.settrace(trace_call)
    sys.settrace(trace_call)


def source_of(path):
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        return file.read()


def script_of(path, entries):
    import ast

    source = source_of(path)
    # Offsets count UTF-16 units, as JavaScript's do.
    offsets = [0]
    for line in source.split("\n"):
        offsets.append(offsets[-1] + len(line.encode("utf-16-le")) // 2 + 1)
    # Python may tell of any line of a statement, and the check asks about the first. Inner statements come later here.
    first_lines = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.stmt):
            # Python tells where a statement ends from 3.8 on.
            last_line = getattr(node, "end_lineno", node.lineno)
            first_lines.update(dict.fromkeys(range(node.lineno, last_line + 1), node.lineno))

    def function(name, is_inside):
        ran = {line for _, line, in_function in entries if in_function == is_inside and line < len(offsets)}
        lines = sorted(ran | {first_lines.get(line, line) for line in ran})
        spans = [(offsets[line - 1], offsets[line] - 1) for line in lines]
        # V8 starts the code outside functions at zero, and the check knows it by that.
        spans = spans if is_inside else [(0, 0), *spans]
        ranges = [{"startOffset": begin, "endOffset": end, "count": 1} for begin, end in spans]
        return {"functionName": name, "isBlockCoverage": True, "ranges": ranges}

    functions = [function("", False), function("functions", True)]
    return {"scriptId": f"{os.getpid()}.{path}", "url": path, "functions": functions, "isStartUp": True}


def answer(question, subject):
    global fresh, start_up
    if question == "script":
        pid, _, path = subject.partition(".")
        return [{"source": source_of(path)}] if pid == str(os.getpid()) else []
    if question not in ("coverage", "start-up"):
        return []
    taken, fresh = fresh, set()
    taken = taken.copy()
    start_up = taken if start_up is None else start_up | {entry for entry in taken if not entry[2]}
    by_path = {}
    for entry in start_up if question == "start-up" else taken:
        by_path.setdefault(entry[0], []).append(entry)
    return [script_of(path, entries) for path, entries in by_path.items() if os.path.exists(path)]


def serve(peers_file):
    global serving_pid
    if serving_pid == os.getpid():
        return
    serving_pid = os.getpid()
    import socketserver
    import tempfile
    from http.server import BaseHTTPRequestHandler
    from urllib.parse import parse_qsl, urlsplit

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            subject = dict(parse_qsl(urlsplit(self.path).query)).get("of", "")
            body = json.dumps(answer(self.headers["x-reshape-check"], subject)).encode()
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(body)

    path = os.path.join(tempfile.mkdtemp(), "coverage")
    server = socketserver.UnixStreamServer(path, Handler)
    threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
    with open(peers_file, "a") as file:
        file.write(f"{serving_pid} {path}\n")
