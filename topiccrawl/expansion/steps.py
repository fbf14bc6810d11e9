"""The names of the steps, as the table of sites shows them."""

FORWARD = "forward"
BACK = "back"
BACK_FORWARD = "back-forward"
FORWARD_BACK = "forward-back"
#: The baseline, which takes the forward step's place.
COLINK = "co-link"

#: A site that two steps find is listed under the first.
IN_ORDER = (FORWARD, COLINK, BACK, BACK_FORWARD, FORWARD_BACK)
#: The steps that ask a provider, and what each finds the backlinks of.
BACK_STEPS = {BACK: "the seeds", FORWARD_BACK: "the forward set"}
