"""The process that opens documents, so that a file which crashes or stalls it costs only that file."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

import msgspec

from topiccrawl.console import say
from topiccrawl.pages import documents
from topiccrawl.pages.exchange import UnansweredError
from topiccrawl.processes import DETACHED
from topiccrawl.urls.skips import Skip


class DocumentProcess:
    """It is started for the first document, and again after each one that it does not survive."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._process: Process | None = None
        self._turn = asyncio.Lock()
        self._has_advised = False

    async def to_html(self, body: bytes) -> bytes:
        """The document as HTML in UTF-8. Raises `UnansweredError` with the reason if it cannot be read."""
        async with self._turn:
            try:
                async with asyncio.timeout(self._seconds):
                    converted = await self._convert(body)
            except TimeoutError:
                await self.close()
                raise UnansweredError(Skip.BROKEN_DOCUMENT, f"not read in {self._seconds:g} s") from None
            except (asyncio.IncompleteReadError, ConnectionError):
                await self.close()
                raise UnansweredError(Skip.BROKEN_DOCUMENT, "it crashed its reader") from None
            except asyncio.CancelledError:
                await self.close()  # The process's answer would otherwise be taken for that of the next file.
                raise
        if converted.skip == Skip.NO_WORD_READER and not self._has_advised:
            self._has_advised = True
            say(f"Note: Word files are left for a later run. {documents.WORD_READER_ADVICE}")
        if converted.skip:
            raise UnansweredError(converted.skip)
        return converted.html.encode()

    async def _convert(self, body: bytes) -> documents.Converted:
        if self._process is None or self._process.returncode is not None:
            # The process does not hear Ctrl-C, which would make a sound file look broken.
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", documents.__name__),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                **DETACHED,
            )
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(len(body).to_bytes(documents.LENGTH_BYTES) + body)
        await requests.drain()
        size = int.from_bytes(await answers.readexactly(documents.LENGTH_BYTES))
        return msgspec.msgpack.decode(await answers.readexactly(size), type=documents.Converted)

    async def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
