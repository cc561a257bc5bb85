// Links, notes, embedding, presenting, exporting, and the site offline and after a new release.
import { cp, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { AxeBuilder } from "@axe-core/playwright";

import { example, expect, Playground, ROOT, test } from "./playground.ts";
import { serve } from "./site.ts";
import { storedTexts } from "./stored.ts";

const HOSTILE = [
  "**Four** at once <img src=x id=injected> <script>alert(1)</script>",
  "![picture](icon.png) [run](javascript:alert(1)) [read](https://example.org/)",
].join("\n\n");

async function note(playground: Playground, text: string): Promise<void> {
  await playground.button("Note on this step").click();
  await playground.page.getByRole("textbox", { name: "Note" }).fill(text);
  await playground.button("Done").click();
  await expect(playground.page.getByRole("region", { name: "Note" })).toBeVisible();
}

test("a note is Markdown that can run nothing and fetch nothing", async ({ playground, elsewhere }) => {
  await playground.visit();
  await note(playground, HOSTILE);
  await elsewhere.page.goto(await playground.copyLink());
  const shown = elsewhere.page.getByRole("region", { name: "Note" });
  await expect(shown.locator("strong")).toHaveText("Four");
  await expect(shown).toContainText("<img src=x id=injected>");
  await expect(shown.locator("img, script")).toHaveCount(0);
  await expect(shown.getByRole("link")).toHaveText(["read"]);
});

test("the share dialog says what a link holds, and leaves things out", async ({ playground, page, elsewhere }) => {
  await playground.visit();
  await playground.drop("trust.ll", await example("trust.ll"));
  await expect(playground.steps).toHaveText(["input"]);
  await playground.choose("@sum");
  await playground.apply("hardware-loops");
  await playground.button("Undo").click();
  await playground.apply("loop-unroll");
  await playground.button("Share").click();
  const status = page.locator(".share-status");
  await expect(status).toContainText("2 steps on 2 branches");
  await page.getByLabel("The steps of this branch").check();
  await expect(status).toContainText("1 step.");
  await page.getByLabel("Leave out the functions").check();
  await expect(status).toContainText("short enough for a chat message");
  await playground.picture("share");
  await elsewhere.page.goto(await playground.link());
  await expect(elsewhere.steps).toHaveText(["input", "loop-unroll"]);
  expect(await elsewhere.result()).not.toContain("integrate");

  await page.getByLabel("Only this step's result").check();
  await expect(status).not.toContainText("step");
  await elsewhere.page.goto(await playground.link());
  await expect(elsewhere.steps).toHaveText(["input"]);
});

test("unused functions are left out of clang's -O0 -g output after mem2reg", async ({ playground, page, elsewhere }) => {
  // Unless it is told otherwise, clang numbers its values, and only the debug information names the variables.
  const numbered = (await example("trust.ll")).toString().replace(/%(i|total)\b(?!\.)/g, (_, name: string) => `%${900 + name.charCodeAt(0)}`);
  await playground.open("numbered.ll", numbered);
  await playground.choose("@sum");
  await playground.apply("mem2reg");
  await playground.button("Share").click();
  await page.getByLabel("Leave out the functions").check();
  await elsewhere.page.goto(await playground.link());
  await expect(elsewhere.steps).toHaveText(["input", "mem2reg"]);
  const result = await elsewhere.result();
  expect(result).toMatch(/%total\S* = phi/);
  expect(result).not.toContain("@integrate");
});

test("a link keeps its layout and its tab, and can open as a presentation", async ({ playground, page, elsewhere }) => {
  await playground.visit();
  await playground.button("In one column").click();
  await playground.tab("Proof");
  await elsewhere.page.goto(await playground.copyLink());
  await expect(elsewhere.button("In one column")).toHaveAttribute("aria-pressed", "true");
  await expect(elsewhere.page.getByRole("tab", { selected: true })).toHaveText("Proof");

  await playground.button("Share").click();
  await page.getByLabel("Open it as a presentation").check();
  await expect(page.getByLabel("Link", { exact: true })).toHaveValue(/\?present#trace/);
  await elsewhere.page.goto(await playground.link());
  await expect(elsewhere.button("End")).toBeVisible();
  await elsewhere.page.keyboard.press("PageUp");
  await expect(elsewhere.current).toContainText("mem2reg");
  await elsewhere.page.reload();
  await expect(elsewhere.button("End")).toBeVisible();
  await expect(elsewhere.current).toContainText("mem2reg");
});

test("a trace with one function opens on that function", async ({ playground, page }) => {
  await playground.visit();
  const trace = JSON.parse((await playground.download("Trace file")).toString()) as { view: { function: string | null } };
  trace.view.function = null;
  await playground.drop("whole.json", Buffer.from(JSON.stringify(trace)));
  await expect(await playground.recent()).toHaveCount(1);
  await expect(page.getByTitle("Choose a function")).toHaveText("@sum");
});

test("an exported page shows each step on the function that it was made on", async ({ playground, elsewhere }) => {
  await playground.open("trust.ll", await example("trust.ll"));
  await playground.choose("@integrate");
  await playground.apply("float-iv");
  await playground.choose("@sum");
  await playground.apply("hardware-loops");
  await playground.button("Share").click();
  await elsewhere.page.setContent((await playground.save("Web page")).toString());
  const chapters = elsewhere.page.locator("section").filter({ has: elsewhere.page.locator(".verdict") });
  await expect(chapters.locator(".line", { hasText: "define" })).toHaveText([/@integrate\(/, /@sum\(/]);
  await expect(chapters.locator(".verdict-word")).toHaveText(["proved.", "proved."]);
});

test("a link that is too long offers the file", async ({ playground, page }) => {
  const lines = Array.from({ length: 4000 }, (_, i) => `@g${i} = global i64 ${(i * 2654435761) % 999999937}\n`);
  await playground.visit();
  await playground.paste(lines.join(""));
  await expect(playground.steps).toHaveText(["input"]);
  await playground.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("send the trace file instead");
  await playground.drop("again.json", await playground.save("Trace file"));
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(playground.line("Input", "@g1 =")).toBeVisible();
});

test("a link from a newer release says so, and the user's own work stays", async ({ playground, page }) => {
  await playground.visit();
  await page.goto(`${playground.site}#trace2.anything.b3347348`);
  await expect(playground.alert).toContainText("newer liftlab");
  await expect(playground.current).toContainText("loop-unroll");
});

test("the snippet embeds the trace, and leaves the tab's own work alone", async ({ playground, page }) => {
  await playground.visit();
  await playground.button("Share").click();
  await page.getByText("Embed it in a page").click();
  await expect(page.getByLabel("Snippet")).toHaveValue(/^<iframe .*\?embed#trace/);
  const snippet = await page.getByLabel("Snippet").inputValue();
  await page.keyboard.press("Escape");
  await playground.apply("loop-bogus-cf");

  await page.route("**/lecture.html", (route) => route.fulfill({ contentType: "text/html", body: `<link rel=icon href=data:,>${snippet}` }));
  await page.goto(`${playground.site}lecture.html`);
  const frame = page.frameLocator("iframe");
  await expect(frame.locator("[aria-current=step]")).toContainText("loop-unroll");
  await expect(frame.getByRole("button", { name: "Share" })).toHaveCount(0);
  await playground.picture("embedded");
  await frame.getByRole("button", { name: "Previous step" }).click();
  await expect(frame.locator("[aria-current=step]")).toContainText("mem2reg");
  await expect(frame.getByRole("link", { name: "Open in liftlab" })).toHaveAttribute("href", /\/lab\/#trace/);
  await page.goto(playground.site);
  await expect(playground.current).toContainText("loop-bogus-cf");
});

test("presenting has large type, and steps with the notes", async ({ playground, page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await playground.visit();
  await note(playground, "One test now serves **four** trips.");
  await playground.button("Present").click();
  await expect(playground.line("After", "phi")).toHaveCSS("line-height", "30px");
  await expect(page.getByRole("region", { name: "Note" })).toHaveCSS("font-size", "24px");
  await playground.checked();
  await playground.picture("presenting");
  expect((await new AxeBuilder({ page }).analyze()).violations.map(({ id }) => id)).toEqual([]);
  await page.keyboard.press("PageUp");
  await expect(page.getByRole("region", { name: "Note" })).toBeHidden();
  await page.keyboard.press("Escape");
  await expect(playground.line("After", "phi")).toHaveCSS("line-height", "20px");
});

test("an exported page shows the trace with no site, and names stay text", async ({ playground, browser }, info) => {
  await playground.visit();
  await playground.drop("<b id=injected>.ll", Buffer.from((await example("sum.ll")).toString().replaceAll("@sum", '@"</title><b id=injected>"')));
  await expect(playground.steps).toHaveText(["input"]);
  await playground.apply("mem2reg,loop-unroll<count=4>");
  await note(playground, HOSTILE);
  await playground.checked();
  await playground.button("Share").click();
  const path = info.outputPath("trace.html");
  await writeFile(path, await playground.save("Web page"));

  const [faults, url] = [[] as string[], pathToFileURL(path).href];
  const { page } = new Playground(await browser.newPage({ offline: true }), url, faults);
  await page.goto(url);
  await expect(page.locator("h2")).toHaveText(["input", "mem2reg", "loop-unroll count=4"]);
  await expect(page.locator("#injected, script")).toHaveCount(0);
  await expect(page.locator(".markdown strong")).toHaveText("Four");
  await expect(page.getByRole("img", { name: "proved" })).toHaveCount(2);
  await page.getByRole("link", { name: "loop-unroll" }).click();
  await expect(page.locator(".added", { hasText: "%left.over =" })).toHaveCSS("height", "20px");
  await page.screenshot({ path: info.outputPath("exported.png") });
  expect(faults).toEqual([]);
  await page.close();
});

test.describe("with a service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("the site works offline after one visit, and a new release takes over with the work", async ({ page, context }, info) => {
    test.slow();
    const folder = info.outputPath("site");
    await cp(join(ROOT, "dist"), folder, { recursive: true });
    let site = await serve(folder);
    const playground = new Playground(page, site.url, []);
    const release = () => page.locator("meta[name=liftlab-release]").getAttribute("content");
    await playground.visit();
    await page.waitForFunction(() => navigator.serviceWorker.controller !== null);

    site.close();
    await page.reload();
    await playground.drop("sum.o", await example("sum-mips.o"));
    await expect(playground.current).toContainText("recover");
    await playground.apply("loop-unroll<count=3>");
    await expect(playground.badge("loop-unroll")).toHaveAccessibleName("proved");
    await expect.poll(() => storedTexts(page, /^record$/)).toContainEqual(expect.stringContaining("count=3"));
    // The next release may not understand this one's commands, so it must not need them.
    expect(await storedTexts(page, /^command\/.*\/make$/, '{"command":"levitate"}')).not.toEqual([]);

    const old = (await readdir(folder)).find((name) => name.startsWith("release-")) ?? "";
    await rename(join(folder, old), join(folder, "release-next"));
    for (const file of ["index.html", "offline.js"].map((name) => join(folder, name))) {
      await writeFile(file, (await readFile(file, "utf8")).replaceAll(old, "release-next"));
    }
    site = await serve(folder, Number(new URL(site.url).port));
    await page.reload();
    expect(await release()).toContain("release-next");
    await expect(playground.current).toContainText("count=3");

    await expect.poll(() => page.evaluate(async () => Boolean((await navigator.serviceWorker.ready).waiting)), { timeout: 60_000 }).toBe(true);
    await page.close();
    const next = await context.newPage();
    await expect(async () => {
      await next.goto(site.url);
      const kept = await next.evaluate(() => caches.keys());
      // The new release takes over only while no tab shows the site, so that is where the pauses are spent.
      await next.goto("about:blank");
      expect(kept).toEqual([expect.stringContaining("release-next")]);
    }).toPass();
    site.close();
  });
});
