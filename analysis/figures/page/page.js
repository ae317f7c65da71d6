// Folds, the contents bar and scrolling boxes, on any of Forewarn's pages.
"use strict";
(() => {
  const every = (selector) => [...document.querySelectorAll(selector)];

  // Paper cannot be unfolded.
  let openedForPrint = [];
  addEventListener("beforeprint", () => {
    openedForPrint = every("details:not([open])");
    for (const fold of openedForPrint) fold.open = true;
  });
  addEventListener("afterprint", () => {
    for (const fold of openedForPrint) fold.open = false;
  });

  // The folds that are open belong to the history's entry, so Back and reload return to them.
  const folds = every("details");
  for (const place of history.state?.folds ?? []) folds[place]?.setAttribute("open", "");
  function rememberFolds() {
    const open = folds.flatMap((fold, place) => (fold.open ? [place] : []));
    history.replaceState({ ...history.state, folds: open }, "");
  }
  addEventListener("hashchange", rememberFolds);
  addEventListener("click", ({ target }) => {
    if (target.closest("summary")) setTimeout(rememberFolds); // by then the fold has opened
  });

  const bar = document.querySelector(".contents");
  const links = every(".contents a");
  let current;
  function markSection() {
    const topOf = (link) => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top;
    // The last sections cannot scroll to the top, so at the page's end the one asked for counts.
    const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
    const asked = links.find((link) => isAtEnd && link.hash === location.hash && topOf(link) >= 0);
    const reached = asked ?? links.findLast((link) => topOf(link) < innerHeight / 3) ?? links[0];
    if (reached === current) return;
    current?.removeAttribute("aria-current");
    current = reached;
    current.setAttribute("aria-current", "true");
    bar.scrollLeft = current.offsetLeft - (bar.clientWidth - current.offsetWidth) / 2;
  }
  addEventListener("scroll", markSection, { passive: true });
  addEventListener("hashchange", markSection);
  markSection();

  // The keyboard must reach a box that scrolls, and should pass over one that does not.
  const boxes = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const box = target.closest(".scroll");
      const isWide = box.scrollWidth > box.clientWidth + 1;
      box.classList.toggle("sideways", isWide);
      if (isWide || box.scrollHeight > box.clientHeight + 1) box.tabIndex = 0;
      else box.removeAttribute("tabindex");
    }
  });
  for (const box of every(".scroll, .scroll > *")) boxes.observe(box);
})();
