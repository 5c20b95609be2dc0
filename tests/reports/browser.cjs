// Opens a report in Chromium. `.ci/browser` makes the report from hostile.json and runs this.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { after, before, test } = require("node:test");
const { chromium } = require("playwright-core");

const html = fs.readFileSync(process.env.REPORT, "utf8");
const PAYLOAD = "<img src=x onerror=alert(1)></pre></title><script>alert(1)</script>";
// Without its content security policy, only its escaping protects the page.
const unprotected = html.replace(/<meta http-equiv[^>]*>/, "");

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});
after(() => browser.close());

async function open(content, options = {}) {
  const page = await browser.newPage(options);
  const effects = [];
  page.on("dialog", (dialog) => {
    effects.push("script");
    dialog.dismiss().catch(() => {});
  });
  await page.route("**", (route) => {
    effects.push(route.request().url());
    route.abort();
  });
  await page.setContent(content);
  await page.$$eval("details", (all) => all.forEach((details) => (details.open = true)));
  return { page, effects };
}

test("payload stays text, even without the policy", async () => {
  assert.notEqual(unprotected, html);
  const { page, effects } = await open(unprotected);
  assert.deepEqual(effects, []);
  assert.equal(await page.locator("script, img, [onerror]").count(), 0);
  assert.ok((await page.locator("#a1 pre").first().innerText()).startsWith(PAYLOAD));
  assert.doesNotMatch(await page.locator("body").innerText(), /[\0\x1b\u202e]/);
});

test("unescaped payload would be noticed, and the policy would stop it", async () => {
  const planted = (page) => page.replace("<main>", `<main>${PAYLOAD}`);
  assert.ok((await open(planted(unprotected))).effects.includes("script"));
  assert.deepEqual((await open(planted(html))).effects, []);
});

test("every link leads to a place in the page", async () => {
  const { page } = await open(html);
  const links = await page.$$eval("a", (all) => all.map((link) => link.getAttribute("href")));
  assert.ok(links.length > 0);
  for (const link of links) assert.equal(await page.locator(`[id="${link.slice(1)}"]`).count(), 1, link);
});

for (const colorScheme of ["light", "dark"]) {
  for (const width of [360, 1280]) {
    test(`${colorScheme}, ${width} px: the page fits, and payload differs from frame`, async () => {
      const { page } = await open(html, { colorScheme, viewport: { width, height: 800 } });
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width);
      const ground = (selector) => page.$eval(selector, (it) => getComputedStyle(it).backgroundColor);
      const grounds = await Promise.all(["#a1 pre", "#a1 .payload", "#a1 .spot"].map(ground));
      assert.equal(new Set(grounds).size, 3);
    });
  }
}
