# REQUIRES: numpy, chromium
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime %device_run
"""Drives the report in a browser."""

import html
import json
import re
import subprocess
import sys

import numpy as np
from harness import expect, record, tool

DRIVER = """<script>
const text = (id) => document.getElementById(id).textContent;
function hover(map, x, y) {
  const canvas = document.querySelectorAll("canvas")[map];
  const box = canvas.getBoundingClientRect();
  canvas.dispatchEvent(new MouseEvent("mousemove",
    { clientX: box.left + x * box.width, clientY: box.top + y * box.height }));
  return text("tip");
}
const seen = { opened: [text("count"), text("verdict"), hover(2, 0.6, 0.3)] };
document.getElementById("previous").click();
seen.stepped = [text("count"), text("verdict"), hover(0, 0.9, 0.9)];
const buttons = document.querySelectorAll("nav button");
seen.names = [...buttons].map((button) => button.firstChild.textContent);
buttons[2].click();
seen.pooled = hover(0, 130 / 256, 66 / 256);
const canvas = document.querySelector("canvas");
seen.nan = [...canvas.getContext("2d")
  .getImageData(canvas.width * 32 / 64, canvas.height * 16 / 64, 1, 1).data];
seen.injected = document.querySelectorAll("img").length;
document.body.innerText = JSON.stringify(seen);
</script>"""

PLOT_DRIVER = """<script>
const text = (id) => document.getElementById(id).textContent;
const all = (selector) => [...document.querySelectorAll(selector)];
const middle = (shape) => {
  const box = shape.getBoundingClientRect();
  return [box.left + box.width / 2, box.top + box.height / 2];
};
const dots = all("#plots svg:first-of-type circle");
const limit = middle(all("#plots line.limit")[0])[1];
const seen = {
  dots: dots.map(middle),
  mark: middle(all("#plots line.culprit")[0])[0],
  label: all("#plots text.culprit")[0].textContent,
  above: all("#plots svg:last-of-type circle").map((dot) => middle(dot)[1] < limit),
  opened: [text("place"), text("verdict"), text("measures")],
};
document.elementFromPoint(...seen.dots[1]).dispatchEvent(new MouseEvent("click"));
seen.clicked = [text("place"), text("verdict")];
seen.injected = all("img").length;
document.body.innerText = JSON.stringify(seen);
</script>"""

FLIGHT_DRIVER = """<script>
const color = (shape) => getComputedStyle(shape).backgroundColor;
const seen = [...document.querySelectorAll("#flights section")].map((section) => {
  const all = (selector) => [...section.querySelectorAll(selector)];
  const squares = all(".blocks span");
  return {
    text: all("h2, pre").map((part) => part.textContent),
    titles: squares.map((square) => square.title),
    colors: squares.map(color),
    boxes: squares.map((square) => square.getBoundingClientRect()),
    legend: Object.fromEntries(all(".swatch").map((s) => [s.parentNode.textContent, color(s)])),
    injected: all("img").length,
  };
});
document.body.innerText = JSON.stringify(seen);
</script>"""


def browse(driver):
    with open("page.html", "r+", encoding="utf-8") as file:
        assert not re.search(r"https?:|<link|<img", file.read())
        file.write(driver)
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    dom = subprocess.check_output(
        ["chromium", "--headless", "--no-sandbox", "--user-data-dir=profile", *offline]
        + ["--window-size=1400,900", "--dump-dom", "page.html"],
        text=True,
        timeout=120,
    )
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL).group(1)))


name = "</script><img src=x onerror=alert(1)><!--"
tile = np.arange(16, dtype="f4").reshape(4, 4)
large = np.ones((256, 256), "f4")
large[65, 130] = np.nan
wrong = tile.copy()
wrong[1, 2] = 8
record("a.trace", [("tile", tile), ("tile", tile), (name, tile), ("large", large)])
record("b.trace", [("tile", tile), ("tile", wrong), (name, tile), ("large", large)])
tool("report", "a.trace", "b.trace", "-o", "page.html")

seen = browse(DRIVER)
assert seen == {
    "opened": [
        "2 of 2",
        "1 of 16 elements differ, first at [1, 2]; the largest error is 2",
        "[1, 2]\nA: 6.0\nB: 8.0\nerror: 2",
    ],
    "stepped": ["1 of 2", "no difference", "[3, 3]\nA: 15.0\nB: 15.0"],
    "names": ["tile", name, "large"],
    "pooled": "[65, 130]\nA: nan\nB: nan",
    "nan": [0xE5, 0x38, 0x3B, 255],
    "injected": 0,
}, seen

# The plot rises with the error, marks the culprit, and leads to each pair.
errors = {"first": 0, "second": 2**-21, "third": 2**-19, name: 2**-4, "last": 2**-3}
record("a.trace", {key: tile * (1 + error) for key, error in errors.items()})
record("b.trace", dict.fromkeys(errors, tile))
tool("report", "a.trace", "b.trace", "--auto", "-o", "page.html")
seen = browse(PLOT_DRIVER)
across, down = np.array(seen["dots"]).T
assert len(across) == 5 and (np.diff(across) > 0).all() and (np.diff(down) < 0).all(), seen
assert abs(seen["mark"] - across[3]) < 1 and seen["label"] == f"first out of line: {name}", seen
assert seen["above"] == [False, False, False, True, True] and seen["injected"] == 0, seen
expect(" ".join(seen["opened"]), name, "out of line: ", "L2 error 0.0625", "A is B times 1.06")
assert seen["clicked"][0].startswith("second") and seen["clicked"][1] == "only noise", seen

# Each hang has a square for each run of its blocks, in the color that the legend gives their place.
subprocess.run([sys.argv[2], "hang.trace", "hang"], check=True)
tool("report", "hang.trace", "-o", "page.html")
seen, pooled = browse(FLIGHT_DRIVER)
rarest = "<img src=x>"
places = ["ended", "second", rarest, "second", "not begun"]
assert seen["text"] == ["gemm is stuck", f"  block 2: {rarest}\n"] and seen["injected"] == 0, seen
assert seen["titles"] == [f"block {i}: {place}" for i, place in enumerate(places)], seen
assert seen["colors"] == [seen["legend"][place] for place in places], seen
assert len(seen["legend"]) == len(set(seen["colors"])) == 4, seen
red, green, blue = map(int, re.findall(r"\d+", seen["legend"][rarest]))
assert red > 2 * max(green, blue), seen
assert all(box["width"] == box["height"] > 0 for box in seen["boxes"]), seen
assert (np.diff([box["left"] for box in seen["boxes"]]) > 0).all(), seen
assert pooled["titles"] == ["25 blocks from 0: ended", "25 blocks from 25: first"], pooled
