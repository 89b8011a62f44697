// Runs at the end of a page, and replaces it with what the tests ask about.
addEventListener("load", () => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const isOutside = (part, whole) =>
    part.left < whole.left - 1 || part.right > whole.right + 1 ||
    part.top < whole.top - 1 || part.bottom > whole.bottom + 1;
  const clipped = (svg) =>
    all("text", svg)
      .filter((text) => text.textContent.trim())
      .filter((text) => isOutside(text.getBoundingClientRect(), svg.getBoundingClientRect()));
  const findings = {
    captions: all("figcaption").map((caption) => caption.textContent),
    labels: all("svg text").map((text) => text.textContent.trim()),
    clipped: all("svg").flatMap(clipped).map((text) => text.textContent),
    narrowest: Math.min(...all("svg").map((svg) => svg.getBoundingClientRect().width)),
    overflows: document.documentElement.scrollWidth > innerWidth,
    active: all("script, img, link, iframe, object, [src], [href]").length - 1,
    fetched: performance.getEntriesByType("resource").length,
    title: document.title,
    command: document.querySelector(".command").textContent,
  };
  document.body.textContent = JSON.stringify(findings).replace(
    /[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
});
