// Shows how far the measuring is, and its result when it has ended.
"use strict";

async function showMeasuring() {
  const answer = await fetch("/robustness/progress").catch(() => null);
  if (!answer?.ok) return;
  const html = (await answer.text()).trim();
  if (!html) return location.reload();
  document.getElementById("measuring").innerHTML = html;
  setTimeout(showMeasuring, 1000);
}
showMeasuring();
