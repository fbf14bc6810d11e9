"""Runs a scrapyd job from the deployed egg, with its messages in the job's log."""

import os
import sys
import warnings


def main() -> None:
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")
    from scrapyd.runner import project_environment

    for name in [name for name in sys.modules if name.partition(".")[0] == "topiccrawl"]:
        del sys.modules[name]
    before = set(sys.path)
    with project_environment(os.environ["SCRAPY_PROJECT"]):
        # scrapyd puts the egg last, where the topiccrawl that is installed on the server would hide it.
        sys.path.sort(key=before.__contains__)
        for argument in sys.argv:
            if argument.startswith("LOG_FILE="):
                log = os.open(argument.partition("=")[2], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
                os.dup2(log, sys.stderr.fileno())

        from scrapy.cmdline import execute

        execute()


if __name__ == "__main__":
    main()
