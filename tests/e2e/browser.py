"""Opens a page in headless Chromium, presses every "Save SVG" button, and reports what it saw."""

import html
import json
import re
import subprocess
from xml.etree import ElementTree

PROBE = """<script>
const blobs = [];
URL.createObjectURL = (blob) => (blobs.push(blob), "");
HTMLAnchorElement.prototype.click = () => {};
dispatchEvent(new Event("beforeprint"));
document.querySelectorAll("figure button").forEach((button) => button.click());
const outside = [...document.querySelectorAll("svg text")].filter((text) => {
  const own = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
  return own.left < frame.left - 2 || own.right > frame.right + 2 || own.top < frame.top - 2;
});
Promise.all(blobs.map((blob) => blob.text())).then((saved) => {
  document.documentElement.textContent = JSON.stringify({
    saved,
    text: document.body.innerText,
    tags: [...new Set([...document.querySelectorAll("*")].map((element) => element.localName))],
    cut_off: outside.map((text) => text.textContent),
    ink: getComputedStyle(document.querySelector("svg")).fill,
    requests: performance.getEntriesByType("resource").length,
  });
});
</script>"""
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


def view(page, dark=False):
    """Fails on any console message. `plots` maps each title to the SVG that its button saves."""
    probed = page.with_name("probed.html")
    probed.write_text(page.read_text().replace("</body>", PROBE + "</body>"))
    command = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", *OFFLINE, "--window-size=1200,900"]
    command += [f"--user-data-dir={page.parent / 'profile'}", f"--blink-settings=preferredColorScheme={int(not dark)}"]
    command += ["--enable-logging=stderr", "--virtual-time-budget=5000", "--dump-dom", probed.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert not [line for line in done.stderr.splitlines() if "CONSOLE" in line]
    seen = json.loads(html.unescape(re.search(r"<html[^>]*>(.*)</html>", done.stdout, re.S)[1]))
    assert seen["requests"] == 0
    assert not re.search(r"\b(nan|inf|null)\b", seen["text"])
    plots = [ElementTree.fromstring(svg) for svg in seen["saved"]]
    assert len(plots) == page.read_text().count("<figure>")
    return {**seen, "plots": {plot.get("aria-label"): plot for plot in plots}}
