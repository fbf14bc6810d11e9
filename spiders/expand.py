"""All four expansions: forward, back, back-forward and forward-back."""

from topiccrawl.expansion.arguments import ExpandArguments
from topiccrawl.expansion.recipe import Recipe, stored_recipes
from topiccrawl.expansion.spider import ExpansionSpider
from topiccrawl.expansion.steps import BACK, BACK_FORWARD, FORWARD, FORWARD_BACK

_HOW_TO_GET_THEM = (
    "To get them, run this command again with --provider searxng and SEARXNG_URL set to your own instance (free),",
    "or with commoncrawl, file or study (free), or brave, serper or dataforseo (paid). See docs/backlinks.md.",
)


class ExpandSpider(ExpansionSpider):
    name = "expand"
    arguments_model = ExpandArguments
    own_steps = (FORWARD, BACK, BACK_FORWARD, FORWARD_BACK)

    arguments: ExpandArguments

    def recipes(self) -> dict[str, Recipe]:
        if self.arguments.provider:
            return super().recipes()
        if self.arguments.colink:
            return {FORWARD: self.recipe}
        # With no provider, the steps that had one go on from its stored answers.
        given = self.arguments.model_fields_set - {"provider"}
        kept = {
            step: recipe.amended(self.recipe, given) for step, recipe in stored_recipes(self.study).items()
        }
        return kept | {FORWARD: self.recipe}

    def summary(self) -> list[str]:
        left_out = [step for step in self.own_steps if step not in self.recipes()]
        if not left_out or self.arguments.colink:
            return super().summary()
        return [
            *super().summary(),
            f"Left out, as no provider says who links to these sites: {', '.join(left_out)}.",
            *_HOW_TO_GET_THEM,
        ]
