const {comparison, timelines} = JSON.parse(document.getElementById("data").textContent);
let keys = {};

function route() {
  const main = document.querySelector("main");
  const number = comparison ? location.hash.match(/^#timeline-(\d+)$/)?.[1] : 0;
  main.replaceChildren();
  keys = {};
  if (timelines[number]) keys = showTimeline(main, readRun(timelines[number]), Boolean(comparison));
  else showComparison(main, comparison, timelines);
  scrollTo(0, 0);
}

addEventListener("hashchange", route);
addEventListener("keydown", event => {
  const action = keys[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event);
});
route();
