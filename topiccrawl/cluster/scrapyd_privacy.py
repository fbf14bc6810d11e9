"""scrapyd logs and lists each job's arguments as they were given. These parts mask the secrets in them."""

import re
from typing import Any

from scrapyd import app, webservice
from twisted.logger import globalLogPublisher

from topiccrawl.console import without_passwords

_SECRET_NAME = r"(?:\w+_(?:KEY|PASSWORD|TOKEN|SECRET|LOGIN)|REDIS_PARAMS)"
_SECRET_SETTING = re.compile(rf"^({_SECRET_NAME}=).+", re.DOTALL)
# Arguments may come in the query, which the access log shows.
_QUERY = re.compile(r"(?<=/schedule\.json\?)\S+")


def masked(value: Any) -> Any:
    """`value` without passwords in URIs, and without the values of settings that are named as secrets."""
    if isinstance(value, dict):
        return {
            name: "***" if re.fullmatch(_SECRET_NAME, name) else masked(part) for name, part in value.items()
        }
    if isinstance(value, list):
        return list(map(masked, value))
    if isinstance(value, str):
        return without_passwords(_QUERY.sub("***", _SECRET_SETTING.sub(r"\1***", value)))
    return value


def application(config: Any) -> Any:
    # Observers share an event, and twistd adds its own after this one.
    globalLogPublisher.addObserver(_mask_event)  # type: ignore[arg-type]
    return app.application(config)


def _mask_event(event: dict[str, Any]) -> None:
    event.update({name: masked(value) for name, value in event.items() if isinstance(value, str | list)})


class ListJobs(webservice.ListJobs):
    def render_GET(self, txrequest: Any) -> Any:
        return masked(super().render_GET(txrequest))
