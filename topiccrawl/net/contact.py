"""Puts the user's contact address into the User-Agent."""

from scrapy.settings import Settings

from topiccrawl import __version__
from topiccrawl.errors import UserError


class ContactAddon:
    def update_settings(self, settings: Settings) -> None:
        if contact := settings["CONTACT"]:
            if not (contact.isascii() and contact.isprintable()):
                raise UserError("CONTACT must be an e-mail address or URL in plain ASCII")
            # At the project's priority, so that a USER_AGENT from the command line still wins.
            settings.set("USER_AGENT", f"topiccrawl/{__version__} (+{contact})", priority="project")
