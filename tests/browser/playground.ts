// The page as a user sees it, and the fixture that fails a test on any console error or foreign request.
import { readFile } from "node:fs/promises";
import { join } from "node:path";

import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";

import { serve, type Site } from "./site.ts";

export { expect };
export const ROOT = join(import.meta.dirname, "../..");

type Side = "Before" | "After" | "Input";

export function example(name: string): Promise<Buffer> {
  return readFile(join(ROOT, "static/examples", name));
}

export class Playground {
  readonly page: Page;
  readonly site: string;
  readonly steps: Locator;
  readonly current: Locator;
  readonly remarks: Locator;
  readonly origin: Locator;
  readonly alert: Locator;
  readonly dialog: Locator;
  /** The text of the Open dialog, or of an edit. */
  readonly editor: Locator;
  /** The text beside the steps, and the entries under it. */
  readonly source: Locator;
  readonly mistakes: Locator;

  constructor(page: Page, site: string, faults: string[]) {
    this.page = page;
    this.site = site;
    this.steps = page.locator(".step-title");
    this.current = page.locator("[aria-current=step]");
    this.remarks = page.getByRole("region", { name: "Remarks" });
    this.origin = page.getByRole("region", { name: "Origin" });
    this.alert = page.getByRole("alert");
    this.dialog = page.getByRole("dialog");
    this.editor = page.getByRole("textbox", { name: "Input" });
    this.source = page.getByRole("textbox", { name: "Source code" });
    this.mistakes = page.getByRole("list", { name: "Mistakes" }).getByRole("listitem");
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(site) && !/^(blob|data):/.test(url)) faults.push(`a request for ${url}`);
    });
  }

  /** Opens the site as a new visitor, and waits for the first example. */
  async visit(): Promise<void> {
    await this.page.goto(this.site);
    await expect(this.current).toContainText("loop-unroll");
    await expect(this.line("After", "phi")).toBeVisible();
  }

  /** Opens an input of the user's own, from the first example. */
  async open(name: string, content: string | Buffer): Promise<void> {
    await this.visit();
    await this.drop(name, Buffer.from(content));
    await expect(this.page.locator(".subject-name")).toHaveText(name);
    await this.idle();
  }

  /** Waits until each step in the list has its verdict. */
  async checked(): Promise<void> {
    await expect(this.page.getByRole("img", { name: "checking" })).toHaveCount(0, { timeout: 60_000 });
  }

  /** Waits until nothing is under way that the user asked for. */
  async idle(): Promise<void> {
    await expect(this.page.getByRole("main", { includeHidden: true })).toHaveAttribute("aria-busy", "false");
  }

  /** The verdict's badge on a step, or on a part that is unfolded. */
  badge(title: string): Locator {
    return this.page.locator(".step-button, .step-part", { hasText: new RegExp(`^${title}(?!-)`) }).getByRole("img");
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  pane(side: Side): Locator {
    return this.page.getByRole("region", { name: side, exact: true });
  }

  /** The first line of a pane that holds `text`. */
  line(side: Side, text: string | RegExp): Locator {
    return this.lines(side, "", text).first();
  }

  /** The lines of a pane that have the classes of `selector` and hold `text`. */
  lines(side: Side, selector: string, text?: string | RegExp): Locator {
    return this.pane(side).locator(`.line${selector}`, { hasText: text });
  }

  async show(title: string): Promise<void> {
    await this.steps.getByText(title, { exact: true }).click();
    await expect(this.current).toContainText(title);
  }

  /** Follows a whole line, rather than a value in it. */
  async follow(side: Side, text: string | RegExp): Promise<void> {
    await this.line(side, text).click({ position: { x: 20, y: 10 } });
    await expect(this.button("Stop following")).toBeVisible();
  }

  async choose(name: string): Promise<void> {
    await this.page.getByTitle("Choose a function").click();
    await this.page.getByLabel("Search the functions").fill(name);
    await this.page.getByRole("dialog").locator(".choice").getByText(name, { exact: true }).click();
    await expect(this.page.getByTitle("Choose a function")).toHaveText(name);
  }

  async openExample(title: string, file: string): Promise<void> {
    await this.button("Examples").click();
    await this.page.locator(".choice-title").getByText(title, { exact: true }).click();
    await expect(this.page.locator(".subject-name")).toHaveText(file);
  }

  /** Opens a tab of the inspector, and gives its pane. Paths are under Run, and a binary's source is under CPU. */
  async tab(name: string): Promise<Locator> {
    if (name === "Paths") {
      await this.page.getByRole("tab", { name: "Run" }).click();
      await this.button("All paths").click();
    } else if (name === "Source" && (await this.page.getByRole("tab", { name: "CPU" }).count()) > 0) {
      await this.page.getByRole("tab", { name: "CPU" }).click();
      await this.button("Source").click();
    } else {
      await this.page.getByRole("tab", { name }).click();
    }
    return this.page.getByRole("tabpanel");
  }

  /** A block of the graph. */
  node(block: string): Locator {
    return this.page.locator(`.node[data-block="${block}"]`);
  }

  /** The cells of a row of the run's results. */
  results(row: string): Locator {
    const header = this.page.getByRole("rowheader", { name: row });
    return this.page.getByRole("row").filter({ has: header }).getByRole("cell");
  }

  /** The file that a click on a button saves. */
  async save(button: string | RegExp): Promise<Buffer> {
    const download = this.page.waitForEvent("download");
    await this.button(button).click();
    return readFile(await (await download).path());
  }

  async paste(text: string): Promise<void> {
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.page.keyboard.press("ControlOrMeta+V");
  }

  async drop(name: string, bytes: Buffer, target = "main"): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const data = new DataTransfer();
        data.items.add(new File([Uint8Array.from(atob(file.base64), (byte) => byte.charCodeAt(0))], file.name));
        return data;
      },
      { name, base64: bytes.toString("base64") },
    );
    await this.page.dispatchEvent(target, "drop", { dataTransfer });
  }

  async submit(pipeline: string): Promise<void> {
    await this.button("Transform…").click();
    await this.page.getByLabel("Pipeline", { exact: true }).fill(pipeline);
    await this.button("Apply").click();
  }

  async apply(pipeline: string): Promise<void> {
    await this.submit(pipeline);
    await expect(this.page.getByRole("dialog")).toBeHidden();
  }

  /** Opens the pencil's editor, and types a changed text in place of the one there. */
  async draft(change: (text: string) => string): Promise<void> {
    await this.button("Edit by hand").click();
    await expect(this.editor).toContainText("define");
    const text = await this.page.locator("liftlab-editor").evaluate((editor: HTMLElement & { text: string }) => editor.text);
    await this.editor.press("ControlOrMeta+A");
    await this.page.keyboard.insertText(change(text));
  }

  async edit(change: (text: string) => string): Promise<void> {
    await this.draft(change);
    await this.button("Make it a step").click();
    await expect(this.dialog).toBeHidden();
  }

  async sourceText(): Promise<string> {
    await expect(this.source).not.toBeEmpty();
    return this.page.locator("liftlab-source").evaluate((editor: HTMLElement & { text: string }) => editor.text);
  }

  /** Types a text in place of the source, and waits until it has been read. */
  async retype(text: string): Promise<void> {
    await this.source.press("ControlOrMeta+A");
    await this.page.keyboard.insertText(text);
    await this.idle();
  }

  /** Goes to the dialog that makes a trace of two texts. */
  async beginPair(): Promise<void> {
    await this.button("Open").click();
    await this.button("Before and after").click();
  }

  /** Opens the list of recent work, and gives its entries. */
  async recent(): Promise<Locator> {
    // An input that is still being opened would close the list when it arrives.
    await this.idle();
    await this.button("Recent").click();
    await expect(this.page.locator(".recent")).toBeAttached();
    return this.page.locator(".recent .choice");
  }

  /** Opens one of the site's labs by its address. */
  async beginLab(lab: string, title: string): Promise<void> {
    await this.page.goto(`${this.site}#lab=${lab}`);
    await expect(this.page.locator(".lab-title")).toHaveText(title);
    await expect(this.page.getByRole("tabpanel")).toContainText(/0 of \d done/);
  }

  /** Types the answer to a task, if one is given, and waits until the task is marked as done. */
  async done(task: number, answer?: string): Promise<void> {
    const pane = await this.tab("Lab");
    if (answer !== undefined) {
      await pane.getByLabel(`Answer to task ${task}`).fill(answer);
      await this.page.keyboard.press("Enter");
    }
    await expect(pane.getByRole("img", { name: `Task ${task}: done` })).toBeVisible({ timeout: 60_000 });
  }

  /** Opens the form of the lab that is open, or of a new one. */
  async writeLab(): Promise<void> {
    await this.button("Labs").click();
    await this.button(/^Write a lab/).click();
  }

  /** The link that the open dialog gives, once it is made. */
  async link(): Promise<string> {
    const field = this.page.getByLabel("Link", { exact: true });
    await expect(field).toHaveValue(/#trace/);
    return field.inputValue();
  }

  async download(item: string): Promise<Buffer> {
    await this.button("Download").click();
    return this.save(new RegExp(`^${item} `));
  }

  /** The files of a downloaded zip, in order. */
  async downloadZip(item: string): Promise<Map<string, string>> {
    const files = Object.entries(unzipSync(await this.download(item)));
    return new Map(files.map(([name, bytes]) => [name, strFromU8(bytes)]));
  }

  /** The text of the step that is shown, as LLVM would read it. */
  async result(): Promise<string> {
    return (await this.download("This step's result")).toString();
  }

  async copyLink(): Promise<string> {
    await this.button("Share").click();
    await this.button("Copy link").click();
    await expect(this.page.getByRole("dialog")).toContainText("Copied");
    await this.page.keyboard.press("Escape");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Leaves a screenshot in target/browser-tests, to look at. */
  async picture(name: string): Promise<void> {
    await this.page.screenshot({ path: base.info().outputPath(`${name}.png`) });
  }
}

interface Fixtures {
  faults: string[];
  playground: Playground;
  /** The page in a browser context that shares nothing with the first. */
  elsewhere: Playground;
}

export const test = base.extend<Fixtures, { site: Site }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await serve(join(ROOT, "dist"));
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  faults: async ({ page }, use) => {
    const faults: string[] = [];
    await use(faults);
    expect(faults, `errors at ${page.url()}`).toEqual([]);
  },
  playground: async ({ page, site, faults }, use) => {
    await use(new Playground(page, site.url, faults));
  },
  elsewhere: async ({ browser, site, faults }, use) => {
    const context = await browser.newContext();
    await use(new Playground(await context.newPage(), site.url, faults));
    await context.close();
  },
});
