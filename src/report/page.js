// Each plot carries its own light colours, so saving it is just writing it out.
for (const figure of document.querySelectorAll("figure")) {
  const button = figure.appendChild(document.createElement("button"));
  button.textContent = "Save SVG";
  button.addEventListener("click", () => {
    const svg = figure.querySelector("svg");
    const text = new XMLSerializer().serializeToString(svg);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    link.download = svg.getAttribute("aria-label").replace(/[^\p{L}\p{N}]+/gu, "-") + ".svg";
    link.click();
  });
}
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
