"""Who may use the workbench: only a browser on this machine that was given the token.

Any web page can make a browser send requests to loopback, so the token alone is not relied on. A foreign
Host is refused, which defeats DNS rebinding, and so is a request that another origin has started.
"""

from hmac import compare_digest

from flask import Flask, Response, abort, request

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def guard(app: Flask, token: str) -> None:
    def is_token(given: str | None) -> bool:
        return compare_digest((given or "").encode(), token.encode())

    def cookie_name() -> str:
        # Browsers share cookies between ports, and each workbench needs its own.
        return f"topiccrawl-{request.environ['SERVER_PORT']}"

    @app.before_request
    def refuse_strangers() -> None:
        host = request.headers.get("Host", "")
        # The port is not checked, because a tunnel such as `ssh -L` may change it.
        if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            abort(403, "The workbench answers only at 127.0.0.1 and localhost.")
        embedded = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        follows_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        if request.origin not in (None, f"http://{host}") or (embedded and not follows_link):
            abort(403, "The workbench takes no requests from other sites.")
        is_known = is_token(request.args.get("token")) or is_token(request.cookies.get(cookie_name()))
        if not is_known and request.endpoint != "static":
            abort(403, "This address lacks the token. Use the whole address that topiccrawl open printed.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        if response.status_code != 403 and is_token(request.args.get("token")):
            response.set_cookie(cookie_name(), token, httponly=True, samesite="Strict")
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response
