"""Crawl the seeds, judge the sites that they link to, and crawl the admitted ones."""

from topiccrawl.expansion.arguments import ForwardArguments
from topiccrawl.expansion.spider import ExpansionSpider
from topiccrawl.expansion.steps import FORWARD


class ForwardSpider(ExpansionSpider):
    name = "forward"
    arguments_model = ForwardArguments
    own_steps = (FORWARD,)
