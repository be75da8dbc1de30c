"""HOST[:PORT], as people type it."""

from urllib.parse import urlsplit

from .messages import DEFAULT_PORT


def parse_address(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text.strip()}")
        host, port = parts.hostname, parts.port
        if not host or parts.path or parts.username:
            raise ValueError
    except ValueError:
        raise ValueError(f"{text!r} is not an address; write HOST or HOST:PORT") from None
    return host, DEFAULT_PORT if port is None else port


def format_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
